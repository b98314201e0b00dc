package main

import (
	"fmt"
	"math"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/driftfront/driftfront/optim"
	"github.com/driftfront/driftfront/optim/indicator"
	"github.com/driftfront/driftfront/optim/route"
)

// sample is the front that a run had at some time.
type sample struct {
	seconds float64
	points  [][]float64
	ratio   float64 // set by judge.rate
}

// curve is a run's samples in order of time.
type curve []sample

// at returns the last sample by a time. A step ends a little after its deadline,
// which the margin allows for.
func (c curve) at(seconds float64) sample {
	var last sample
	for _, s := range c {
		if s.seconds <= seconds*1.02 {
			last = s
		}
	}
	return last
}

// timeTo returns when the run was first seen to reach a ratio, or +Inf.
func (c curve) timeTo(ratio float64) float64 {
	if i := slices.IndexFunc(c, func(s sample) bool { return s.ratio >= ratio }); i >= 0 {
		return c[i].seconds
	}
	return math.Inf(1)
}

// timed is a search with a stopwatch that runs only while the search works.
type timed struct {
	optim.Optimizer
	used time.Duration
}

// start counts checking the problem and all set-up, but not reading files.
func start(in *instance, seed, threads int) *timed {
	def := in.definition()
	runtime.GC()
	began := time.Now()
	p := must(route.New(def))
	o := route.NewSearch(p, optim.Options{Seed: uint64(seed), Threads: threads})
	return &timed{o, time.Since(began)}
}

// must is for calls that fail only on input that loadInstance refuses.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// until searches until the stopwatch shows limit.
func (t *timed) until(limit time.Duration) optim.Progress {
	began, left := time.Now(), limit-t.used
	progress := must(t.Step(optim.Budget{Expired: func() bool { return time.Since(began) >= left }}))
	t.used += time.Since(began)
	return progress
}

// apply restarts the stopwatch with the time that changes take.
func (t *timed) apply(changes []optim.Change) {
	began := time.Now()
	must(0, t.Apply(changes))
	t.used = time.Since(began)
}

// follow searches and samples the whole front at each of the times.
func (t *timed) follow(times []time.Duration) curve {
	var c curve
	for _, limit := range times {
		t.until(limit)
		c = append(c, sample{seconds: t.used.Seconds(), points: t.Front(0).Objectives})
		runtime.GC() // of the sample's tours, off the stopwatch
	}
	return c
}

// ladder returns times that grow by a factor up to the last of marks, and marks.
func ladder(factor float64, marks ...time.Duration) []time.Duration {
	times := slices.Clone(marks)
	for t := float64(slices.Max(marks)) / factor; t >= float64(2*time.Millisecond); t /= factor {
		times = append(times, time.Duration(t))
	}
	slices.Sort(times)
	return slices.Compact(times)
}

// judge rates fronts against the best known one.
type judge struct {
	best      [][]float64
	published bool
	reference []float64
	volume    float64
}

// newJudge takes the instance's front from the public data, or else the best of fronts.
func newJudge(name string, fronts ...[][]float64) *judge {
	j := &judge{}
	for _, row := range readTable(sharedFile("fronts", "index.csv")) {
		if len(row) >= 8 && row[0] == name {
			j.published, j.reference, fronts = true, numbers(row[6:8]), [][][]float64{nil}
			for _, point := range readTable(sharedFile("fronts", name+".txt")) {
				fronts[0] = append(fronts[0], numbers(point))
			}
		}
	}
	if !j.published {
		j.reference = slices.Clone(fronts[0][0])
		for _, point := range fronts[0] {
			for k, v := range point {
				j.reference[k] = max(j.reference[k], 1.02*v)
			}
		}
	}
	for _, front := range fronts {
		if volume := indicator.Hypervolume(front, j.reference); volume > j.volume {
			j.best, j.volume = front, volume
		}
	}
	return j
}

func (j *judge) ratio(points [][]float64) float64 {
	return indicator.Hypervolume(points, j.reference) / j.volume
}

func (j *judge) rate(c curve) curve {
	for i := range c {
		c[i].ratio = j.ratio(c[i].points)
	}
	return c
}

// share returns the part of the best known points that points has.
func (j *judge) share(points [][]float64) float64 {
	found := 0
	for _, p := range j.best {
		if _, ok := slices.BinarySearchFunc(points, p, slices.Compare); ok {
			found++
		}
	}
	return float64(found) / float64(len(j.best))
}

// readTable returns the fields of each line, or nothing if the file is absent.
func readTable(path string) [][]string {
	data, _ := os.ReadFile(path)
	var rows [][]string
	for line := range strings.Lines(string(data)) {
		if strings.Contains(line, ",") {
			rows = append(rows, strings.Split(strings.TrimSpace(line), ","))
		} else if fields := strings.Fields(line); len(fields) > 0 {
			rows = append(rows, fields)
		}
	}
	return rows
}

// numbers gives NaN for a field that is not one.
func numbers(fields []string) []float64 {
	values := make([]float64, len(fields))
	for i, field := range fields {
		var err error
		if values[i], err = strconv.ParseFloat(field, 64); err != nil {
			values[i] = math.NaN()
		}
	}
	return values
}

// medianOf takes the upper middle of an even number.
func medianOf[T any](runs []T, value func(T) float64) float64 {
	values := make([]float64, len(runs))
	for i, run := range runs {
		values[i] = value(run)
	}
	return median(values)
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func printHeader(title string, columns ...string) {
	fmt.Printf("\n### %s\n\n", title)
	printRow(columns...)
	fmt.Println(strings.Repeat("|---", len(columns)) + "|")
}

func printRow(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }

func formatTime(seconds float64) string {
	switch {
	case math.IsInf(seconds, 1):
		return "-"
	case seconds < 0.01:
		return fmt.Sprintf("%.1f ms", seconds*1000)
	case seconds < 0.9995:
		return fmt.Sprintf("%.0f ms", seconds*1000)
	}
	return fmt.Sprintf("%.3g s", seconds)
}

// formatRatio rounds down, so that a front short of a level never shows it.
func formatRatio(ratio float64) string {
	if ratio == 0 {
		return "-"
	}
	return fmt.Sprintf("%.6f", math.Floor(ratio*1e6)/1e6)
}
