package scaling

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/driftfront/driftfront/optim"
	"github.com/driftfront/driftfront/optim/custom"
	"github.com/driftfront/driftfront/optim/evolve"
)

// TuneOptions are the choices of a search for settings.
type TuneOptions struct {
	optim.Options
	// Kind, if not nil, is the only type of policy to try. Its settings play no part.
	Kind Policy
	// Evaluations is the number of settings to try; 0 means 1,200.
	Evaluations int64
	// Expired, if not nil, ends the search early. It may be called from several goroutines.
	Expired func() bool
}

// Candidate is a policy, and how it fared against Kubernetes on the half of the
// trace that it was fitted to.
type Candidate struct {
	Policy Policy
	// Cost and Operations are shares of Kubernetes' replica-seconds and operations.
	Cost, Operations float64
	// Delay is how much longer the slowest messages wait than with Kubernetes,
	// where 1 is a tenth or, if that is more, a step of the trace.
	Delay float64
}

// Tuning is the outcome of Tune.
type Tuning struct {
	// Front holds the candidates that no other beats in all three, cheapest first.
	Front       []Candidate
	Recommended Candidate
	// Unseen is the second half of the trace, and Tuned and Baseline are the
	// results on it of the recommended policy and of Kubernetes.
	Unseen          Trace
	Tuned, Baseline Result
}

const (
	defaultEvaluations = 1200
	population         = 32
	minTuneSteps       = 20
)

// Tune searches the policies' settings with NSGA-II on the first half of a trace,
// and tests its recommendation on the second. It recommends few operations at no
// more cost or delay than Kubernetes has, with the widest margin it can find.
// The result depends on the seed, and not on the number of threads.
func Tune(trace Trace, service Service, options TuneOptions) (Tuning, error) {
	steps := len(trace.Counts)
	if steps < minTuneSteps {
		return Tuning{}, fmt.Errorf("tuning needs a trace of at least %d steps, and this has %d", minTuneSteps, steps)
	}
	trials, err := newTrials(trace.slice(0, steps/2), service)
	if err != nil {
		return Tuning{}, err
	}
	t := &tuner{trials: trials, tried: map[Policy]Candidate{}, space: space{kinds: []Policy{options.Kind}, step: trace.Step}}
	if options.Kind == nil {
		t.space.kinds = []Policy{Threshold{}, HoltWinters{}, HoltWinters{}, Regression{}}
	}
	if _, isHPA := options.Kind.(HPA); isHPA || options.Kind == nil {
		t.tried[Kubernetes()] = Candidate{Policy: Kubernetes(), Cost: 1, Operations: 1}
	}
	if err := t.search(options); err != nil {
		return Tuning{}, err
	}
	tuning := Tuning{Front: t.front(), Unseen: trace.slice(steps/2, steps)}
	if len(tuning.Front) == 0 {
		return Tuning{}, errors.New("the search ended before it had tried any setting")
	}
	tuning.Recommended = slices.MinFunc(tuning.Front, func(a, b Candidate) int { return cmp.Compare(t.risk(a), t.risk(b)) })
	if tuning.Baseline, err = Simulate(tuning.Unseen, service, Kubernetes()); err != nil {
		return Tuning{}, err
	}
	tuning.Tuned, err = Simulate(tuning.Unseen, service, tuning.Recommended.Policy)
	return tuning, err
}

// The aim, and how far each measure tends to move on a load not seen before.
const (
	aimOperations, operationsDrift = 0.6, 0.06
	aimCost, costDrift             = 1.03, 0.012
	aimDelay, delayDrift           = 1, 1.1
	// Where Kubernetes has next to no delay, a whole step is allowed, and the drift is less of that.
	promptDrift = 0.3
)

// Missed names the measures in which the recommendation misses the aim on the unseen half.
func (t Tuning) Missed() (measures []string) {
	if float64(t.Tuned.Operations) > aimOperations*float64(t.Baseline.Operations) {
		measures = append(measures, "operations")
	}
	if t.Tuned.ReplicaSeconds > aimCost*t.Baseline.ReplicaSeconds {
		measures = append(measures, "cost")
	}
	if excess(t.Tuned.P99Delay, t.Baseline.P99Delay, t.Unseen.Step.Seconds()) > aimDelay {
		measures = append(measures, "delay")
	}
	return measures
}

// excess is a delay in the unit of Candidate.Delay.
func excess(delay, base, step float64) float64 { return (delay - base) / max(base/10, step) }

// risk grows with the chance that a candidate misses the aim on another load. A
// margin in one measure is worth less the wider it is. Operations beyond the aim
// weigh little, so that cost and delay keep their margin if it is out of reach.
func (t *tuner) risk(c Candidate) float64 {
	drift := delayDrift
	if past := t.trials[0]; past.baseline.P99Delay < past.trace.Step.Seconds()/2 {
		drift = promptDrift
	}
	miss := func(drifts, beyond float64) float64 {
		if drifts > 0 {
			return 1 + beyond*drifts
		}
		return math.Exp(drifts)
	}
	return math.Log(miss((c.Operations-aimOperations)/operationsDrift, 0.3) +
		miss((c.Cost-aimCost)/costDrift, 2) + miss((max(c.Delay, -3)-aimDelay)/drift, 4))
}

func (c Candidate) objectives() []float64 { return []float64{c.Cost, c.Delay, c.Operations} }

type tuner struct {
	space  space
	trials trials

	mu    sync.Mutex
	tried map[Policy]Candidate
}

func (t *tuner) try(policy Policy) (Candidate, error) {
	t.mu.Lock()
	c, known := t.tried[policy]
	t.mu.Unlock()
	if known {
		return c, nil
	}
	c, err := t.trials.judge(policy)
	if err == nil {
		t.mu.Lock()
		t.tried[policy] = c
		t.mu.Unlock()
	}
	return c, err
}

// search spreads over the whole front at first. Then the problem changes, round
// by round, to admit only settings near the best so far.
func (t *tuner) search(options TuneOptions) error {
	problem, err := custom.New(custom.Definition{
		Objectives: []string{"cost", "delay", "operations"},
		Space:      optim.Space{Variables: slices.Repeat([]optim.Variable{{Max: 1}}, variableCount)},
		Parameters: map[string]float64{"risk": 4},
		Evaluator: custom.Func(func(x []float64, parameters map[string]float64) ([]float64, []float64, error) {
			c, err := t.try(t.space.policy(x))
			return c.objectives(), []float64{t.risk(c) - parameters["risk"]}, err
		}),
	})
	if err != nil {
		return err
	}
	algorithm := evolve.NSGA2{}
	algorithm.Size, algorithm.Detection, algorithm.OnChange.Remove = population, "none", "none"
	algorithm.MutationProbability, algorithm.MutationIndex, algorithm.CrossoverIndex = 0.2, 10, 5
	search, err := algorithm.New(problem, options.Options)
	if err == nil {
		err = search.Seed(starts())
	}
	if err != nil {
		return err
	}
	reaches := []float64{1, 0.4, 0.2, 0.1, 0.05, 0}
	budget := optim.Budget{Evaluations: max(cmp.Or(options.Evaluations, defaultEvaluations)/int64(len(reaches)), 1), Expired: options.Expired}
	for _, reach := range reaches {
		if _, err := search.Step(budget); err != nil || reach == 0 || options.Expired != nil && options.Expired() {
			return err
		}
		least := math.MaxFloat32
		for _, c := range t.tried {
			least = min(least, t.risk(c))
		}
		if err := search.Apply([]optim.Change{optim.Parameter{Name: "risk", Value: least + reach}}); err != nil {
			return err
		}
	}
	return nil
}

// front draws on all that was tried, since the population forgets the wide start.
func (t *tuner) front() []Candidate {
	var all []Candidate
	for _, c := range t.tried {
		all = append(all, c)
	}
	slices.SortFunc(all, func(a, b Candidate) int {
		if order := slices.Compare(a.objectives(), b.objectives()); order != 0 {
			return order
		}
		return cmp.Compare(fmt.Sprintf("%#v", a.Policy), fmt.Sprintf("%#v", b.Policy))
	})
	var front []Candidate
	for _, c := range all {
		if !slices.ContainsFunc(front, func(kept Candidate) bool { return kept.Delay <= c.Delay && kept.Operations <= c.Operations }) {
			front = append(front, c)
		}
	}
	return front
}
