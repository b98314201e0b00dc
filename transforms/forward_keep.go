package transforms

import (
	"encoding/json"
	"reflect"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/state"

	"github.com/driftfront/driftfront/internal/control"
	"github.com/driftfront/driftfront/internal/meter"
	"github.com/driftfront/driftfront/internal/resume"
	"github.com/driftfront/driftfront/internal/sink"
	"github.com/driftfront/driftfront/schemas"
)

func init() {
	control.RegisterJSON[progress]()
	beam.RegisterType(reflect.TypeFor[newsFn]())
	beam.RegisterType(reflect.TypeFor[keepFn]())
}

// progress is a step of a forwardFn, which counts once the sinks have written it.
type progress struct {
	// Number counts from 1. Parcels and Rejections are the last sequences so far.
	Number, Parcels, Rejections int64
	// Batches are those that were passed, encoded without their records.
	Batches [][]byte
	Done    bool
}

// news is a step or a receipt.
type news struct {
	Step    *progress
	Receipt *control.Receipt
}

// newsFn gives steps and receipts one type and one key.
type newsFn struct{}

func (*newsFn) ProcessElement(element beam.T) (string, []byte, error) {
	var n news
	switch e := element.(type) {
	case progress:
		n.Step = &e
	case control.Receipt:
		n.Receipt = &e
	}
	data, err := json.Marshal(n)
	return "keep", data, err
}

// keepPlace makes fn follow the steps and the receipts.
func keepPlace(s beam.Scope, fn *keepFn, steps beam.PCollection, receipts []beam.PCollection) {
	fn.State = state.MakeValueState[[]byte]("place")
	all := []beam.PCollection{beam.ParDo(s, &newsFn{}, steps)}
	for _, col := range receipts {
		r := sink.ReceiptsOf(s, col)
		if slices.Contains(r.Of.Streams, sink.ParcelStream) {
			fn.ParcelSinks = append(fn.ParcelSinks, r.Sink)
		} else {
			fn.RejectionSinks = append(fn.RejectionSinks, r.Sink)
		}
		all = append(all, beam.ParDo(s, &newsFn{}, col))
	}
	beam.ParDo0(s, fn, beam.Flatten(s, all...))
}

// keepFn moves a forwarded source's place past what all sinks have written.
type keepFn struct {
	Job, Name                   string
	Location                    []byte // a packed store.Location
	Saves                       bool
	Start                       map[int]resume.Position
	ParcelSinks, RejectionSinks []string
	State                       state.Value[[]byte]
}

// keeper is the state of a keepFn.
type keeper struct {
	Places  map[int]resume.Position
	Last    int64              // the step that Places reflects
	Waiting map[int64]progress // by number
	Written map[string]int64   // by sink
}

// add takes news, and returns the steps that it completes.
func (fn *keepFn) add(k *keeper, n news) (complete []progress) {
	if n.Receipt != nil {
		k.Written[n.Receipt.Sink] = max(k.Written[n.Receipt.Sink], n.Receipt.Sequence)
	} else if n.Step.Number > k.Last {
		k.Waiting[n.Step.Number] = *n.Step
	}
	behind := func(sinks []string, sequence int64) bool {
		return slices.ContainsFunc(sinks, func(sink string) bool { return k.Written[sink] < sequence })
	}
	for {
		next, ok := k.Waiting[k.Last+1]
		if !ok || behind(fn.ParcelSinks, next.Parcels) || behind(fn.RejectionSinks, next.Rejections) {
			return complete
		}
		k.Last, complete = next.Number, append(complete, next)
		delete(k.Waiting, k.Last)
	}
}

func (fn *keepFn) ProcessElement(sp state.Provider, _ string, element []byte) error {
	job := control.Find(fn.Job)
	return update(job, fn.Name, sp, fn.State, func(k *keeper) error {
		if k.Written == nil {
			*k = keeper{Places: clonePlaces(fn.Start), Waiting: map[int64]progress{}, Written: map[string]int64{}}
		}
		var n news
		if err := json.Unmarshal(element, &n); err != nil {
			return err
		}
		return fn.advance(job, k, fn.add(k, n))
	})
}

func (fn *keepFn) advance(job *control.Job, k *keeper, steps []progress) error {
	var done bool
	for _, s := range steps {
		done = done || s.Done
		for _, data := range s.Batches {
			b, err := schemas.DecodeBatch(data)
			if err != nil {
				return err
			}
			place := k.Places[b.Partition]
			place.Mark(b)
			place.Offset, place.Time = b.To, max(place.Time, b.Time)
			k.Places[b.Partition] = place
			job.Feed(fn.Name).Consumed(forwarding(fn.Name), b.Partition, b.To)
			meter.Of(job).Stage(fn.Name, 0).Consumed(fn.Name, b.Partition, b.To)
		}
	}
	if len(steps) > 0 && fn.Saves {
		if err := control.Part[placeSaver](job, fn.Name).offer(job, fn.Location, fn.Name, clonePlaces(k.Places), done); err != nil {
			return err
		}
	}
	if done {
		job.Ending().Finish(fn.Name, control.Work{})
	}
	return nil
}

func clonePlaces(places map[int]resume.Position) map[int]resume.Position {
	clone := make(map[int]resume.Position, len(places))
	for partition, place := range places {
		clone[partition] = place.Clone()
	}
	return clone
}
