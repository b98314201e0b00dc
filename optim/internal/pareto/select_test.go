package pareto_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/driftfront/driftfront/optim/indicator"
	"github.com/driftfront/driftfront/optim/internal/pareto"
)

// bowl returns a sorted convex front.
func bowl(seed uint64, count, objectives int) [][]float64 {
	rng, points := rand.New(rand.NewPCG(seed, 0)), make([][]float64, count)
	for i := range points {
		var norm float64
		for range objectives {
			v := math.Abs(rng.NormFloat64())
			points[i], norm = append(points[i], v), math.Hypot(norm, v)
		}
		for k, v := range points[i] {
			points[i][k] = 1 - v/norm
		}
	}
	slices.SortFunc(points, slices.Compare)
	return points
}

func TestSelectKeepsWhatItMust(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m, n := rapid.IntRange(2, 4).Draw(t, "objectives"), rapid.IntRange(1, 500).Draw(t, "points")
		points := bowl(rapid.Uint64().Draw(t, "seed"), n, m)
		size, keep := rapid.IntRange(1, n).Draw(t, "size"), rapid.IntRange(0, n-1).Draw(t, "keep")
		chosen, must := pareto.Select(points, size, keep), []int{keep}
		if size > m {
			must = append(must, pareto.Extremes(points)...)
		}
		if !slices.IsSorted(chosen) || len(chosen) != size || len(slices.Compact(slices.Clone(chosen))) != size ||
			slices.ContainsFunc(must, func(i int) bool { return !slices.Contains(chosen, i) }) {
			t.Fatalf("chose %v, want %d points with %v", chosen, size, must)
		}
	})
}

func TestSelectKeepsMoreVolumeThanEvenSteps(t *testing.T) {
	const count, size = 2000, 50
	for _, m := range []int{2, 3, 4} {
		points, reference := bowl(1, count, m), slices.Repeat([]float64{1.1}, m)
		var chosen, even [][]float64
		for i, j := range pareto.Select(points, size, pareto.Compromise(points)) {
			chosen, even = append(chosen, points[j]), append(even, points[i*(count-1)/(size-1)])
		}
		if got, plain := indicator.Hypervolume(chosen, reference), indicator.Hypervolume(even, reference); got <= plain {
			t.Errorf("%d objectives: hypervolume %f, and %f by even steps", m, got, plain)
		}
	}
}
