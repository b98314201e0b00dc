package catalog

import (
	"fmt"

	"github.com/driftfront/driftfront/internal/reassign"
	"github.com/driftfront/driftfront/optim"
	"github.com/driftfront/driftfront/optim/dispatch"
	"github.com/driftfront/driftfront/optim/evacuation"
	"github.com/driftfront/driftfront/optim/evolve"
	"github.com/driftfront/driftfront/optim/placement"
	"github.com/driftfront/driftfront/optim/route"
)

// Auto picks the search that suits the problem: its own for a route or a placement,
// evolve.Tracker for real variables, and evolve.RNSGA2 for any others, which is
// NSGA-II until it gets a reference point.
type Auto struct{}

// New implements Algorithm.
func (Auto) New(p optim.Problem, opts optim.Options) (optim.Optimizer, error) {
	switch p := p.(type) {
	case *dispatch.Problem:
		return dispatch.NewSearch(p, opts), nil
	case *evacuation.Problem:
		return evacuation.NewSearch(p, opts), nil
	case *route.Problem:
		return route.NewSearch(p, opts), nil
	case *placement.Problem:
		return placement.NewSearch(p, opts), nil
	case *reassign.Problem:
		return reassign.NewSearch(p, opts), nil
	case optim.Searchable:
		if p.Space().Continuous() {
			return evolve.Tracker{}.New(p, opts)
		}
		keep := evolve.Response{Remove: "crowding", Create: "mutation"}
		return evolve.RNSGA2{Restarts: evolve.Restarts{OnChange: keep}}.New(p, opts)
	}
	return nil, fmt.Errorf("auto has no search for a %T: name an algorithm, or make it an optim.Searchable", p)
}
