package route

import "math"

// visits says what each visit to a tour does; the last repeats.
var visits = [...]struct {
	mates   int     // tours to recombine with
	wander  float64 // the chance to wander instead of scanning
	breadth []int   // of the scan
}{
	{4, 0.02, nil},
	{8, 0.15, []int{12, 8}},
	{8, 0.8, []int{12, 8, 5, 3}},
}

var wideBreadth = []int{listSize, listSize}

const (
	// A scan follows chains that lose up to scanSlack on the way and scanLoss in
	// all, in average legs: most of a front is best for no weighted sum.
	scanSlack = 0.1
	scanLoss  = 0.5
	// From widenFrom visits on, half the scans allow larger losses on shorter chains.
	widenFrom = 6

	// To wander is to anneal away from a tour, which brings in legs that no tour
	// of the archive has.
	wanderHeat = 2.0 // the mean temperature, in average legs
)

// explore is Pareto local search on one part of the archive. It visits the most
// promising tours first, and each visit to a tour looks further than the last.
func (w *worker) explore(part int) {
	size, index := len(w.archive.Entries()), func(i int) int { return i }
	if region := w.plan.region; region != nil {
		size, index = len(region), func(i int) int { return region[i] }
	}
	first, end := part*size/w.plan.parts, (part+1)*size/w.plan.parts
	urgency := w.urgency[:0]
	for i := first; i < end; i++ {
		urgency = append(urgency, w.urgencyOf(index(i)))
	}
	w.urgency = urgency
	w.work += len(urgency) / 2
	for !w.spent(w.quantum) {
		most, highest := 0, 0.0
		for i, u := range urgency {
			if u > highest {
				most, highest = i, u
			}
		}
		w.work += len(urgency) / 16
		w.visit(index(first + most))
		urgency[most] = w.urgencyOf(index(first + most))
	}
}

func (w *worker) urgencyOf(i int) float64 {
	const leastWorth = 0.3
	visits := 0.5 + float64(w.archive.Entries()[i].Visits)
	if visits > math.MaxUint8 { // the count has stopped, so take turns at random
		visits *= 1 + w.rng.Float64()*math.MaxUint8
	}
	return (w.archive.Worth(i) + leastWorth) / (visits * visits)
}

// visit offers the neighbors of one entry to the archive.
func (w *worker) visit(i int) {
	entries := w.archive.Entries()
	e := entries[i]
	plan := visits[min(int(e.Visits), len(visits)-1)]
	w.begin(w.laneOf(e.Objectives).neighborhood, e.Tour)
	w.base = e.Objectives
	w.reach = reach{breadth: plan.breadth, slack: scanSlack * w.averageLeg, floor: -scanLoss * w.averageLeg, collect: true}
	if e.Visits >= widenFrom && w.rng.IntN(2) == 0 {
		// On a sparse front, a new point may lie far behind the weighted optimum.
		widening := float64(int(4) << w.rng.IntN(6))
		w.reach = reach{breadth: wideBreadth, slack: widening * w.reach.slack, floor: widening * w.reach.floor, collect: true}
	}
	for range plan.mates {
		w.recombine(entries[w.archive.Near(i, w.rng)].Tour)
	}
	if w.rng.Float64() < plan.wander {
		w.chooseBreadth()
		w.iterate(wanderHeat*w.rng.ExpFloat64(), w.work+w.quantum, i)
	} else if plan.breadth != nil {
		w.scan()
	}
	if e.Visits < math.MaxUint8 {
		e.Visits++
	}
}

// scan searches for moves at every stop, as far as the task's work allows.
func (w *worker) scan() {
	n := len(w.order)
	start := w.rng.IntN(n)
	for i := 0; i < n && !w.spent(w.quantum*5/4); i++ {
		w.kOpt(w.at(start + i))
	}
}

// laneOf returns the lane in which a point is closest to being the best.
func (w *worker) laneOf(objectives []float64) *lane {
	best, least := 0, math.Inf(1)
	for i := range w.lanes {
		if r := w.lanes[i].remoteness(objectives); r < least {
			best, least = i, r
		}
	}
	w.work += len(w.lanes) / 2
	return &w.lanes[best]
}
