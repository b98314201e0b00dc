package sink

import (
	"context"
	"sync"

	"github.com/driftfront/driftfront/internal/changes"
	"github.com/driftfront/driftfront/internal/control"
	"github.com/driftfront/driftfront/internal/meter"
	"github.com/driftfront/driftfront/internal/settings"
	"github.com/driftfront/driftfront/schemas"
)

// SetAside accounts for a record that the destination cannot take. An error means that
// the rejected output failed too. It is safe for concurrent use.
func (e Env) SetAside(r schemas.Record, reason error) error {
	if e.Reject != nil {
		return e.Reject(r, reason)
	}
	e.Warnf("the record at offset %d is left out: %v", r.Offset, reason)
	return nil
}

// rejectedSink returns the packed sink of a transform's rejections, empty while it has none.
func rejectedSink(job *control.Job, transform string) *[]byte {
	return control.Part[[]byte](job, "rejected by "+transform)
}

// aside writes what a sink sets aside where the rejections of the sink's input go. That
// happens within the sink's own write, whose receipt therefore covers it.
type aside struct {
	fn  *writeFn
	job *control.Job
	env Env

	mu     sync.Mutex
	writer Writer
}

func (a *aside) reject(r schemas.Record, reason error) error {
	name := a.fn.Origin.Transform
	rejection := changes.Reject(schemas.Batch{Source: name}, r, reason)
	rejection.Reason, rejection.Line = a.fn.Name+": "+rejection.Reason, 0 // a parcel does not say of which file
	meter.Of(a.job).Stage(name, 0).Rejected(1)
	if a.job.Observer != nil {
		a.job.Observer.Rejected([]schemas.Rejection{rejection})
	}
	if a.fn.Rejected == nil || len(*a.fn.Rejected) == 0 {
		return a.env.SetAside(r, reason)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.writer == nil {
		to, err := settings.Unpack[Sink](*a.fn.Rejected)
		if err != nil {
			return err
		}
		w, err := to.Open(a.env)
		if err != nil {
			return err
		}
		a.writer = w
		a.job.Own(w)
	}
	return a.writer.Write(context.Background(), Message{Rejections: []schemas.Rejection{rejection}})
}
