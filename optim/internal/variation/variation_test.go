package variation

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/driftfront/driftfront/optim"
)

func TestOperatorsStayInTheSpace(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		orders := optim.Space{Permutation: rapid.SliceOfNDistinct(rapid.IntRange(0, 50), 1, 12, rapid.ID).Draw(t, "items")}
		a, b := Random(rng, orders), Repair(rng, orders, []float64{3, 1, 2})
		PMX(rng, a, b)
		Swap(rng, a)
		Invert(rng, b)

		numbers := optim.Space{Variables: []optim.Variable{
			{Min: -1, Max: 1e-3}, {Min: 4, Max: 4}, {Min: -2, Max: 3, Kind: optim.Integer}, {Max: 1, Kind: optim.Choice},
		}}
		c, d := Random(rng, numbers), Repair(rng, numbers, []float64{9, 9, 0.5})
		SBX(rng, numbers.Variables, c, d, 1)
		Polynomial(rng, numbers.Variables, c, 1, 1)
		for _, err := range []error{orders.Check(a), orders.Check(b), numbers.Check(c), numbers.Check(d)} {
			if err != nil {
				t.Fatal(err)
			}
		}
	})
}

func TestPMXFollowsTheMapping(t *testing.T) {
	// The segment maps 1 to 4, 6 to 5 and 5 to 6, and then 9 to 7.
	x := []float64{1, 2, 3, 4, 5, 6, 7, 8, 9}
	implant(x, []float64{1, 6, 5, 9}, 3, make([]int32, 10))
	if want := []float64{4, 2, 3, 1, 6, 5, 9, 8, 7}; !slices.Equal(x, want) {
		t.Errorf("got %v, want %v", x, want)
	}
}

func TestDistributions(t *testing.T) {
	const draws, index = 40_000, 2
	rng, wide := rand.New(rand.NewPCG(1, 2)), []optim.Variable{{Min: -1000, Max: 1000}}
	var contracted, expanded, near float64
	for range draws {
		a, b, x := []float64{-1}, []float64{1}, []float64{0}
		SBX(rng, wide, a, b, index)
		Polynomial(rng, wide, x, 1, index)
		if math.Abs(a[0]) < 0.5 {
			contracted++
		} else if math.Abs(a[0]) > 2 {
			expanded++
		}
		if math.Abs(x[0]) < 500 {
			near++
		}
	}
	for name, c := range map[string]struct{ count, want float64 }{
		"a spread below 1/2": {contracted, 0.5 * 0.5 / 8},
		"a spread above 2":   {expanded, 0.5 * 0.5 / 8},
		"a short mutation":   {near, (1 - 27.0/64) / (1 - 1.0/8)},
	} {
		if got := c.count / draws; math.Abs(got-c.want) > 0.005 {
			t.Errorf("%s has the chance %v, want %v", name, got, c.want)
		}
	}
}
