package shard

import "github.com/driftfront/driftfront/schemas"

// Relay is an inbox without a problem: it puts the batches of one source in order.
type Relay struct{ inbox inbox }

// NewRelay starts from a saved state or, if that is nil, from wherever the source does.
func NewRelay(saved *State) (*Relay, error) {
	r := &Relay{inbox{inputs: 1}}
	if saved == nil {
		return r, nil
	}
	return r, r.inbox.restore(saved)
}

// Pass takes a batch, in any order and any number of times, and returns those
// that are now due.
func (r *Relay) Pass(b schemas.Batch) (due []schemas.Batch) {
	r.inbox.add(b)
	for _, p := range r.inbox.partitions {
		due, p.queue, p.Offset = append(due, p.queue...), nil, p.received
	}
	return due
}

// Done reports that the source has ended, and all of it has been passed.
func (r *Relay) Done() bool { return r.inbox.complete() }

// Save encodes a State that holds the offsets, and the batches that came early.
func (r *Relay) Save() ([]byte, error) {
	state := State{Unconsumed: r.inbox.unconsumed()}
	for _, p := range r.inbox.partitions {
		if p.known {
			state.Places = append(state.Places, p.Place)
		}
	}
	return state.Encode()
}
