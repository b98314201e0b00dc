package evolve_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/driftfront/driftfront/optim"
	"github.com/driftfront/driftfront/optim/custom"
	"github.com/driftfront/driftfront/optim/evolve"
	"github.com/driftfront/driftfront/optim/indicator"
	"github.com/driftfront/driftfront/optim/route"
)

type algorithm interface {
	New(optim.Problem, optim.Options) (optim.Optimizer, error)
}

var (
	interactive = map[string]algorithm{
		"tracker": evolve.Tracker{}, "rnsga2": evolve.RNSGA2{}, "wasfga": evolve.WASFGA{}, "smpso-rp": evolve.SMPSORP{},
		"indm2 wasfga": evolve.InDM2{}, "indm2 rnsga2": evolve.InDM2{Inner: "rnsga2"}, "indm2 smpso-rp": evolve.InDM2{Inner: "smpso-rp"},
	}
	all = map[string]algorithm{
		"tracker": evolve.Tracker{}, "nsga2": evolve.NSGA2{}, "nsga3": evolve.NSGA3{}, "mocell": evolve.MOCell{},
		"smpso": evolve.SMPSO{}, "rnsga2": evolve.RNSGA2{}, "wasfga": evolve.WASFGA{}, "smpso-rp": evolve.SMPSORP{},
	}
	genetic = map[string]algorithm{
		"nsga2": evolve.NSGA2{}, "nsga3": evolve.NSGA3{}, "mocell": evolve.MOCell{}, "rnsga2": evolve.RNSGA2{}, "wasfga": evolve.WASFGA{},
	}
)

func each(t *testing.T, algorithms map[string]algorithm, test func(*testing.T, algorithm)) {
	for name, a := range algorithms {
		t.Run(name, func(t *testing.T) { test(t, a) })
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// run is an optimizer and its problem, with helpers that end the test on an error.
type run struct {
	*testing.T
	optim.Optimizer
	problem optim.Problem
}

func start(t *testing.T, a algorithm, p optim.Problem, opts optim.Options) run {
	t.Helper()
	o, err := a.New(p, opts)
	check(t, err)
	return run{t, o, p}
}

func load(t *testing.T, settings interface{ Load() (optim.Problem, error) }) optim.Problem {
	t.Helper()
	p, err := settings.Load()
	check(t, err)
	return p
}

func (r run) step(evaluations int64) optim.Progress {
	r.Helper()
	progress, err := r.Step(optim.Budget{Evaluations: evaluations, Expired: func() bool { return evaluations == 0 }})
	check(r.T, err)
	return progress
}

func (r run) apply(change optim.Change) {
	r.Helper()
	_, err := optim.Check(r.problem, r.Optimizer, change)
	check(r.T, err)
	check(r.T, optim.Apply(r.Optimizer, []optim.Change{change}))
}

// current returns the front, having checked every point against the problem.
func (r run) current() optim.Front {
	r.Helper()
	front := r.Front(0)
	var solutions []optim.Solution
	for _, x := range front.Variables {
		s, err := r.problem.Evaluate(x)
		check(r.T, err)
		solutions = append(solutions, s)
	}
	if diff := cmp.Diff(optim.NewFront(solutions).Objectives, front.Objectives); diff != "" || len(solutions) == 0 {
		r.Fatalf("the front of %d points is not what its solutions score now:\n%s", len(solutions), diff)
	}
	return front
}

func (r run) igd() float64 {
	var now float64
	if dynamic, ok := r.problem.(optim.Dynamic); ok {
		now = dynamic.Time()
	}
	return indicator.IGD(r.Front(100).Objectives, r.problem.(optim.Benchmark).TrueFront(now, 1000))
}

// own returns a two-objective problem over the variables.
func own(t *testing.T, variables []optim.Variable, f func(x []float64) (objectives, constraints []float64, err error)) optim.Problem {
	p, err := custom.New(custom.Definition{
		Objectives: []string{"a", "b"}, Space: optim.Space{Variables: variables},
		Evaluator: custom.Func(func(x []float64, _ map[string]float64) ([]float64, []float64, error) { return f(x) }),
	})
	check(t, err)
	return p
}

func unitCube(n int) []optim.Variable { return slices.Repeat([]optim.Variable{{Max: 1}}, n) }

// line has the front a + b = 1, where the second variable is at center.
func line(x []float64, center float64) []float64 {
	off := (x[1] - center) * (x[1] - center)
	return []float64{x[0] + off, 1 - x[0] + off}
}

// tours returns a route problem with random costs, without the roads that
// closed reports.
func tours(t *testing.T, stops int, closed func(from, to int) bool) *route.Problem {
	rng := rand.New(rand.NewPCG(1, 2))
	def := route.Definition{Stops: stops}
	for _, name := range []string{"distance", "time"} {
		costs := make([]float64, stops*stops)
		for cell := range costs {
			if costs[cell] = float64(1 + rng.IntN(99)); closed != nil && closed(cell/stops, cell%stops) {
				costs[cell] = math.Inf(1)
			}
		}
		def.Matrices = append(def.Matrices, route.Matrix{Name: name, Costs: costs})
	}
	p, err := route.New(def)
	check(t, err)
	return p
}
