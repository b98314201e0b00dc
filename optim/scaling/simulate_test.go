package scaling_test

import (
	"fmt"
	"log"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/driftfront/driftfront/optim/scaling"
)

func Example() {
	// Ten minutes at 20 messages a second, with one at 90 in the middle.
	trace := scaling.Trace{Step: time.Minute, Counts: slices.Repeat([]float64{1200}, 11)}
	trace.Counts[4] = 5400
	result, err := scaling.Simulate(trace, scaling.Service{Capacity: 50, Min: 1}, scaling.Kubernetes())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Operations, "operations, and a queue of up to", result.MaxQueue)
	// Output: 4 operations, and a queue of up to 2400
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestSimulateByHand(t *testing.T) {
	for _, c := range []struct {
		name    string
		step    time.Duration
		counts  []float64
		service scaling.Service
		want    scaling.Result
	}{
		{"a steady load never waits", time.Second, []float64{30, 30, 30}, scaling.Service{Capacity: 10},
			scaling.Result{ReplicaSeconds: 9, MaxReplicas: 3, Served: 90}},
		// The queue rises to 20 in the first second and is gone after the third. Delays are even from 0 to 2.
		{"a burst on one replica", time.Second, []float64{30, 0, 0, 0}, scaling.Service{Capacity: 10, Min: 1, Max: 1},
			scaling.Result{ReplicaSeconds: 4, MaxReplicas: 1, Served: 30, MeanDelay: 1, P99Delay: 1.98, MeanQueue: 7.5, MaxQueue: 20}},
		{"what waits at the end still counts", time.Second, []float64{30}, scaling.Service{Capacity: 10, Min: 1, Max: 1},
			scaling.Result{ReplicaSeconds: 1, MaxReplicas: 1, Served: 10, Waiting: 20, MeanDelay: 1, P99Delay: 1.98, MeanQueue: 10, MaxQueue: 20}},
		// Replicas are 1, 1, 3, 3, 1, of which 1, 1, 1, 3, 1 work. The queue ends the seconds at 0, 20, 40, 10, 0.
		// The wait peaks at 4/3 s; 15 messages a second of delay lie before the peak, and 15 after.
		{"a replica is paid while it starts", time.Second, []float64{10, 30, 30, 0, 0}, scaling.Service{Capacity: 10, Min: 1, Startup: time.Second},
			scaling.Result{Operations: 4, Rescales: 2, ReplicaSeconds: 9, MaxReplicas: 3, Served: 70, MeanDelay: 1, P99Delay: 2 - 0.7/15, MeanQueue: 14, MaxQueue: 40}},
		// The queue reaches 100 at 20 s and 150 at 25 s, and stays. The last 150 wait 7.5 s, and the most is 7.5 s.
		{"a start within a step", 10 * time.Second, []float64{100, 200, 200}, scaling.Service{Capacity: 10, Startup: 5 * time.Second},
			scaling.Result{Operations: 1, Rescales: 1, ReplicaSeconds: 40, MaxReplicas: 2, Served: 350, Waiting: 150,
				MeanDelay: (500 + 625 + 750 + 562.5) / 500, P99Delay: 7.5, MeanQueue: 62.5, MaxQueue: 150}},
		{"a gap is held, and zeros are not", time.Second, []float64{30, math.NaN(), math.NaN(), 0, 0}, scaling.Service{Capacity: 10, Min: 1},
			scaling.Result{Operations: 2, Rescales: 1, ReplicaSeconds: 13, MaxReplicas: 3, Served: 30}},
	} {
		got := must(scaling.Simulate(scaling.Trace{Step: c.step, Counts: c.counts}, c.service, scaling.Threshold{}))
		ignored := cmpopts.IgnoreFields(got, "Timeline", "MemoryBytes")
		if diff := cmp.Diff(c.want, got, ignored, cmpopts.IgnoreUnexported(got), cmpopts.EquateApprox(0.004, 0)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.name, diff)
		}
	}
}

func drawPolicy(t *rapid.T) scaling.Policy {
	seconds := func(name string) time.Duration {
		return time.Duration(rapid.IntRange(0, 20).Draw(t, name)) * time.Second
	}
	share := func(name string) float64 { return float64(rapid.IntRange(0, 5).Draw(t, name)) / 10 }
	z := scaling.Sizing{Interval: seconds("interval") / 4, Headroom: share("headroom"), Band: share("band"), Tolerance: share("tolerance"),
		Hold: seconds("hold"), CatchUp: seconds("catch up"), Patience: seconds("patience")}
	return rapid.SampledFrom([]scaling.Policy{
		scaling.Threshold{Sizing: z}, scaling.Regression{Sizing: z, Window: time.Minute, TimeOfDay: true},
		scaling.HoltWinters{Sizing: z, Alpha: 0.5, Beta: 0.3, Gamma: 0.1, Season: 10 * time.Second}, scaling.Kubernetes(),
	}).Draw(t, "policy")
}

var counts = rapid.SliceOfN(rapid.OneOf(rapid.Float64Range(0, 500), rapid.SampledFrom([]float64{0, 10, 70, math.NaN()})), 1, 200)

func TestMessagesAreConserved(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		trace := scaling.Trace{Step: 2 * time.Second, Counts: counts.Draw(t, "counts")}
		service := scaling.Service{Capacity: 5, Startup: time.Duration(rapid.IntRange(0, 9).Draw(t, "startup")) * time.Second,
			Min: rapid.IntRange(0, 2).Draw(t, "min"), Max: rapid.IntRange(2, 60).Draw(t, "max")}
		r := must(scaling.Simulate(trace, service, drawPolicy(t)))
		arrived := 0.0
		for _, count := range trace.Counts {
			if count > 0 {
				arrived += count
			}
		}
		if !(math.Abs(r.Served+r.Waiting-arrived) < 1e-4) || r.Served > r.ReplicaSeconds*service.Capacity+1e-4 || r.MaxReplicas > service.Max {
			t.Fatalf("%g arrived: %+v", arrived, r)
		}
	})
}

// The reference cuts the load into small messages, and serves them one by one.
func TestDelaysAgreeWithSingleMessages(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const parts, capacity = 100, 10
		var trace []float64
		var delays []float64
		free, sum := 0.0, 0.0
		for step, count := range rapid.SliceOfN(rapid.IntRange(0, 25), 1, 20).Draw(t, "counts") {
			trace = append(trace, float64(count))
			for i := range count * parts {
				arrival := float64(step) + float64(i)/float64(count*parts)
				free = max(free, arrival)
				delays, sum = append(delays, free-arrival), sum+free-arrival
				free += 1.0 / (capacity * parts)
			}
		}
		if len(delays) == 0 {
			return
		}
		slices.Sort(delays)
		mean, p99 := sum/float64(len(delays)), delays[len(delays)*99/100]
		r := must(scaling.Simulate(scaling.Trace{Step: time.Second, Counts: trace}, scaling.Service{Capacity: capacity, Min: 1, Max: 1}, scaling.Threshold{}))
		if math.Abs(r.MeanDelay-mean) > 0.01 || math.Abs(r.P99Delay-p99) > 0.02+0.004*p99 {
			t.Fatalf("got %g and %g, want %g and %g", r.MeanDelay, r.P99Delay, mean, p99)
		}
	})
}

func TestSimulateRefusesBadInput(t *testing.T) {
	good := scaling.Trace{Step: time.Second, Counts: []float64{1}}
	for name, run := range map[string]func() (scaling.Result, error){
		"no steps": func() (scaling.Result, error) {
			return scaling.Simulate(scaling.Trace{Step: 1}, scaling.Service{Capacity: 1}, scaling.HPA{})
		},
		"no capacity": func() (scaling.Result, error) { return scaling.Simulate(good, scaling.Service{}, scaling.HPA{}) },
		"min over max": func() (scaling.Result, error) {
			return scaling.Simulate(good, scaling.Service{Capacity: 1, Min: 3, Max: 2}, scaling.HPA{})
		},
		"all headroom": func() (scaling.Result, error) {
			return scaling.Simulate(good, scaling.Service{Capacity: 1}, scaling.HPA{Headroom: 1})
		},
		"a negative count": func() (scaling.Result, error) {
			return scaling.Simulate(scaling.Trace{Step: 1, Counts: []float64{-1}}, scaling.Service{Capacity: 1}, scaling.HPA{})
		},
	} {
		if _, err := run(); err == nil {
			t.Errorf("%s was accepted", name)
		}
	}
}

// BenchmarkWeek simulates a week of load by the second.
func BenchmarkWeek(b *testing.B) {
	trace := daily(7*86400, time.Second)
	for name, policy := range map[string]scaling.Policy{
		"threshold": scaling.Threshold{}, "regression": scaling.Regression{}, "hpa": scaling.Kubernetes(),
		"holt-winters": scaling.HoltWinters{Alpha: 0.4, Beta: 0.1, Gamma: 0.02, Season: 24 * time.Hour},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				must(scaling.Simulate(trace, scaling.Service{Capacity: 50, Startup: time.Second, Min: 1}, policy))
			}
		})
	}
}
