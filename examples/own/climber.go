package main

import (
	"encoding/json"
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/driftfront/driftfront/optim"
)

// Climber keeps a front, and mutates one of its points at a time.
type Climber struct {
	Stride float64 `json:"stride" default:"0.02" min:"0.0001" max:"1" doc:"The typical mutation, as a share of a variable's range."`
}

// New implements catalog.Algorithm.
func (c Climber) New(p optim.Problem, opts optim.Options) (optim.Optimizer, error) {
	problem, ok := p.(optim.Searchable)
	if !ok || !problem.Space().Continuous() {
		return nil, errors.New("climber needs real variables")
	}
	return &climb{Climber: c, problem: problem, seed: opts.Seed}, nil
}

type climb struct {
	Climber
	problem optim.Searchable
	seed    uint64
	state
}

type state struct {
	Solutions   []optim.Solution
	Evaluations int64
}

func (c *climb) Step(budget optim.Budget) (optim.Progress, error) {
	before, end := c.Front(0).Objectives, c.Evaluations+budget.Evaluations
	for (budget.Evaluations == 0 || c.Evaluations < end) && (budget.Expired == nil || !budget.Expired()) {
		if err := c.Seed([][]float64{c.candidate()}); err != nil {
			return optim.Progress{}, err
		}
	}
	improved := !slices.EqualFunc(before, c.Front(0).Objectives, slices.Equal)
	return optim.Progress{Evaluations: c.Evaluations, Iterations: c.Evaluations, Improved: improved}, nil
}

func (c *climb) candidate() []float64 {
	// A random stream for each evaluation needs no place in the snapshot.
	rng := rand.New(rand.NewPCG(c.seed, uint64(c.Evaluations)))
	variables := c.problem.Space().Variables
	x := make([]float64, len(variables))
	for i, v := range variables {
		x[i] = v.Min + rng.Float64()*(v.Max-v.Min)
	}
	if len(c.Solutions) > 0 {
		parent := c.Solutions[rng.IntN(len(c.Solutions))].Variables
		for i, v := range variables {
			x[i] = min(max(parent[i]+c.Stride*(v.Max-v.Min)*rng.NormFloat64(), v.Min), v.Max)
		}
	}
	return x
}

func (c *climb) Seed(solutions [][]float64) error {
	const most = 100
	for _, x := range solutions {
		s, err := c.problem.Evaluate(x)
		if err != nil {
			return err
		}
		c.Solutions, c.Evaluations = append(c.Solutions, s), c.Evaluations+1
	}
	front := optim.NewFront(c.Solutions).Thin(most)
	c.Solutions = c.Solutions[:0]
	for i, x := range front.Variables {
		c.Solutions = append(c.Solutions, optim.Solution{Variables: x, Objectives: front.Objectives[i]})
	}
	return nil
}

func (c *climb) Apply(changes []optim.Change) error {
	c.problem.Apply(changes)
	stale := c.Front(0).Variables
	c.Solutions = nil
	return c.Seed(stale)
}

func (c *climb) Front(size int) optim.Front {
	front := optim.NewFront(c.Solutions).Thin(size)
	for i := range front.Objectives { // the caller owns the result
		front.Objectives[i], front.Variables[i] = slices.Clone(front.Objectives[i]), slices.Clone(front.Variables[i])
	}
	return front
}

func (c *climb) Snapshot() ([]byte, error) { return json.Marshal(c.state) }

func (c *climb) Restore(snapshot []byte) error {
	var restored state
	err := json.Unmarshal(snapshot, &restored)
	if err == nil {
		c.state = restored
	}
	return err
}
