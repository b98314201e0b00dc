package scaling

import "math"

// Delays from 2^-10 to 2^40 steps fall in 256 bins for each doubling. A bin's
// index is the leading bits of the number.
const (
	binShift = 52 - 8
	firstBin = (1023 - 10) << 8
	binCount = 50 << 8
)

// delays is the distribution of the waits, in steps.
type delays struct {
	mass [binCount + 1]float64
	// density is the change, from this bin on, in the messages for each step of delay.
	density [binCount + 2]float64
}

func binOf(delay float64) int {
	if !(delay > 0) {
		return 0
	}
	return min(max(int(math.Float64bits(delay)>>binShift)-firstBin+1, 0), binCount)
}

// edge returns where a bin starts.
func edge(bin int) float64 {
	if bin == 0 {
		return 0
	}
	return math.Float64frombits(uint64(bin-1+firstBin) << binShift)
}

// add counts messages whose delays are spread evenly between a and b.
func (d *delays) add(messages, a, b float64) {
	if a > b {
		a, b = b, a
	}
	low, high := binOf(a), binOf(b)
	if low == high {
		d.mass[low] += messages
		return
	}
	density := messages / (b - a)
	d.mass[low] += density * (edge(low+1) - a)
	d.mass[high] += density * (b - edge(high))
	if high > low+1 {
		d.density[low+1] += density
		d.density[high] -= density
	}
}

// exceededBy returns the delay that so many messages exceed.
func (d *delays) exceededBy(messages float64) float64 {
	density := 0.0
	for bin := binCount; bin > 0; bin-- {
		density -= d.density[bin+1]
		width := edge(bin+1) - edge(bin)
		mass := d.mass[bin] + density*width
		if mass > messages {
			return edge(bin+1) - width*messages/mass
		}
		messages -= mass
	}
	return 0
}
