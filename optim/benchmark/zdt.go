package benchmark

import (
	"cmp"
	"fmt"
	"math"

	"github.com/driftfront/driftfront/internal/settings"
	"github.com/driftfront/driftfront/optim"
)

// ZDT is a two-objective problem of Zitzler, Deb and Thiele.
type ZDT struct {
	// Number is 1, 2, 3, 4 or 6.
	Number    int
	Variables int `json:"variables" min:"0" max:"10000" doc:"The number of variables; 0 means 30, or 10 for zdt4 and zdt6."`
}

// Load builds the problem.
func (z ZDT) Load() (optim.Problem, error) {
	if err := settings.Prepare(&z); err != nil {
		return nil, err
	}
	fn := function{objectives: 2, position: unit, distance: unit}
	fn.g = func(x []float64, _ float64) float64 { return 1 + 9*mean(x[1:]) }
	fn.shape = func(f, x []float64, g, _ float64) { powerShape(f, x[0], g, 0.5) }
	variables := 30
	switch z.Number {
	case 1:
	case 2:
		fn.shape = func(f, x []float64, g, _ float64) { powerShape(f, x[0], g, 2) }
	case 3:
		fn.shape = func(f, x []float64, g, _ float64) {
			powerShape(f, x[0], g, 0.5)
			f[1] -= x[0] * math.Sin(10*math.Pi*x[0])
		}
	case 4:
		variables, fn.distance = 10, bounds{-5, 5}
		fn.g = func(x []float64, _ float64) float64 {
			g := 1.0
			for _, v := range x[1:] {
				g += 10 + v*v - 10*math.Cos(4*math.Pi*v)
			}
			return g
		}
	case 6:
		variables = 10
		f1 := func(x float64) float64 { return 1 - math.Exp(-4*x)*math.Pow(math.Sin(6*math.Pi*x), 6) }
		least := f1(math.Atan(9*math.Pi) / (6 * math.Pi)) // where its derivative first vanishes
		fn.g = func(x []float64, _ float64) float64 { return 1 + 9*math.Pow(mean(x[1:]), 0.25) }
		fn.shape = func(f, x []float64, g, _ float64) { powerShape(f, f1(x[0]), g, 2) }
		fn.front = func(f, u []float64, _ float64) { powerShape(f, least+(1-least)*u[0], 1, 2) }
	default:
		return nil, fmt.Errorf("there is no ZDT%d: the numbers are 1 to 4 and 6", z.Number)
	}
	return loadStatic(fmt.Sprintf("zdt%d", z.Number), fn, cmp.Or(z.Variables, variables))
}

func mean(x []float64) (sum float64) {
	for _, v := range x {
		sum += v
	}
	return sum / float64(len(x))
}
