// Package benchmark holds the standard continuous test problems, FDA, DF, ZDT
// and DTLZ, with their true fronts.
//
// Each family is a struct of settings whose Load returns an optim.Searchable
// that is also an optim.Benchmark. FDA and DF are optim.Dynamic too: they take
// changes of type optim.Tick, and the optim.Parameter "t". A setting left at a
// zero that it does not allow takes its default.
package benchmark

import (
	"fmt"
	"math"
	"slices"

	"github.com/driftfront/driftfront/internal/settings"
	"github.com/driftfront/driftfront/optim"
	"github.com/driftfront/driftfront/optim/internal/clock"
	"github.com/driftfront/driftfront/optim/internal/pareto"
	"github.com/driftfront/driftfront/optim/internal/simplex"
)

type bounds struct{ min, max float64 }

var (
	unit   = bounds{0, 1}
	signed = bounds{-1, 1}
)

// function is a test problem in the form they all share: a few leading
// variables give the position along the front, and g the distance from it.
type function struct {
	objectives int
	// leading is the number of position variables, if not objectives-1.
	leading            int
	position, distance bounds
	g                  func(x []float64, t float64) float64
	// shape fills f.
	shape func(f, x []float64, g, t float64)
	// front fills f with the optimum for u, a point of the unit cube with
	// objectives-1 dimensions. If nil, that is shape at u with g = 1.
	front func(f, u []float64, t float64)
	// project replaces front where the front is the image of a simplex. It
	// maps f in place.
	project func(f []float64, t float64)
}

// static is a problem that takes no changes.
type static struct {
	name string
	function
	space optim.Space
}

func newStatic(name string, fn function, variables int) (*static, error) {
	leading := max(fn.leading, fn.objectives-1)
	if variables <= leading {
		return nil, settings.Errorf("variables", "%s needs at least %d variables, not %d", name, leading+1, variables)
	}
	p := &static{name: name, function: fn}
	for i := range variables {
		b := fn.distance
		if i < leading {
			b = fn.position
		}
		p.space.Variables = append(p.space.Variables, optim.Variable{Min: b.min, Max: b.max})
	}
	return p, nil
}

func loadStatic(name string, fn function, variables int) (optim.Problem, error) {
	p, err := newStatic(name, fn, variables)
	if err != nil {
		return nil, err
	}
	return p, nil
}

func (p *static) Objectives() []string {
	names := make([]string, p.objectives)
	for k := range names {
		names[k] = fmt.Sprintf("f%d", k+1)
	}
	return names
}

func (p *static) Space() optim.Space { return p.space }

func (p *static) Check(optim.Change) (optim.Slot, error) {
	return 0, fmt.Errorf("%s does not change: the problems that follow a counter are fda1 to fda5 and df1 to df14", p.name)
}

func (p *static) Apply([]optim.Change) {}

func (p *static) Evaluate(x []float64) (optim.Solution, error) { return p.evaluate(x, 0) }

func (p *static) evaluate(x []float64, t float64) (optim.Solution, error) {
	if err := p.space.Check(x); err != nil {
		return optim.Solution{}, err
	}
	f := make([]float64, p.objectives)
	p.shape(f, x, p.g(x, t), t)
	return optim.Solution{Variables: x, Objectives: f}, nil
}

func (p *static) TrueFront(t float64, samples int) [][]float64 {
	if p.project != nil {
		points := simplex.Spread(p.objectives, samples)
		for _, f := range points {
			p.project(f, t)
		}
		return points
	}
	var points [][]float64
	for _, u := range grid(p.objectives-1, samples) {
		f := make([]float64, p.objectives)
		if p.front != nil {
			p.front(f, u, t)
		} else {
			p.shape(f, u, 1, t)
		}
		points = append(points, f)
	}
	return slices.DeleteFunc(slices.Clone(points), func(f []float64) bool {
		return slices.ContainsFunc(points, func(rival []float64) bool {
			return pareto.Covers(rival, f) && !slices.Equal(rival, f)
		})
	})
}

// grid returns about that many evenly spaced points of the unit line or square.
func grid(dimensions, samples int) [][]float64 {
	side := max(2, int(math.Round(math.Pow(float64(samples), 1/float64(dimensions)))))
	points := [][]float64{nil}
	for range dimensions {
		var longer [][]float64
		for _, p := range points {
			for i := range side {
				longer = append(longer, append(slices.Clip(p), float64(i)/float64(side-1)))
			}
		}
		points = longer
	}
	return points
}

// dynamic is a problem that follows a clock.
type dynamic struct {
	*static
	clock clock.Clock
}

func loadDynamic(name string, fn function, variables int, c clock.Clock) (optim.Problem, error) {
	p, err := newStatic(name, fn, variables)
	if err != nil {
		return nil, err
	}
	return &dynamic{p, c}, nil
}

func (p *dynamic) Time() float64 { return p.clock.Time() }

func (p *dynamic) Check(change optim.Change) (optim.Slot, error) {
	if !clock.Concerns(change) {
		return 0, fmt.Errorf("%s takes only counters and the parameter t", p.name)
	}
	return p.clock.Check(change)
}

func (p *dynamic) Apply(changes []optim.Change) {
	for _, change := range changes {
		p.clock.Apply(change)
	}
}

func (p *dynamic) Evaluate(x []float64) (optim.Solution, error) { return p.evaluate(x, p.Time()) }

// wave is sin(pi t / 2), which drives nearly every dynamic problem.
func wave(t float64) float64 { return math.Sin(0.5 * math.Pi * t) }

func square(v float64) float64 { return v * v }

// squaresFrom returns the sum of (x_i - center)^2.
func squaresFrom(x []float64, center float64) (sum float64) {
	for _, v := range x {
		sum += square(v - center)
	}
	return sum
}

// powerShape fills f with f1 and g (1 - (f1/g)^h).
func powerShape(f []float64, f1, g, h float64) {
	f[0], f[1] = f1, g*(1-math.Pow(f1/g, h))
}

// sphereShape fills f with the point at the angles x_i^bias pi/2 on a sphere.
func sphereShape(f, x []float64, radius, bias float64) {
	for i := range len(f) - 1 {
		sin, cos := math.Sincos(0.5 * math.Pi * math.Pow(x[i], bias))
		f[len(f)-1-i] = radius * sin
		radius *= cos
	}
	f[0] = radius
}

// ontoSphere scales f to that length.
func ontoSphere(f []float64, radius float64) {
	scale := radius / math.Sqrt(squaresFrom(f, 0))
	for k := range f {
		f[k] *= scale
	}
}
