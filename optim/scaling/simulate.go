package scaling

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"
)

// Trace is a recorded load.
type Trace struct {
	Start time.Time
	Step  time.Duration
	// Counts has the messages of each step. NaN is a gap, in which nothing
	// arrives and the policy is told nothing.
	Counts []float64
}

// Duration is the time that the trace covers.
func (t Trace) Duration() time.Duration { return time.Duration(len(t.Counts)) * t.Step }

func (t Trace) slice(from, to int) Trace {
	return Trace{t.Start.Add(time.Duration(from) * t.Step), t.Step, t.Counts[from:to]}
}

// Result measures a policy on a trace. Delays are the seconds that messages wait
// for a replica, and queues are in messages.
type Result struct {
	// Operations counts each replica added or removed, and Rescales the
	// decisions that did so.
	Operations int64 `json:"operations"`
	Rescales   int64 `json:"rescales"`
	// ReplicaSeconds includes the time that replicas take to start.
	ReplicaSeconds float64 `json:"replicaSeconds"`
	MeanDelay      float64 `json:"meanDelay"`
	// P99Delay is within 0.4%, or a thousandth of a step.
	P99Delay    float64 `json:"p99Delay"`
	MeanQueue   float64 `json:"meanQueue"`
	MaxQueue    float64 `json:"maxQueue"`
	MaxReplicas int     `json:"maxReplicas"`
	// MemoryBytes is the size of the policy's state at the end.
	MemoryBytes int `json:"memoryBytes"`
	// Served and Waiting are the messages done and not done at the trace's end.
	// Those waiting count in the delays, as served by the last replicas.
	Served  float64 `json:"served"`
	Waiting float64 `json:"waiting"`
	// Timeline divides the trace in up to 600 parts, for plots.
	Timeline []Period `json:"-"`

	// tailDelay is the delay that half as many exceed as do P99Delay.
	tailDelay float64
}

// Period is a part of a simulation, with its means.
type Period struct {
	// Start is measured from the trace's.
	Start                 time.Duration
	Rate, Replicas, Queue float64
}

const maxPeriods = 600

// Simulate replays a trace through a queue whose replicas a policy sets. It
// starts with those that the policy wants for the first step. A new replica works
// after the service's start-up time, and a removed one stops at once.
func Simulate(trace Trace, service Service, policy Policy) (Result, error) {
	if len(trace.Counts) == 0 {
		return Result{}, errors.New("the trace is empty")
	}
	scaler, err := NewScaler(policy, service, trace.Step)
	if err != nil {
		return Result{}, err
	}
	seconds := trace.Step.Seconds()
	s := &simulation{
		trace: trace, scaler: scaler, queue: queue{counts: trace.Counts},
		every: int(scaler.interval / trace.Step), seconds: seconds, capacity: service.Capacity * seconds,
		startSteps: int(service.Startup / trace.Step), startPart: (service.Startup % trace.Step).Seconds() / seconds,
	}
	s.ready = service.Min
	if first := slices.IndexFunc(trace.Counts, func(count float64) bool { return count >= 0 }); first >= 0 {
		s.ready = min(max(whole(trace.Counts[first]/seconds*scaler.perRate+scaler.rule.Spare), service.Min), service.most())
	}
	s.replicas, s.result.MaxReplicas, s.due = s.ready, s.ready, s.every

	steps := len(trace.Counts)
	periods := min(steps, maxPeriods)
	for p := range periods {
		if err := s.period(p*steps/periods, (p+1)*steps/periods); err != nil {
			return Result{}, err
		}
	}
	return s.finish()
}

type simulation struct {
	trace             Trace
	scaler            *Scaler
	seconds, capacity float64 // of one step
	every, due        int     // the steps between decisions, and the step of the next
	startSteps        int
	startPart         float64

	replicas, ready int
	starting        []order

	// sum and known are the messages and the measured steps since the last decision.
	sum, known float64
	arrived    float64
	result     Result
	queue      queue
}

// order is replicas that become ready during a step.
type order struct{ step, replicas int }

func (s *simulation) period(from, to int) error {
	q := &s.queue
	area, arrived, paid := q.area, 0.0, 0
	for step := from; step < to; step++ {
		if step == s.due {
			s.decide(step)
		}
		count := s.trace.Counts[step]
		switch {
		case count >= 0 && count <= 1e18:
			s.sum += count
			s.known++
		case math.IsNaN(count):
			count = 0
		default:
			return fmt.Errorf("step %d of the trace has %g messages", step, count)
		}
		arrived += count
		paid += s.replicas

		rate := float64(s.ready) * s.capacity
		switch {
		case len(s.starting) > 0 && s.starting[0].step == step:
			if s.startPart > 0 {
				q.run(step, 0, s.startPart, count, rate)
			}
			s.ready += s.starting[0].replicas
			s.starting = s.starting[:copy(s.starting, s.starting[1:])]
			q.run(step, s.startPart, 1-s.startPart, count, float64(s.ready)*s.capacity)
		case q.waiting == 0 && count <= rate: // by far the most steps
			q.served += count
		default:
			q.run(step, 0, 1, count, rate)
		}
	}
	steps := float64(to - from)
	s.arrived += arrived
	s.result.ReplicaSeconds += float64(paid) * s.seconds
	s.result.Timeline = append(s.result.Timeline,
		Period{time.Duration(from) * s.trace.Step, arrived / steps / s.seconds, float64(paid) / steps, (q.area - area) / steps})
	return nil
}

func (s *simulation) decide(step int) {
	o := Observation{Rate: s.sum / (s.known * s.seconds), Backlog: s.queue.waiting, Replicas: s.replicas}
	if s.scaler.forecaster != nil {
		o.At = s.trace.Start.Add(time.Duration(step) * s.trace.Step)
	}
	s.sum, s.known, s.due = 0, 0, step+s.every
	change := s.scaler.Decide(o).Replicas - s.replicas
	if change == 0 {
		return
	}
	s.replicas += change
	s.result.Rescales++
	s.result.Operations += int64(max(change, -change))
	s.result.MaxReplicas = max(s.result.MaxReplicas, s.replicas)
	if change > 0 {
		s.starting = append(s.starting, order{step + s.startSteps, change})
		return
	}
	for change < 0 && len(s.starting) > 0 { // the newest go first
		last := &s.starting[len(s.starting)-1]
		taken := min(-change, last.replicas)
		change += taken
		if last.replicas -= taken; last.replicas == 0 {
			s.starting = s.starting[:len(s.starting)-1]
		}
	}
	s.ready += change
}

func (s *simulation) finish() (Result, error) {
	q, r := &s.queue, s.result
	r.Served, r.Waiting, r.MaxQueue, r.MeanQueue = q.served, q.waiting, q.longest, q.area/float64(len(q.counts))
	q.drain(float64(max(s.replicas, 1)) * s.capacity)
	if s.arrived > 0 {
		r.MeanDelay = q.area / s.arrived * s.seconds
		r.P99Delay, r.tailDelay = q.delays.exceededBy(s.arrived/100)*s.seconds, q.delays.exceededBy(s.arrived/200)*s.seconds
	}
	state, err := s.scaler.MarshalBinary()
	r.MemoryBytes = len(state)
	return r, err
}
