package scaling

// queue is a first-in, first-out fluid: a step's messages arrive evenly through
// it. Time is in steps, and rates are in messages a step.
type queue struct {
	counts  []float64
	waiting float64
	// The oldest waiting message arrived in step head, of which left remain.
	head int
	left float64

	served, longest float64
	// area is the integral of waiting, and so the sum of all delays.
	area   float64
	delays delays
}

// run serves for length from the part from of a step, in which messages arrive at a rate.
func (q *queue) run(step int, from, length, arriving, rate float64) {
	if q.waiting == 0 {
		if arriving <= rate {
			q.served += arriving * length
			return
		}
		q.head, q.left = step, arriving*(1-from)
	}
	before, busy := q.waiting, length
	q.waiting += (arriving - rate) * length
	if q.waiting <= 1e-9*rate {
		if q.waiting < 0 {
			busy = before / (rate - arriving)
		}
		q.waiting = 0
		q.served += arriving * (length - busy)
	} else if q.waiting > q.longest {
		q.longest = q.waiting
	}
	q.area += (before + q.waiting) / 2 * busy
	q.serve(step, from, rate*busy, rate)
}

// serve takes messages from the head, and records how long they have waited.
func (q *queue) serve(step int, from, messages, rate float64) {
	for messages > 0 {
		for !(q.left > 0) {
			if q.head >= min(step, len(q.counts)-1) {
				return // only an error of rounding remains
			}
			q.head++
			q.left = q.counts[q.head]
		}
		taken := messages
		if q.left < taken {
			taken = q.left
		}
		spacing, took := 1/q.counts[q.head], taken/rate
		first := float64(step-q.head-1) + from + q.left*spacing
		q.delays.add(taken, first, first+took-taken*spacing)
		q.served += taken
		q.left -= taken
		messages -= taken
		from += took
	}
}

// drain serves what waits when the trace has ended.
func (q *queue) drain(rate float64) {
	q.area += q.waiting * q.waiting / rate / 2
	q.serve(len(q.counts), 0, q.waiting, rate)
	q.waiting = 0
}
