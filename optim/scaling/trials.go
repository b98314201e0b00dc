package scaling

import "math"

// trials are the loads on which a setting is judged. One run on the past would
// reward settings that happen to suit its level, so the past is also played
// lighter and heavier.
type trials []trial

type trial struct {
	trace    Trace
	service  Service
	baseline Result
	// distant says that only the operations count.
	distant bool
}

// maxTrialSteps bounds the time of an evaluation. Of a longer past, the latest part is used.
const maxTrialSteps = 400_000

const (
	// leastChange is how far any load is assumed to move.
	leastChange = 1.05
	// A latest part that differs from the whole by newLevel is played instead, as it
	// is and with the change going on.
	latestPart, newLevel = 12, 1.5
	// Such a load may go much further, and a few spare replicas then save no operations.
	farChange = 8
)

func newTrials(past Trace, service Service) (trials, error) {
	steps := len(past.Counts)
	past = past.slice(max(steps-maxTrialSteps, 0), steps)
	steps = len(past.Counts)
	all := trials{{trace: past, service: service}}
	add := func(trace Trace, factor float64) {
		t := trial{trace: trace, service: service}
		t.service.Capacity /= factor
		all = append(all, t)
	}
	latest := past.slice(steps-max(steps/latestPart, 1), steps)
	if change := latest.mean() / past.mean(); len(latest.Counts) >= 500 && (change > newLevel || change < 1/newLevel) && change > 0 {
		add(latest, 1)
		add(latest, min(max(change, 0.5), 2))
		add(latest, farChange)
		all[len(all)-1].distant = true
	} else {
		add(past, leastChange)
		add(past, 1/leastChange)
	}
	for i := range all {
		var err error
		if all[i].baseline, err = Simulate(all[i].trace, all[i].service, Kubernetes()); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// mean leaves out the gaps.
func (t Trace) mean() float64 {
	var sum, known float64
	for _, count := range t.Counts {
		if !math.IsNaN(count) {
			sum, known = sum+count, known+1
		}
	}
	return sum / known
}

// judge gives a policy the worst delay of its trials. Cost and operations lie
// halfway between their mean and their worst: with few replicas, rounding alone
// makes one trial stand out.
func (ts trials) judge(policy Policy) (Candidate, error) {
	c := Candidate{Policy: policy, Delay: math.Inf(-1)}
	var cost, operations spread
	for _, t := range ts {
		r, err := Simulate(t.trace, t.service, policy)
		if err != nil {
			return c, err
		}
		step, b := t.trace.Step.Seconds(), t.baseline
		if operations.add(float64(r.Operations) / float64(max(b.Operations, 1))); t.distant {
			continue
		}
		cost.add((r.ReplicaSeconds + step) / (b.ReplicaSeconds + step))
		c.Delay = max(c.Delay, excess(r.P99Delay, b.P99Delay, step), excess(r.tailDelay, b.tailDelay, step))
	}
	c.Cost, c.Operations = cost.cautious(), operations.cautious()
	return c, nil
}

type spread struct{ count, sum, worst float64 }

func (s *spread) add(v float64) { s.count, s.sum, s.worst = s.count+1, s.sum+v, max(s.worst, v) }

func (s spread) cautious() float64 { return (s.sum/s.count + s.worst) / 2 }
