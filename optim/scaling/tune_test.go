package scaling_test

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/driftfront/driftfront/optim/scaling"
)

// daily is a noisy load of 20 to 100 messages a second.
func daily(steps int, step time.Duration) scaling.Trace {
	trace, rng := scaling.Trace{Step: step}, rand.New(rand.NewPCG(1, 2))
	for i := range steps {
		rate := 60 + 40*math.Sin(2*math.Pi*float64(i)*step.Hours()/24)
		trace.Counts = append(trace.Counts, math.Round(max(rate*(1+0.12*rng.NormFloat64()), 0)*step.Seconds()))
	}
	return trace
}

var tuned = scaling.Service{Capacity: 10, Startup: time.Minute, Min: 1}

func TestTuneBeatsKubernetesOnTheUnseenHalf(t *testing.T) {
	tuning := must(scaling.Tune(daily(4*1440, time.Minute), tuned, scaling.TuneOptions{Evaluations: 300}))
	got, hpa := tuning.Tuned, tuning.Baseline
	if float64(got.Operations) > 0.6*float64(hpa.Operations) || got.ReplicaSeconds > 1.03*hpa.ReplicaSeconds || got.P99Delay > hpa.P99Delay+60 {
		got.Timeline, hpa.Timeline = nil, nil
		t.Errorf("%+v gives %+v, and Kubernetes %+v", tuning.Recommended, got, hpa)
	}
}

func TestTuneDependsOnlyOnTheSeedAndTheFirstHalf(t *testing.T) {
	trace := daily(600, time.Minute)
	front := func(seed uint64, threads int) []scaling.Candidate {
		options := scaling.TuneOptions{Evaluations: 100, Kind: scaling.Regression{}}
		options.Seed, options.Threads = seed, threads
		return must(scaling.Tune(trace, tuned, options)).Front
	}
	want := front(1, 1)
	clear(trace.Counts[300:])
	if !slices.Equal(front(1, 3), want) || slices.Equal(front(2, 1), want) {
		t.Error("the same seed must give the same front, and another seed another")
	}
	for _, c := range want {
		if reflect.TypeOf(c.Policy) != reflect.TypeFor[scaling.Regression]() {
			t.Errorf("%T was tried", c.Policy)
		}
	}
}

func TestTuneLeavesAnIdleServiceAlone(t *testing.T) {
	for _, count := range []float64{0, 60, math.NaN()} {
		trace := scaling.Trace{Step: time.Minute, Counts: slices.Repeat([]float64{count}, 100)}
		if tuning := must(scaling.Tune(trace, tuned, scaling.TuneOptions{Evaluations: 50})); tuning.Tuned.Operations != 0 || tuning.Tuned.ReplicaSeconds != 3000 {
			t.Errorf("at %g a minute, %+v was recommended", count, tuning.Recommended)
		}
	}
}

func TestTuneHoldsOnALoadThatKeepsGrowing(t *testing.T) {
	trace := daily(12_000, time.Minute)
	for i := range trace.Counts {
		trace.Counts[i] *= math.Exp(float64(i)/3000) / 8
	}
	if tuning := must(scaling.Tune(trace, tuned, scaling.TuneOptions{Evaluations: 300})); tuning.Missed() != nil {
		t.Errorf("%+v misses in %v", tuning.Recommended, tuning.Missed())
	}
}
