package pareto

import (
	"math"
	"slices"
)

// Select returns the ascending indices of size well-spread points of a sorted
// front: keep, the best of each objective, and then always the point farthest
// from those already taken. size must be less than len(points).
func Select(points [][]float64, size, keep int) []int {
	ideal, scale := scales(points)
	gap := slices.Repeat([]float64{math.Inf(1)}, len(points))
	chosen := make([]int, 0, size)
	take := func(i int) {
		if len(chosen) == size || gap[i] < 0 {
			return
		}
		chosen = append(chosen, i)
		for j, p := range points {
			gap[j] = min(gap[j], squaredDistance(p, points[i], scale))
		}
		gap[i] = -1
	}
	take(max(keep, 0))
	for k, best := range ideal {
		take(slices.IndexFunc(points, func(p []float64) bool { return p[k] == best }))
	}
	for len(chosen) < size {
		take(slices.Index(gap, slices.Max(gap)))
	}
	slices.Sort(chosen)
	return chosen
}
