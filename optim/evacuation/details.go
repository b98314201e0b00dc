package evacuation

import (
	"fmt"
	"slices"
	"strings"

	"github.com/driftfront/driftfront/optim"
)

const notice = "The risk index is a planning index. It is not a compliance figure, and this is not a life-safety system."

type rating struct {
	Time      float64 `json:"time"`
	Exposure  float64 `json:"exposure"`
	RiskIndex float64 `json:"riskIndex"`
}

// sign is what one room shows.
type sign struct {
	Room   string      `json:"room"`
	Text   string      `json:"text"`
	Groups []signGroup `json:"groups"`
}

type signGroup struct {
	Wave    int    `json:"wave"`
	Passage string `json:"passage"`
	To      string `json:"to"`
	People  int    `json:"people"`
}

// Describe implements optim.Describer; docs/evacuation.md lists the details.
func (p *Problem) Describe(f optim.Front) map[string]any {
	n, b := p.net, p.building.clone()
	trapped, unknown, stranded := []string{}, []string{}, 0
	for i, r := range b.Rooms {
		if b.Rooms[i].Hazard = float64(n.hazard[i]) / thousand; r.Unknown {
			unknown = append(unknown, r.Name)
		}
	}
	for _, i := range n.trapped {
		trapped, stranded = append(trapped, b.Rooms[i].Name), stranded+b.Rooms[i].Occupants
	}
	plans := make([]rating, len(f.Objectives))
	for i, point := range f.Objectives {
		plans[i] = p.rate(point)
	}
	details := map[string]any{
		"view": "evacuation", "units": []string{"seconds", "person-seconds"}, "rooms": b.Rooms, "exits": b.Exits, "passages": b.Passages,
		"plans": plans, "notice": notice, "blockingSeconds": p.settings.BlockingSeconds,
		"people": n.people + stranded, "trapped": trapped, "trappedPeople": stranded, "unknown": unknown,
	}
	if stranded > 0 {
		details["warnings"] = []string{fmt.Sprintf("no way out of %s: the time and exposure leave out the %d trapped there", few(trapped), stranded)}
	}
	if nearest, err := p.Evaluate(nil); err == nil {
		details["nearestExit"] = p.rate(nearest.Objectives)
	}
	if len(plans) == 0 {
		details["reason"] = n.hopeless().Error()
	} else if pl, _, err := n.decode(f.Variables[f.Recommended]); err == nil {
		details["riskIndex"], details["signs"] = plans[f.Recommended].RiskIndex, p.signs(pl)
	}
	return details
}

func (p *Problem) rate(point []float64) rating {
	return rating{point[0], point[1], p.risk(point[0])}
}

func few(names []string) string {
	const listed = 5
	if len(names) > listed {
		return fmt.Sprintf("%s and %d more rooms", strings.Join(names[:listed], ", "), len(names)-listed)
	}
	return strings.Join(names, ", ")
}

func (p *Problem) signs(pl plan) []sign {
	n := p.net
	signs, used := make([]sign, n.rooms), n.loads(pl)
	for room, groups := range pl {
		s := sign{Room: p.places.list[room], Text: "No way out", Groups: []signGroup{}}
		for _, g := range groups {
			s.Groups = append(s.Groups, signGroup{g.wave, p.passages.list[g.way/2], p.places.list[n.ways[g.way].to], g.people})
		}
		if len(groups) > 0 {
			s.Text = p.directions(groups, used)
		} else if w := n.safest[room]; w != none { // for anyone who was not counted
			s.Text = "Go to " + p.heading(w)
		}
		signs[room] = s
	}
	return signs
}

// directions puts a room's groups in words: wave by wave if they are few, else in sum.
func (p *Problem) directions(groups []group, loads []int) string {
	const spelledOut = 3
	if len(groups) == 1 {
		return "Go to " + p.heading(groups[0].way)
	}
	if groups[len(groups)-1].wave >= spelledOut {
		var sums []group
		for _, w := range p.net.out[p.net.ways[groups[0].way].from] {
			sums = append(sums, group{way: w, people: loads[w]})
		}
		return "In turns, " + p.shares(tidy(sums))
	}
	var parts []string
	for wave := range waves(groups) {
		parts = append(parts, p.shares(wave))
	}
	return strings.Join(parts, "; then ")
}

func (p *Problem) shares(wave []group) string {
	var parts []string
	for _, g := range wave {
		parts = append(parts, fmt.Sprintf("%d to %s", g.people, p.heading(g.way)))
	}
	return strings.Join(parts, ", ")
}

// heading names where a way leads, and its passage if another leads there too.
func (p *Problem) heading(i int) string {
	n := p.net
	to := n.ways[i].to
	if slices.ContainsFunc(n.out[n.ways[i].from], func(j int) bool { return j != i && n.ways[j].to == to }) {
		return p.places.list[to] + " by " + p.passages.list[i/2]
	}
	return p.places.list[to]
}
