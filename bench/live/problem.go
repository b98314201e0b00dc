package main

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/driftfront/driftfront/catalog"
	"github.com/driftfront/driftfront/internal/settings"
	"github.com/driftfront/driftfront/optim"
	"github.com/driftfront/driftfront/optim/dispatch"
	"github.com/driftfront/driftfront/optim/indicator"
	"github.com/driftfront/driftfront/optim/route"
	"github.com/driftfront/driftfront/schemas"
)

const offlineSolve = 2 * time.Second

// problem is a route, as a job file names it and as it loads.
type problem struct {
	config     map[string]any
	definition catalog.Problem
	base       *dispatch.Problem
}

func loadProblem(files string) (problem, error) {
	p := problem{config: map[string]any{"type": "city", "stops": 100}, definition: catalog.City{Stops: 100, Seed: 1}}
	if files != "" {
		var r catalog.Route
		var paths []string
		for name := range strings.SplitSeq(files, ",") {
			data, unread := settings.ReadFile(name)
			path, err := filepath.Abs(name)
			if err := errors.Join(unread, err); err != nil {
				return p, err
			}
			r.Files, paths = append(r.Files, catalog.File{Name: name, Data: data}), append(paths, path)
		}
		p.definition, p.config = r, map[string]any{"type": "route", "files": paths}
	}
	base, err := p.definition.Load()
	if err == nil {
		p.base = base.(*dispatch.Problem)
	}
	return p, err
}

// changes returns the same sequence at each call: a random leg of either matrix,
// one way, set to within 10% of its first cost.
func (p problem) changes() func() schemas.MatrixUpdate {
	random, n := rand.New(rand.NewPCG(1, 1)), p.base.Stops()
	return func() schemas.MatrixUpdate {
		k, x := random.IntN(2), random.IntN(n)
		y := (x + 1 + random.IntN(n-1)) % n
		return schemas.MatrixUpdate{MatrixIdentifier: [...]string{"VALUE", "COST"}[k], X: int32(x), Y: int32(y), Value: p.base.Cost(k, x, y) * (0.9 + 0.2*random.Float64())}
	}
}

// judge returns, in rising order, each front's hypervolume as a share of that of an
// offline solve of its version, at the same size. It fails if a tour's cost is wrong.
func (p problem) judge(fronts []front) (ratios []float64, err error) {
	next, position, cells := p.changes(), int64(0), map[route.Update]float64{}
	for _, f := range fronts {
		for ; position < f.position; position++ {
			u := next()
			cells[route.Update{Matrix: u.MatrixIdentifier, From: int(u.X), To: int(u.Y)}] = u.Value
		}
		var changes []optim.Change
		for u, cost := range cells {
			u.Cost = cost
			changes = append(changes, u)
		}
		var published schemas.AlgorithmData
		version, err := p.definition.Load()
		if err := errors.Join(err, published.UnmarshalAvro(f.datum)); err != nil {
			return nil, err
		}
		version.Apply(changes)
		ratio, err := compare(version, published)
		if err != nil {
			return nil, err
		}
		ratios = append(ratios, ratio)
	}
	if len(ratios) == 0 {
		return nil, errors.New("no front was sampled")
	}
	return slices.Sorted(slices.Values(ratios)), nil
}

func compare(version optim.Problem, published schemas.AlgorithmData) (float64, error) {
	for i, tour := range published.Variables {
		if s, err := version.Evaluate(tour); err != nil || !slices.EqualFunc(s.Objectives, published.Objectives[i], func(a, b float64) bool { return math.Abs(a-b) <= 1e-9*a }) {
			return 0, errors.Join(err, fmt.Errorf("a tour is published with %v, and costs %v", published.Objectives[i], s.Objectives))
		}
	}
	search, err := catalog.Auto{}.New(version, optim.Options{Seed: 2, Threads: 2})
	if err != nil {
		return 0, err
	}
	end := time.Now().Add(offlineSolve)
	if _, err := search.Step(optim.Budget{Expired: func() bool { return time.Now().After(end) }}); err != nil {
		return 0, err
	}
	const frontSize = 100 // the job's default
	best := search.Front(frontSize).Objectives
	reference := []float64{1.02 * best[len(best)-1][0], 1.02 * best[0][1]}
	return indicator.Hypervolume(published.Objectives, reference) / indicator.Hypervolume(best, reference), nil
}
