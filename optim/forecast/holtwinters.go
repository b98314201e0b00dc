package forecast

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/driftfront/driftfront/internal/wire"
)

// HoltWinters is additive triple exponential smoothing (Chatfield, 1978). The
// level starts at the first value, and the trend and the season at 0.
type HoltWinters struct {
	// Horizon is how many steps ahead to forecast; 0 means 1.
	Horizon int
	// Alpha, Beta and Gamma, from 0 to 1, are the weights of a new value in the
	// level, the trend and the season. Alpha must be above 0.
	Alpha, Beta, Gamma float64
	// Season is the season's length in steps; 0 means none.
	Season int
}

// New checks the settings and returns a forecaster that has seen nothing.
func (s HoltWinters) New() (Forecaster, error) {
	if err := errors.Join(checkSteps("horizon", s.Horizon), checkSteps("season", s.Season)); err != nil {
		return nil, err
	}
	if !(s.Alpha > 0 && s.Alpha <= 1) {
		return nil, fmt.Errorf("alpha must be above 0 and at most 1, not %g", s.Alpha)
	}
	if !(s.Beta >= 0 && s.Beta <= 1 && s.Gamma >= 0 && s.Gamma <= 1) {
		return nil, fmt.Errorf("beta and gamma must be from 0 to 1, not %g and %g", s.Beta, s.Gamma)
	}
	s.Horizon = max(s.Horizon, 1)
	if s.Season == 0 {
		s.Season, s.Gamma = 1, 0
	}
	return newSmoother(s), nil
}

type smoother struct {
	settings     HoltWinters
	level, trend float64
	season       []float64
	next         int // the next step's place in the season
	lead         int // from next to the forecast step's place
}

func newSmoother(s HoltWinters) *smoother {
	return &smoother{settings: s, level: math.NaN(), season: make([]float64, s.Season), lead: (s.Horizon - 1) % s.Season}
}

// negligible keeps a run of zeros from decaying into subnormal numbers, which
// processors handle a hundred times slower.
const negligible = 1e-150

func flush(v float64) float64 {
	if math.Abs(v) < negligible {
		return 0
	}
	return v
}

func (f *smoother) Observe(_ time.Time, value float64) {
	s, season := &f.settings, &f.season[f.next]
	switch {
	case missing(value): // the level stays, since a trend carried across a long gap runs away
	case missing(f.level):
		f.level, f.trend = value, 0
	default:
		level := flush(s.Alpha*(value-*season) + (1-s.Alpha)*(f.level+f.trend))
		f.trend = flush(s.Beta*(level-f.level) + (1-s.Beta)*f.trend)
		*season = flush(s.Gamma*(value-level) + (1-s.Gamma)**season)
		f.level = level
	}
	if f.next++; f.next == len(f.season) {
		f.next = 0
	}
}

func (f *smoother) Forecast() float64 {
	place := f.next + f.lead
	if place >= len(f.season) {
		place -= len(f.season)
	}
	return f.level + float64(f.settings.Horizon)*f.trend + f.season[place]
}

func (f *smoother) MarshalBinary() ([]byte, error) {
	b := wire.AppendLong(header(f.settings), int64(f.next))
	return appendFloats(b, []float64{f.level, f.trend}, f.season), nil
}

func (f *smoother) UnmarshalBinary(state []byte) error {
	r, err := open(state, f.settings)
	if err != nil {
		return err
	}
	g := newSmoother(f.settings)
	g.next, g.level, g.trend = r.Int(), r.Double(), r.Double()
	readFloats(r, g.season)
	if err := finish(r, g.next >= 0 && g.next < len(g.season)); err != nil {
		return err
	}
	*f = *g
	return nil
}
