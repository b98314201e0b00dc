package transforms

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/state"

	"github.com/driftfront/driftfront/internal/changes"
	"github.com/driftfront/driftfront/internal/control"
	"github.com/driftfront/driftfront/internal/meter"
	"github.com/driftfront/driftfront/internal/result"
	"github.com/driftfront/driftfront/internal/resume"
	"github.com/driftfront/driftfront/internal/settings"
	"github.com/driftfront/driftfront/internal/sink"
	"github.com/driftfront/driftfront/internal/source"
	"github.com/driftfront/driftfront/internal/store"
	"github.com/driftfront/driftfront/schemas"
	"github.com/driftfront/driftfront/transforms/internal/shard"
)

func init() { beam.RegisterType(reflect.TypeFor[forwardFn]()) }

// ForwardConfig is the settings of Forward.
type ForwardConfig struct {
	Snapshot       string         `json:"snapshot" path:"or-url" doc:"For a source that feeds sinks directly, a folder, s3://BUCKET/PREFIX or kafka://HOST:PORT/TOPIC that keeps its place. With one, a job goes on after what those sinks have written."`
	SnapshotAccess SnapshotAccess `json:"snapshot_access" doc:"How to reach the snapshots' bucket or topic."`
}

func (c ForwardConfig) location() store.Location {
	return store.Location{Address: c.Snapshot, Access: c.SnapshotAccess}
}

// Forward takes the batches of one of driftfront's sources or operators to sinks, at
// least once and in each partition's order. Changes can go to kafkaio.Write, and
// the fronts that kafkaio.Read gives to any sink of results.
//
// write adds the sinks, and returns all their receipts. It gets the good records,
// in a form that only those sinks can read, and a PCollection<schemas.Rejections>.
func Forward(s beam.Scope, cfg ForwardConfig, batches beam.PCollection, write func(records, rejected beam.PCollection) ([]beam.PCollection, error)) error {
	job, from := control.Of(s), source.Of(s, batches)
	taken := control.Part[bool](job, forwarding(from.Name))
	if from.Name == "" || *taken {
		return errors.New("the batches to forward must come straight from a source, which can be forwarded once")
	}
	*taken = true
	location, err := settings.Pack(cfg.location())
	if err != nil {
		return err
	}
	places, err := openPlaces(job, location, from.Name)
	if err != nil {
		return &settings.FieldError{Field: "snapshot", Err: err}
	}
	job.Feed(from.Name).Subscribe(forwarding(from.Name), places)
	job.Ending().Expect(from.Name, 0)
	if cfg.Snapshot != "" {
		store.Settle(job, location)
	}

	s = s.Scope(from.Name + ".Forward")
	fn := &forwardFn{Job: job.ID, Name: from.Name, Results: from.Results, Heir: source.Inherit(s, from) || !from.Records, Offsets: map[int]int64{}, State: state.MakeValueState[[]byte]("relay")}
	for partition, place := range places {
		fn.Offsets[partition] = place.Offset
	}
	records, rejected, notes := beam.ParDo3(s, fn, beam.ParDo(s, &dealFn{Shards: 1}, batches))
	resumes := cfg.Snapshot != ""
	*sink.OriginOf(s, records) = sink.Origin{Transform: from.Name, Streams: []string{sink.ParcelStream}, Changes: !from.Results && !from.Records, Records: from.Records, Resumes: resumes, Durable: resumes}
	*sink.OriginOf(s, rejected) = sink.Origin{Transform: from.Name, Streams: []string{sink.RejectionStream(0)}, Resumes: resumes, Durable: resumes}
	receipts, err := write(records, rejected)
	if err != nil {
		return err
	}
	keepPlace(s, &keepFn{Job: job.ID, Name: from.Name, Location: location, Saves: resumes, Start: places}, notes, receipts)
	return nil
}

// forwarding identifies Forward to the source of that name.
type forwarding string

// forwardFn puts a source's batches in order, and parts the good records from the bad.
// Its sequences need no epoch: a runner restores them and the sinks' together.
type forwardFn struct {
	Job, Name string
	Results   bool
	// Heir says that no other consumer writes the rejections that the batches bring.
	Heir bool
	// Offsets is where the snapshot left off. The source may start before it, for another consumer.
	Offsets map[int]int64
	State   state.Value[[]byte]
}

// forwarder is the state of a forwardFn.
type forwarder struct {
	Last  progress
	relay *shard.Relay
	Relay []byte
}

func (fn *forwardFn) ProcessElement(ctx context.Context, sp state.Provider, _ int, element []byte,
	parcel func(sink.Parcel), reject func(schemas.Rejections), note func(progress),
) error {
	job := control.Find(fn.Job)
	stage := meter.Of(job).Stage(fn.Name, 0)
	err := update(job, fn.Name, sp, fn.State, func(f *forwarder) error {
		b, err := schemas.DecodeBatch(element)
		if err == nil && f.relay == nil {
			f.relay, err = fn.restore(f.Relay)
		}
		if err != nil {
			return err
		}
		stage.Received(b)
		next := f.Last
		next.Number, next.Batches, next.Done = next.Number+1, nil, false
		for _, due := range f.relay.Pass(b) {
			good, bad := fn.sift(due, stage)
			if len(good) > 0 {
				next.Parcels++
				parcel(sink.Parcel{Sequence: next.Parcels, Batch: schemas.Batch{Records: good}.Encode()})
			}
			if len(bad) > 0 {
				next.Rejections++
				reject(schemas.Rejections{Sequence: next.Rejections, Records: bad})
			}
			if len(bad) > 0 && job.Observer != nil {
				job.Observer.Rejected(bad)
			}
			due.Records = nil
			next.Batches = append(next.Batches, due.Encode())
		}
		if next.Done = f.relay.Done(); next.Batches != nil || next.Done {
			note(next)
			f.Last, f.Last.Batches = next, nil
		}
		if !job.NeverRestores {
			f.Relay, err = f.relay.Save()
		}
		return err
	})
	stage.Ready()
	stage.Report(ctx)
	return err
}

func (fn *forwardFn) restore(data []byte) (*shard.Relay, error) {
	saved, err := shard.Load(data)
	if err != nil {
		return nil, err
	}
	if saved == nil {
		saved = &shard.State{}
		for partition, offset := range fn.Offsets {
			saved.Places = append(saved.Places, shard.Place{Source: fn.Name, Partition: partition, Position: resume.Position{Offset: offset}})
		}
	}
	return shard.NewRelay(saved)
}

// sift finds the faults that show without knowing the problem.
func (fn *forwardFn) sift(b schemas.Batch, stage *meter.Stage) (good []schemas.Record, bad []schemas.Rejection) {
	good = make([]schemas.Record, 0, len(b.Records))
	for _, r := range b.Records {
		if r.Reason != "" && !fn.Heir {
			continue
		}
		var err error
		if fn.Results && r.Reason == "" {
			var front schemas.Result
			if front, err = result.Decode(r.Payload); err == nil {
				stage.Passed(front)
			}
		} else {
			err = changes.Check(r)
		}
		if err != nil {
			bad = append(bad, changes.Reject(b, r, err))
		} else {
			good = append(good, r)
		}
	}
	stage.Forwarded(len(good))
	stage.Rejected(len(bad))
	return good, bad
}

// update changes the state of a DoFn that has one key. The state is kept as JSON
// in Beam's, unless the runner would never restore it. An error of change fails
// the job; one in reaching the state fails only the bundle, which may be retried.
func update[T any](job *control.Job, name string, sp state.Provider, stored state.Value[[]byte], change func(*T) error) error {
	apply := func(v *T) error {
		if err := change(v); err != nil {
			return job.Fail(fmt.Errorf("%s: %w", name, err))
		}
		return nil
	}
	if job.NeverRestores {
		return apply(control.Part[T](job, name))
	}
	var v T
	data, ok, err := stored.Read(sp)
	if ok {
		err = json.Unmarshal(data, &v)
	}
	if err == nil {
		err = apply(&v)
	}
	if err == nil {
		data, err = json.Marshal(&v)
	}
	if err != nil {
		return err
	}
	return stored.Write(sp, data)
}
