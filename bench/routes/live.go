package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"runtime/debug"
	"slices"
	"time"

	"github.com/driftfront/driftfront/optim"
	"github.com/driftfront/driftfront/optim/route"
)

const slice = 20 * time.Millisecond

// live measures what a streaming job needs of the search.
func live(s *settings) error {
	printHeader("In slices of 20 ms, one seed", "Instance", "Run", "First front", "Converged", "Overrun: 99th percentile", "Worst", "Front(100)", "Snapshot", "Memory")
	for _, r := range []string{
		either("kroAB100", "euclid100") + ":5s", either("kroAB1000", "euclid1000") + ":10s",
		either("kroABC100", "euclid100x3") + ":5s", "city1000:3s", "euclid5000:5s", "euclid10000:5s",
	} {
		name, limit, _ := splitRace(r)
		in, err := loadInstance(name)
		if err != nil {
			return err
		}
		sliced(in, limit)
	}
	printHeader("One-way changes before every slice, for 2 s", "Instance", "Cells a slice", "Apply", "Ratio after Apply", "After the slice")
	for _, c := range []struct {
		name  string
		cells int
	}{{either("kroAB100", "euclid100"), 10}, {either("kroAB100", "euclid100"), 1000}, {"city100", 100}, {either("kroAB1000", "euclid1000"), 2000}} {
		in, err := loadInstance(c.name)
		if err != nil {
			return err
		}
		churn(in, c.cells, s.seeds)
	}
	return nil
}

func stopwatch(f func()) float64 {
	began := time.Now()
	f()
	return time.Since(began).Seconds()
}

// memory returns the megabytes that the process holds from the system.
func memory() float64 {
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return float64(m.Sys-m.HeapReleased) / 1e6
}

func sliced(in *instance, limit time.Duration) {
	search := start(in, 1, 1)
	in.matrices = nil // the problem has its own copy
	debug.FreeOSMemory()
	// The tour as listed makes a front at once; the first that the search finds counts.
	first, converged, peak := math.Inf(1), math.Inf(1), 0.0
	var overruns, fronts []float64
	for limit := search.used + limit; search.used < limit; {
		end := search.used + slice
		progress := search.until(end)
		overruns = append(overruns, (search.used - end).Seconds())
		if progress.Improved {
			first = min(first, search.used.Seconds())
		}
		if progress.Converged {
			converged = min(converged, search.used.Seconds())
		}
		fronts = append(fronts, stopwatch(func() { search.Front(100) }))
		peak = max(peak, memory())
	}
	var snapshot []byte
	took := stopwatch(func() { snapshot = must(search.Snapshot()) })
	slices.Sort(overruns)
	printRow(in.name, limit.String(), formatTime(first), formatTime(converged),
		formatTime(overruns[len(overruns)*99/100]), formatTime(slices.Max(overruns)), formatTime(median(fronts)),
		fmt.Sprintf("%d kB in %s", len(snapshot)/1000, formatTime(took)), fmt.Sprintf("%.0f MB", peak))
}

// churn starts cold, and sets random cells of the second matrix to between half
// and one and a half times their first cost. Every seed meets the same changes.
func churn(in *instance, cells, seeds int) {
	const steps = int(2 * time.Second / slice)
	var applies []float64
	var before, after [][][]float64
	var now *instance
	for seed := 1; seed <= seeds; seed++ {
		search, rng := start(in, seed, 1), rand.New(rand.NewPCG(7, 7))
		now = in.with("-churned", slices.Clone(in.matrices[1]))
		for step := 1; step <= steps; step++ {
			changes := make([]optim.Change, cells)
			for i := range changes {
				cell := rng.IntN(in.stops * in.stops)
				now.matrices[1][cell] = in.matrices[1][cell] * (0.5 + rng.Float64())
				changes[i] = route.Update{Matrix: "1", From: cell / in.stops, To: cell % in.stops, Cost: now.matrices[1][cell]}
			}
			search.apply(changes)
			applies = append(applies, search.used.Seconds())
			if step == steps {
				before = append(before, search.Front(0).Objectives)
			}
			search.until(search.used + slice)
		}
		after = append(after, search.Front(0).Objectives)
	}
	j := newJudge(now.name, append(finalFronts(now, time.Duration(in.stops)*10*time.Millisecond, nil), after...)...)
	printRow(in.name, fmt.Sprint(cells), formatTime(median(applies)), formatRatio(medianOf(before, j.ratio)), formatRatio(medianOf(after, j.ratio)))
}
