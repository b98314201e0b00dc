// Package egress reads the plans and signs in an evacuation's result.
package egress

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/driftfront/driftfront/schemas"
)

// Rating is how one plan fares.
type Rating struct{ Time, Exposure, RiskIndex float64 }

// Details is the part of a result that people read.
type Details struct {
	People           int
	Notice           string
	Plans            []Rating
	NearestExit      *Rating
	RiskIndex        float64
	Trapped, Unknown []string
	Signs            []struct{ Room, Text string }
	Rooms            []struct {
		Name string
		Fire bool
	}
}

// Of reports false for a result of another problem, or without a plan.
func Of(r schemas.Result) (d Details, ok bool) {
	if r.Details["view"] != "evacuation" || !r.Feasible || r.NumberOfObjectives != 2 {
		return d, false
	}
	data, err := json.Marshal(r.Details) // they may have come through JSON, or not
	return d, err == nil && json.Unmarshal(data, &d) == nil
}

// Summary describes the recommended plan, which has these objectives, and what is amiss.
func (d Details) Summary(objectives []float64) string {
	var fires []string
	for _, r := range d.Rooms {
		if r.Fire {
			fires = append(fires, r.Name)
		}
	}
	return fmt.Sprintf("out in %.0f s, exposure %.0f, risk index %.2f", objectives[0], objectives[1], d.RiskIndex) +
		some("fire in", fires) + some("silent sensors in", d.Unknown) + some("trapped in", d.Trapped)
}

func some(what string, rooms []string) string {
	const listed = 3
	if len(rooms) == 0 {
		return ""
	} else if len(rooms) > listed {
		return fmt.Sprintf("; %s %s and %d more", what, strings.Join(rooms[:listed], ", "), len(rooms)-listed)
	}
	return fmt.Sprintf("; %s %s", what, strings.Join(rooms, ", "))
}
