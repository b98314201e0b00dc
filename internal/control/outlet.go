package control

import "sync"

// Receipt says that a sink has written a stream up to and including Sequence.
type Receipt struct {
	Sink            string
	Stream          string
	Epoch, Sequence int64
}

// Outlet lets a transform see how far its sinks are behind, so that results
// do not pile up in the runner while a broker is away.
type Outlet struct {
	mu      sync.Mutex
	written map[string]map[string]Receipt // by sink, then stream
}

// Outlet returns the outlet of the named transform.
func (j *Job) Outlet(transform string) *Outlet { return Part[Outlet](j, transform) }

// Subscribe adds a sink for the given streams.
func (o *Outlet) Subscribe(sink string, streams []string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.written == nil {
		o.written = map[string]map[string]Receipt{}
	}
	o.written[sink] = map[string]Receipt{}
	for _, stream := range streams {
		o.written[sink][stream] = Receipt{}
	}
}

// Written takes a sink's receipt.
func (o *Outlet) Written(r Receipt) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if last, ok := o.written[r.Sink][r.Stream]; ok && r.Epoch >= last.Epoch {
		o.written[r.Sink][r.Stream] = r
	}
}

// Lag returns how many messages of a stream, up to sequence, the slowest sink
// has yet to write.
func (o *Outlet) Lag(stream string, epoch, sequence int64) (lag int64) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, streams := range o.written {
		switch r, ok := streams[stream]; {
		case ok && r.Epoch == epoch:
			lag = max(lag, sequence-r.Sequence)
		case ok:
			lag = max(lag, sequence)
		}
	}
	return lag
}
