// Package ranking orders solutions by dominance and by how crowded they are.
package ranking

import (
	"math"
	"math/bits"
	"slices"
	"sort"

	"github.com/driftfront/driftfront/optim"
)

// Dominates reports whether a is better than b by Deb's rule for constraints:
// the smaller violation wins, and Pareto dominance decides between the feasible.
func Dominates(a, b optim.Solution) bool {
	if a.Violation > 0 || b.Violation > 0 {
		return a.Violation < b.Violation
	}
	better := false
	for k, v := range a.Objectives {
		if v > b.Objectives[k] {
			return false
		}
		better = better || v < b.Objectives[k]
	}
	return better
}

// Fronts sorts solutions into fronts, the best first. Each front is sorted by
// its objectives, and equal solutions share one.
//
// It follows the efficient non-dominated sort of Zhang, Tian, Cheng and Jin: in
// lexicographic order only earlier solutions can dominate one, so its front is
// found by bisection.
func Fronts(solutions []optim.Solution) [][]optim.Solution {
	order := lexicographic(solutions)
	// Each front is a chain from its latest member back, until all sizes are known.
	latest, sizes := make([]int, 0, 16), make([]int, 0, 16)
	previous := make([]int, len(solutions))
	for _, i := range order {
		s := &solutions[i]
		rank := sort.Search(len(latest), func(r int) bool {
			for j := latest[r]; j >= 0; j = previous[j] {
				if Dominates(solutions[j], *s) {
					return false
				}
				if len(s.Objectives) == 2 || s.Violation > 0 { // then the latest decides
					break
				}
			}
			return true
		})
		if rank == len(latest) {
			latest, sizes = append(latest, -1), append(sizes, 0)
		}
		previous[i], latest[rank] = latest[rank], i
		sizes[rank]++
	}
	fronts, room := make([][]optim.Solution, len(sizes)), make([]optim.Solution, len(solutions))
	for rank, size := range sizes {
		fronts[rank], room = room[:size:size], room[size:]
		for j := latest[rank]; j >= 0; j = previous[j] {
			size--
			fronts[rank][size] = solutions[j]
		}
	}
	return fronts
}

// lexicographic returns the indices of solutions by violation, then objectives.
func lexicographic(solutions []optim.Solution) []int {
	order := roughOrder(len(solutions), func(i int) float64 { return solutions[i].Objectives[0] })
	slices.SortFunc(order, func(i, j int) int {
		a, b := &solutions[i], &solutions[j]
		if a.Violation != b.Violation {
			return compare(a.Violation, b.Violation)
		}
		for k, v := range a.Objectives {
			if v != b.Objectives[k] {
				return compare(v, b.Objectives[k])
			}
		}
		return i - j
	})
	return order
}

// compare orders two different numbers. It is faster than cmp.Compare, since it
// need not look for NaN.
func compare(a, b float64) int {
	if a < b {
		return -1
	}
	return 1
}

// Best returns the first front, without solutions that repeat another's scores.
func Best(solutions []optim.Solution) []optim.Solution {
	if len(solutions) == 0 {
		return nil
	}
	return slices.CompactFunc(Fronts(solutions)[0], Same)
}

// Same reports whether two solutions have the same scores.
func Same(a, b optim.Solution) bool {
	return a.Violation == b.Violation && slices.Equal(a.Objectives, b.Objectives)
}

// Select returns the best n solutions, front by front. pick returns the given
// number of a front's members, which may be all of them, the best first.
func Select(solutions []optim.Solution, n int, pick func(front []optim.Solution, n int) []optim.Solution) []optim.Solution {
	var chosen []optim.Solution
	for _, front := range Fronts(solutions) {
		if len(chosen) >= n {
			break
		}
		if picked := pick(front, min(len(front), n-len(chosen))); chosen == nil {
			chosen = picked
		} else {
			chosen = append(chosen, picked...)
		}
	}
	return chosen
}

// Bounds returns the least and the greatest value of each objective among
// solutions, which must not be empty.
func Bounds(solutions []optim.Solution) (low, high []float64) {
	low, high = slices.Clone(solutions[0].Objectives), slices.Clone(solutions[0].Objectives)
	for _, s := range solutions {
		for k, v := range s.Objectives {
			if v < low[k] {
				low[k] = v
			} else if v > high[k] {
				high[k] = v
			}
		}
	}
	return low, high
}

// Scales returns the factors that map each range onto a length of 1; for an
// empty range, 1.
func Scales(low, high []float64) []float64 {
	const empty = 1e-150 // a smaller range has no finite squared factor
	scales := make([]float64, len(low))
	for k := range scales {
		if scales[k] = 1; high[k]-low[k] > empty {
			scales[k] = 1 / (high[k] - low[k])
		}
	}
	return scales
}

// SortBy returns solutions in the order of their keys, the least first.
func SortBy(solutions []optim.Solution, keys []float64) []optim.Solution {
	return inOrder(solutions, Order(keys))
}

func inOrder(solutions []optim.Solution, order []int) []optim.Solution {
	sorted := make([]optim.Solution, len(order))
	for at, i := range order {
		sorted[at] = solutions[i]
	}
	return sorted
}

// Order returns the indices of keys from the least key up; ties keep their order.
func Order(keys []float64) []int {
	order := roughOrder(len(keys), func(i int) float64 { return keys[i] })
	slices.SortFunc(order, func(i, j int) int {
		if keys[i] == keys[j] {
			return i - j
		}
		return compare(keys[i], keys[j])
	})
	return order
}

// roughOrder returns 0 to n-1 in the order of the leading bits of their keys. It
// sorts plain integers, which is much faster than calling a comparison, and leaves
// an exact sort next to nothing to do.
func roughOrder(n int, key func(i int) float64) []int {
	order, indexMask := make([]int, n), 1<<bits.Len(uint(n))-1
	for i := range order {
		k := int64(math.Float64bits(key(i)))
		k ^= k >> 63 & math.MaxInt64 // now they compare as the floats do
		order[i] = int(k>>(64-bits.UintSize))&^indexMask | i
	}
	slices.Sort(order)
	for i := range order {
		order[i] &= indexMask
	}
	return order
}
