package forecast

import (
	"fmt"
	"math"
	"time"

	"github.com/driftfront/driftfront/internal/wire"
)

// Regression fits, by least squares, each value to the value Horizon steps
// before it (equation 2 of Bulychev and Chernykh, 2023). Until it has three
// such pairs it forecasts the last value.
type Regression struct {
	// Horizon is how many steps ahead to forecast; 0 means 1.
	Horizon int
	// Window is how many of the latest pairs are fitted; 0 means all. Beyond 32
	// it moves in blocks of a 32nd, so that its memory is fixed.
	Window int
	// TimeOfDay adds waves of 24 and 12 hours, and Weekday a level for each day
	// of the week, in the zone of the observations' times. The window should
	// cover a day or a week. With either, the fit is renewed at least every 64 steps.
	TimeOfDay, Weekday bool
}

const (
	maxBlocks  = 32
	minPairs   = 3
	refitEvery = 64
	minutesDay = 24 * 60
)

// New checks the settings and returns a forecaster that has seen nothing.
func (s Regression) New() (Forecaster, error) {
	if err := checkSteps("horizon", s.Horizon); err != nil {
		return nil, err
	}
	if s.Window != 0 && (s.Window < minPairs || s.Window > math.MaxInt32) {
		return nil, fmt.Errorf("the window must be from %d to %d steps, or 0 for all, not %d", minPairs, math.MaxInt32, s.Window)
	}
	s.Horizon = max(s.Horizon, 1)
	return newRegressor(s), nil
}

type regressor struct {
	settings Regression

	// origin, the first value, is taken off all values to keep the sums accurate.
	origin, last float64
	// values and minutes are the observations that await their target.
	values, minutes []float64
	next            int

	// Sums are only ever added, so no rounding error outlives the window.
	blocks       []moments
	closed, open moments
	oldest       int
	blockSize    float64

	weights  []float64
	sinceFit int

	past, present calendar
}

func newRegressor(s Regression) *regressor {
	terms := 2
	if s.TimeOfDay {
		terms += 4
	}
	if s.Weekday {
		terms += 6
	}
	f := &regressor{
		settings: s, origin: math.NaN(), blockSize: math.Inf(1),
		values: make([]float64, s.Horizon), closed: newMoments(terms), open: newMoments(terms), weights: make([]float64, terms),
		past: calendar{minute: math.NaN()}, present: calendar{minute: math.NaN()},
	}
	for i := range f.values {
		f.values[i] = math.NaN()
	}
	if terms > 2 {
		f.minutes = make([]float64, s.Horizon)
	}
	if s.Window > 0 {
		size := (s.Window-1)/maxBlocks + 1
		f.blockSize = float64(size)
		for range s.Window / size {
			f.blocks = append(f.blocks, newMoments(terms))
		}
	}
	return f
}

// calendar keeps the terms of one minute, since sines are slow.
type calendar struct {
	minute float64
	x      [maxTerms]float64
}

func (c *calendar) terms(s *Regression, minute, value float64) []float64 {
	n := 2
	if s.TimeOfDay {
		if n += 4; minute != c.minute {
			sin, cos := math.Sincos(2 * math.Pi * math.Mod(minute, minutesDay) / minutesDay)
			c.x[2], c.x[3], c.x[4], c.x[5] = sin, cos, 2*sin*cos, cos*cos-sin*sin
		}
	}
	if s.Weekday {
		if n += 6; minute != c.minute {
			clear(c.x[n-6:])
			if day := (int(math.Floor(minute/minutesDay))%7 + 7) % 7; day > 0 {
				c.x[n-day] = 1
			}
		}
	}
	c.minute, c.x[0], c.x[1] = minute, 1, value
	return c.x[:n]
}

func (f *regressor) pairs() float64 { return f.closed[0] + f.open[0] }

func (f *regressor) Observe(at time.Time, value float64) {
	if missing(value) {
		value = math.NaN()
	} else {
		if math.IsNaN(f.origin) {
			f.origin = value
		}
		value -= f.origin
		f.last = value
		if !math.IsNaN(f.values[f.next]) {
			f.learn(f.values[f.next], value)
		}
	}
	f.values[f.next] = value
	if f.minutes != nil {
		_, offset := at.Zone()
		f.minutes[f.next] = math.Floor(float64(at.Unix()+int64(offset)) / 60)
	}
	if f.next++; f.next == len(f.values) {
		f.next = 0
	}
}

func (f *regressor) learn(x, y float64) {
	if f.minutes == nil {
		m := f.open[:5]
		m[0], m[1], m[2], m[3], m[4] = m[0]+1, m[1]+y, m[2]+x, m[3]+x*x, m[4]+x*y
	} else {
		f.open.add(f.past.terms(&f.settings, f.minutes[f.next], x), y)
	}
	if f.open[0] >= f.blockSize {
		f.closeBlock()
	}
	if f.minutes != nil {
		if f.sinceFit++; float64(f.sinceFit) >= min(f.pairs()/16, refitEvery) {
			f.closed.solve(f.open, f.weights)
			f.sinceFit = 0
		}
	}
}

func (f *regressor) closeBlock() {
	f.blocks[f.oldest], f.open = f.open, f.blocks[f.oldest]
	f.oldest = (f.oldest + 1) % len(f.blocks)
	clear(f.open)
	clear(f.closed)
	for _, block := range f.blocks {
		for i, v := range block {
			f.closed[i] += v
		}
	}
}

func (f *regressor) Forecast() float64 {
	n := f.pairs()
	if n < minPairs {
		return f.origin + f.last
	}
	if f.minutes == nil {
		a, b := f.closed[:5], f.open[:5]
		y, x, xx, xy := a[1]+b[1], a[2]+b[2], a[3]+b[3], a[4]+b[4]
		slope := 0.0
		if spread := n*xx - x*x; spread > dependent*n*xx {
			slope = (n*xy - x*y) / spread
		}
		return f.origin + (y-slope*x)/n + slope*f.last
	}
	sum := f.origin
	minute := f.minutes[(f.next+len(f.minutes)-1)%len(f.minutes)]
	for i, x := range f.present.terms(&f.settings, minute, f.last) {
		sum += f.weights[i] * x
	}
	return sum
}

func (f *regressor) lists() [][]float64 {
	lists := [][]float64{f.values, f.minutes, f.closed, f.open, f.weights}
	for _, block := range f.blocks {
		lists = append(lists, block)
	}
	return lists
}

func (f *regressor) MarshalBinary() ([]byte, error) {
	b := header(f.settings)
	for _, counter := range []int{f.next, f.oldest, f.sinceFit} {
		b = wire.AppendLong(b, int64(counter))
	}
	return appendFloats(appendFloats(b, []float64{f.origin, f.last}), f.lists()...), nil
}

func (f *regressor) UnmarshalBinary(state []byte) error {
	r, err := open(state, f.settings)
	if err != nil {
		return err
	}
	g := newRegressor(f.settings)
	g.next, g.oldest, g.sinceFit, g.origin, g.last = r.Int(), r.Int(), r.Int(), r.Double(), r.Double()
	readFloats(r, g.lists()...)
	sane := g.next >= 0 && g.next < len(g.values) && g.oldest >= 0 && g.oldest < max(len(g.blocks), 1)
	if err := finish(r, sane); err != nil {
		return err
	}
	*f = *g
	return nil
}
