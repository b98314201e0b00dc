package route

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// open reports whether every matrix has the road.
func (p *Problem) open(from, to int) bool {
	for _, m := range p.def.Matrices {
		if math.IsInf(m.Costs[from*p.def.Stops+to], 1) {
			return false
		}
	}
	return true
}

// noTourError is a proof that no tour exists.
type noTourError struct {
	why   string
	stops []int // the stops at fault, ascending
}

func (e *noTourError) Error() string { return "no tour exists: " + e.why }

// Reachable returns nil unless it can prove that no tour exists. The error then
// names the stops that cannot be reached from stop 0, that have no way back to
// it, or that have too few roads. Nil is no promise of a tour: deciding that is
// as hard as finding one.
func (p *Problem) Reachable() error {
	if proof := p.disproveTour(); proof != nil {
		return proof
	}
	return nil
}

func (p *Problem) disproveTour() *noTourError {
	noWayThere := p.unreached(p.open)
	noWayBack := p.unreached(func(from, to int) bool { return p.open(to, from) })
	var reasons []string
	if len(noWayThere) > 0 && slices.Equal(noWayThere, noWayBack) {
		return &noTourError{listStops(noWayThere) + " cannot be reached from stop 0, nor get back to it", noWayThere}
	}
	if len(noWayThere) > 0 {
		reasons = append(reasons, listStops(noWayThere)+" cannot be reached from stop 0")
	}
	if len(noWayBack) > 0 {
		reasons = append(reasons, listStops(noWayBack)+" cannot get back to stop 0")
	}
	if len(reasons) > 0 {
		stops := slices.Concat(noWayThere, noWayBack)
		slices.Sort(stops)
		return &noTourError{strings.Join(reasons, "; "), slices.Compact(stops)}
	}
	if stops := p.deadEnds(); len(stops) > 0 {
		return &noTourError{listStops(stops) + " can be left only by going back to the stop before", stops}
	}
	return nil
}

// unreached returns the stops to which no path leads from stop 0. It looks only
// at roads to stops not yet reached, so a complete graph takes linear time.
func (p *Problem) unreached(road func(from, to int) bool) []int {
	var rest []int
	for stop := 1; stop < p.def.Stops; stop++ {
		rest = append(rest, stop)
	}
	for queue := []int{0}; len(queue) > 0 && len(rest) > 0; queue = queue[1:] {
		rest = slices.DeleteFunc(rest, func(to int) bool {
			if !road(queue[0], to) {
				return false
			}
			queue = append(queue, to)
			return true
		})
	}
	return rest
}

// deadEnds returns the stops whose roads all join them to one other stop.
func (p *Problem) deadEnds() []int {
	n := p.def.Stops
	var stops []int
	for stop := 0; stop < n && n > 2; stop++ {
		joined := 0
		for other := 0; other < n && joined < 2; other++ {
			if other != stop && (p.open(stop, other) || p.open(other, stop)) {
				joined++
			}
		}
		if joined < 2 {
			stops = append(stops, stop)
		}
	}
	return stops
}

// listStops names the first few stops, and counts the others.
func listStops(stops []int) string {
	const shown = 60
	var ids []string
	for _, stop := range stops[:min(len(stops), shown)] {
		ids = append(ids, strconv.Itoa(stop))
	}
	last := len(ids) - 1
	switch {
	case len(stops) == 1:
		return "stop " + ids[0]
	case len(stops) > shown:
		return fmt.Sprintf("stops %s and %d more", strings.Join(ids, ", "), len(stops)-shown)
	}
	return fmt.Sprintf("stops %s and %s", strings.Join(ids[:last], ", "), ids[last])
}
