// Package ranking orders solutions by dominance and by how crowded they are.
package ranking

import (
	"cmp"
	"slices"
	"sort"

	"github.com/driftfront/driftfront/optim"
	"github.com/driftfront/driftfront/optim/internal/pareto"
)

// Dominates reports whether a is better than b by Deb's rule for constraints:
// the smaller violation wins, and Pareto dominance decides between the feasible.
func Dominates(a, b optim.Solution) bool {
	if a.Violation > 0 || b.Violation > 0 {
		return a.Violation < b.Violation
	}
	return pareto.Covers(a.Objectives, b.Objectives) && !slices.Equal(a.Objectives, b.Objectives)
}

// Fronts sorts solutions into fronts, the best first. Each front is sorted by
// its objectives, and equal solutions share one.
//
// It follows the efficient non-dominated sort of Zhang, Tian, Cheng and Jin: in
// lexicographic order only earlier solutions can dominate one, so its front is
// found by bisection.
func Fronts(solutions []optim.Solution) [][]optim.Solution {
	var fronts [][]optim.Solution
	order := indices(len(solutions))
	slices.SortFunc(order, func(i, j int) int {
		a, b := &solutions[i], &solutions[j]
		if a.Violation != b.Violation {
			return cmp.Compare(a.Violation, b.Violation)
		}
		return cmp.Or(slices.Compare(a.Objectives, b.Objectives), i-j)
	})
	for _, i := range order {
		s := solutions[i]
		rank := sort.Search(len(fronts), func(r int) bool { return !dominated(s, fronts[r]) })
		if rank == len(fronts) {
			fronts = append(fronts, nil)
		}
		fronts[rank] = append(fronts[rank], s)
	}
	return fronts
}

// dominated reports whether front, whose members all sort before s, dominates it.
func dominated(s optim.Solution, front []optim.Solution) bool {
	for i := len(front) - 1; i >= 0; i-- {
		if Dominates(front[i], s) {
			return true
		}
		if len(s.Objectives) == 2 || s.Violation > 0 { // then the last member decides
			break
		}
	}
	return false
}

// Best returns the first front, without solutions that repeat another's scores.
func Best(solutions []optim.Solution) []optim.Solution {
	if len(solutions) == 0 {
		return nil
	}
	return slices.CompactFunc(Fronts(solutions)[0], Same)
}

// Same reports whether two solutions have the same scores.
func Same(a, b optim.Solution) bool {
	return a.Violation == b.Violation && slices.Equal(a.Objectives, b.Objectives)
}

// Select returns the best n solutions, front by front. pick returns the given
// number of a front's members, which may be all of them, the best first.
func Select(solutions []optim.Solution, n int, pick func(front []optim.Solution, n int) []optim.Solution) []optim.Solution {
	chosen := make([]optim.Solution, 0, n)
	for _, front := range Fronts(solutions) {
		if len(chosen) >= n {
			break
		}
		chosen = append(chosen, pick(front, min(len(front), n-len(chosen)))...)
	}
	return chosen
}

// Bounds returns the least and the greatest value of each objective among
// solutions, which must not be empty.
func Bounds(solutions []optim.Solution) (low, high []float64) {
	low, high = slices.Clone(solutions[0].Objectives), slices.Clone(solutions[0].Objectives)
	for _, s := range solutions {
		for k, v := range s.Objectives {
			low[k], high[k] = min(low[k], v), max(high[k], v)
		}
	}
	return low, high
}

// Scales returns the factors that map each range onto a length of 1; for an
// empty range, 1.
func Scales(low, high []float64) []float64 {
	const empty = 1e-150 // a smaller range has no finite squared factor
	scales := make([]float64, len(low))
	for k := range scales {
		if scales[k] = 1; high[k]-low[k] > empty {
			scales[k] = 1 / (high[k] - low[k])
		}
	}
	return scales
}

// SortBy returns solutions in the order of their keys, the least first.
func SortBy(solutions []optim.Solution, keys []float64) []optim.Solution {
	sorted := make([]optim.Solution, len(solutions))
	for at, i := range Order(keys) {
		sorted[at] = solutions[i]
	}
	return sorted
}

// Order returns the indices of keys from the least key up; ties keep their order.
func Order(keys []float64) []int {
	order := indices(len(keys))
	slices.SortFunc(order, func(i, j int) int { return cmp.Or(cmp.Compare(keys[i], keys[j]), i-j) })
	return order
}

func indices(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}
