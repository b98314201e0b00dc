// Package watch applies a scaling policy to a running service: it measures a
// topic and its consumers, decides, and advises or acts.
package watch

import (
	"context"
	"errors"
	"math"
	"sync"
	"time"

	"github.com/driftfront/driftfront/optim/scaling"
)

// Reading is the state of a topic and a group at one moment.
type Reading struct {
	// Written is the sum of the partitions' end offsets.
	Written, Lag int64
	Partitions   int
}

// Status is the latest decision, and what it rests on.
type Status struct {
	Time time.Time `json:"time"`
	// Replicas is how many there should be, and Current how many were last asked for with success.
	Replicas int    `json:"replicas"`
	Current  int    `json:"current"`
	Reason   string `json:"reason"`
	// Stale says that the figures below are not known, and Problem why.
	Stale      bool    `json:"stale"`
	Rate       float64 `json:"rate"`
	Forecast   float64 `json:"forecast"`
	Lag        int64   `json:"lag"`
	Partitions int     `json:"partitions"`
	Problem    string  `json:"problem,omitempty"`
	// ActionError is why the last action failed.
	ActionError string `json:"actionError,omitempty"`
	Operations  int64  `json:"operations"`
	Failures    int64  `json:"failures"`
}

// Config is what a Watcher works with.
type Config struct {
	Policy  scaling.Policy
	Service scaling.Service
	// Every is the time between readings.
	Every time.Duration
	// Replicas is how many there are at the start.
	Replicas int
	// Guessed says that there may be more: a misspelled group has no members either.
	Guessed bool
	Read    func(context.Context) (Reading, error)
	// Act sets the number of replicas. If it is nil, advice is taken to be followed.
	Act func(ctx context.Context, replicas int) error
	// Report is given each decision, with the replicas before it, and each retry of its action.
	Report func(before int, s Status)
}

const (
	reasonStarting   = "the first interval is being measured"
	reasonPartitions = "one for each partition is the most"
)

// Watcher decides continuously.
type Watcher struct {
	Config
	scaler *scaling.Scaler

	// last is the reading before this one; lastAt is zero if that failed.
	last   Reading
	lastAt time.Time
	// written and seconds are what was measured since the last decision.
	written, seconds float64
	polls            int

	mu     sync.Mutex
	status Status
}

// New checks the policy, and returns a watcher that has not started.
func New(c Config) (*Watcher, error) {
	scaler, err := scaling.NewScaler(c.Policy, c.Service, c.Every)
	return &Watcher{Config: c, scaler: scaler, polls: -1, status: Status{Replicas: c.Replicas, Current: c.Replicas, Stale: true, Reason: reasonStarting}}, err
}

// Interval is the time between decisions.
func (w *Watcher) Interval() time.Duration { return w.scaler.Interval() }

// Status returns the latest decision. It may be called while Run is.
func (w *Watcher) Status() Status {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.status
}

// Run watches until ctx is done.
func (w *Watcher) Run(ctx context.Context) {
	for polls := time.Tick(w.Every); ctx.Err() == nil; {
		w.poll(ctx, time.Now)
		select {
		case <-polls:
		case <-ctx.Done():
		}
	}
}

// readTimeout is the age at which a reading is too stale to act on.
const readTimeout = 10 * time.Second

func (w *Watcher) measure(ctx context.Context, now func() time.Time) error {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	previous, previousAt := w.last, w.lastAt
	w.lastAt = time.Time{}
	reading, err := w.Read(ctx)
	if err != nil {
		return err
	}
	w.last, w.lastAt = reading, now()
	switch {
	case previousAt.IsZero():
	case reading.Written < previous.Written:
		return errors.New("the topic's offsets have gone back")
	default:
		w.written += float64(reading.Written - previous.Written)
		w.seconds += w.lastAt.Sub(previousAt).Seconds()
	}
	return nil
}

func (w *Watcher) poll(ctx context.Context, now func() time.Time) {
	problem := w.measure(ctx, now)
	if ctx.Err() != nil {
		return
	}
	s := w.Status()
	before := s.Current
	if w.polls++; w.polls == int(w.Interval()/w.Every) {
		w.decide(&s, now(), problem)
	} else if s.ActionError == "" || problem != nil {
		return
	}
	// A failed action may have had its effect, so it is repeated even if the need has passed.
	if s.Replicas > s.Current || !s.Stale && (s.Replicas < s.Current || s.ActionError != "") {
		w.act(ctx, &s)
	}
	w.mu.Lock()
	w.status = s
	w.mu.Unlock()
	if ctx.Err() == nil {
		w.Report(before, s)
	}
}

func (w *Watcher) decide(s *Status, at time.Time, problem error) {
	o := scaling.Observation{At: at.UTC(), Rate: w.written / w.seconds, Backlog: float64(w.last.Lag), Replicas: s.Current}
	// A rate from a sliver of the interval would be mostly chance.
	if problem == nil && w.seconds < w.Every.Seconds()/2 {
		problem = errors.New("the rate needs another reading")
	}
	if s.Problem = ""; problem != nil {
		o.Rate, s.Problem = math.NaN(), problem.Error()
	}
	w.written, w.seconds, w.polls = 0, 0, 0
	d := w.scaler.Decide(o)
	s.Time, s.Replicas, s.Reason, s.Stale = o.At, d.Replicas, string(d.Reason), d.Reason == scaling.Blind
	if s.Stale {
		s.Rate, s.Forecast, s.Lag = 0, 0, 0
		if !w.Guessed { // a new group has no offsets until something consumes
			s.Replicas = max(s.Replicas, 1)
		}
		return
	}
	s.Rate, s.Forecast, s.Lag, s.Partitions = o.Rate, d.Forecast, w.last.Lag, w.last.Partitions
	if s.Replicas > s.Partitions {
		s.Replicas, s.Reason = s.Partitions, reasonPartitions
	}
}

func (w *Watcher) act(ctx context.Context, s *Status) {
	if w.Act != nil {
		if err := w.Act(ctx, s.Replicas); err != nil {
			s.ActionError = err.Error()
			s.Failures++
			return
		}
	}
	s.Operations += int64(max(s.Replicas-s.Current, s.Current-s.Replicas))
	s.Current, s.ActionError = s.Replicas, ""
}
