package roads

import (
	"math"
	"slices"
)

// paths holds a way between each two stops, at from*stops+to.
type paths struct {
	seconds, metres []float64
	measured        []float64 // the metres on links with a current reading
}

// exact rounds to a multiple of 1/16, whose sums have no rounding error. Many
// tours drive the same streets in another order, and must cost exactly the same.
func exact(v float64) float64 { return math.Round(16*v) / 16 }

// connectors returns the estimated streets that join the stops directly.
func connectors(stops []stop, s Settings) paths {
	n := len(stops)
	p := paths{make([]float64, n*n), make([]float64, n*n), make([]float64, n*n)}
	for i, from := range stops {
		for j, to := range stops {
			metres := distance(from.Point, to.Point)
			switch {
			case from.borough == to.borough || from.borough == "" || to.borough == "":
				metres *= s.Detour
			case s.LinksOnlyBetweenBoroughs:
				metres = math.Inf(1)
			default:
				metres *= s.BoroughDetour
			}
			p.metres[i*n+j], p.seconds[i*n+j] = exact(metres), exact(metres/(s.StreetSpeed*kmh))
		}
	}
	return p
}

func (p paths) clone() paths {
	return paths{slices.Clone(p.seconds), slices.Clone(p.metres), slices.Clone(p.measured)}
}

// shorten replaces each way by the fastest chain of ways (Floyd-Warshall). The
// lengths follow the times, so both describe a path that can be driven.
func (p paths) shorten(n int) {
	for via := range n {
		onward := p.seconds[via*n : (via+1)*n]
		for from := range n {
			first := from*n + via
			lead, row := p.seconds[first], p.seconds[from*n:][:len(onward)]
			for to, rest := range onward {
				if lead+rest < row[to] {
					row[to] = lead + rest
					p.metres[from*n+to] = p.metres[first] + p.metres[via*n+to]
					p.measured[from*n+to] = p.measured[first] + p.measured[via*n+to]
				}
			}
		}
	}
}
