package main

import (
	"fmt"
	"strconv"
	"time"

	"github.com/driftfront/driftfront/optim"
	"github.com/driftfront/driftfront/optim/route"
)

// updatesTo returns the changes that turn in into next.
func (in *instance) updatesTo(next *instance) []optim.Change {
	var changes []optim.Change
	for k, costs := range next.matrices {
		for cell, cost := range costs {
			if cost != in.matrices[k][cell] {
				changes = append(changes, route.Update{Matrix: strconv.Itoa(k), From: cell / in.stops, To: cell % in.stops, Cost: cost})
			}
		}
	}
	return changes
}

// change measures the way back to a good front. Each search starts on the problem
// before the change, so it has never seen the one it is judged on.
func change(s *settings) error {
	const settle, mark, limit = 500 * time.Millisecond, 50 * time.Millisecond, 500 * time.Millisecond
	base, err := loadInstance(either("kroAB100", "euclid100"))
	if err != nil {
		return err
	}
	replaced := base.with("-replaced", generate("euclid", base.stops, 2))
	if hasData() {
		if replaced, err = loadInstance("kroAC100"); err != nil {
			return err
		}
	}
	fixed := func(in *instance) func(int) *instance { return func(int) *instance { return in } }
	disturbed := func(bothWays bool) func(int) *instance {
		return func(seed int) *instance { return base.disturbed(bothWays, uint64(seed)) }
	}
	cases := []struct {
		name     string
		from, to func(seed int) *instance
	}{
		{"5% of cells off, both ways, put right", disturbed(true), fixed(base)},
		{"5% of cells off, one way, put right", disturbed(false), fixed(base)},
		{"5% of cells go off, both ways", fixed(base), disturbed(true)},
		{"5% of cells go off, one way", fixed(base), disturbed(false)},
		{"Second matrix replaced", fixed(base), fixed(replaced)},
		{"Cold start on the replaced matrix", nil, fixed(replaced)},
	}
	printHeader(base.name+": after a change", "Change", "Apply", "At once", "At 50 ms", "To 0.999", "To 0.9995", "To 0.9999")
	judges := map[string]*judge{}
	for _, c := range cases {
		var e entrant
		for seed := 1; seed <= s.seeds; seed++ {
			to := c.to(seed)
			if judges[to.name] == nil {
				judges[to.name] = newJudge(to.name, finalFronts(to, 0, nil)...)
			}
			search := start(to, seed, 1)
			if c.from != nil {
				from := c.from(seed)
				search = start(from, seed, 1)
				search.until(settle)
				search.apply(from.updatesTo(to))
			}
			e.runs = append(e.runs, judges[to.name].rate(search.follow(ladder(1.1, 0, mark, limit))))
		}
		printRow(c.name,
			formatTime(medianOf(e.runs, func(c curve) float64 { return c[0].seconds })),
			formatRatio(medianOf(e.runs, func(c curve) float64 { return c[0].ratio })),
			formatRatio(e.ratioAt(mark.Seconds())), e.timeTo(0.999), e.timeTo(0.9995), e.timeTo(0.9999))
	}
	fmt.Println("\nTimes include Apply; for the cold start that column is the set-up.")
	return nil
}
