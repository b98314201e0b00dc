package placement

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
)

// pack turns the placement in force into a feasible one, with few moves and with all tasks
// if it can. It depends on the model alone, since it sets the standard for Evaluate.
func (m *model) pack() score {
	rng := rand.New(rand.NewPCG(1, 1))
	l := m.layoutOf(m.home)
	var waiting []int32
	for _, t := range m.order {
		if l.at[t] == nowhere && !m.tooLarge[t] {
			waiting = append(waiting, t)
		}
	}
	slices.SortStableFunc(waiting, func(a, b int32) int { return cmp.Compare(m.size[b], m.size[a]) })
	if !l.squeeze(waiting, rng) {
		const efforts = 3
		l.shed()
		l.refill(efforts, rng)
	}
	return l.result()
}

// squeeze places all these tasks and moves others until everything fits, or else changes nothing.
func (l *layout) squeeze(tasks []int32, rng *rand.Rand) bool {
	if !l.supplies(tasks) {
		return false
	}
	mark := len(l.journal)
	for _, t := range tasks {
		l.move(t, l.freest(t))
	}
	if l.anneal(aim{level: 1, toll: 1, slope: 20, moves: 0.3, hot: 0.2, cold: 0.03, tries: min(2000+200*len(l.at), 60_000), mends: true}, rng) {
		return true
	}
	l.back(mark)
	return false
}

// supplies reports whether all nodes together have the cpu and memory for these tasks too.
func (l *layout) supplies(tasks []int32) bool {
	for _, r := range []int{cpu, memory} {
		demand := 0.0
		for _, n := range l.up {
			demand += l.load[n][r]
		}
		for _, t := range tasks {
			demand += l.need[t][r]
		}
		if demand > l.supply[r]*(1+slack) {
			return false
		}
	}
	return true
}

func (l *layout) freest(t int32) int32 {
	best, least := int32(nowhere), math.Inf(1)
	for _, n := range l.up {
		if share := l.with(t, n); share < least {
			best, least = n, share
		}
	}
	return best
}

// weakest sorts tasks by who should make way: the lowest priority, and of those the largest.
func (l *layout) weakest(a, b int32) int {
	return cmp.Or(l.level[b]-l.level[a], cmp.Compare(l.size[b], l.size[a]), int(a-b))
}

// shed takes tasks off each node that is over its capacity. That adds to no other's load.
func (l *layout) shed() {
	for _, n := range l.up {
		for len(l.guests[n]) > 0 && l.excess(n, 1) > 0 {
			l.move(slices.MinFunc(l.guests[n], l.weakest), nowhere)
		}
	}
}

// refill places what it can of the tasks that are left out, the highest priority first.
// It rearranges the others at most efforts times.
func (l *layout) refill(efforts int, rng *rand.Rand) {
	for _, t := range l.order {
		if l.at[t] != nowhere || l.tooLarge[t] || l.settle(t) {
			continue
		}
		alone := []int32{t}
		if efforts > 0 && l.supplies(alone) {
			if efforts--; l.squeeze(alone, rng) {
				continue
			}
		}
		if l.level[t] == l.levels-1 || l.displace(t) || efforts == 0 {
			continue
		}
		mark := len(l.journal)
		for u, n := range l.at {
			if n != nowhere && l.level[u] > l.level[t] {
				l.move(int32(u), nowhere)
			}
		}
		if efforts--; !l.squeeze(alone, rng) {
			l.back(mark)
		}
	}
}

// settle puts a task where there is room as things are: at home, or else on the freest node.
func (l *layout) settle(t int32) bool {
	fits := func(n int32) bool {
		if n == nowhere || l.failed[n] || l.with(t, n) > 1+slack {
			return false
		}
		l.tries++
		if l.move(t, n); l.sound(t) {
			return true
		}
		l.back(len(l.journal) - 1)
		return false
	}
	return fits(l.home[t]) || fits(l.freest(t)) || slices.ContainsFunc(l.up, fits)
}

// displace puts a task in the place of others of a lower priority, as low and as few as it can.
func (l *layout) displace(t int32) bool {
	// enter returns the level of the last task that made way and their number, or a level of -1.
	enter := func(n int32) (level, count int) {
		l.tries++
		var lower []int32
		for _, u := range l.guests[n] {
			if l.level[u] > l.level[t] {
				lower = append(lower, u)
			}
		}
		if len(lower) == 0 {
			return -1, 0
		}
		slices.SortFunc(lower, l.weakest)
		l.move(t, n)
		for k, u := range lower {
			if l.move(u, nowhere); l.sound(t) {
				return l.level[u], k + 1
			}
		}
		return -1, 0
	}
	mark, best, lowest, fewest := len(l.journal), int32(nowhere), -1, 0
	for _, n := range l.up {
		if level, count := enter(n); level > lowest || level == lowest && count < fewest {
			best, lowest, fewest = n, level, count
		}
		if l.back(mark); lowest == l.levels-1 && fewest == 1 {
			break
		}
	}
	if best != nowhere {
		enter(best)
	}
	return best != nowhere
}
