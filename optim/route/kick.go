package route

import (
	"math"
	"slices"
)

const (
	// kickWalk is the number of steps between two cuts of a kick.
	kickWalk = 12
	// offerWithin is how far above the best a tour may be, in average legs and
	// beyond the temperature, and still be tried on the archive.
	offerWithin = 0.3
	// A tour is shared with shareMates entries.
	shareMates = 6
)

// kick makes a random double bridge: A B C D becomes A D C B. No sequential move
// undoes it, and it reverses nothing. The four cuts lie along a random walk over
// neighbors, so that the damage is local and quick to repair.
func (w *worker) kick() {
	n := len(w.order)
	var cuts [4]int
	stop := int32(w.rng.IntN(n))
	for i := range cuts {
		for range kickWalk {
			if near := w.neighbors(stop); len(near) > 0 {
				stop = near[w.rng.IntN(len(near))].to
			}
		}
		for slices.Contains(cuts[:i], int(w.position[stop])) {
			stop = int32(w.rng.IntN(n))
		}
		cuts[i] = int(w.position[stop])
	}
	slices.Sort(cuts[:])
	a, b, c, d := int32(w.order[cuts[0]]), int32(w.order[cuts[1]]), int32(w.order[cuts[2]]), int32(w.order[cuts[3]])
	w.exchange.reset()
	gain := w.addBridge(a, c) + w.addBridge(b, d)
	w.makeExchange(gain, math.Inf(-1))
}

// addBridge makes two stops swap their successors, and returns the gain.
func (w *worker) addBridge(a, b int32) float64 {
	la, lb := &w.links[a], &w.links[b]
	w.exchange.add([]int32{la.to[after], a, lb.to[after], b})
	return la.cost[after] + lb.cost[after] - w.leg(a, lb.to[after]) - w.leg(b, la.to[after])
}

// iterate kicks and descends until the task's work is spent (iterated local
// search). A worse tour is kept with the probability exp(-loss/temperature),
// where heat gives the temperature in average legs. Good tours on the way are
// recombined with the entries around home, unless that is negative.
func (w *worker) iterate(heat float64, limit, home int) {
	n := len(w.order)
	leg := w.cost / float64(n)
	w.kept.copyFrom(&w.tour)
	w.best.copyFrom(&w.tour)
	nextShare := w.work
	for !w.spent(limit) {
		w.kick()
		promising := w.best.cost + (offerWithin+heat)*leg
		if w.cost < promising {
			w.offerTour(w.order)
		}
		if !w.descend(limit + w.quantum) {
			w.awake.drain(w.buffer[:0])
		}
		loss := w.cost - w.kept.cost
		if math.Abs(loss) > w.tolerance && w.cost < promising {
			w.offerTour(w.order)
			if began := w.work; home >= 0 && began >= nextShare {
				w.share(home)
				nextShare = 2*w.work - began // at least half the work goes to kicks
			}
		}
		if w.cost < w.best.cost-w.tolerance {
			w.best.copyFrom(&w.tour)
		}
		if loss <= heat*leg*w.rng.ExpFloat64()+w.tolerance {
			w.kept.copyFrom(&w.tour)
		} else {
			w.copyFrom(&w.kept)
			w.skewStale = true
		}
		w.work += n/8 + 16
	}
	w.copyFrom(&w.best)
	w.skewStale = true
}

// share recombines the worker's tour with entries near home. A tour that is
// itself dominated often has a part that improves others.
func (w *worker) share(home int) {
	w.base, w.reach = w.shared[:len(w.costs)], reach{floor: math.Inf(-1)}
	if !w.problem.score(w.candidateOf(w.order), w.base) {
		return
	}
	for range shareMates {
		w.recombine(w.archive.Entries()[w.archive.Near(home, w.rng)].Tour)
	}
}
