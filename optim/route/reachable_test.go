package route

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/driftfront/driftfront/optim"
)

func network(t tester, stops int, road func(from, to int) bool) *Problem {
	costs := scattered(t, stops, 2)
	return problemOf(t, stops, 2, func(k, from, to int) float64 {
		if k == 1 && !road(from, to) {
			return math.Inf(1)
		}
		return costs.Cost(k, from, to)
	})
}

func TestReachableNamesTheStops(t *testing.T) {
	for _, c := range []struct {
		want  string
		road  func(from, to int) bool
		stops []int
	}{
		{"stop 4 cannot be reached from stop 0", func(_, to int) bool { return to != 4 }, []int{4}},
		{"stops 18 and 19 cannot get back to stop 0", func(from, to int) bool { return from < 18 || to >= 18 }, []int{18, 19}},
		{
			"stop 2 cannot be reached from stop 0; stop 3 cannot get back to stop 0",
			func(from, to int) bool { return to != 2 && from != 3 }, []int{2, 3},
		},
		{
			"stops 17, 18 and 19 cannot be reached from stop 0, nor get back to it",
			func(from, to int) bool { return from > 16 == (to > 16) }, []int{17, 18, 19},
		},
		{
			"stop 7 can be left only by going back to the stop before",
			func(from, to int) bool { return from != 7 && to != 7 || from+to == 8 }, []int{7},
		},
	} {
		p := network(t, 20, c.road)
		if err := p.Reachable(); err == nil || err.Error() != "no tour exists: "+c.want {
			t.Errorf("got %v, want %s", err, c.want)
		}
		o := NewSearch(p, optim.Options{})
		if !step(t, o, math.MaxInt64).Converged {
			t.Errorf("%s: not converged", c.want)
		}
		details := o.Front(0).Details
		sameFront(t, "details", []any{"no tour exists: " + c.want, c.stops}, []any{details["reason"], details["unreachable"]})
	}
}

func TestReachableNeverDeniesATour(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "roads"), 0))
		p := network(t, rapid.IntRange(1, 7).Draw(t, "stops"), func(int, int) bool { return rng.IntN(2) == 0 })
		if err := p.Reachable(); err != nil && len(bruteForce(t, p)) > 0 {
			t.Fatalf("there is a tour, but: %v", err)
		}
	})
}

func TestSparseNetworksYieldTheirTour(t *testing.T) {
	for _, c := range []struct {
		stops, extra int // extra roads at each stop
		oneWay       bool
	}{{100, 0, false}, {100, 0, true}, {100, 1, false}, {50, 1, true}, {100, 2, true}, {300, 1, false}, {300, 4, true}} {
		rng, roads := rand.New(rand.NewPCG(9, 10)), map[[2]int]bool{}
		order := rng.Perm(c.stops)
		for i, from := range order {
			roads[[2]int{from, order[(i+1)%c.stops]}] = true
			for range c.extra {
				roads[[2]int{from, rng.IntN(c.stops)}] = true
			}
		}
		p := network(t, c.stops, func(from, to int) bool { return roads[[2]int{from, to}] || !c.oneWay && roads[[2]int{to, from}] })
		o := NewSearch(p, optim.Options{})
		var progress optim.Progress
		for progress.Evaluations < 100e6 && !progress.Improved && !progress.Converged {
			progress = step(t, o, 500_000)
		}
		t.Logf("%+v: %d evaluations", c, progress.Evaluations)
		f := o.Front(0)
		if checkFront(t, p, f); len(f.Objectives) == 0 {
			t.Errorf("%+v: %v", c, f.Details["reason"])
		}
	}
}

func TestRoadsCloseAndReopen(t *testing.T) {
	const stops = 30
	p := scattered(t, stops, 2)
	calm, o := copyOf(t, p), NewSearch(p, optim.Options{})
	step(t, o, 3e6)
	want := o.Front(0).Objectives
	intoStop5 := func(cost func(from int) float64) {
		var changes []optim.Change
		for from := range stops {
			changes = append(changes, Update{"0", from, 5, cost(from)})
		}
		check(t, o.Apply(changes))
	}
	intoStop5(func(int) float64 { return math.Inf(1) })
	sameFront(t, "unreachable", []int{5}, o.Front(0).Details["unreachable"])

	check(t, o.Apply([]optim.Change{Update{"0", 9, 5, 1}}))
	if checkFront(t, p, o.Front(0)); o.Front(0).Recommended < 0 {
		t.Error("no tour by the one open road")
	}

	intoStop5(func(from int) float64 { return calm.Cost(0, from, 5) })
	step(t, o, 3e6)
	if ratio := hypervolumeRatio(o.Front(0).Objectives, want); ratio < 0.9999 {
		t.Errorf("ratio %f after all roads reopened", ratio)
	}
}

func TestAFrontOutlivesTheRoadThatAllItsToursUse(t *testing.T) {
	for _, stops := range []int{8, 100} {
		places := scattered(t, stops, 2)
		p := problemOf(t, stops, 2, func(_, from, to int) float64 { return places.Cost(0, from, to) })
		o := NewSearch(p, optim.Options{})
		step(t, o, 2e6)
		next := int(o.Front(0).Variables[0][1])
		check(t, o.Apply([]optim.Change{Update{"0", 0, next, math.Inf(1)}, Update{"0", next, 0, math.Inf(1)}}))
		if checkFront(t, p, o.Front(0)); o.Front(0).Recommended < 0 {
			t.Errorf("%d stops: no tour straight after the closure", stops)
		}
	}
}

// A one-way street gives a leg of a tour an infinite cost backwards.
func TestOneWayStreetsCostNoQuality(t *testing.T) {
	const stops = 60
	open := NewSearch(scattered(t, stops, 2), optim.Options{})
	step(t, open, 5e6)
	best := open.Front(0)
	tour, against := best.Variables[best.Recommended], map[[2]int]bool{}
	for i := 1; i < stops; i += 4 {
		against[[2]int{int(tour[i]), int(tour[i-1])}] = true
	}
	o := NewSearch(network(t, stops, func(from, to int) bool { return !against[[2]int{from, to}] }), optim.Options{})
	step(t, o, 15e6)
	want := best.Objectives[best.Recommended]
	if !slices.ContainsFunc(o.Front(0).Objectives, func(point []float64) bool { return slices.Equal(point, want) }) {
		t.Errorf("the tour with %v is still open, but was not found", want)
	}
}

func TestAFrontSaysWhenItIsOnlyTheListedOrder(t *testing.T) {
	for _, stops := range []int{6, 50} {
		o := NewSearch(scattered(t, stops, 2), optim.Options{})
		before := o.Front(0).Details["warnings"]
		if step(t, o, 1e5); before == nil || o.Front(0).Details["warnings"] != nil {
			t.Errorf("%d stops: %v before the search, %v after", stops, before, o.Front(0).Details["warnings"])
		}
	}
}
