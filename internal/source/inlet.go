package source

import (
	"context"
	"errors"
	"sync"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/driftfront/driftfront/internal/control"
	"github.com/driftfront/driftfront/schemas"
)

func init() { Register(inletReader{}) }

// Inlets are the sources by which the launching process sends changes into its own
// job, one for each transform that takes them. They need a worker in this process.
type Inlets struct{ byTransform sync.Map }

// InletsOf returns a job's inlets.
func InletsOf(job *control.Job) *Inlets { return control.Part[Inlets](job, nil) }

type inlet struct {
	parcels  chan []schemas.Record
	stopping context.Context
}

// ReadInlet adds an inlet for a transform. It ends only when the job is stopped.
func ReadInlet(s beam.Scope, transform string) (beam.PCollection, error) {
	job := control.Of(s)
	InletsOf(job).byTransform.Store(transform, inlet{make(chan []schemas.Record), job.Stopping()})
	// No source of a job file can have a colon in its name.
	return Read(s, Info{Name: "dashboard:" + transform, Unbounded: true}, inletReader{transform})
}

// Takes reports whether a transform has an inlet.
func (in *Inlets) Takes(transform string) bool {
	_, ok := in.byTransform.Load(transform)
	return ok
}

// Send gives changes to a transform, as one step.
func (in *Inlets) Send(ctx context.Context, transform string, changes []schemas.Record) error {
	to, ok := in.byTransform.Load(transform)
	if !ok {
		return errors.New(transform + " is not live")
	}
	select {
	case to.(inlet).parcels <- changes:
		return nil
	case <-to.(inlet).stopping.Done():
		return errors.New("the job is stopping")
	case <-ctx.Done():
		return ctx.Err()
	}
}

type inletReader struct{ Transform string }

func (r inletReader) Run(ctx context.Context, out *Output) error {
	from, ok := InletsOf(out.job).byTransform.Load(r.Transform)
	if !ok {
		return errors.New("the dashboard's controls need a worker in the launching process")
	}
	live, err := out.Live(ctx)
	for err == nil {
		select {
		case changes := <-from.(inlet).parcels:
			err = live.Send(ctx, "", changes)
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	return err
}
