package pipelines

import (
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/driftfront/driftfront/internal/settings"
	"github.com/driftfront/driftfront/internal/store"
	"github.com/driftfront/driftfront/transforms"
)

// directSinks returns the sinks that a source feeds without an Optimize between.
func (j *Job) directSinks(source *node) []*node {
	if _, isSource := source.transform.(sourceType); !isSource {
		return nil
	}
	return slices.DeleteFunc(j.consumers(source), func(n *node) bool { _, isSink := n.transform.(sinkType); return !isSink })
}

// snapshotOf returns where a transform keeps its snapshots, if it does.
func snapshotOf(t transformType) store.Location {
	var cfg transforms.ForwardConfig
	switch t := t.(type) {
	case optimize:
		return store.Location{Address: t.Snapshot, Access: t.SnapshotAccess}
	case readFromKafka:
		cfg = t.ForwardConfig
	case readFromFiles:
		cfg = t.ForwardConfig
	case readFromHTTP:
		cfg = t.ForwardConfig
	}
	return store.Location{Address: cfg.Snapshot, Access: cfg.SnapshotAccess}
}

// withSnapshot returns a source that keeps its place in a folder, if it can.
func withSnapshot(source transformType, folder string) transformType {
	switch t := source.(type) {
	case readFromKafka:
		t.Snapshot = folder
		return t
	case readFromFiles:
		t.Snapshot = folder
		return t
	case readFromHTTP:
		t.Snapshot = folder
		return t
	}
	return source
}

// forward adds the sinks that a source feeds directly.
func (j *Job) forward(s beam.Scope, source *node, batches beam.PCollection) error {
	sinks, at := j.directSinks(source), source
	if len(sinks) == 0 {
		return nil
	}
	place := snapshotOf(source.transform)
	cfg := transforms.ForwardConfig{Snapshot: place.Address, SnapshotAccess: place.Access}
	err := transforms.Forward(s, cfg, batches, func(records, rejected beam.PCollection) ([]beam.PCollection, error) {
		written, err := writeRejected(s, j.rejected, rejected)
		receipts := []beam.PCollection{written}
		for i := 0; i < len(sinks) && err == nil; i++ {
			at = sinks[i]
			written, err = at.transform.(sinkType).write(s, at.name, records)
			receipts = append(receipts, written)
		}
		return receipts, err
	})
	if err != nil {
		return j.locate(at, err)
	}
	return nil
}

// checkLoop refuses a sink whose messages the job would read again.
func (j *Job) checkLoop(sink writeToKafka) error {
	for _, n := range j.nodes {
		if source, ok := n.transform.(readFromKafka); ok && source.SameTopic(sink.Connection) {
			return settings.Errorf("topic", "%s reads the topic %q, and would read again what is written to it: write to another", n.name, sink.Topic)
		}
	}
	return nil
}
