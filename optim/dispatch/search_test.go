package dispatch

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/driftfront/driftfront/optim"
	"github.com/driftfront/driftfront/optim/route"
)

var brief = optim.Budget{Evaluations: 20_000}

func TestEveryFrontOfADayIsThatOfBruteForce(t *testing.T) {
	for seed := range uint64(60) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			d, load := newDay(seed, 2+int(seed%5))
			p := load()
			o := NewSearch(p, optim.Options{Seed: seed}).(optim.Publisher)
			for version := range int64(25) {
				d.audit(t, o.Publish(100, version))
				must(o.Step(brief))
				if diff := cmp.Diff(d.front(), o.Front(0).Objectives); diff != "" {
					t.Fatalf("version %d: %s", version, diff)
				}
				f := o.Publish(3, version)
				d.audit(t, f)
				must(json.Marshal(f.Details))
				apply(t, p, o, d.happen(6))
			}
		})
	}
}

func TestAResumedSearchPublishesWhatAnUnbrokenOneDoes(t *testing.T) {
	for seed := range uint64(12) {
		d, load := newDay(seed, 14)
		p := load()
		unbroken := NewSearch(p, optim.Options{Seed: seed}).(optim.Publisher)
		var history []optim.Change
		for version := range int64(15) {
			if version == 7 {
				must(0, unbroken.(optim.Interactive).Prefer(optim.ReferencePoints{0, 2000}))
			}
			rebuilt := load()
			rebuilt.Apply(history)
			resumed := NewSearch(rebuilt, optim.Options{Seed: seed}).(optim.Publisher)
			must(0, resumed.Restore(must(unbroken.Snapshot())))
			history = append(history, d.happen(20))
			var published []string
			for _, o := range []optim.Publisher{unbroken, resumed} {
				must(0, o.Apply(history[version:]))
				progress := must(o.Step(brief))
				f := o.Publish(10, version)
				d.audit(t, f)
				published = append(published, fmt.Sprint(progress.Evaluations, string(must(json.Marshal(f)))))
			}
			if diff := cmp.Diff(published[0], published[1]); diff != "" {
				t.Fatalf("seed %d, version %d: %s", seed, version, diff)
			}
		}
	}
}

func TestChangesInOneBatchGiveWhatTheyGiveOneByOne(t *testing.T) {
	for seed := range uint64(40) {
		d, load := newDay(seed, 6)
		o := NewSearch(load(), optim.Options{}).(optim.Publisher)
		must(o.Step(brief))
		o.Publish(10, 0)
		var batch []optim.Change
		for range 15 {
			batch = append(batch, d.happen(6))
		}
		must(0, o.Apply(batch))
		must(o.Step(brief))
		d.audit(t, o.Publish(10, 1))
		if diff := cmp.Diff(d.front(), o.Front(0).Objectives); diff != "" {
			t.Fatalf("seed %d: %s", seed, diff)
		}
	}
}

func TestARoadThatCostNothingIsNotRememberedAsClosed(t *testing.T) {
	load := func() *Problem {
		return square(func(def *Definition) { def.End, def.Matrices[1].Costs[1] = "Café", 0 })
	}
	p, jam := load(), route.Update{Matrix: "time", From: 0, To: 1, Cost: 600}
	o := NewSearch(p, optim.Options{}).(optim.Publisher)
	must(o.Step(brief))
	o.Publish(10, 0)
	apply(t, p, o, jam)
	must(o.Step(brief))
	o.Publish(10, 1)
	p = load()
	p.Apply([]optim.Change{jam})
	resumed := NewSearch(p, optim.Options{}).(optim.Publisher)
	must(0, resumed.Restore(must(o.Snapshot())))
	if diff := cmp.Diff([]RoadChange{{0, 1, 1, new(0.0), new(600.0)}}, resumed.Publish(10, 1).Details["plan"].(Plan).Roads); diff != "" {
		t.Error(diff)
	}
}

func TestASnapshotOfOtherStopsIsRefused(t *testing.T) {
	p := square(nil)
	o := NewSearch(p, optim.Options{})
	before := must(o.Snapshot())
	apply(t, p, o, Event{Action: Remove, Stop: "Dairy"})
	for _, data := range [][]byte{before, before[:20], nil} {
		if o.Restore(data) == nil {
			t.Errorf("it took a snapshot of %d bytes", len(data))
		}
	}
}

func TestAPlainTourIsSearchedExactlyAsWithoutThisLayer(t *testing.T) {
	_, load := newDay(2, 40)
	def := load().def.Definition
	layered := NewSearch(must(New(Definition{Definition: def})), optim.Options{Seed: 3})
	bare := route.NewSearch(must(route.New(def)), optim.Options{Seed: 3})
	budget := optim.Budget{Evaluations: 200_000}
	if a, b := must(layered.Step(budget)), must(bare.Step(budget)); a != b || !cmp.Equal(layered.Front(0).Variables, bare.Front(0).Variables) {
		t.Errorf("%+v differs from %+v, or their routes do", a, b)
	}
}

func TestOtherAlgorithmsGetTheSameCostsFromEvaluate(t *testing.T) {
	for seed := range uint64(40) {
		d, load := newDay(seed, 6)
		p := load()
		for range 15 {
			p.Apply([]optim.Change{d.happen(8)})
			var variables []float64
			for _, id := range p.Space().Permutation {
				variables = slices.Insert(variables, d.rng.IntN(len(variables)+1), float64(id))
			}
			d.audit(t, optim.NewFront([]optim.Solution{must(p.Evaluate(variables))}))
		}
	}
}
