package indicator_test

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/driftfront/driftfront/internal/shareddata"
	"github.com/driftfront/driftfront/optim/indicator"
	"github.com/driftfront/driftfront/optim/internal/pareto"
)

func near(t *testing.T, what string, got, want float64) {
	t.Helper()
	if got != want && !(math.Abs(got-want) <= 1e-12*(1+math.Abs(want))) {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

func TestHandCalculations(t *testing.T) {
	points := [][]float64{{3, 4}, {10, 0}}
	reference := [][]float64{{0, 0}, {9, 1}}
	near(t, "hypervolume", indicator.Hypervolume(points, []float64{11, 5}), 8+4)
	near(t, "IGD", indicator.IGD(points, reference), (5+math.Sqrt2)/2)
	near(t, "IGD+", indicator.IGDPlus(points, reference), (5+1)/2)
	near(t, "epsilon", indicator.Epsilon(points, reference), 4)
	near(t, "epsilon of a better front", indicator.Epsilon([][]float64{{-1, -2}}, reference), -1)
	near(t, "MIGD", indicator.MIGD([][][]float64{points, reference}, [][][]float64{reference, reference}), (5+math.Sqrt2)/4)
}

func TestNothingToMeasure(t *testing.T) {
	some := [][]float64{{1, 1}}
	near(t, "hypervolume", indicator.Hypervolume([][]float64{{math.NaN(), 0}}, []float64{2, 2}), 0)
	for name, measure := range map[string]func(a, b [][]float64) float64{
		"IGD": indicator.IGD, "IGD+": indicator.IGDPlus, "epsilon": indicator.Epsilon,
	} {
		if noPoints, noReference := measure(nil, some), measure(some, nil); !math.IsInf(noPoints, 1) || !math.IsNaN(noReference) {
			t.Errorf("%s = %v without points and %v without a reference, want +Inf and NaN", name, noPoints, noReference)
		}
	}
}

func TestHypervolumeCountsTheDominatedCells(t *testing.T) {
	const side = 4
	rapid.Check(t, func(t *rapid.T) {
		m := rapid.IntRange(1, 6).Draw(t, "objectives")
		value := rapid.Map(rapid.IntRange(0, side), func(v int) float64 { return float64(v) })
		points := rapid.SliceOfN(rapid.SliceOfN(value, m, m), 0, 25).Draw(t, "points")
		want, cell := 0.0, make([]float64, m)
		for code := range int(math.Pow(side, float64(m))) {
			for k := range cell {
				cell[k], code = float64(code%side), code/side
			}
			if slices.ContainsFunc(points, func(p []float64) bool { return pareto.Covers(p, cell) }) {
				want++
			}
		}
		if got := indicator.Hypervolume(points, slices.Repeat([]float64{side}, m)); got != want {
			t.Fatalf("hypervolume = %v, want %v", got, want)
		}
	})
}

func TestGoldenValues(t *testing.T) {
	data, err := os.ReadFile(shareddata.Path(t, "golden/indicators.json"))
	if err != nil {
		t.Fatal(err)
	}
	var golden struct {
		Cases []struct {
			Name             string
			Points           [][]float64
			Point            []float64   `json:"reference_point"`
			Set              [][]float64 `json:"reference_set"`
			Hypervolume, IGD float64
			IGDPlus          float64 `json:"igd_plus"`
		}
	}
	if err := json.Unmarshal(data, &golden); err != nil || len(golden.Cases) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, c := range golden.Cases {
		near(t, c.Name+" hypervolume", indicator.Hypervolume(c.Points, c.Point), c.Hypervolume)
		near(t, c.Name+" IGD", indicator.IGD(c.Points, c.Set), c.IGD)
		near(t, c.Name+" IGD+", indicator.IGDPlus(c.Points, c.Set), c.IGDPlus)
	}
}
