package route

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/driftfront/driftfront/optim"
)

// The property tests repeat exactly unless the command line says otherwise.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "60"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	m.Run()
}

// tester is what testing.T and rapid.T share.
type tester interface {
	Helper()
	Fatalf(format string, args ...any)
}

func check(t tester, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func sameFront(t tester, what string, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("%s (-want +got):\n%.2000s", what, diff)
	}
}

// problemOf builds a problem from a cost function.
func problemOf(t tester, stops, objectives int, cost func(k, from, to int) float64) *Problem {
	t.Helper()
	def := Definition{Stops: stops}
	for k := range objectives {
		m := Matrix{Name: fmt.Sprint("m", k)}
		for cell := range stops * stops {
			m.Costs = append(m.Costs, cost(k, cell/stops, cell%stops))
		}
		def.Matrices = append(def.Matrices, m)
	}
	p, err := New(def)
	check(t, err)
	return p
}

func copyOf(t tester, p *Problem) *Problem {
	return problemOf(t, p.Stops(), len(p.Objectives()), p.Cost)
}

// scattered has a random map for each objective.
func scattered(t tester, stops, objectives int) *Problem {
	rng := rand.New(rand.NewPCG(1, 2))
	places := make([][2]float64, stops*objectives)
	for i := range places {
		places[i] = [2]float64{1000 * rng.Float64(), 1000 * rng.Float64()}
	}
	return problemOf(t, stops, objectives, func(k, from, to int) float64 {
		a, b := places[k*stops+from], places[k*stops+to]
		return math.Round(math.Hypot(a[0]-b[0], a[1]-b[1]))
	})
}

// awkward describes the costs of a drawn problem.
type awkward struct {
	Unit      []float64 // by objective
	Levels    int       // of cost; few give ties and zeros, 0 gives fractions
	Closed    float64   // the share of missing roads
	Symmetric bool
	Agree     bool // the first two objectives are equal
	Twins     bool // the last two stops are the same place
}

func (a awkward) cost(rng *rand.Rand, k int) float64 {
	switch {
	case rng.Float64() < a.Closed:
		return math.Inf(1)
	case a.Levels == 0:
		return a.Unit[k] * rng.Float64()
	}
	return a.Unit[k] * float64(rng.IntN(a.Levels))
}

// drawProblem draws costs that are fractions, or else sum without rounding.
func drawProblem(t *rapid.T, stops, objectives int, levels ...int) (*Problem, awkward, *rand.Rand) {
	a := awkward{
		Unit:      rapid.SliceOfN(rapid.SampledFrom([]float64{1, 1, 0x1p-1000, 0x1p-40, 0x1p300}), objectives, objectives).Draw(t, "unit"),
		Levels:    rapid.SampledFrom(levels).Draw(t, "levels"),
		Closed:    rapid.SampledFrom([]float64{0, 0, 0.05, 0.25}).Draw(t, "closed"),
		Symmetric: rapid.Bool().Draw(t, "symmetric"),
		Agree:     rapid.IntRange(0, 5).Draw(t, "agree") == 5,
		Twins:     rapid.IntRange(0, 5).Draw(t, "twins") == 5,
	}
	rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "costs"), 0))
	drawn := map[[3]int]float64{}
	return problemOf(t, stops, objectives, func(k, from, to int) float64 {
		if a.Twins {
			if from, to = min(from, stops-2), min(to, stops-2); from == to {
				return 0
			}
		}
		if a.Symmetric && from > to {
			from, to = to, from
		}
		if a.Agree && k == 1 {
			k = 0
		}
		key := [3]int{k, from, to}
		if _, ok := drawn[key]; !ok {
			drawn[key] = a.cost(rng, k)
		}
		return drawn[key]
	}), a, rng
}

// changes draws updates, which close and reopen roads if the problem has closed ones.
func (a awkward) changes(rng *rand.Rand, stops, count int) []optim.Change {
	var changes []optim.Change
	bothWays := rng.IntN(2) == 0
	for range count {
		k := rng.IntN(len(a.Unit))
		u := Update{Matrix: fmt.Sprint(k), From: rng.IntN(stops), To: rng.IntN(stops), Cost: a.cost(rng, k)}
		changes = append(changes, u)
		if u.From, u.To = u.To, u.From; bothWays {
			changes = append(changes, u)
		}
	}
	return changes
}

func step(t tester, o optim.Optimizer, evaluations int64) optim.Progress {
	t.Helper()
	progress, err := o.Step(optim.Budget{Evaluations: evaluations})
	check(t, err)
	return progress
}

// bruteForce returns the objectives of the exact front.
func bruteForce(t tester, p *Problem) [][]float64 {
	var all []optim.Solution
	tour := make([]float64, p.Stops())
	for i := range tour {
		tour[i] = float64(i)
	}
	var permute func(from int)
	permute = func(from int) {
		if from >= len(tour)-1 {
			s, err := p.Evaluate(tour)
			check(t, err)
			all = append(all, s)
		}
		for i := from; i < len(tour) && from < len(tour)-1; i++ {
			tour[from], tour[i] = tour[i], tour[from]
			permute(from + 1)
			tour[from], tour[i] = tour[i], tour[from]
		}
	}
	permute(1)
	return optim.NewFront(all).Objectives
}

// checkFront holds a front to its contract.
func checkFront(t tester, p *Problem, f optim.Front) {
	t.Helper()
	var solutions []optim.Solution
	for i, tour := range f.Variables {
		s, err := p.Evaluate(tour)
		check(t, err)
		if tour[0] != 0 || s.Violation != 0 || !slices.Equal(s.Objectives, f.Objectives[i]) {
			t.Fatalf("tour %v is published as %v but evaluates to %v, violation %v", tour, f.Objectives[i], s.Objectives, s.Violation)
		}
		solutions = append(solutions, s)
	}
	if !slices.EqualFunc(optim.NewFront(solutions).Objectives, f.Objectives, slices.Equal) {
		t.Fatalf("the front is not sorted, or a point covers another: %v", f.Objectives)
	}
	if empty := len(solutions) == 0; empty != (f.Recommended == -1) || empty != (f.Details["reason"] != nil) || f.Recommended >= len(solutions) {
		t.Fatalf("%d points, recommended %d, details %v", len(solutions), f.Recommended, f.Details)
	}
}
