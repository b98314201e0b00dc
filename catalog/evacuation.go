package catalog

import (
	"github.com/driftfront/driftfront/internal/airport"
	"github.com/driftfront/driftfront/internal/buildingfile"
	"github.com/driftfront/driftfront/internal/settings"
	"github.com/driftfront/driftfront/optim"
	"github.com/driftfront/driftfront/optim/evacuation"
)

// Evacuation is the settings of a building that people have to leave.
type Evacuation struct {
	Files []File `json:"files" required:"true" doc:"One building file in YAML or JSON, with rooms, exits and passages."`
	evacuation.Settings
}

// Load implements Problem.
func (e Evacuation) Load() (optim.Problem, error) {
	if len(e.Files) != 1 {
		return nil, settings.Errorf("files", "give one building file, not %d", len(e.Files))
	}
	return asProblem(buildingfile.Load(e.Files[0].Name, e.Files[0].Data, e.Settings))
}

// Airport is the settings of a generated terminal building.
type Airport struct {
	Gates int    `json:"gates" default:"8" min:"6" max:"300" doc:"The number of gates. The building has twice as many rooms, and nine more."`
	Seed  uint64 `json:"seed" default:"1" doc:"Determines who is where. The problem and its sensors need the same gates and seed."`
	evacuation.Settings
}

// Load implements Problem.
func (a Airport) Load() (optim.Problem, error) {
	if err := settings.Prepare(&a); err != nil {
		return nil, err
	}
	return asProblem(evacuation.New(airport.New(a.Gates, a.Seed), a.Settings))
}

func asProblem(p *evacuation.Problem, err error) (optim.Problem, error) {
	if err != nil {
		return nil, err
	}
	return p, nil
}
