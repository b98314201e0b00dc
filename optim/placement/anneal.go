package placement

import (
	"math"
	"math/rand/v2"
)

// aim is what one walk minimizes. Its weights are about 1 for what matters, and count a
// move, a link and a task's size by their means.
type aim struct {
	// A node above level costs toll, and slope for each task's worth of excess.
	level, toll, slope float64
	// A node whose deviation is above calm costs jitter for each multiple of that.
	calm, jitter float64
	// even weighs the squares of all shares in use, which favors headroom.
	even, moves, transit float64

	hot, cold float64
	tries     int
	// mends says that the walk starts over capacity, and ends once it is not.
	mends bool
}

// walk is simulated annealing by shifts and swaps. A move changes the loads of two nodes
// only, so it is scored by those.
type walk struct {
	*layout
	aim
	rng      *rand.Rand
	cost     []float64
	strained []bool
	strains  int
	// strays holds the tasks that have been away from home, which are tried more often.
	strays []int32
}

// anneal leaves the layout at the best placement that it meets, and reports whether that strains no node.
func (l *layout) anneal(a aim, rng *rand.Rand) bool {
	w := walk{layout: l, aim: a, rng: rng, cost: make([]float64, len(l.per)), strained: make([]bool, len(l.per))}
	for _, n := range l.up {
		cost, strained := w.price(n)
		w.note(n, cost, strained)
	}
	if len(l.up) < 2 || len(l.at) == 0 {
		return w.strains == 0
	}
	for t, n := range l.at {
		if n != l.home[t] {
			w.strays = append(w.strays, int32(t))
		}
	}
	temperature, cooling := a.hot, math.Pow(a.cold/a.hot, 1/float64(a.tries))
	energy, least, best, relieved := 0.0, 0.0, len(l.journal), w.strains == 0
	for range a.tries {
		if a.mends && w.strains == 0 {
			return true
		}
		l.tries++
		temperature *= cooling
		if energy += w.try(temperature); energy < least-slack {
			least, best, relieved = energy, len(l.journal), w.strains == 0
		}
	}
	l.back(best)
	return relieved
}

func (w *walk) price(n int32) (cost float64, strained bool) {
	if excess := w.excess(n, w.level); excess > 0 && w.slope > 0 {
		cost, strained = w.toll+w.slope*excess/w.meanSize, true
	}
	if w.jitter > 0 {
		if over := w.deviation(n)/w.calm - 1; over > 0 {
			cost, strained = cost+w.jitter*over, true
		}
	}
	for r, per := range &w.per[n] {
		u := w.load[n][r] * per
		cost += w.even * u * u
	}
	return cost, strained
}

func (w *walk) note(n int32, cost float64, strained bool) {
	if w.strained[n] {
		w.strains--
	}
	if w.cost[n], w.strained[n] = cost, strained; strained {
		w.strains++
	}
}

func anyOf[T any](rng *rand.Rand, list []T) T { return list[rng.IntN(len(list))] }

// propose returns a task and another node for it, or nowhere.
func (w *walk) propose() (t, to int32) {
	dice := w.rng.Uint64()
	switch kind := dice & 7; {
	case kind < 4 && w.strains > 0:
		n := w.rng.IntN(len(w.strained))
		for !w.strained[n] {
			if n++; n == len(w.strained) {
				n = 0
			}
		}
		if len(w.guests[n]) == 0 {
			return 0, nowhere
		}
		t = anyOf(w.rng, w.guests[n])
	case kind < 6 && len(w.strays) > 0:
		t = anyOf(w.rng, w.strays)
	default:
		t = int32(w.rng.IntN(len(w.at)))
	}
	switch kind, home := dice>>3&3, w.home[t]; {
	case kind == 0 && home != nowhere && home != w.at[t] && !w.failed[home]:
		return t, home
	case kind == 1 && len(w.links[t]) > 0:
		return t, w.at[anyOf(w.rng, w.links[t]).other]
	}
	return t, anyOf(w.rng, w.up)
}

// try makes one move or none, and returns the change in energy.
func (w *walk) try(temperature float64) float64 {
	t, to := w.propose()
	from := w.at[t]
	if from == nowhere || to == nowhere || to == from {
		return 0
	}
	mark, moved, traffic := len(w.journal), w.moved, w.traffic
	if len(w.guests[to]) > 0 && (w.rng.Uint64()&3 == 0 || w.with(t, to) > 1+slack && (!w.mends || w.rng.Uint64()&1 == 0)) {
		w.move(anyOf(w.rng, w.guests[to]), from)
	}
	w.move(t, to)
	if !w.mends && w.excess(to, 1)+w.excess(from, 1) > 0 {
		w.back(mark)
		return 0
	}
	costFrom, strainedFrom := w.price(from)
	costTo, strainedTo := w.price(to)
	change := costFrom + costTo - w.cost[from] - w.cost[to] +
		w.moves*(w.moved-moved)/w.meanCost + w.transit*(w.traffic-traffic)/w.meanRate
	if change > 0 && change > temperature*w.rng.ExpFloat64() {
		w.back(mark)
		return 0
	}
	w.note(from, costFrom, strainedFrom)
	w.note(to, costTo, strainedTo)
	for _, s := range w.journal[mark:] {
		if s.from == w.home[s.task] {
			w.strays = append(w.strays, s.task)
		}
	}
	return change
}
