// Package itinerary reads a route, stop by stop, out of a result.
package itinerary

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/driftfront/driftfront/internal/result"
	"github.com/driftfront/driftfront/internal/units"
	"github.com/driftfront/driftfront/optim/dispatch"
	"github.com/driftfront/driftfront/schemas"
)

// Visit is one row of an itinerary.
type Visit struct {
	dispatch.Stop
	// Distance and Arrival count from the first stop. They are nil where the
	// result does not say, as for all but its recommended route.
	Distance, Arrival *float64
}

// Placed reports whether the stop has coordinates.
func (v Visit) Placed() bool { return v.X != nil && v.Y != nil }

// Itinerary is one route of a result.
type Itinerary struct {
	// Visits lists the first stop again at the end, unless the route is Open.
	Visits []Visit
	// Objectives, Units and Totals have an entry for each objective.
	Objectives, Units []string
	Totals            []float64
	// Reason says why this is the plan, or why there is no route.
	Reason                      string
	Open, Geographic, Estimated bool
}

// Of returns the route at an index of r's front. For a result without points, -1
// gives an itinerary without visits.
func Of(r schemas.Result, point int) (it Itinerary, err error) {
	var d struct {
		Stops                       []dispatch.Stop
		ObjectiveNames, Units       []string
		Distances, Arrivals         []float64
		Plan                        struct{ Reason string }
		Open, Geographic, Estimated bool
	}
	if _, isRoute := r.Details["open"]; !isRoute {
		return it, errors.New("the result is not of a route problem")
	}
	// The details have other Go types after a trip through JSON than before.
	encoded, err := json.Marshal(r.Details)
	if err == nil {
		err = json.Unmarshal(encoded, &d)
	}
	if err != nil {
		return it, fmt.Errorf("the result's details are damaged: %w", err)
	}
	it = Itinerary{Objectives: d.ObjectiveNames, Units: d.Units, Open: d.Open, Geographic: d.Geographic, Estimated: d.Estimated}
	switch {
	case point == -1 && len(r.Variables) == 0:
		it.Reason = result.Reason(r)
		return it, nil
	case point < 0 || point >= min(len(r.Variables), len(r.Objectives)):
		return it, fmt.Errorf("there is no route %d: the front has %d, counted from 0", point, len(r.Variables))
	}
	if it.Totals = r.Objectives[point]; len(it.Totals) < 2 || len(it.Totals) != len(it.Objectives) || len(it.Totals) != len(it.Units) {
		return it, errors.New("the result's details are damaged: they do not name each objective and its unit")
	}
	if point != r.Recommended {
		d.Distances, d.Arrivals, d.Plan.Reason = nil, nil, ""
	}
	it.Reason = d.Plan.Reason
	it.visit(r.Variables[point], d.Stops, d.Distances, d.Arrivals)
	return it, nil
}

func (it *Itinerary) visit(ids []float64, stops []dispatch.Stop, distances, arrivals []float64) {
	byID := make(map[int]dispatch.Stop, len(stops))
	for _, s := range stops {
		byID[s.ID] = s
	}
	at := func(values []float64, i int) *float64 {
		if i >= len(values) {
			return nil
		}
		return &values[i]
	}
	for i, id := range ids {
		s, listed := byID[int(id)]
		if !listed {
			s = dispatch.Stop{ID: int(id), Name: strconv.Itoa(int(id))}
		}
		it.Visits = append(it.Visits, Visit{s, at(distances, i), at(arrivals, i)})
	}
	if it.Open || len(ids) < 2 {
		return
	}
	home := Visit{Stop: it.Visits[0].Stop}
	if distances != nil {
		home.Distance = &it.Totals[0]
	}
	if arrivals != nil {
		home.Arrival = &it.Totals[1]
	}
	it.Visits = append(it.Visits, home)
}

// Summary gives the totals in words.
func (it Itinerary) Summary() string {
	var parts []string
	for k, total := range it.Totals {
		parts = append(parts, it.Objectives[k]+" "+units.Amount(total, it.Units[k]))
	}
	if it.Estimated && parts != nil {
		return strings.Join(parts, ", ") + " (estimated)"
	}
	return strings.Join(parts, ", ")
}

// Named reports whether there are stops with names of their own, beyond their ids.
func (it Itinerary) Named() bool {
	return slices.ContainsFunc(it.Visits, func(v Visit) bool { return v.Name != strconv.Itoa(v.ID) })
}
