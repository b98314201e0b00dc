package route

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/driftfront/driftfront/optim"
)

type search struct {
	problem *Problem
	seed    uint64
	state
}

type state struct {
	Tours                                  []optim.Solution
	Evaluations, Iterations, Excess, Quiet int64
}

// NewSearch returns the default optimizer for routes.
func NewSearch(p *Problem, opts optim.Options) optim.Optimizer {
	s := &search{problem: p, seed: opts.Seed}
	s.descend()
	return s
}

func (s *search) offer(tour []float64) bool {
	at := slices.Index(tour, 0)
	found, _ := s.problem.Evaluate(slices.Concat(tour[max(at, 0):], tour[:max(at, 0)]))
	covers := func(a, b optim.Solution) bool {
		for k, v := range a.Objectives {
			if a.Violation == b.Violation && v > b.Objectives[k] {
				return false
			}
		}
		return a.Violation <= b.Violation
	}
	if slices.ContainsFunc(s.Tours, func(t optim.Solution) bool { return covers(t, found) }) {
		return false
	}
	s.Tours = append(slices.DeleteFunc(s.Tours, func(t optim.Solution) bool { return covers(found, t) }), found)
	return true
}

// descend improves one tour for random weights by exchanging adjacent segments.
func (s *search) descend() bool {
	rng := rand.New(rand.NewPCG(s.seed, uint64(s.Iterations)))
	s.Iterations++
	n := s.problem.Stops()
	tour := make([]float64, n)
	for i, stop := range rng.Perm(n) {
		tour[i] = float64(stop)
	}
	if len(s.Tours) > 0 && rng.IntN(8) > 0 {
		copy(tour, s.Tours[rng.IntN(len(s.Tours))].Variables)
	}
	weights := make([]float64, len(s.problem.def.Matrices))
	for k := range weights {
		weights[k] = rng.ExpFloat64()
	}
	cost := func(i, j int) (sum float64) {
		for k, w := range weights {
			sum += w * math.Min(s.problem.Cost(k, int(tour[i]), int(tour[j%n])), 1e12)
		}
		return sum
	}
	const tries = 20000
	for range tries {
		cut := []int{rng.IntN(n), rng.IntN(n), rng.IntN(n)}
		slices.Sort(cut)
		a, b, c := cut[0], cut[1], cut[2]
		if a < b && b < c && cost(a, b+1)+cost(c, a+1)+cost(b, c+1) < cost(a, a+1)+cost(b, b+1)+cost(c, c+1) {
			tour = slices.Concat(tour[:a+1], tour[b+1:c+1], tour[a+1:b+1], tour[c+1:])
		}
	}
	s.Evaluations += tries
	s.Quiet++
	if !s.offer(tour) {
		return false
	}
	s.Quiet = 0
	return true
}

func (s *search) Apply(changes []optim.Change) error {
	s.problem.apply(changes)
	old := s.Tours
	s.Tours, s.Excess, s.Quiet = nil, 0, 0
	for _, t := range old {
		s.offer(t.Variables)
	}
	return nil
}

func (s *search) Step(budget optim.Budget) (optim.Progress, error) {
	if budget.Evaluations <= 0 && budget.Expired == nil {
		return optim.Progress{}, errors.New("the budget sets no limit")
	}
	improved := false
	end := s.Evaluations + budget.Evaluations - s.Excess
	for (budget.Evaluations == 0 || s.Evaluations < end) && (budget.Expired == nil || !budget.Expired()) {
		improved = s.descend() || improved
	}
	if budget.Evaluations > 0 {
		s.Excess = max(s.Evaluations-end, 0)
	}
	return optim.Progress{Evaluations: s.Evaluations, Iterations: s.Iterations, Improved: improved, Converged: s.Quiet > 100}, nil
}

func (s *search) Front(size int) optim.Front {
	f := optim.NewFront(s.Tours).Thin(size)
	f.Details = map[string]any{}
	for i := range f.Objectives {
		f.Objectives[i], f.Variables[i] = slices.Clone(f.Objectives[i]), slices.Clone(f.Variables[i])
	}
	if f.Recommended < 0 {
		f.Details["reason"] = "no tour that avoids the missing roads has been found yet"
		if proof := s.problem.disproveTour(); proof != nil {
			f.Details["reason"], f.Details["unreachable"] = proof.Error(), proof.stops
		}
	} else if model := s.problem.def.Model; model != nil {
		var tour []int
		for _, stop := range f.Variables[f.Recommended] {
			tour = append(tour, int(stop))
		}
		for key, value := range model.Details(tour) {
			f.Details[key] = value
		}
	}
	f.Details["objectiveNames"] = s.problem.Objectives()
	return f
}

func (s *search) Snapshot() ([]byte, error) {
	var b bytes.Buffer
	err := gob.NewEncoder(&b).Encode(s.state)
	return b.Bytes(), err
}

func (s *search) Restore(data []byte) error {
	var restored state
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&restored); err != nil {
		return fmt.Errorf("damaged snapshot: %w", err)
	}
	s.state = restored
	return nil
}

func (s *search) Seed(solutions [][]float64) error {
	for _, tour := range solutions {
		if _, err := s.problem.Evaluate(tour); err != nil {
			return err
		}
		s.offer(tour)
	}
	return nil
}
