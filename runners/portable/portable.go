// Package portable runs pipelines on Apache Flink and Apache Spark, through
// Beam's job servers. The worker is this process, so the engine's task managers
// or executors must be on this machine.
package portable

import (
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"strings"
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
	if cfg.Engine == Flink && cfg.Master != "" {
		cfg.Master = strings.TrimSuffix(strings.TrimPrefix(cfg.Master, "http://"), "/")
		if _, err := flinkJobs(ctx, cfg.Master); err != nil {
			return nil, err
		}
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

// Run is direct.Run on the engine. Spark takes only bounded pipelines, such as
// those of pipelines.Job.Batches.
func (r *Runner) Run(ctx context.Context, p *beam.Pipeline) error {
	job := control.Of(p.Root())
	to := submit.Target{
		Endpoint: r.cfg.Endpoint, Name: "driftfront-" + rand.Text()[:8], StopTimeout: stopTimeout,
		Options: map[string]string{}, Cancel: func() error { return nil },
	}
	if r.cfg.Engine == Flink {
		maps.Copy(to.Options, flinkOptions)
		if r.cfg.Master != "" {
			to.Options["flink_master"] = r.cfg.Master
			to.Cancel = func() error { return cancelOnCluster(r.cfg.Master, to.Name) }
		}
		// Only a job that is certain to be ended may stay up.
		if to.StaysUp = job.Ending().Known && (r.local != nil || r.cfg.Master != ""); !to.StaysUp {
			to.Options[endsByItself] = "0"
		}
	}
	maps.Copy(to.Options, r.cfg.Options)
	if r.local != nil {
		defer context.AfterFunc(r.local.Failed, func() { _ = job.Fail(context.Cause(r.local.Failed)) })()
	}
	return submit.Run(ctx, p, to)
}
