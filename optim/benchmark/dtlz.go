package benchmark

import (
	"cmp"
	"fmt"
	"math"

	"github.com/driftfront/driftfront/internal/settings"
	"github.com/driftfront/driftfront/optim"
)

// DTLZ is a problem of Deb, Thiele, Laumanns and Zitzler, for any number of
// objectives.
type DTLZ struct {
	// Number is 1 to 4.
	Number     int
	Objectives int `json:"objectives" default:"3" min:"2" max:"16" doc:"The number of objectives."`
	Variables  int `json:"variables" min:"0" max:"10000" doc:"The number of variables; 0 means objectives + 9, or objectives + 4 for dtlz1."`
}

// Load builds the problem.
func (d DTLZ) Load() (optim.Problem, error) {
	if err := settings.Prepare(&d); err != nil {
		return nil, err
	}
	m := d.Objectives
	rugged := func(x []float64, _ float64) (g float64) {
		for _, v := range x[m-1:] {
			g += 100 * (1 + square(v-0.5) - math.Cos(20*math.Pi*(v-0.5)))
		}
		return g
	}
	fn := function{
		objectives: m, position: unit, distance: unit,
		g:       func(x []float64, _ float64) float64 { return squaresFrom(x[m-1:], 0.5) },
		shape:   func(f, x []float64, g, _ float64) { sphereShape(f, x, 1+g, 1) },
		project: func(f []float64, _ float64) { ontoSphere(f, 1) },
	}
	variables := m + 9
	switch d.Number {
	case 1:
		variables, fn.g = m+4, rugged
		fn.shape = func(f, x []float64, g, _ float64) {
			rest := 0.5 * (1 + g)
			for i := range m - 1 {
				f[m-1-i] = rest * (1 - x[i])
				rest *= x[i]
			}
			f[0] = rest
		}
		fn.project = func(f []float64, _ float64) {
			for k := range f {
				f[k] /= 2
			}
		}
	case 2:
	case 3:
		fn.g = rugged
	case 4:
		fn.shape = func(f, x []float64, g, _ float64) { sphereShape(f, x, 1+g, 100) }
	default:
		return nil, fmt.Errorf("there is no DTLZ%d: the numbers are 1 to 4", d.Number)
	}
	return loadStatic(fmt.Sprintf("dtlz%d", d.Number), fn, cmp.Or(d.Variables, variables))
}
