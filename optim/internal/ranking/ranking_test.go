package ranking

import (
	"encoding/json"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/driftfront/driftfront/internal/shareddata"
	"github.com/driftfront/driftfront/optim"
)

// numbered makes solutions whose only variable is their index.
func numbered(points [][]float64) (solutions []optim.Solution) {
	for i, p := range points {
		solutions = append(solutions, optim.Solution{Variables: []float64{float64(i)}, Objectives: p})
	}
	return solutions
}

func ranks(solutions []optim.Solution) []int {
	ranks := make([]int, len(solutions))
	for rank, front := range Fronts(solutions) {
		for _, s := range front {
			ranks[int(s.Variables[0])] = rank
		}
	}
	return ranks
}

func TestARankIsOneBelowTheWorstDominator(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := rapid.IntRange(2, 4).Draw(t, "objectives")
		solutions := numbered(rapid.SliceOfN(rapid.SliceOfN(rapid.SampledFrom([]float64{0, 1, 2, 3}), m, m), 0, 30).Draw(t, "points"))
		for i := range solutions {
			solutions[i].Violation = rapid.SampledFrom([]float64{0, 0, 0, 1, 2}).Draw(t, "violation")
		}
		got := ranks(solutions)
		for i, s := range solutions {
			want := 0
			for j, rival := range solutions {
				if Dominates(rival, s) {
					want = max(want, got[j]+1)
				}
			}
			if got[i] != want {
				t.Fatalf("solution %d has rank %d, want %d", i, got[i], want)
			}
		}
	})
}

func TestGoldenRanks(t *testing.T) {
	var golden struct {
		Cases []struct {
			Name   string
			Points [][]float64
			Ranks  []int
		}
	}
	data, err := os.ReadFile(shareddata.Path(t, "golden/indicators.json"))
	if err != nil || json.Unmarshal(data, &golden) != nil {
		t.Fatal("cannot read the cases:", err)
	}
	for _, c := range golden.Cases {
		if got := ranks(numbered(c.Points)); !slices.Equal(got, c.Ranks) {
			t.Errorf("%s: ranks %v, want %v", c.Name, got, c.Ranks)
		}
	}
}

func TestThinningKeepsOneOfAClosePair(t *testing.T) {
	// The pair has the two least crowding distances and contributions.
	front := numbered([][]float64{{0, 100}, {20, 80}, {40, 60}, {41, 59}, {62, 38}, {80, 20}, {100, 0}})
	for name, pick := range map[string]func([]optim.Solution, int) []optim.Solution{"crowding": ByCrowding, "hypervolume": ByContribution} {
		var kept []float64
		for _, s := range pick(front, 5) {
			kept = append(kept, s.Objectives[0])
		}
		if slices.Contains(kept, 40) == slices.Contains(kept, 41) || slices.Min(kept) != 0 || slices.Max(kept) != 100 {
			t.Errorf("%s kept %v, want both ends and one of 40 and 41", name, kept)
		}
	}
}
