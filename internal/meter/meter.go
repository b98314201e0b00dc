// Package meter measures a job where its DoFns run. Each number goes to Beam's
// metrics, which a runner gathers from all workers, and to a Meter in this process.
package meter

import (
	"context"
	"maps"
	"strconv"
	"sync"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/driftfront/driftfront/internal/control"
)

const namespace = "driftfront"

var readCounter = beam.NewCounter(namespace, "changes_read")

// Meter holds the measurements of one process. Its zero value is ready for use.
type Meter struct {
	mu     sync.Mutex
	read   map[string]int64
	stages map[stageID]*Stage
	ready  bool
}

type stageID struct {
	transform string
	shard     int
}

// attachment is a job's meter: one of its own, unless another is attached.
type attachment struct {
	own      Meter
	attached *Meter
}

// Attach makes m measure a job that is yet to run. One meter can follow many
// pipelines in turn.
func (m *Meter) Attach(job *control.Job) { control.Part[attachment](job, nil).attached = m }

// Of returns the job's meter.
func Of(job *control.Job) *Meter {
	a := control.Part[attachment](job, nil)
	if a.attached != nil {
		return a.attached
	}
	return &a.own
}

// Read counts records of a source, good or bad. ctx is a DoFn's.
func (m *Meter) Read(ctx context.Context, source string, records int64) {
	readCounter.Inc(ctx, records)
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.read == nil {
		m.read = map[string]int64{}
	}
	m.read[source] += records
}

// Stage returns the part of the meter for one shard of a transform.
func (m *Meter) Stage(transform string, shard int) *Stage {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.stages == nil {
		m.stages = map[stageID]*Stage{}
	}
	id := stageID{transform, shard}
	if m.stages[id] == nil {
		m.stages[id] = &Stage{meter: m, places: map[Partition]place{}, applied: map[string]int64{}, fronts: map[string]*front{}}
	}
	return m.stages[id]
}

// Backlog counts the records in a transform's sources that lie beyond a result's positions.
func (m *Meter) Backlog(transform string, positions map[string]int64) (records int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	behind := map[Partition]int64{}
	for id, s := range m.stages {
		if id.transform != transform {
			continue
		}
		for partition, p := range s.places {
			if offset, known := positions[partition.Source+"/"+strconv.Itoa(partition.Index)]; known {
				p.consumed = offset
			}
			behind[partition] = max(behind[partition], p.lag())
		}
	}
	for _, n := range behind {
		records += n
	}
	return records
}

// Counts are a transform's totals since the process started.
type Counts struct{ Applied, Rejected, Forwarded, Results int64 }

// Partition is one partition of a source.
type Partition struct {
	Source string
	Index  int
}

// Front describes the last result of one problem.
type Front struct {
	Published time.Time
	Size      int
	// Hypervolume is relative to the problem's first front. It is NaN if it is not measured.
	Hypervolume float64
}

// Transform is the measurements of all shards of a transform.
type Transform struct {
	Counts
	// Lag is in offsets, for the shard that is furthest behind.
	Lag    map[Partition]int64
	Fronts map[string]Front // by key
}

// Reading is a meter at one time.
type Reading struct {
	// Ready says that the job has got to work.
	Ready      bool
	Read       map[string]int64 // by source
	Transforms map[string]Transform
}

// Reading returns a copy of what the meter knows.
func (m *Meter) Reading() Reading {
	m.mu.Lock()
	defer m.mu.Unlock()
	r := Reading{Ready: m.ready, Read: maps.Clone(m.read), Transforms: map[string]Transform{}}
	for id, s := range m.stages {
		t, ok := r.Transforms[id.transform]
		if !ok {
			t.Lag, t.Fronts = map[Partition]int64{}, map[string]Front{}
		}
		t.Counts = Counts{t.Applied + s.counts.Applied, t.Rejected + s.counts.Rejected, t.Forwarded + s.counts.Forwarded, t.Results + s.counts.Results}
		for partition, p := range s.places {
			t.Lag[partition] = max(t.Lag[partition], p.lag())
		}
		for key, f := range s.fronts {
			t.Fronts[key] = f.Front
		}
		r.Transforms[id.transform] = t
	}
	return r
}
