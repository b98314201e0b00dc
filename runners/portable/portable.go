// Package portable runs pipelines on Apache Flink and Apache Spark, through
// Beam's job servers. The worker is this process, so the engine's task managers
// or executors must be on this machine.
package portable

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/driftfront/driftfront/internal/control"
	"github.com/driftfront/driftfront/internal/engine"
	"github.com/driftfront/driftfront/internal/submit"
)

// The engines.
const (
	Flink = "flink"
	Spark = "spark"
)

// stopTimeout allows for a stop that comes while the engine is still starting the job.
const stopTimeout = time.Minute

// Config says where pipelines run.
type Config struct {
	// Engine is Flink or Spark.
	Engine string
	// Endpoint is a running job server, as HOST:PORT. With "" one is started, which
	// needs a JDK and, the first time, Maven.
	Endpoint string
	// Master is the cluster: Flink's REST port as HOST:PORT, or a Spark master's
	// URL. With "" a job server that is started has an engine inside it.
	Master string
	// Options are Beam pipeline options, such as parallelism. They replace those
	// that driftfront sets.
	Options map[string]string
	// Progress, if not nil, is told of downloads and starts.
	Progress func(line string)
}

// Runner is a job server that takes one pipeline after another.
type Runner struct {
	cfg   Config
	local *engine.Engine
}

// Open starts the job server, unless the Config names one.
func Open(ctx context.Context, cfg Config) (*Runner, error) {
	start, ok := map[string]func(context.Context, string, engine.Options) (*engine.Engine, error){Flink: engine.Flink, Spark: engine.Spark}[cfg.Engine]
	if !ok {
		return nil, fmt.Errorf("the engine must be %s or %s, not %q", Flink, Spark, cfg.Engine)
	}
	r := &Runner{cfg: cfg}
	if cfg.Endpoint == "" {
		var err error
		if r.local, err = start(ctx, cfg.Master, engine.Options{Progress: cfg.Progress}); err != nil {
			return nil, err
		}
		r.cfg.Endpoint = r.local.Address
	}
	return r, nil
}

// Close stops the job server, if Open started it.
func (r *Runner) Close() error {
	if r.local == nil {
		return nil
	}
	return r.local.Close()
}

// flinkOptions are what a stream needs on Flink.
var flinkOptions = map[string]string{
	// Without it no bundle is ever closed by time, though the job runs as a stream.
	"streaming":             "true",
	"max_bundle_time_mills": "10",
	// Without checkpoints nothing is restored, and sources are resumed in a busy loop.
	"checkpointing_interval": "2000",
	// Otherwise a job with checkpoints stays up after its sources have ended.
	"shutdown_sources_after_idle_ms": "0",
	// Raised later, the vertex that holds Impulse would start a second reader.
	"parallelism": "1",
}

// Run is direct.Run on the engine. Spark takes only bounded pipelines, such as
// those of pipelines.Job.BuildBatch.
func (r *Runner) Run(ctx context.Context, p *beam.Pipeline) error {
	to := submit.Target{
		Endpoint: r.cfg.Endpoint, Name: "driftfront-" + rand.Text()[:8], StopTimeout: stopTimeout,
		Options: map[string]string{}, Abandon: func() {},
	}
	if r.cfg.Engine == Flink {
		maps.Copy(to.Options, flinkOptions)
	}
	maps.Copy(to.Options, r.cfg.Options)
	if r.local == nil {
		return submit.Run(ctx, p, to)
	}
	job := control.Of(p.Root())
	defer context.AfterFunc(r.local.Failed, func() { _ = job.Fail(context.Cause(r.local.Failed)) })()
	err := submit.Run(ctx, p, to)
	return cmp.Or(context.Cause(r.local.Failed), err)
}
