package placement

import (
	"math"
	"math/rand/v2"
)

// between draws a number whose logarithm is uniform.
func between(rng *rand.Rand, low, high float64) float64 {
	return low * math.Pow(high/low, rng.Float64())
}

func (m *model) effort() int { return min(4000+30*len(m.home), 60_000) }

// floor is the peak share if the placed tasks could be spread evenly.
func (m *model) floor(at []int32) float64 {
	var demand amounts
	for t, n := range at {
		if n != nowhere {
			demand[cpu] += m.need[t][cpu]
			demand[memory] += m.need[t][memory]
		}
	}
	if len(m.up) == 0 {
		return 0
	}
	return max(demand[cpu]/m.supply[cpu], demand[memory]/m.supply[memory])
}

// relief aims at what is recommended. If it insists, that is to meet the threshold with the
// fewest moves; otherwise, to trade overload against moves at the least gain.
func (m *model) relief(insists bool, rng *rand.Rand) aim {
	a := aim{level: m.limit, slope: m.meanSize / max(m.minGain, 1e-4), moves: 1, even: 0.05, hot: between(rng, 0.1, 0.3), cold: 0.002, tries: m.effort()}
	if insists {
		a.toll, a.slope = between(rng, 2, 4), between(rng, 2, 20)
	}
	if m.has(traffic) {
		a.transit = 0.02
	}
	return a
}

// tradeOff aims at a point of the front near another. A greatest value over the nodes gives a
// walk no slope to follow, so peak and variance become levels that no node should exceed.
func (m *model) tradeOff(from score, rng *rand.Rand) aim {
	a := aim{hot: between(rng, 0.003, 0.5), tries: int(between(rng, 0.05, 1) * float64(m.effort()))}
	a.cold = a.hot / 30
	// near is mostly between now and low, and at times above now.
	near := func(low, now, high float64) float64 {
		if rng.IntN(4) == 0 {
			return now + between(rng, 0.01, 1)*(high-now)
		}
		return now - between(rng, 0.003, 1)*(now-low)
	}
	if m.has(peak) || m.has(overload) {
		a.level, a.slope = m.limit, between(rng, 0.3, 100)
		if m.has(peak) && (!m.has(overload) || rng.IntN(2) == 0) {
			a.level, a.toll = near(m.floor(from.At), from.All[peak]/100, 1), between(rng, 0.03, 3)
		}
	}
	if now := math.Sqrt(from.All[variance]) / 100; m.has(variance) {
		a.calm, a.jitter = max(near(0, now, 2*now), 1e-6), between(rng, 1, 100)
	}
	if m.has(moves) {
		a.moves = between(rng, 0.02, 2)
	}
	if m.has(traffic) {
		a.transit = between(rng, 0.01, 5)
	}
	return a
}
