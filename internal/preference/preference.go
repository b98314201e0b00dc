// Package preference gives an optimizer the reference points of a job file or a
// command line.
package preference

import (
	"fmt"
	"slices"

	"github.com/driftfront/driftfront/optim"
)

// Set makes o prefer points, or says why it cannot. A flat list in a job file
// arrives as rows of one value, and is taken as the points one after the other.
func Set(p optim.Problem, o optim.Optimizer, points [][]float64) error {
	if len(points) == 0 {
		return nil
	}
	if slices.ContainsFunc(points, func(point []float64) bool { return len(point) != 1 }) {
		for _, point := range points {
			if want := len(p.Objectives()); len(point) != want {
				return fmt.Errorf("a reference point needs %d values, one for each objective, but got %d", want, len(point))
			}
		}
	}
	change := optim.ReferencePoints(slices.Concat(points...))
	if _, err := optim.Check(p, o, change); err != nil {
		return err
	}
	return optim.Apply(o, []optim.Change{change})
}
