package placement_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/driftfront/driftfront/optim"
	"github.com/driftfront/driftfront/optim/placement"
)

// judge works out the paper's equations straight from a definition, and shares no code with the package.
func judge(def placement.Definition, x []float64) (measures map[string]float64, fits bool) {
	measures, fits = map[string]float64{}, true
	for t, task := range def.Tasks {
		if task.Node != "" && (x[t] < 0 || def.Nodes[int(x[t])].Name != task.Node) {
			measures["moves"] += orOne(task.MoveCost)
		}
	}
	writers := map[string]int{}
	for t, task := range def.Tasks {
		for attribute := range task.Writes {
			writers[attribute] = t
		}
	}
	for n, node := range def.Nodes {
		var used [4]float64
		var series [3]float64
		for t, task := range def.Tasks {
			here := x[t] == float64(n)
			for _, attribute := range task.Reads {
				w, written := writers[attribute]
				if rate := def.Tasks[w].Writes[attribute] / orOne(task.Period); written && x[t] >= 0 && x[w] >= 0 && x[w] != x[t] {
					if here {
						used[2] += rate
					} else if x[w] == float64(n) {
						used[3] += rate
					}
				}
			}
			if !here {
				continue
			}
			fits = fits && node.CPU > 0 // a test marks a failed node so
			used[0], used[1] = used[0]+task.Work/orOne(task.Period), used[1]+task.Memory
			for _, size := range task.Writes {
				used[1] += size
			}
			for k, work := range task.History {
				series[k] += work / orOne(task.Period)
			}
		}
		if node.CPU == 0 {
			continue
		}
		limited := 0.0
		for r, capacity := range []float64{node.CPU, node.Memory, node.NetIn, node.NetOut} {
			if capacity > 0 {
				percent := 100 * used[r] / capacity
				limited, fits = limited+1, fits && percent < 100+1e-6
				measures["peak"] = max(measures["peak"], percent)
				measures["overload"] += max(0, percent-100+def.Threshold)
			}
		}
		var mean, squares float64
		for _, load := range series {
			free := 100 * (node.CPU - load) / node.CPU / limited
			mean, squares = mean+free/3, squares+free*free/3
		}
		measures["variance"], measures["traffic"] = max(measures["variance"], squares-mean*mean), measures["traffic"]+used[2]
	}
	return measures, fits
}

func orOne(v float64) float64 {
	if v == 0 {
		return 1
	}
	return v
}

func near(a, b float64) bool { return math.Abs(a-b) <= 1e-6*max(1, math.Abs(a)) }

// verify holds every point of a front against the judge.
func verify(t *testing.T, def placement.Definition, names []string, f optim.Front) {
	t.Helper()
	if len(f.Objectives) == 0 {
		t.Fatalf("the front is empty: %v", f.Details["reason"])
	}
	for i, x := range f.Variables {
		measures, fits := judge(def, x)
		if !fits {
			t.Fatalf("%v breaks a capacity", x)
		}
		for k, name := range names {
			if !near(f.Objectives[i][k], measures[name]) {
				t.Fatalf("%s is %v, and the judge says %v", name, f.Objectives[i][k], measures[name])
			}
		}
	}
}

// absent counts the tasks that are left out, the highest of three priorities first.
func absent(def placement.Definition, x []float64) []int {
	counts := make([]int, 3)
	for t, n := range x {
		if n < 0 {
			counts[2-def.Tasks[t].Priority]++
		}
	}
	return counts
}

// bruteForce returns the front of the placements that leave out least.
func bruteForce(def placement.Definition, names []string) (optim.Front, []int) {
	var best []optim.Solution
	least := []int{math.MaxInt}
	for code := range int(math.Pow(float64(len(def.Nodes)+1), float64(len(def.Tasks)))) {
		x := make([]float64, len(def.Tasks))
		for t := range x {
			x[t], code = float64(code%(len(def.Nodes)+1)-1), code/(len(def.Nodes)+1)
		}
		counts := absent(def, x)
		if slices.Compare(counts, least) > 0 {
			continue
		}
		measures, fits := judge(def, x)
		if !fits {
			continue
		}
		if slices.Compare(counts, least) < 0 {
			best, least = nil, counts
		}
		s := optim.Solution{Variables: x}
		for _, name := range names {
			s.Objectives = append(s.Objectives, math.Round(1e7*measures[name])/1e7)
		}
		best = append(best, s)
	}
	return optim.NewFront(best), least
}

func randomTask(rng *rand.Rand, name string, others []placement.Task) placement.Task {
	amount := func(most int) float64 { return float64(1 + rng.IntN(most)) }
	t := placement.Task{
		Name: name, Work: amount(8), Period: amount(2), Memory: amount(5), Priority: rng.IntN(3), MoveCost: amount(3),
		Writes: map[string]float64{name: amount(4)}, History: []float64{amount(8), amount(8), amount(8)},
	}
	if len(others) > 0 && rng.IntN(4) > 0 {
		t.Reads = []string{others[rng.IntN(len(others))].Name}
	}
	return t
}

// randomCluster has tasks that may not all fit, on nodes that may be over their capacity.
func randomCluster(rng *rand.Rand, nodes, tasks int) placement.Definition {
	def := placement.Definition{Threshold: 20, MinGain: 2}
	scale := float64(tasks) / float64(nodes)
	for n := range nodes {
		size := func(least, spread int) float64 { return math.Ceil(scale * float64(least+rng.IntN(spread))) }
		def.Nodes = append(def.Nodes, placement.Node{Name: fmt.Sprint("n", n), CPU: size(2, 6), Memory: size(5, 6), NetIn: size(0, 4), NetOut: size(1, 4)})
	}
	for i := range tasks {
		t := randomTask(rng, fmt.Sprint("t", i), def.Tasks)
		if rng.IntN(5) > 0 {
			t.Node = def.Nodes[rng.IntN(nodes)].Name
		}
		def.Tasks = append(def.Tasks, t)
	}
	return def
}

func load(t testing.TB, def placement.Definition) *placement.Problem {
	t.Helper()
	p, err := placement.New(def)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func step(t testing.TB, o optim.Optimizer, evaluations int64) optim.Progress {
	t.Helper()
	progress, err := o.Step(optim.Budget{Evaluations: evaluations})
	if err != nil {
		t.Fatal(err)
	}
	return progress
}

func send(t testing.TB, p *placement.Problem, o optim.Optimizer, events ...placement.Event) {
	t.Helper()
	for _, e := range events {
		_, err := p.Check(e)
		if err == nil {
			err = o.Apply([]optim.Change{e})
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}
