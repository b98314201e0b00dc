package catalog

import (
	"fmt"

	"github.com/driftfront/driftfront/optim"
)

// Auto picks the search that suits the problem.
type Auto struct{}

// New implements Algorithm.
func (Auto) New(p optim.Problem, _ optim.Options) (optim.Optimizer, error) {
	return nil, fmt.Errorf("auto has no search for a %T: name an algorithm", p)
}
