package forecast_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/driftfront/driftfront/optim/forecast"
)

type method interface {
	New() (forecast.Forecaster, error)
}

func start(t testing.TB, m method) forecast.Forecaster {
	t.Helper()
	f, err := m.New()
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func hour(i int) time.Time { return time.Unix(int64(i)*3600, 0).UTC() }

func Example() {
	f, _ := forecast.Regression{Horizon: 3, Window: 20}.New()
	for i, load := range []float64{10, 12, 14, 16, 18, 20, 22} {
		f.Observe(time.Unix(int64(i), 0), load)
	}
	fmt.Printf("%.0f\n", f.Forecast())
	// Output: 28
}

func TestRegressionAgreesWithGonum(t *testing.T) {
	for _, s := range []forecast.Regression{{Horizon: 1}, {Horizon: 4, Window: 20}, {Horizon: 2, Window: 320}} {
		f, rng := start(t, s), rand.New(rand.NewPCG(1, 2))
		var values []float64
		for i := range 1000 + s.Horizon { // ends on the edge of a block
			values = append(values, 1e9+50*math.Sin(float64(i)/9)+rng.NormFloat64())
			f.Observe(hour(i), values[i])
		}
		x, y := values[:1000], values[s.Horizon:]
		if s.Window > 0 {
			x, y = x[1000-s.Window:], y[1000-s.Window:]
		}
		intercept, slope := stat.LinearRegression(x, y, nil, false)
		if got, want := f.Forecast(), intercept+slope*values[len(values)-1]; math.Abs(got-want) > 1e-4 {
			t.Errorf("%+v: got %f, want %f", s, got, want)
		}
	}
}

func TestCalendarTermsExplainTheirPatterns(t *testing.T) {
	daily := func(i int) float64 { return 100 + 40*math.Sin(2*math.Pi*float64(i)/24) }
	weekly := func(i int) float64 { return []float64{90, 20, 70, 100, 10, 50, 30}[i/24%7] }
	for _, c := range []struct {
		settings forecast.Regression
		load     func(int) float64
	}{
		{forecast.Regression{Horizon: 6, TimeOfDay: true}, daily},
		{forecast.Regression{Horizon: 24, Weekday: true}, weekly},
		{forecast.Regression{Horizon: 24, Window: 5000, TimeOfDay: true, Weekday: true}, func(i int) float64 { return daily(i) + weekly(i) }},
	} {
		f := start(t, c.settings)
		for i := range 6000 {
			f.Observe(hour(i), c.load(i))
			if want := c.load(i + c.settings.Horizon); i > 5000 && math.Abs(f.Forecast()-want) > 1 {
				t.Fatalf("%+v at step %d: got %f, want %f", c.settings, i, f.Forecast(), want)
			}
		}
	}
}

func TestHoltWintersByHand(t *testing.T) {
	f := start(t, forecast.HoltWinters{Horizon: 2, Alpha: 0.5, Beta: 0.5, Gamma: 0.5, Season: 2})
	// Level, trend and the step's season: 10, 0, 0; then 15, 2.5, 2.5; then 13.75, 0.625, -1.875.
	for i, c := range [][2]float64{{10, 10}, {20, 22.5}, {10, 13.125}} {
		if f.Observe(hour(i), c[0]); f.Forecast() != c[1] {
			t.Errorf("step %d: got %g, want %g", i, f.Forecast(), c[1])
		}
	}
}

var methods = []method{
	forecast.Regression{Horizon: 3},
	forecast.Regression{Horizon: 2, Window: 70, TimeOfDay: true, Weekday: true},
	forecast.HoltWinters{Horizon: 7, Alpha: 0.4, Beta: 0.1, Gamma: 0.2, Season: 5},
	forecast.HoltWinters{Alpha: 0.4},
}

func TestMissingValuesAreSkipped(t *testing.T) {
	for _, m := range methods {
		f := start(t, m)
		if f.Observe(hour(0), math.NaN()); !math.IsNaN(f.Forecast()) {
			t.Errorf("%+v forecasts %g from nothing", m, f.Forecast())
		}
		for i := range 200 {
			if f.Observe(hour(i), []float64{7, 7, math.NaN(), 7, math.Inf(1)}[i%5]); !(math.Abs(f.Forecast()-7) < 1e-9) {
				t.Fatalf("%+v at step %d: got %g, want 7", m, i, f.Forecast())
			}
		}
	}
}

func TestRestoredForecasterContinuesExactly(t *testing.T) {
	for k, m := range methods {
		whole, pieces, rng := start(t, m), start(t, m), rand.New(rand.NewPCG(3, 4))
		var state []byte
		for i := range 300 {
			v := rng.Float64()
			whole.Observe(hour(i), v)
			pieces.Observe(hour(i), v)
			state, _ = pieces.MarshalBinary()
			pieces = start(t, m)
			if err := pieces.UnmarshalBinary(state); err != nil || pieces.Forecast() != whole.Forecast() {
				t.Fatalf("%+v at step %d: got %g, want %g (%v)", m, i, pieces.Forecast(), whole.Forecast(), err)
			}
		}
		if pieces.UnmarshalBinary(state[:len(state)-1]) == nil || pieces.Forecast() != whole.Forecast() {
			t.Errorf("%+v took a cut state", m)
		}
		if start(t, methods[k^1]).UnmarshalBinary(state) == nil {
			t.Errorf("%+v took the state of %+v", methods[k^1], m)
		}
	}
}

func TestBadSettingsAreRefused(t *testing.T) {
	for _, m := range []method{
		forecast.Regression{Horizon: -1}, forecast.Regression{Window: 2}, forecast.HoltWinters{},
		forecast.HoltWinters{Alpha: 1, Beta: math.NaN()}, forecast.HoltWinters{Alpha: 1, Season: forecast.MaxSteps + 1},
	} {
		if _, err := m.New(); err == nil {
			t.Errorf("%+v was accepted", m)
		}
	}
}

func FuzzUnmarshalBinary(f *testing.F) {
	for _, m := range methods {
		state, _ := start(f, m).MarshalBinary()
		f.Add(state)
	}
	f.Fuzz(func(t *testing.T, state []byte) {
		for _, m := range methods {
			if g := start(t, m); g.UnmarshalBinary(state) == nil {
				g.Observe(hour(1), 1)
				g.Forecast()
			}
		}
	})
}
