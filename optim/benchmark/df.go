package benchmark

import (
	"fmt"
	"math"

	"github.com/driftfront/driftfront/internal/settings"
	"github.com/driftfront/driftfront/optim"
	"github.com/driftfront/driftfront/optim/internal/clock"
)

// DF is a dynamic problem of the CEC 2018 competition. Its time is
// Start + floor(max(counter - Delay, 0) / Frequency) / Severity.
//
// Published versions of DF8, DF10, DF12 and DF13 disagree. These give the
// values of pymoo 0.6.1.5, called on one solution at a time.
type DF struct {
	// Number is 1 to 14. From 10 up there are three objectives.
	Number int

	Variables int     `json:"variables" default:"10" min:"2" max:"10000" doc:"The number of variables."`
	Severity  int     `json:"severity" default:"10" min:"1" doc:"Changes in a unit of time: each one adds 1/severity to t."`
	Frequency int     `json:"frequency" default:"10" min:"1" doc:"Counter values between two changes."`
	Delay     int     `json:"delay" default:"41" min:"0" doc:"Counter values that pass before time starts. The default puts the first change at 51, as in the competition."`
	Start     float64 `json:"start" min:"0" max:"1e9" doc:"The time t before the first change."`
}

// Load builds the problem.
func (p DF) Load() (optim.Problem, error) {
	if err := settings.Prepare(&p); err != nil {
		return nil, err
	}
	suite := []func() function{df1, df2, df3, df4, df5, df6, df7, df8, df9, df10, df11, df12, df13, df14}
	if p.Number < 1 || p.Number > len(suite) {
		return nil, fmt.Errorf("there is no DF%d: the numbers are 1 to %d", p.Number, len(suite))
	}
	return loadDynamic(fmt.Sprintf("df%d", p.Number), suite[p.Number-1](), p.Variables,
		clock.Clock{Severity: p.Severity, Frequency: p.Frequency, Delay: p.Delay, Start: p.Start})
}

func cosWave(t float64) float64 { return math.Cos(0.5 * math.Pi * t) }

// ripple returns x and 1 - x, each plus height sin(waves pi x). Rounding must
// not take them below 0, where a fractional power is NaN.
func ripple(x, height, waves float64) (rising, falling float64) {
	bump := height * math.Sin(waves*math.Pi*x)
	return max(x+bump, 0), max(1-x+bump, 0)
}

func df1() function {
	return function{
		objectives: 2, position: unit, distance: unit,
		g:     func(x []float64, t float64) float64 { return 1 + squaresFrom(x[1:], math.Abs(wave(t))) },
		shape: func(f, x []float64, g, t float64) { powerShape(f, x[0], g, 0.75*wave(t)+1.25) },
	}
}

// df2 moves the role of position variable from one variable to the next.
func df2() function {
	position := func(x []float64, t float64) int { return int(float64(len(x)-1) * math.Abs(wave(t))) }
	return function{
		objectives: 2, position: unit, distance: unit,
		g: func(x []float64, t float64) float64 {
			r, shift := position(x, t), math.Abs(wave(t))
			return 1 + squaresFrom(x[:r], shift) + squaresFrom(x[r+1:], shift)
		},
		shape: func(f, x []float64, g, t float64) { powerShape(f, x[position(x, t)], g, 0.5) },
	}
}

func df3() function {
	return function{
		objectives: 2, position: unit, distance: bounds{-1, 2},
		g: func(x []float64, t float64) float64 {
			return 1 + squaresFrom(x[1:], wave(t)+math.Pow(x[0], wave(t)+1.5))
		},
		shape: func(f, x []float64, g, t float64) { powerShape(f, x[0], g, wave(t)+1.5) },
	}
}

// df4's published front runs from x1 = a to a + b, which at times passes the
// bound of 2. That end is then out of any algorithm's reach.
func df4() function {
	ends := func(t float64) (a, b float64) { return wave(t), 1 + math.Abs(cosWave(t)) }
	fn := function{objectives: 2, position: bounds{-2, 2}, distance: bounds{-2, 2}}
	fn.g = func(x []float64, t float64) float64 {
		a, b := ends(t)
		g, bend := 1.0, a*square(x[0]/max(math.Abs(a), a+b))
		for i := 1; i < len(x); i++ {
			g += square(x[i] - bend/float64(i+1))
		}
		return g
	}
	fn.shape = func(f, x []float64, g, t float64) {
		a, b := ends(t)
		f[0], f[1] = g*math.Pow(math.Abs(x[0]-a), 1.5+a), g*math.Pow(math.Abs(x[0]-a-b), 1.5+a)
	}
	fn.front = func(f, u []float64, t float64) {
		a, b := ends(t)
		f[0], f[1] = math.Pow(b*u[0], 1.5+a), math.Pow(b*(1-u[0]), 1.5+a)
	}
	return fn
}

func df5() function {
	return function{
		objectives: 2, position: unit, distance: signed,
		g: func(x []float64, t float64) float64 { return 1 + squaresFrom(x[1:], wave(t)) },
		shape: func(f, x []float64, g, t float64) {
			rising, falling := ripple(x[0], 0.02, math.Floor(10*wave(t)))
			f[0], f[1] = g*rising, g*falling
		},
	}
}

func df6() function {
	return function{
		objectives: 2, position: unit, distance: signed,
		g: func(x []float64, t float64) float64 {
			g, shift := 1.0, wave(t)
			for _, v := range x[1:] {
				g += math.Abs(shift)*square(v-shift) - 10*math.Cos(2*math.Pi*(v-shift)) + 10
			}
			return g
		},
		shape: func(f, x []float64, g, t float64) {
			rising, falling := ripple(x[0], 0.1, 3)
			alpha := 0.2 + 2.8*math.Abs(wave(t))
			f[0], f[1] = g*math.Pow(rising, alpha), g*math.Pow(falling, alpha)
		},
	}
}

func df7() function {
	fn := function{objectives: 2, position: bounds{1, 4}, distance: unit}
	fn.g = func(x []float64, t float64) float64 {
		return 1 + squaresFrom(x[1:], 1/(1+math.Exp(5*cosWave(t)*(x[0]-2.5))))
	}
	fn.shape = func(f, x []float64, g, t float64) { f[0], f[1] = g*(1+t)/x[0], g*x[0]/(1+t) }
	fn.front = func(f, u []float64, t float64) { fn.shape(f, []float64{1 + 3*u[0]}, 1, t) }
	return fn
}

func df8() function {
	return function{
		objectives: 2, position: unit, distance: signed,
		g: func(x []float64, t float64) float64 {
			return 1 + squaresFrom(x[1:], wave(t)*math.Sin(4*math.Pi*x[0])/(1+math.Abs(wave(t))))
		},
		shape: func(f, x []float64, g, t float64) {
			rising, falling := ripple(x[0], 0.1, 3)
			f[0], f[1] = g*rising, g*math.Pow(falling, 2.25+2*math.Cos(2*math.Pi*t))
		},
	}
}

func df9() function {
	return function{
		objectives: 2, position: unit, distance: signed,
		g: func(x []float64, t float64) float64 {
			g := 1.0
			for i := 1; i < len(x); i++ {
				g += square(x[i] - math.Cos(4*t+x[0]+x[i-1]))
			}
			return g
		},
		shape: func(f, x []float64, g, t float64) {
			pieces := 1 + math.Floor(10*math.Abs(wave(t)))
			gap := max(0, (0.1+0.5/pieces)*math.Sin(2*pieces*math.Pi*x[0]))
			f[0], f[1] = g*(x[0]+gap), g*(1-x[0]+gap)
		},
	}
}

func df10() function {
	return function{
		objectives: 3, position: unit, distance: signed,
		g: func(x []float64, t float64) float64 {
			return 1 + squaresFrom(x[2:], math.Sin(4*math.Pi*(x[0]+x[1]))/(1+math.Abs(wave(t))))
		},
		shape: func(f, x []float64, g, t float64) {
			sphereShape(f, x, 1, 1)
			h := 2.25 + 2*cosWave(t)
			f[0], f[1], f[2] = g*math.Pow(f[2], h), g*math.Pow(f[1], h), g*math.Pow(f[0], h)
		},
	}
}

func df11() function {
	fn := function{objectives: 3, position: unit, distance: unit}
	fn.g = func(x []float64, t float64) float64 {
		shift := math.Abs(wave(t))
		return 1 + shift + squaresFrom(x[2:], 0.5*shift*x[0])
	}
	fn.shape = func(f, x []float64, g, t float64) {
		margin := math.Abs(wave(t)) / 3
		sphereShape(f, []float64{margin + (1-2*margin)*x[0], margin + (1-2*margin)*x[1]}, g, 1)
		f[0], f[2] = f[2], f[0]
	}
	fn.front = func(f, u []float64, t float64) { fn.shape(f, u, 1+math.Abs(wave(t)), t) }
	return fn
}

func df12() function {
	// hole is 1 in the holes of the front, and 0 elsewhere.
	hole := func(x []float64, t float64) float64 {
		k := 10 * math.Sin(math.Pi*t)
		return math.Abs(wave(math.Floor(k*(2*x[0]-1))) * wave(math.Floor(k*(2*x[1]-1))))
	}
	return function{
		objectives: 3, position: unit, distance: signed,
		g:     func(x []float64, t float64) float64 { return 1 + squaresFrom(x[2:], math.Sin(t*x[0])) + hole(x, t) },
		shape: func(f, x []float64, g, _ float64) { sphereShape(f, x, g, 1) },
		front: func(f, u []float64, t float64) { sphereShape(f, u, 1+hole(u, t), 1) },
	}
}

func df13() function {
	return function{
		objectives: 3, position: unit, distance: signed,
		g: func(x []float64, t float64) float64 { return 1 + squaresFrom(x[2:], wave(t)) },
		shape: func(f, x []float64, g, t float64) {
			pieces := math.Floor(6 * wave(t))
			bump := func(v float64) float64 { return wave(v) * square(math.Cos(pieces*math.Pi*v)) }
			f[0], f[1] = g*square(cosWave(x[0])), g*square(cosWave(x[1]))
			f[2] = g*square(wave(x[0])) + bump(x[0]) + square(wave(x[1])) + bump(x[1])
		},
	}
}

func df14() function {
	return function{
		objectives: 3, position: unit, distance: signed,
		g: func(x []float64, t float64) float64 { return 1 + squaresFrom(x[2:], wave(t)) },
		shape: func(f, x []float64, g, t float64) {
			rising1, falling1 := ripple(0.5+wave(t)*(x[0]-0.5), 0.05, 6)
			rising2, falling2 := ripple(x[1], 0.05, 6)
			f[0], f[1], f[2] = g*falling1, g*falling2*rising1, g*rising2*rising1
		},
	}
}
