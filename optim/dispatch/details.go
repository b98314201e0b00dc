package dispatch

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/driftfront/driftfront/internal/units"
	"github.com/driftfront/driftfront/optim"
)

// roadsListed is the most closed roads, and the most slow ones, in the details.
const roadsListed = 2000

// Stop is an entry of the detail "stops". X and Y are longitude and latitude if
// the detail "geographic" is true, and nil without coordinates.
type Stop struct {
	ID   int      `json:"id"`
	Name string   `json:"name"`
	X    *float64 `json:"x,omitempty"`
	Y    *float64 `json:"y,omitempty"`
}

// Describe implements optim.Describer. docs/dispatch.md lists the details. Their
// values are shared between fronts, and must not be changed; "stops" is a
// json.RawMessage of []Stop.
func (p *Problem) Describe(front optim.Front) map[string]any {
	details := p.describe(front)
	if front.Recommended < 0 {
		maps.Copy(details, p.tour.Describe(front))
		p.nameUnreachable(details)
	}
	return details
}

// describe leaves out why a front is empty.
func (p *Problem) describe(front optim.Front) map[string]any {
	if p.described == nil {
		p.described = p.describeStops()
	}
	details := maps.Clone(p.described)
	if len(p.def.Warnings) > 0 {
		others, _ := front.Details["warnings"].([]string)
		details["warnings"] = slices.Concat(p.def.Warnings, others)
	}
	if front.Recommended < 0 {
		return details
	}
	stops := front.Variables[front.Recommended]
	if p.def.Units[timeObjective] == units.Seconds || p.def.Units[timeObjective] == "" && strings.EqualFold(p.Objectives()[timeObjective], "time") {
		details["arrivals"] = p.running(timeObjective, stops)
	}
	if p.def.Units[0] == units.Metres {
		details["distances"] = p.running(0, stops)
	}
	if p.def.Model != nil {
		loaded := slices.DeleteFunc(ints(stops), func(id int) bool { return id >= p.def.Stops })
		maps.Copy(details, p.def.Model.Details(loaded))
	}
	return details
}

func (p *Problem) describeStops() map[string]any {
	estimated := p.def.Estimated
	var stops []Stop
	for _, id := range slices.Sorted(slices.Values(p.activeStops())) {
		s := Stop{ID: id, Name: p.stops[id].name}
		if at := p.stops[id].at; at != nil && math.Abs(at[0])+math.Abs(at[1]) <= math.MaxFloat64 {
			s.X, s.Y = &at[0], &at[1]
		}
		stops, estimated = append(stops, s), estimated || p.stops[id].guessed
	}
	encoded, _ := json.Marshal(stops) // the numbers are finite
	return map[string]any{
		"objectiveNames": p.Objectives(), "units": p.def.Units, "estimated": estimated,
		"stops": json.RawMessage(encoded), "geographic": p.def.Geographic, "open": p.start != p.end,
		"closedRoads": p.listRoads(sortedRoads(p.closed)), "slowedRoads": p.listRoads(sortedRoads(p.slowed)),
	}
}

func sortedRoads[V any](roads map[road]V) []road {
	return slices.SortedFunc(maps.Keys(roads), func(a, b road) int { return cmp.Or(a.From-b.From, a.To-b.To) })
}

func (p *Problem) listRoads(roads []road) [][2]int {
	list := [][2]int{}
	for _, r := range roads {
		if p.stops[r.From].status == active && p.stops[r.To].status == active && len(list) < roadsListed {
			list = append(list, [2]int{r.From, r.To})
		}
	}
	return list
}

// running returns an objective's total on arrival at each stop, from the moment
// the vehicle leaves the first.
func (p *Problem) running(objective int, stops []float64) []float64 {
	totals := make([]float64, len(stops))
	var sum float64
	for i := 1; i < len(stops); i++ {
		sum += p.Cost(objective, int(stops[i-1]), int(stops[i]))
		totals[i] = math.Round(sum*1000) / 1000
		if objective == timeObjective {
			sum += p.stops[int(stops[i])].service
		}
	}
	return totals
}

// nameUnreachable restates the tour's proof that it is impossible, which speaks
// of nodes, in stops.
func (p *Problem) nameUnreachable(details map[string]any) {
	nodes, proven := details["unreachable"].([]int)
	if !proven || p.asLoaded() && p.def.Names == nil {
		return
	}
	var ids []int
	var names []string
	for _, node := range nodes {
		ids, names = append(ids, p.order[node]), append(names, p.label(p.order[node]))
	}
	slices.Sort(ids)
	details["unreachable"] = ids
	details["reason"] = fmt.Sprintf("no route exists: from %s, too few open roads lead to or from %s", p.label(p.start), enumerate(names, 8))
}

// Reachable returns nil unless it can prove that no route exists.
func (p *Problem) Reachable() error {
	details := p.tour.Describe(optim.Front{Recommended: -1})
	if details == nil {
		return nil
	}
	p.nameUnreachable(details)
	return errors.New(details["reason"].(string))
}

// Warnings returns what looked doubtful when the problem was loaded.
func (p *Problem) Warnings() []string { return slices.Clone(p.def.Warnings) }

// label is a stop's name in a sentence.
func (p *Problem) label(id int) string { return label(p.stops[id].name) }

func label(name string) string {
	if strings.Trim(name, "0123456789") == "" {
		return "stop " + name
	}
	return name
}

// enumerate joins the first few items, and counts the others.
func enumerate(items []string, most int) string {
	if len(items) > most {
		items = append(items[:most:most], fmt.Sprintf("%d more", len(items)-most))
	}
	if last := len(items) - 1; last > 0 {
		return strings.Join(items[:last], ", ") + " and " + items[last]
	}
	return strings.Join(items, "")
}

func ints(stops []float64) []int {
	ids := make([]int, len(stops))
	for i, id := range stops {
		ids[i] = int(id)
	}
	return ids
}
