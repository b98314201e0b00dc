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
		if inverse := 1 / (nadir - ideal[k]); !math.IsInf(inverse, 0) {
			scale[k] = inverse
		}
	}
	return ideal, scale
}

// SquaredDistance is measured after each objective is multiplied by its scale.
func SquaredDistance(a, b, scale []float64) float64 {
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
		if d := SquaredDistance(p, ideal, scale); d < least {
			best, least = i, d
		}
	}
	return best
}

// Extremes returns, for each objective, the index of the first point that is best in it.
func Extremes(points [][]float64) []int {
	best := make([]int, len(points[0]))
	for i, p := range points {
		for k, v := range p {
			if v < points[best[k]][k] {
				best[k] = i
			}
		}
	}
	return best
}

// Around returns the ascending indices of the points within radius of one of the
// centers, with every objective scaled to its range. The radius grows until it
// takes in atLeast points, which must not be more than there are.
func Around(points [][]float64, centers []int, radius float64, atLeast int) []int {
	_, scale := scales(points)
	distances := slices.Repeat([]float64{math.Inf(1)}, len(points))
	for _, center := range centers {
		for i, p := range points {
			distances[i] = min(distances[i], SquaredDistance(p, points[center], scale))
		}
	}
	for limit := radius * radius; ; limit *= 1.5 {
		var inside []int
		for i, d := range distances {
			if d <= limit {
				inside = append(inside, i)
			}
		}
		if len(inside) >= atLeast {
			return inside
		}
	}
}
