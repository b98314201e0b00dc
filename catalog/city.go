package catalog

import (
	"github.com/driftfront/driftfront/internal/city"
	"github.com/driftfront/driftfront/internal/units"
	"github.com/driftfront/driftfront/optim"
	"github.com/driftfront/driftfront/optim/dispatch"
	"github.com/driftfront/driftfront/optim/route"
)

// City is the settings of a generated route problem.
type City struct {
	Stops int    `json:"stops" default:"80" min:"2" max:"1000" doc:"The number of stops."`
	Seed  uint64 `json:"seed" default:"1" doc:"Determines the city. The problem and its traffic need the same stops and seed."`
	Trip
}

// Load implements Problem.
func (c City) Load() (optim.Problem, error) {
	if err := route.CheckSize(c.Stops, 2); err != nil {
		return nil, err
	}
	town := city.New(c.Stops, c.Seed)
	return c.load(dispatch.Definition{Units: []string{units.Metres, units.Seconds}, Definition: route.Definition{
		Stops: c.Stops, Coordinates: town.Stops,
		Matrices: []route.Matrix{{Name: "distance", Costs: town.Distances()}, {Name: "time", Costs: town.Times(0)}},
	}})
}
