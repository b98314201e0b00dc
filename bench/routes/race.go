package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// pythonTime is how many times our time the Python peers get, in one run each.
const pythonTime = 10

// entrant is a program's curves, one for each seed.
type entrant struct {
	name string
	runs []curve
}

func (e entrant) ratioAt(seconds float64) float64 {
	return medianOf(e.runs, func(c curve) float64 { return c.at(seconds).ratio })
}

func (e entrant) timeTo(ratio float64) string {
	return formatTime(medianOf(e.runs, func(c curve) float64 { return c.timeTo(ratio) }))
}

func last(c curve) sample { return c[len(c)-1] }

// race runs the search and its peers from a cold start.
func race(s *settings) error {
	for _, folder := range []string{s.cache, s.out} {
		if err := os.MkdirAll(folder, 0o755); err != nil {
			return err
		}
	}
	peers := s.commands
	if s.python {
		installed, err := pythonPeers(s.cache)
		if err != nil {
			return fmt.Errorf("installing the Python peers (-python=false does without): %w", err)
		}
		peers = append(installed, peers...)
	}
	races := s.races
	if races == nil {
		races = []string{
			either("kroAB100", "euclid100") + ":3s", either("kroAB200", "euclid200") + ":1s", either("kroAB1000", "euclid1000") + ":10s",
			either("kroABC100", "euclid100x3") + ":1s", either("kroABCD100", "euclid100x4") + ":1s",
			"random100:1s", "cluster100:1s", "oneway100:1s", "city100:1s",
		}
	}
	for _, r := range races {
		name, limit, _ := splitRace(r) // the flag has checked it
		in, err := loadInstance(name)
		if err != nil {
			return err
		}
		if err := raceOn(s, in, limit, peers); err != nil {
			return err
		}
	}
	return nil
}

func raceOn(s *settings, in *instance, limit time.Duration, peers []peer) error {
	marks := []time.Duration{limit / 20, limit / 3, limit}
	factor := 1.1
	if len(in.matrices) > 2 || in.stops > 500 { // where a sample is slow to take or to rate
		factor = 2
	}
	ours := entrant{name: "driftfront"}
	var thinned [][][]float64
	for seed := 1; seed <= s.seeds; seed++ {
		search := start(in, seed, 1)
		ours.runs = append(ours.runs, search.follow(ladder(factor, marks...)))
		thinned = append(thinned, search.Front(100).Objectives)
	}
	if len(last(ours.runs[0]).points) == 0 {
		return fmt.Errorf("%s: no tour was found", in.name)
	}
	entrants := []entrant{ours}
	for _, p := range peers {
		e, err := p.enter(s, in, limit.Seconds())
		if err != nil {
			return fmt.Errorf("%s on %s: %w", p.name, in.name, err)
		}
		entrants = append(entrants, e)
	}

	j := newJudge(in.name, finalFronts(in, limit, entrants)...)
	for _, e := range entrants {
		for _, c := range e.runs {
			j.rate(c)
		}
	}
	printRace(in.name, j, marks, entrants)
	fmt.Printf("\nThinned to 100 points, driftfront's last front has %s.\n", formatRatio(medianOf(thinned, j.ratio)))
	name := filepath.Base(in.name)
	return draw(filepath.Join(s.out, name+".png"), name, entrants)
}

func (p peer) enter(s *settings, in *instance, seconds float64) (entrant, error) {
	e, seeds := entrant{name: p.name}, s.seeds
	if p.version != "" {
		seeds, seconds = 1, seconds*pythonTime
	}
	log.Printf("%s: %s, %g s", in.name, p.name, seconds)
	for seed := 1; seed <= seeds; seed++ {
		c, err := p.run(in, s.cache, seconds, seed)
		if err != nil {
			return e, err
		}
		e.runs = append(e.runs, c)
	}
	return e, nil
}

// finalFronts returns the candidates for the best known front: a longer run of
// the search on another seed, and what every entrant ended with.
func finalFronts(in *instance, limit time.Duration, entrants []entrant) [][][]float64 {
	if _, err := os.Stat(sharedFile("fronts", in.name+".txt")); err == nil {
		return nil
	}
	fronts := [][][]float64{longRun(in, max(2*limit, 5*time.Second))}
	for _, e := range entrants {
		for _, c := range e.runs {
			fronts = append(fronts, last(c).points)
		}
	}
	return fronts
}

func longRun(in *instance, limit time.Duration) [][]float64 {
	return last(start(in, 0, 2).follow([]time.Duration{limit})).points
}

func printRace(name string, j *judge, marks []time.Duration, entrants []entrant) {
	levels := []float64{0.999, 0.9995, 0.9999}
	columns := []string{"Program"}
	for _, mark := range marks {
		columns = append(columns, "At "+formatTime(mark.Seconds()))
	}
	for _, level := range levels {
		columns = append(columns, fmt.Sprint("To ", level))
	}
	against := "the best run's front"
	if j.published {
		against = "the best known front"
	}
	printHeader(fmt.Sprintf("%s: hypervolume ratio to %s (%d points)", name, against, len(j.best)),
		slices.Concat(columns, []string{"At its end", "Points", "Of the best"})...)
	for _, e := range entrants {
		row := []string{e.name}
		for _, mark := range marks {
			row = append(row, formatRatio(e.ratioAt(mark.Seconds())))
		}
		for _, level := range levels {
			row = append(row, e.timeTo(level))
		}
		final := func(value func(sample) float64) float64 {
			return medianOf(e.runs, func(c curve) float64 { return value(last(c)) })
		}
		printRow(append(row,
			formatRatio(final(func(s sample) float64 { return s.ratio }))+" in "+formatTime(final(func(s sample) float64 { return s.seconds })),
			fmt.Sprint(final(func(s sample) float64 { return float64(len(s.points)) })),
			fmt.Sprintf("%.1f%%", 100*final(func(s sample) float64 { return j.share(s.points) })))...)
	}
}
