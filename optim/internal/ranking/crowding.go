package ranking

import (
	"math"
	"slices"

	"github.com/driftfront/driftfront/optim"
	"github.com/driftfront/driftfront/optim/indicator"
)

// ByCrowding returns the n members of a front with the greatest crowding
// distance, the least crowded first.
//
// NSGA-II as published computes the distances once, and so drops both of two
// close neighbors. This drops one member at a time and updates its neighbors,
// as Kukkonen and Deb do, which leaves no such gaps.
func ByCrowding(front []optim.Solution, n int) []optim.Solution {
	const none = -1
	type link struct{ previous, next int }
	scales := Scales(Bounds(front))
	chains := make([][]link, len(scales)) // the members in the order of each objective
	closeness := make([]float64, len(front))
	for k := range chains {
		for i, s := range front {
			closeness[i] = s.Objectives[k]
		}
		chains[k] = make([]link, len(front))
		last := none
		for _, i := range Order(closeness) {
			chains[k][i] = link{last, none}
			if last != none {
				chains[k][last].next = i
			}
			last = i
		}
	}
	// closeness is minus the crowding distance, and +Inf once a member is dropped.
	measure := func(i int) {
		closeness[i] = 0
		for k, chain := range chains {
			if l := chain[i]; l.previous == none || l.next == none {
				closeness[i] = math.Inf(-1)
			} else {
				closeness[i] -= (front[l.next].Objectives[k] - front[l.previous].Objectives[k]) * scales[k]
			}
		}
	}
	for i := range front {
		measure(i)
	}
	for range len(front) - n {
		worst, most := none, math.Inf(-1)
		for i, c := range closeness {
			if c >= most && c <= 0 {
				worst, most = i, c
			}
		}
		closeness[worst] = math.Inf(1)
		for _, chain := range chains {
			l := chain[worst]
			if l.previous != none {
				chain[l.previous].next = l.next
				measure(l.previous)
			}
			if l.next != none {
				chain[l.next].previous = l.previous
				measure(l.next)
			}
		}
	}
	return inOrder(front, Order(closeness)[:n])
}

// ByContribution returns n members of a front, having dropped one at a time the
// member that alone covers the least hypervolume.
func ByContribution(front []optim.Solution, n int) []optim.Solution {
	if n == len(front) {
		return front
	}
	low, reference := Bounds(front)
	for k, scale := range Scales(low, reference) {
		reference[k] += 1 / scale // far enough for the extremes to count
	}
	front = slices.Clone(front)
	// A contribution only grows as others leave, so an old one is a lower bound,
	// and only the least needs measuring again.
	bounds := make([]float64, len(front))
	for len(front) > n {
		least := slices.Index(bounds, slices.Min(bounds))
		if fresh := contribution(front, least, reference); fresh > bounds[least] {
			bounds[least] = fresh
			continue
		}
		front, bounds = slices.Delete(front, least, least+1), slices.Delete(bounds, least, least+1)
	}
	return front
}

func contribution(front []optim.Solution, i int, reference []float64) float64 {
	own := front[i].Objectives
	var shared [][]float64
	for j, s := range front {
		if j != i {
			corner := slices.Clone(own)
			for k, v := range s.Objectives {
				corner[k] = max(corner[k], v)
			}
			shared = append(shared, corner)
		}
	}
	return indicator.Hypervolume([][]float64{own}, reference) - indicator.Hypervolume(shared, reference)
}
