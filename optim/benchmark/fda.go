package benchmark

import (
	"cmp"
	"fmt"
	"math"

	"github.com/driftfront/driftfront/internal/settings"
	"github.com/driftfront/driftfront/optim"
	"github.com/driftfront/driftfront/optim/internal/clock"
)

// FDA is a dynamic problem of Farina, Deb and Amato (2004). Its time is
// Start + floor(counter / Frequency) / Severity.
type FDA struct {
	// Number is 1 to 5.
	Number int
	// JMetalSP selects the forms in jMetalSP: FDA1 with 100 variables, another
	// FDA2 altogether, and FDA3 with one position variable instead of five.
	JMetalSP bool

	Variables  int     `json:"variables" min:"0" max:"10000" doc:"The number of variables; 0 means the problem's usual number."`
	Objectives int     `json:"objectives" min:"0" max:"16" doc:"The number of objectives, which only fda4 and fda5 let you choose; 0 means 3 for those."`
	Severity   int     `json:"severity" default:"10" min:"1" doc:"Changes in a unit of time: each one adds 1/severity to t."`
	Frequency  int     `json:"frequency" default:"5" min:"1" doc:"Counter values between two changes."`
	Start      float64 `json:"start" min:"0" max:"1e9" doc:"The time t before the first change."`
}

// Load builds the problem.
func (p FDA) Load() (optim.Problem, error) {
	if err := settings.Prepare(&p); err != nil {
		return nil, err
	}
	var fn function
	var variables int
	switch m := cmp.Or(p.Objectives, 3); {
	case p.Number == 1 && p.JMetalSP:
		fn, variables = fda1(), 100
	case p.Number == 1:
		fn, variables = fda1(), 20
	case p.Number == 2 && p.JMetalSP:
		fn, variables = fda2JMetalSP(), 31
	case p.Number == 2:
		fn, variables = fda2(cmp.Or(p.Variables, 31)), 31
	case p.Number == 3 && p.JMetalSP:
		fn, variables = fda3(1), 30
	case p.Number == 3:
		fn, variables = fda3(5), 30
	case m < 2:
		return nil, settings.Errorf("objectives", "a front needs at least 2 objectives")
	case p.Number == 4:
		fn, variables = fda4(m), m+9
	case p.Number == 5:
		fn, variables = fda5(m), m+9
	default:
		return nil, fmt.Errorf("there is no FDA%d: the numbers are 1 to 5", p.Number)
	}
	name := fmt.Sprintf("fda%d", p.Number)
	if p.Objectives != 0 && p.Objectives != fn.objectives {
		return nil, settings.Errorf("objectives", "%s always has %d objectives", name, fn.objectives)
	}
	return loadDynamic(name, fn, cmp.Or(p.Variables, variables),
		clock.Clock{Severity: p.Severity, Frequency: p.Frequency, Start: p.Start})
}

func fda1() function {
	return function{
		objectives: 2, position: unit, distance: signed,
		g:     func(x []float64, t float64) float64 { return 1 + squaresFrom(x[1:], wave(t)) },
		shape: func(f, x []float64, g, _ float64) { powerShape(f, x[0], g, 0.5) },
	}
}

// fda2 splits the variables after the first into two halves. The optimum has
// the second half at -1, not at H: that makes the exponent least.
func fda2(variables int) function {
	half := (variables + 2) / 2
	h := func(t float64) float64 { return 0.75 + 0.7*wave(t) }
	return function{
		objectives: 2, position: unit, distance: signed,
		g: func(x []float64, _ float64) float64 { return 1 + squaresFrom(x[1:half], 0) },
		shape: func(f, x []float64, g, t float64) {
			powerShape(f, x[0], g, 1/(h(t)+squaresFrom(x[half:], h(t))))
		},
		front: func(f, u []float64, t float64) {
			powerShape(f, u[0], 1, 1/(h(t)+float64(variables-half)*square(1+h(t))))
		},
	}
}

// fda2JMetalSP is the redesign by Mehnen, Wagner and Rudolph.
func fda2JMetalSP() function {
	return function{
		objectives: 2, position: unit, distance: signed,
		g: func(x []float64, _ float64) float64 {
			half := (len(x) + 2) / 2
			return 1 + squaresFrom(x[1:half], 0) + squaresFrom(x[half:], -1)
		},
		shape: func(f, x []float64, g, t float64) { powerShape(f, x[0], g, 0.2+4.8*t*t) },
	}
}

func fda3(leading int) function {
	return function{
		objectives: 2, leading: leading, position: unit, distance: signed,
		g: func(x []float64, t float64) float64 {
			shift := math.Abs(wave(t))
			return 1 + shift + squaresFrom(x[leading:], shift)
		},
		shape: func(f, x []float64, g, t float64) {
			f1, density := 0.0, math.Pow(10, 2*wave(t))
			for _, v := range x[:leading] {
				f1 += math.Pow(v, density)
			}
			powerShape(f, f1, g, 0.5)
		},
		front: func(f, u []float64, t float64) {
			// f2 falls with g until g = f1/4, which five variables can reach.
			f1 := float64(leading) * u[0]
			powerShape(f, f1, max(1+math.Abs(wave(t)), f1/4), 0.5)
		},
	}
}

func fda4(m int) function {
	return function{
		objectives: m, position: unit, distance: unit,
		g:       func(x []float64, t float64) float64 { return squaresFrom(x[m-1:], math.Abs(wave(t))) },
		shape:   func(f, x []float64, g, _ float64) { sphereShape(f, x, 1+g, 1) },
		project: func(f []float64, _ float64) { ontoSphere(f, 1) },
	}
}

func fda5(m int) function {
	fn := fda4(m)
	fn.shape = func(f, x []float64, g, t float64) {
		sphereShape(f, x, 1+math.Abs(wave(t))+g, 1+100*math.Pow(wave(t), 4))
	}
	fn.project = func(f []float64, t float64) { ontoSphere(f, 1+math.Abs(wave(t))) }
	return fn
}
