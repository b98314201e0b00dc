// Package simplex spreads vectors whose parts are not negative and add up to 1.
package simplex

import "slices"

// lattice returns all vectors of m parts that are multiples of 1/divisions: the
// design of Das and Dennis.
func lattice(m, divisions int) [][]float64 {
	var points [][]float64
	point := make([]float64, m)
	var fill func(k, left int)
	fill = func(k, left int) {
		if k == m-1 {
			point[k] = float64(left) / float64(divisions)
			points = append(points, slices.Clone(point))
			return
		}
		for share := range left + 1 {
			point[k] = float64(share) / float64(divisions)
			fill(k+1, left-share)
		}
	}
	fill(0, divisions)
	return points
}

// divisionsFor returns the most divisions, at least 1, whose lattice has no
// more than limit points.
func divisionsFor(m, limit int) int {
	divisions, size := 1, m
	for m > 1 {
		if size = size * (m + divisions) / (divisions + 1); size > limit {
			break
		}
		divisions++
	}
	return divisions
}

// Spread returns the finest lattice of at most limit points, or the m corners
// if limit is less than m. Where that lattice has no interior point, a second
// one of half the size is added around the center, as in NSGA-III.
func Spread(m, limit int) [][]float64 {
	divisions := divisionsFor(m, limit)
	points := lattice(m, divisions)
	if room := limit - len(points); divisions < m && room >= m {
		for _, p := range lattice(m, divisionsFor(m, room)) {
			for k := range p {
				p[k] = (p[k] + 1/float64(m)) / 2
			}
			points = append(points, p)
		}
	}
	return points
}
