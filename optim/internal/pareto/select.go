package pareto

import (
	"math"
	"slices"
)

// Select returns the ascending indices of at most size points of a front, or of
// all if size is 0. It takes keep first, then the best of each objective, and
// then the points that preserve the most hypervolume. A front of two objectives
// must be sorted.
func Select(points [][]float64, size, keep int) []int {
	if size <= 0 || size >= len(points) {
		all := make([]int, len(points))
		for i := range all {
			all[i] = i
		}
		return all
	}
	ideal, scale := scales(points)
	chosen := append(make([]int, 0, size), max(keep, 0))
	for _, i := range Extremes(points) {
		if len(chosen) < size && !slices.Contains(chosen, i) {
			chosen = append(chosen, i)
		}
	}
	unit := make([]float64, 0, len(points)*len(ideal)) // the points side by side, scaled to [0, 1]
	for _, p := range points {
		for k, v := range p {
			unit = append(unit, (v-ideal[k])*scale[k])
		}
	}
	switch {
	case len(chosen) == size:
	case len(ideal) == 2:
		chosen = selectByArea(unit, chosen, size)
	default:
		chosen = selectByRays(unit, len(ideal), chosen, size)
	}
	slices.Sort(chosen)
	return chosen
}

// gap is the stretch between two chosen points of a two-objective front, with the
// point inside it that adds the most area.
type gap struct {
	left, right, best int
	area              float64 // negative if the gap is empty
}

func newGap(unit []float64, left, right int) gap {
	g := gap{left: left, right: right, area: -1}
	x, y := unit[2*right], unit[2*left+1]
	for i := left + 1; i < right; i++ {
		if area := (x - unit[2*i]) * (y - unit[2*i+1]); area > g.area {
			g.best, g.area = i, area
		}
	}
	return g
}

// selectByArea adds to fixed, which includes both ends, greedily. It then moves
// each added point to the best place between its neighbors, a few times over.
func selectByArea(unit []float64, fixed []int, size int) []int {
	const sweeps = 8
	slices.Sort(fixed)
	chosen := slices.Clone(fixed)
	gaps := make([]gap, 0, size)
	for i, right := range fixed[1:] {
		gaps = append(gaps, newGap(unit, fixed[i], right))
	}
	for len(chosen) < size {
		widest := 0
		for i := range gaps {
			if gaps[i].area > gaps[widest].area {
				widest = i
			}
		}
		g := gaps[widest]
		chosen = append(chosen, g.best)
		gaps[widest], gaps = newGap(unit, g.left, g.best), append(gaps, gap{})
		gaps[len(gaps)-1] = newGap(unit, g.best, g.right)
	}
	slices.Sort(chosen)
	for range sweeps {
		for i, point := range chosen {
			if !slices.Contains(fixed, point) {
				chosen[i] = newGap(unit, chosen[i-1], chosen[i+1]).best
			}
		}
	}
	return chosen
}

// selectByRays adds to chosen greedily, by an estimate of the hypervolume: in
// polar coordinates around the reference point it is the mean, over directions,
// of the m-th power of the distance to the front (Deng and Zhang, 2019). Only the
// points that some ray ends on compete; the rest fill any places left.
func selectByRays(unit []float64, m int, chosen []int, size int) []int {
	n := len(unit) / m
	rays := spreadRays(m, min(max(4*size, 256), 1024))
	taken := make([]bool, n)
	for _, i := range chosen {
		taken[i] = true
	}
	// A few choices for each ray are as good as many, and far quicker.
	stride := 1 + n/(4*len(rays))
	var sample []float64
	for i := 0; i < n; i += stride {
		sample = append(sample, unit[i*m:(i+1)*m]...)
	}
	var rivals []int
	for _, ray := range rays {
		if i := stride * farthestAlong(sample, ray); !taken[i] {
			rivals = append(rivals, i)
		}
	}
	slices.Sort(rivals)
	rivals = slices.Compact(rivals)

	volumes := func(i int) []float64 {
		v := make([]float64, len(rays))
		for r, ray := range rays {
			length := rayLength(unit[i*m:], ray)
			for v[r] = 1; len(ray) > 0; ray = ray[1:] {
				v[r] *= length
			}
		}
		return v
	}
	covered := make([]float64, len(rays))
	cover := func(volumes []float64) {
		for r, v := range volumes {
			covered[r] = max(covered[r], v)
		}
	}
	for _, i := range chosen {
		cover(volumes(i))
	}
	// A point's gain only falls as others are chosen, so old gains are upper
	// bounds, and only the leader's needs to be computed again.
	gains, own := make([]float64, len(rivals)), make([][]float64, len(rivals))
	for j, i := range rivals {
		gains[j], own[j] = math.Inf(1), volumes(i)
	}
	for left, checked := len(rivals), -1; left > 0 && len(chosen) < size; {
		j := largest(gains)
		if j == checked {
			cover(own[j])
			chosen, taken[rivals[j]], gains[j] = append(chosen, rivals[j]), true, -1
			left--
			continue
		}
		var gain float64
		for r, v := range own[j] {
			if v > covered[r] {
				gain += v - covered[r]
			}
		}
		gains[j], checked = gain, j
	}
	return fillEvenly(chosen, taken, size)
}

func largest(values []float64) int {
	best := 0
	for i, v := range values {
		if v > values[best] {
			best = i
		}
	}
	return best
}

// fillEvenly adds points that are not taken, at equal steps, until there are size.
func fillEvenly(chosen []int, taken []bool, size int) []int {
	missing, free, credit := size-len(chosen), len(taken)-len(chosen), 0
	for i := range taken {
		if taken[i] {
			continue
		}
		if credit += missing; credit >= free {
			chosen, credit = append(chosen, i), credit-free
		}
	}
	return chosen
}

// reference is where rays start, in every scaled objective.
const reference = 1.1

// spreadRays returns directions that are evenly spread over the positive part of
// the sphere, each as the inverses of its components.
func spreadRays(m, count int) [][]float64 {
	// The additive sequence whose steps are powers of 1/phi, with phi^(m+1) =
	// phi + 1, fills a cube evenly; normal variates turn that into directions.
	phi := 2.0
	for range 20 {
		phi = math.Pow(1+phi, 1/float64(m+1))
	}
	rays := make([][]float64, count)
	for r := range rays {
		ray, step, norm := make([]float64, m), 1.0, 0.0
		for k := range ray {
			step /= phi
			_, u := math.Modf(0.5 + float64(r+1)*step)
			ray[k] = math.Erfinv(u) + 1e-9
			norm += ray[k] * ray[k]
		}
		for k, v := range ray {
			ray[k] = math.Sqrt(norm) / v
		}
		rays[r] = ray
	}
	return rays
}

// rayLength returns how far a ray runs inside the box that p dominates.
func rayLength(p, ray []float64) float64 {
	// Positive floats order as their bits do, and integers need no branch.
	length := uint64(math.MaxUint64)
	for k, v := range p[:len(ray)] {
		length = min(length, math.Float64bits((reference-v)*ray[k]))
	}
	return math.Float64frombits(length)
}

// farthestAlong returns the point in whose box a ray runs farthest.
func farthestAlong(unit, ray []float64) int {
	best, farthest := 0, 0.0
	for i := 0; i < len(unit); i += len(ray) {
		if length := rayLength(unit[i:], ray); length > farthest {
			best, farthest = i, length
		}
	}
	return best / len(ray)
}
