package catalog

import (
	"errors"

	"github.com/driftfront/driftfront/optim"
)

// Route is the settings of a route.Problem.
type Route struct {
	Files  []File `json:"files" doc:"One file for each objective, or one file that holds them all. Formats are detected."`
	Mirror bool   `json:"mirror" doc:"Whether a matrix update sets both directions of its leg."`
}

// Load implements Problem.
func (r Route) Load() (optim.Problem, error) {
	return nil, errors.New("no file format is known")
}
