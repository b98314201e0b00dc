package optim

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// Searchable is a Problem that the general algorithms can solve, since it says
// what its variables are.
//
// They call Evaluate from as many goroutines as they have threads, though never
// during Apply. A solution for which it fails, panics or gives NaN is left out
// of the front and reported in Details["warnings"]; only ErrBroken ends a Step.
type Searchable interface {
	Problem
	// Space describes the variables as they are now. The caller must not
	// change it.
	Space() Space
}

// ErrBroken is wrapped by an error of Evaluate after which no solution can be
// expected to fare better.
var ErrBroken = errors.New("the problem cannot be evaluated")

// Describer is a Problem that adds to the Details of its fronts.
type Describer interface {
	// Describe returns the details of a front that is current.
	Describe(front Front) map[string]any
}

// Starter is a Searchable that knows a feasible solution, where random ones seldom are.
type Starter interface {
	// Start returns the variables of such a solution of the problem as it is now.
	Start() []float64
}

// Recommender is a Problem that says which point to use in place of the best
// compromise. Reference points outrank it.
type Recommender interface {
	// Recommend returns a row of a current front, which is not empty.
	Recommend(front Front) int
}

// Space is the set of a problem's solutions. It has either Variables or a
// Permutation.
type Space struct {
	// Variables makes a solution one value for each of them.
	Variables []Variable
	// Permutation makes a solution an ordering of these distinct items.
	Permutation []int
	// Cyclic says that rotating a permutation leaves it the same solution, as
	// with a tour. Algorithms then start each one with the first item.
	Cyclic bool
}

// Variable is a value between two inclusive bounds.
type Variable struct {
	Min, Max float64
	Kind     Kind
}

// Kind says which values a Variable takes.
type Kind int

// The kinds of variable.
const (
	// Real takes any value.
	Real Kind = iota
	// Integer takes whole numbers, of which neighbors are alike.
	Integer
	// Choice takes whole numbers that only label alternatives, such as machines.
	Choice
)

const (
	maxVariables = 100_000
	maxItem      = 10_000_000
	// maxBound keeps the square of any distance finite.
	maxBound = 1e100
)

// Validate says why s holds no solutions or is over the limits, if it is.
func (s Space) Validate() error {
	switch n := len(s.Variables) + len(s.Permutation); {
	case n == 0:
		return errors.New("a problem needs at least one variable")
	case n > maxVariables:
		return fmt.Errorf("%d variables are more than the limit of %d", n, maxVariables)
	case len(s.Variables) > 0 && len(s.Permutation) > 0:
		return errors.New("a permutation cannot be combined with other variables")
	case slices.ContainsFunc(s.Permutation, func(item int) bool { return item < 0 || item > maxItem }):
		return fmt.Errorf("the items of a permutation must be between 0 and %d", maxItem)
	case len(slices.Compact(slices.Sorted(slices.Values(s.Permutation)))) < len(s.Permutation):
		return errors.New("the items of a permutation must differ")
	}
	for i, v := range s.Variables {
		if err := v.Validate(); err != nil {
			return fmt.Errorf("variable %d: %w", i, err)
		}
	}
	return nil
}

// Validate says why v takes no values or is over the limits, if it is.
func (v Variable) Validate() error {
	limit := maxBound
	if v.Kind != Real {
		limit = 1 << 53
	}
	switch {
	case !(math.Abs(v.Min) <= limit && math.Abs(v.Max) <= limit):
		return fmt.Errorf("min and max must be between %g and %g", -limit, limit)
	case v.Min > v.Max:
		return fmt.Errorf("min %g is above max %g", v.Min, v.Max)
	case v.Kind != Real && (v.Min != math.Trunc(v.Min) || v.Max != math.Trunc(v.Max)):
		return fmt.Errorf("min %g and max %g must be whole numbers", v.Min, v.Max)
	}
	return nil
}

// Continuous reports whether all variables are Real.
func (s Space) Continuous() bool {
	return len(s.Permutation) == 0 && !slices.ContainsFunc(s.Variables, func(v Variable) bool { return v.Kind != Real })
}

// Check says why variables is not a solution in s, if it is not.
func (s Space) Check(variables []float64) error {
	if n := len(s.Variables) + len(s.Permutation); len(variables) != n {
		return fmt.Errorf("the solution has %d variables, the problem %d", len(variables), n)
	}
	for i, v := range s.Variables {
		if x := variables[i]; !(x >= v.Min && x <= v.Max) {
			return fmt.Errorf("variable %d is %g, outside %g to %g", i, x, v.Min, v.Max)
		} else if v.Kind != Real && x != math.Trunc(x) {
			return fmt.Errorf("variable %d is %g, not a whole number", i, x)
		}
	}
	if len(s.Permutation) > 0 {
		sorted := slices.Sorted(slices.Values(variables))
		for _, item := range s.Permutation {
			if _, found := slices.BinarySearch(sorted, float64(item)); !found {
				return fmt.Errorf("the permutation lacks item %d", item)
			}
		}
	}
	return nil
}
