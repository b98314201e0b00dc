package pipelines

import (
	"context"
	"errors"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/driftfront/driftfront/internal/control"
	"github.com/driftfront/driftfront/transforms"
)

// Check reaches the servers that the job names, and makes missing output topics.
func (j *Job) Check(ctx context.Context) error {
	for _, n := range j.nodes {
		if t, ok := n.transform.(interface{ Check(context.Context) error }); ok {
			if err := t.Check(ctx); err != nil {
				return j.locate(n, err)
			}
		}
	}
	return nil
}

// Build returns the job's pipeline, to be run once. It claims the snapshot locations
// and, if all is well, removes the output that the job asks to overwrite.
func (j *Job) Build() (*beam.Pipeline, error) { return j.build(false) }

func (j *Job) build(batch bool) (*beam.Pipeline, error) {
	if !beam.Initialized() {
		beam.Init()
	}
	p, s := beam.NewPipelineWithRoot()
	job := control.Of(s)
	job.Batch = batch
	job.Ending().Known = !slices.ContainsFunc(j.nodes, func(n *node) bool {
		if _, isSink := n.transform.(sinkType); !isSink {
			return false
		}
		_, accounted := n.inputs[0].transform.(optimize)
		return !accounted
	})
	release := job.Hold()
	err := j.expand(s)
	if err == nil {
		err = release()
	}
	if err != nil {
		return nil, errors.Join(err, job.Close())
	}
	return p, nil
}

func (j *Job) expand(s beam.Scope) (err error) {
	batches := map[*node]beam.PCollection{}
	for _, n := range j.nodes {
		if t, ok := n.transform.(sourceType); ok {
			if batches[n], err = t.read(s, n.name, j.demand(n)); err != nil {
				return j.locate(n, err)
			}
		}
	}
	for _, n := range j.nodes {
		t, ok := n.transform.(optimize)
		if !ok {
			continue
		}
		var inputs []beam.PCollection
		for _, in := range n.inputs {
			inputs = append(inputs, batches[in])
		}
		t.Name, t.ProblemName = n.name, j.Name
		fronts, err := transforms.Optimize(s, t.OptimizeConfig, inputs...)
		if err != nil {
			return j.locate(n, err)
		}
		written, err := writeRejected(s, t.rejectedPath(j), fronts.Rejected)
		if err != nil {
			return j.locate(n, err)
		}
		receipts := []beam.PCollection{written}
		for _, out := range j.consumers(n) {
			if written, err = out.transform.(sinkType).write(s, out.name, fronts.Results); err != nil {
				return j.locate(out, err)
			}
			receipts = append(receipts, written)
		}
		fronts.CommitAfter(s, receipts...)
	}
	return nil
}

// demand returns the mode that decides whether a source ends: that of the
// consumer which wants the most from it.
func (j *Job) demand(source *node) string {
	mode := transforms.CatchUp
	for _, n := range j.consumers(source) {
		switch n.transform.(optimize).Mode {
		case transforms.Replay:
			mode = transforms.Replay
		case transforms.Live, "":
			return transforms.Live
		}
	}
	return mode
}
