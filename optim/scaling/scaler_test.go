package scaling_test

import (
	"math"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/driftfront/driftfront/optim/scaling"
)

func TestDecisions(t *testing.T) {
	type turn struct {
		rate, backlog float64
		times         int // more than once
		replicas      int
		reason        scaling.Reason
	}
	threshold := func(z scaling.Sizing) scaling.Policy { return scaling.Threshold{Sizing: z} }
	for _, c := range []struct {
		name   string
		policy scaling.Policy
		turns  []turn
	}{
		{"Kubernetes", scaling.Kubernetes(), []turn{
			{70, 0, 0, 10, scaling.Steady}, {77, 0, 0, 10, scaling.Tolerated}, {78, 0, 0, 12, scaling.Rising},
			{21, 0, 18, 12, scaling.Held}, {21, 0, 0, 3, scaling.Falling}, // 300 s after the need of 12
		}},
		{"bounds", scaling.Threshold{}, []turn{{1e300, 0, 0, 20, scaling.AtMax}, {0, 0, 0, 2, scaling.AtMin}}},
		{"missing metrics hold, and the hold starts anew", threshold(scaling.Sizing{Hold: 30 * time.Second}), []turn{
			{math.NaN(), 0, 50, 10, scaling.Blind}, {0, -1, 0, 10, scaling.Blind}, {30, 0, 0, 10, scaling.Held}, {30, 0, 0, 3, scaling.Falling},
		}},
		{"a band", threshold(scaling.Sizing{Band: 0.5, Slack: 1}), []turn{{60, 0, 0, 10, scaling.Tolerated}, {40, 0, 0, 7, scaling.Falling}, {80, 0, 0, 8, scaling.Rising}}},
		{"headroom and spares", threshold(scaling.Sizing{Headroom: 0.5, Spare: 2}), []turn{{60, 0, 0, 14, scaling.Rising}}},
		{"a backlog", threshold(scaling.Sizing{CatchUp: time.Minute}), []turn{{100, 1200, 0, 12, scaling.Behind}}},
		// In 45 s an excess of 10 a second makes a wait of 4.5 s.
		{"patience", threshold(scaling.Sizing{Patience: 5 * time.Second}), []turn{{110, 0, 0, 10, scaling.Patient}, {110, 150, 0, 11, scaling.Rising}}},
		// The horizon is the start-up time and an interval: three decisions.
		{"a trend", scaling.HoltWinters{Alpha: 1, Beta: 1}, []turn{{100, 0, 0, 10, scaling.Steady}, {110, 0, 0, 14, scaling.Rising}, {0, 0, 0, 2, scaling.AtMin}}},
	} {
		scaler := must(scaling.NewScaler(c.policy, scaling.Service{Capacity: 10, Startup: 30 * time.Second, Min: 2, Max: 20}, 15*time.Second))
		replicas := 10
		for i, turn := range c.turns {
			for range turn.times + 1 {
				d := scaler.Decide(scaling.Observation{Rate: turn.rate, Backlog: turn.backlog, Replicas: replicas})
				if replicas = d.Replicas; d.Replicas != turn.replicas || d.Reason != turn.reason {
					t.Fatalf("%s, turn %d: got %+v, want %+v", c.name, i, d, turn)
				}
			}
		}
	}
}

func TestRestoredScalerDecidesAlike(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		policy := drawPolicy(t)
		fresh := func() *scaling.Scaler {
			return must(scaling.NewScaler(policy, scaling.Service{Capacity: 10}, time.Second))
		}
		whole, pieces, replicas := fresh(), fresh(), 1
		for i, rate := range counts.Draw(t, "rates") {
			o := scaling.Observation{At: time.Unix(int64(i), 0), Rate: rate, Replicas: replicas}
			want, got := whole.Decide(o), pieces.Decide(o)
			if replicas = want.Replicas; got.Replicas != want.Replicas || got.Reason != want.Reason {
				t.Fatalf("decision %d: got %+v, want %+v", i, got, want)
			}
			state := must(pieces.MarshalBinary())
			pieces = fresh()
			must(0, pieces.UnmarshalBinary(state))
		}
	})
}

func FuzzUnmarshalBinary(f *testing.F) {
	fresh := func() *scaling.Scaler {
		return must(scaling.NewScaler(scaling.Regression{Sizing: scaling.Sizing{Hold: time.Minute}}, scaling.Service{Capacity: 1, Max: 9}, time.Second))
	}
	seed := fresh()
	seed.Decide(scaling.Observation{Rate: 3, Replicas: 5})
	f.Add(must(seed.MarshalBinary()))
	f.Fuzz(func(t *testing.T, state []byte) {
		if s := fresh(); s.UnmarshalBinary(state) == nil {
			if d := s.Decide(scaling.Observation{Rate: 2, Replicas: 4}); d.Replicas < 0 || d.Replicas > 9 {
				t.Errorf("%+v", d)
			}
		}
	})
}
