package evolve

import (
	"github.com/driftfront/driftfront/internal/settings"
	"github.com/driftfront/driftfront/optim"
)

// InDM2 follows the interactive dynamic decision making of Nebro and others: an
// algorithm that takes reference points, with one response to a change of the
// problem and another to a change of preferences. It is optim.Interactive.
//
// Each of the three inner algorithms has both responses built in here, so this
// only chooses among them.
type InDM2 struct {
	Inner string `json:"inner" default:"wasfga" enum:"wasfga,rnsga2,smpso-rp" doc:"The algorithm that searches. epsilon applies only to rnsga2, and smpso-rp has no crossover or mutation to set."`
	RNSGA2
}

// New starts the algorithm on p, or says why the two do not fit.
func (a InDM2) New(p optim.Problem, opts optim.Options) (optim.Optimizer, error) {
	if err := settings.Prepare(&a); err != nil {
		return nil, err
	}
	switch a.Inner {
	case "rnsga2":
		return a.RNSGA2.New(p, opts)
	case "smpso-rp":
		return SMPSORP{a.Population, a.Restarts, a.Preference}.New(p, opts)
	default:
		return WASFGA{a.Population, a.Operators, a.Restarts, a.Preference}.New(p, opts)
	}
}
