// Package pareto compares and chooses among objective vectors.
package pareto

import (
	"math"
	"slices"
)

// Covers reports whether a is nowhere worse than b (weak dominance).
func Covers(a, b []float64) bool {
	for k, v := range a {
		if v > b[k] {
			return false
		}
	}
	return true
}

// scales returns the ideal point, and the factors that map each objective's
// range onto [0, 1].
func scales(points [][]float64) (ideal, scale []float64) {
	ideal, scale = slices.Clone(points[0]), slices.Clone(points[0])
	for _, p := range points {
		for k, v := range p {
			ideal[k], scale[k] = min(ideal[k], v), max(scale[k], v)
		}
	}
	for k, nadir := range scale {
		scale[k] = 0
		if nadir > ideal[k] {
			scale[k] = 1 / (nadir - ideal[k])
		}
	}
	return ideal, scale
}

func squaredDistance(a, b, scale []float64) float64 {
	var sum float64
	for k, v := range a {
		d := (v - b[k]) * scale[k]
		sum += d * d
	}
	return sum
}

// Compromise returns the index of the point nearest to the ideal point, with
// every objective scaled to its range, or -1 if there are no points.
func Compromise(points [][]float64) int {
	if len(points) == 0 {
		return -1
	}
	ideal, scale := scales(points)
	best, least := 0, math.Inf(1)
	for i, p := range points {
		if d := squaredDistance(p, ideal, scale); d < least {
			best, least = i, d
		}
	}
	return best
}
