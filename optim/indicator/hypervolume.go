package indicator

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/driftfront/driftfront/optim/internal/pareto"
)

// Hypervolume returns the volume that points dominate, up to reference. Larger
// is better. A point that is not below reference in every objective adds nothing.
//
// It sweeps two and three objectives, and above that follows the WFG algorithm,
// whose time is quadratic for four objectives and grows quickly with more.
func Hypervolume(points [][]float64, reference []float64) float64 {
	inside := make([][]float64, 0, len(points))
	for _, p := range points {
		if below(p, reference) {
			inside = append(inside, p)
		}
	}
	if len(inside) == 0 || len(reference) == 0 {
		return 0
	}
	slices.SortFunc(inside, byObjective(len(reference)-1))
	return volume(inside, reference)
}

func below(p, reference []float64) bool {
	for k, limit := range reference {
		if p[k] >= limit || math.IsNaN(p[k]) {
			return false
		}
	}
	return true
}

func byObjective(k int) func(a, b []float64) int {
	return func(a, b []float64) int { return cmp.Compare(a[k], b[k]) }
}

// volume measures the first len(reference) objectives of points, which are
// sorted by the last of those.
func volume(points [][]float64, reference []float64) float64 {
	switch len(reference) {
	case 1:
		return reference[0] - points[0][0]
	case 2:
		return area(points, reference)
	case 3:
		return sweep(points, reference)
	default:
		return slabs(points, reference)
	}
}

func area(points [][]float64, reference []float64) (sum float64) {
	right := reference[0]
	for _, p := range points {
		if p[0] < right {
			sum += (right - p[0]) * (reference[1] - p[1])
			right = p[0]
		}
	}
	return sum
}

// sweep rises through the third objective, keeping the staircase that the
// points so far cast on the other two.
func sweep(points [][]float64, reference []float64) (sum float64) {
	type corner struct{ x, y float64 }
	stairs := []corner{{math.Inf(-1), reference[1]}, {reference[0], math.Inf(-1)}}
	for _, p := range points {
		x, y := p[0], p[1]
		first := sort.Search(len(stairs), func(i int) bool { return stairs[i].x > x })
		if stairs[first-1].y <= y {
			continue
		}
		gained, left, top, end := 0.0, x, stairs[first-1].y, first
		for ; stairs[end].y >= y; end++ {
			gained += (stairs[end].x - left) * (top - y)
			left, top = stairs[end].x, stairs[end].y
		}
		gained += (stairs[end].x - left) * (top - y)
		stairs = slices.Replace(stairs, first, end, corner{x, y})
		sum += gained * (reference[2] - p[2])
	}
	return sum
}

// slabs adds, for each point, what it alone covers of the lower objectives,
// times its depth in the last one.
func slabs(points [][]float64, reference []float64) (sum float64) {
	last := len(reference) - 1
	order := byObjective(last - 1)
	var earlier, limited [][]float64
	cells := make([]float64, len(points)*last)
	for _, p := range points {
		base := p[:last]
		if slices.ContainsFunc(earlier, func(q []float64) bool { return pareto.Covers(q, base) }) {
			continue
		}
		exclusive := 1.0
		for k, v := range base {
			exclusive *= reference[k] - v
		}
		// Limiting each point to p's box leaves them in order.
		limited = limited[:0]
		for i, q := range earlier {
			row := cells[i*last : (i+1)*last]
			for k := range row {
				row[k] = max(q[k], base[k])
			}
			limited = append(limited, row)
		}
		if len(limited) > 0 {
			exclusive -= volume(limited, reference[:last])
		}
		sum += exclusive * (reference[last] - p[last])

		earlier = slices.DeleteFunc(earlier, func(q []float64) bool { return pareto.Covers(base, q) })
		at, _ := slices.BinarySearchFunc(earlier, base, order)
		earlier = slices.Insert(earlier, at, base)
	}
	return sum
}
