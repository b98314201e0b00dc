package catalog

import (
	"fmt"

	"github.com/driftfront/driftfront/optim"
	"github.com/driftfront/driftfront/optim/route"
)

// Auto picks the search that suits the problem.
type Auto struct{}

// New implements Algorithm.
func (Auto) New(p optim.Problem, opts optim.Options) (optim.Optimizer, error) {
	if p, ok := p.(*route.Problem); ok {
		return route.NewSearch(p, opts), nil
	}
	return nil, fmt.Errorf("auto has no search for a %T: name an algorithm", p)
}
