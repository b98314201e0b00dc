package control

import "sync"

// Ending tells when a job has nothing left to do, for a runner that keeps a job
// up after its input has ended.
type Ending struct {
	// Known says that the job's work is all accounted for by Expect.
	Known bool

	mu      sync.Mutex
	settled map[any]func() bool // nil while the part is at work
}

// Ending returns the job's ending.
func (j *Job) Ending() *Ending { return Part[Ending](j, nil) }

// Expect adds a part that is at work, or is so again.
func (e *Ending) Expect(part any) { e.Finish(part, nil) }

// Finish says that a part has emitted all it will. settled reports whether that
// has been written.
func (e *Ending) Finish(part any, settled func() bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.settled == nil {
		e.settled = map[any]func() bool{}
	}
	e.settled[part] = settled
}

// Reached reports that every part has finished and settled.
func (e *Ending) Reached() bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, settled := range e.settled {
		if settled == nil || !settled() {
			return false
		}
	}
	return e.Known
}
