package source

import (
	"cmp"
	"context"
	"time"

	"github.com/driftfront/driftfront/internal/record"
	"github.com/driftfront/driftfront/schemas"
)

// Timing says what a source of general records does while a partition is silent.
type Timing struct {
	// Idle is the silence after which watermarks no longer wait for the partition; 0 means never.
	Idle time.Duration
	// FollowClock lets its event time go on with the clock meanwhile.
	FollowClock bool
}

// Timed is a Reader that may give general records without end.
type Timed interface{ Timing() Timing }

// eventClock follows how far the event time of a partition's general records has
// come. A leap counts only once the next record bears it out, so that one absurd
// time closes no window.
type eventClock struct {
	doubted int64
	leaps   [2]int64 // the last two
}

// usualLeap, in milliseconds, is believed at once. So is one that resembles both of the
// last two, as in a sparse stream; one long pause makes no habit.
const usualLeap = 1000

func (c *eventClock) advance(progress, time int64) int64 {
	progress = c.leap(progress, min(c.doubted, time))
	if c.doubted = time; time-progress <= max(usualLeap, 2*min(c.leaps[0], c.leaps[1])) {
		return c.leap(progress, time)
	}
	return progress
}

func (c *eventClock) leap(from, to int64) int64 {
	if to > from && from != 0 {
		c.leaps = [2]int64{c.leaps[1], to - from}
	}
	return max(from, to)
}

// stamp settles a general record's event time, and returns the partition's progress with it.
func (c *eventClock) stamp(r *schemas.Record, progress, horizon int64) int64 {
	time, _, err := record.Unpack(r.Payload)
	if err != nil {
		r.Reason = err.Error()
		return progress
	}
	if time != 0 {
		r.Time = time
	}
	if RejectFuture(r, horizon); r.Reason != "" || r.Time == 0 {
		return progress
	}
	record.SetTime(r.Payload, r.Time)
	return c.advance(progress, r.Time)
}

// connecting is the idle periods that a partition has to begin, beyond its first.
const connecting = 4

// reportSilence tells the consumers of silent partitions, again and again, until ctx is done.
func (o *Output) reportSilence(ctx context.Context, timing Timing) {
	const looks = 4 // in each period
	started := time.Now()
	for Sleep(ctx, timing.Idle/looks) == nil {
		for p := o.Reader; p < o.partitionCount(); p += o.Readers {
			if l := o.lane(p); l.mu.TryLock() { // else it is sending
				o.reportLane(ctx, p, l, timing, started)
				l.mu.Unlock()
			}
		}
	}
}

func (o *Output) reportLane(ctx context.Context, partition int, l *lane, timing Timing, started time.Time) {
	if l.heard.IsZero() {
		l.heard = started.Add(connecting * timing.Idle)
	}
	if time.Since(l.heard) < timing.Idle || l.behind {
		return
	}
	b := schemas.Batch{Source: o.name, Partition: partition, Partitions: o.partitionCount(), From: -1, To: -1}
	if l.begun {
		if from := cmp.Or(l.highest, min(l.clock.doubted, l.heard.UnixMilli())); timing.FollowClock && from != 0 {
			l.highest = from + time.Since(l.heard).Milliseconds()
		}
		b.From, b.To, b.Time = l.sent.Load(), l.sent.Load(), l.highest
	}
	record.MarkIdle(&b)
	select {
	case o.batches <- b:
		l.heard = time.Now()
	case <-ctx.Done():
	}
}
