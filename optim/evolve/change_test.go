package evolve_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/driftfront/driftfront/optim"
	"github.com/driftfront/driftfront/optim/benchmark"
	"github.com/driftfront/driftfront/optim/evolve"
)

func responding(r evolve.Response) algorithm {
	return evolve.NSGA2{Restarts: evolve.Restarts{OnChange: r}}
}

// In jMetalSP a stream faster than a cycle silences most algorithms, and FDA2 to
// FDA5 never report a change.
func TestEveryChangeGivesACurrentFrontAtOnce(t *testing.T) {
	each(t, all, func(t *testing.T, a algorithm) {
		for number := 1; number <= 5; number++ {
			r := start(t, a, load(t, benchmark.FDA{Number: number, Frequency: 1}), optim.Options{})
			r.step(30)
			for tick, evaluations := range []int64{0, 0, 7, 150, 3, 0, 260} {
				r.apply(optim.Tick(tick + 1))
				if got, want := r.current().Details["t"], float64(tick+1)/10; got != want {
					t.Fatalf("fda%d: t = %v, want %v", number, got, want)
				}
				r.step(evaluations)
				r.current()
			}
		}
	})
}

func TestATickThatLeavesTheTimeIsNoChange(t *testing.T) {
	each(t, all, func(t *testing.T, a algorithm) {
		var fronts []optim.Front
		for _, ticks := range [][]optim.Tick{nil, {10, 14, 3}} {
			r := start(t, a, load(t, benchmark.FDA{Number: 1}), optim.Options{})
			r.apply(optim.Tick(10))
			r.step(250)
			for _, tick := range ticks {
				r.apply(tick)
			}
			r.step(250)
			fronts = append(fronts, r.Front(0))
		}
		if diff := cmp.Diff(fronts[0], fronts[1]); diff != "" {
			t.Error(diff)
		}
	})
}

// jMetalSP's crowding and hypervolume policies turn 100 solutions into 180, or 0.
func TestResponsesKeepThePopulationsSize(t *testing.T) {
	for _, remove := range []string{"first", "random", "crowding", "hypervolume"} {
		for _, count := range []int{10, 50, 90, 100, 500} {
			t.Run(fmt.Sprint(remove, count), func(t *testing.T) {
				level, seen := 0.0, map[float64]bool{}
				r := start(t, responding(evolve.Response{Remove: remove, Count: count}),
					own(t, unitCube(1), func(x []float64) ([]float64, []float64, error) {
						seen[x[0]] = true
						return []float64{x[0], level - x[0]}, nil, nil // no solution dominates another
					}), optim.Options{})
				r.step(100)
				level++
				r.apply(optim.Tick(1))
				replaced := min(count, 100)
				r.step(int64(replaced))
				kept := len(r.current().Objectives)
				if kept != 100 || len(seen) != 100+replaced {
					t.Errorf("the population has %d solutions, %d of them new", kept, len(seen)-100)
				}
			})
		}
	}
}

func TestResponsesThatUseThePastBeatRandomOnes(t *testing.T) {
	after := func(create string, p benchmark.FDA, ticks optim.Tick) float64 {
		r := start(t, responding(evolve.Response{Count: 50, Create: create}), load(t, p), optim.Options{})
		for tick := range ticks {
			r.step(6000)
			r.apply(tick + 1)
		}
		r.step(50)
		return r.igd()
	}
	for _, c := range []struct {
		create  string
		problem benchmark.FDA
		ticks   optim.Tick
		factor  float64
	}{
		{"prediction", benchmark.FDA{Number: 1, Frequency: 1}, 3, 0.3},
		{"memory", benchmark.FDA{Number: 1, Frequency: 1, Severity: 1}, 5, 0.1}, // t = 5 is t = 1 again
	} {
		if got, random := after(c.create, c.problem, c.ticks), after("random", c.problem, c.ticks); got > c.factor*random {
			t.Errorf("%s: IGD just after the change is %v, against %v with random solutions", c.create, got, random)
		}
	}
}

func TestMutationStaysNearTheOldSolutions(t *testing.T) {
	level, kept := 0.0, 0
	r := start(t, responding(evolve.Response{Count: 100, Create: "mutation"}), own(t, unitCube(20), func(x []float64) ([]float64, []float64, error) {
		if math.Abs(x[1]-0.5) < 0.05 {
			kept++
		}
		return []float64{level + x[0], math.Abs(x[1]-0.5) - x[0]}, nil, nil
	}), optim.Options{})
	r.step(4000)
	level++
	r.apply(optim.Tick(1))
	kept = 0
	if r.step(100); kept < 75 || kept == 100 {
		t.Errorf("%d of 100 new solutions kept a good value, want about 90", kept)
	}
}

func TestACycleRestartsWithoutLosingTheFront(t *testing.T) {
	var late []float64
	r := start(t, evolve.NSGA2{Restarts: evolve.Restarts{Cycle: 2000, OnChange: evolve.Response{Remove: "first", Count: 100}}},
		own(t, unitCube(2), func(x []float64) ([]float64, []float64, error) {
			late = append(late, math.Abs(x[1]-0.5))
			return line(x, 0.5), nil, nil
		}), optim.Options{})
	r.step(2000)
	late = nil
	r.step(150)
	if far := len(slices.DeleteFunc(late, func(d float64) bool { return d < 0.25 })); far < 30 {
		t.Errorf("only %d solutions after the cycle were far from the old ones", far)
	}
	front := r.current().Objectives
	if good := slices.DeleteFunc(front, func(f []float64) bool { return f[0]+f[1] > 1.005 }); len(good) < 90 {
		t.Errorf("only %d good points are left", len(good))
	}
}

func TestUnannouncedChangesAreDetected(t *testing.T) {
	each(t, all, func(t *testing.T, a algorithm) {
		center := 0.2
		r := start(t, a, own(t, unitCube(2), func(x []float64) ([]float64, []float64, error) {
			return line(x, center), nil, nil
		}), optim.Options{})
		r.step(3000)
		center = 0.8
		r.step(3000)
		front := r.current()
		if got := front.Variables[front.Recommended][1]; math.Abs(got-center) > 0.06 || front.Details["changesDetected"] != int64(1) {
			t.Errorf("the front is at %v, with details %v", got, front.Details)
		}
	})
}

func TestNoiseIsRarelyTakenForAChange(t *testing.T) {
	noise := rand.New(rand.NewPCG(1, 1))
	r := start(t, evolve.NSGA2{}, own(t, unitCube(2), func(x []float64) ([]float64, []float64, error) {
		return []float64{1 + x[0] + 0.01*noise.NormFloat64(), 2 - x[0] + x[1]}, nil, nil
	}), optim.Options{})
	r.step(20_000)
	if alarms, _ := r.Front(0).Details["changesDetected"].(int64); alarms > 5 {
		t.Errorf("%d false alarms in 200 generations", alarms)
	}
}

// shrinking is a permutation problem whose change is its new items.
type shrinking struct {
	optim.Problem
	items []int
}

func (p *shrinking) Space() optim.Space                     { return optim.Space{Permutation: p.items} }
func (p *shrinking) Check(optim.Change) (optim.Slot, error) { return optim.Structural, nil }
func (p *shrinking) Apply(changes []optim.Change)           { p.items = changes[0].([]int) }

func (p *shrinking) Evaluate(x []float64) (optim.Solution, error) {
	return optim.Solution{Variables: x, Objectives: []float64{x[0], -x[0]}}, p.Space().Check(x)
}

func TestSolutionsAreRepairedWhenTheSpaceChanges(t *testing.T) {
	r := start(t, evolve.NSGA2{}, &shrinking{tours(t, 3, nil), []int{0, 1, 2, 3}}, optim.Options{})
	r.step(250)
	r.apply([]int{0, 2, 3, 7, 40})
	r.current()
	r.step(500)
	if front := r.current(); len(front.Objectives) != 5 || front.Details["warnings"] != nil {
		t.Errorf("front = %v", front)
	}
}
