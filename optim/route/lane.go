package route

import (
	"math"
	"slices"

	"github.com/driftfront/driftfront/optim/route/internal/archive"
)

const (
	// laneHeat is the temperature of a lane's search, in average legs.
	laneHeat = 0.25
	// laneMates is how many tours of the archive a lane draws on in each task,
	// besides the best.
	laneMates = 2
)

// A lane follows the best tour for one weighted sum of the objectives. The lanes
// find the supported points of the front, and exploring fills in between them.
// A lane keeps its tour through any change, even one that closes its roads.
type lane struct {
	*neighborhood
	// drift counts the changes that have touched the tour since it was priced.
	drift int
	tour  []uint16
	// built counts the stops that construction has placed at the tour's start.
	built int
	// awake lists the stops at which a move may improve the tour.
	awake []uint16
	// cost is the tour's weighted cost; +Inf until it is built and drivable.
	// Other tasks read it, so it changes only between rounds.
	cost float64
}

// remoteness is a point's weighted cost as a multiple of the lane's.
func (l *lane) remoteness(objectives []float64) float64 {
	if l.cost == 0 || l.cost > math.MaxFloat64 {
		return math.Inf(1)
	}
	return archive.Dot(l.weights, objectives) / l.cost
}

// climb advances a lane by one task, and returns the cost of its tour.
func (w *worker) climb(l *lane) float64 {
	if l.built < len(l.tour) && !w.construct(l) {
		return math.Inf(1)
	}
	w.begin(l.neighborhood, l.tour)
	if l.drift >= repriceAfter*len(l.tour) && w.reprice() {
		l.drift, w.task.repriced = 0, w.neighborhood
	}
	w.chooseBreadth()
	for _, stop := range l.awake {
		w.awake.add(int32(stop))
	}
	rival := w.archive.Best(l.weights)
	w.work += len(w.archive.Entries()) / 16
	if w.descend(w.quantum) && (rival < 0 || w.catchUp(l, rival)) {
		if rival < 0 && w.findGap() >= 0 {
			w.mend()
		} else {
			w.iterate(laneHeat, w.quantum, rival)
		}
	}
	l.awake = w.awake.drain(l.awake[:0])
	canonical(l.tour, w.order, w.problem.uneven == 0)

	objectives := w.exact[:len(w.costs)]
	if !w.problem.score(l.tour, objectives) {
		return math.Inf(1)
	}
	cost := archive.Dot(l.weights, objectives)
	if rival < 0 || cost < archive.Dot(l.weights, w.archive.Entries()[rival].Objectives) {
		w.keep(l.tour, objectives) // however little it adds
	}
	return cost
}

// catchUp merges the lane's tour with the archive's best for its weights, and
// reports whether the result has reached a local optimum.
func (w *worker) catchUp(l *lane, best int) bool {
	rival := w.archive.Entries()[best]
	other := rival.Tour
	if archive.Dot(l.weights, rival.Objectives) < w.cost-w.tolerance || w.findGap() >= 0 {
		other = l.tour
		copy(other, w.order)
		w.begin(w.neighborhood, rival.Tour)
	}
	w.absorb(other)
	for _, stop := range w.cycles.touched {
		w.awake.add(stop)
	}
	for range laneMates {
		w.absorb(w.archive.Entries()[w.archive.Near(best, w.rng)].Tour)
	}
	return w.descend(w.quantum)
}

// construct goes on building a lane's tour by the nearest-neighbor rule, and
// reports whether it is complete.
func (w *worker) construct(l *lane) bool {
	w.aim(l.neighborhood)
	w.use(directed)
	stops, n := l.tour, len(l.tour)
	for i, stop := range stops {
		w.position[stop] = uint16(i)
	}
	for ; l.built < n; l.built++ {
		if w.spent(2 * w.quantum) {
			return false
		}
		next := w.rng.IntN(n)
		if l.built > 0 {
			next = w.nearestUnplaced(stops, l.built)
		}
		stops[l.built], stops[next] = stops[next], stops[l.built]
		w.position[stops[l.built]], w.position[stops[next]] = uint16(l.built), uint16(next)
	}
	l.awake = append(l.awake[:0], stops...)
	return true
}

// nearestUnplaced returns the position in stops[built:] that is cheapest to go to.
func (w *worker) nearestUnplaced(stops []uint16, built int) int {
	from := int32(stops[built-1])
	near := w.neighbors(from)
	w.work += 8
	if i := slices.IndexFunc(near, func(b neighbor) bool { return int(w.position[b.to]) >= built }); i >= 0 {
		return int(w.position[near[i].to])
	}
	best, least := built, math.Inf(1)
	for i := built; i < len(stops); i++ {
		if cost := w.leg(from, int32(stops[i])); cost < least {
			best, least = i, cost
		}
	}
	w.work += len(stops) - built
	return best
}
