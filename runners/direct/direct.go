// Package direct runs a pipeline in this process, on Beam's Prism runner.
package direct

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/runtime/graphx"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/universal/extworker"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/universal/runnerlib"

	"github.com/driftfront/driftfront/internal/control"
)

// stopTimeout is how long a job has to finish once it is asked to stop.
const stopTimeout = 2500 * time.Millisecond

// Run runs p until it ends, and releases all that it held. When ctx is done the
// sources end, what they have read is applied, the last fronts are published,
// and Run returns nil; if that takes more than 2.5 s, it returns an error.
//
// Beam's own log lines are dropped, unless DRIFTFRONT_DEBUG is set.
func Run(ctx context.Context, p *beam.Pipeline) (err error) {
	job := control.Of(p.Root())
	defer func() { err = errors.Join(err, job.Close()) }()
	job.NeverRestores = true // an error fails the job, and its state goes with it
	server, err := startServer()
	if err != nil {
		return err
	}
	if server.exposed != nil {
		job.Warnf("runner", "the runner's port %s takes commands from other machines too, so keep it behind a firewall: %v", server.endpoint, server.exposed)
	}

	ended := make(chan error, 1)
	go func() { ended <- execute(p, server.endpoint) }()
	var late <-chan time.Time
	for stop := ctx.Done(); ; {
		select {
		case err := <-ended:
			return cmp.Or(job.Err(), brief(err))
		case <-job.Aborted().Done(): // Prism may hang after a DoFn's error
			return job.Err()
		case <-stop:
			job.Stop()
			stop, late = nil, time.After(stopTimeout)
		case <-late:
			return fmt.Errorf("the job did not finish within %v of the stop, so its last results may not have been written", stopTimeout)
		}
	}
}

// execute is Beam's universal runner without its global flags. Its context is
// never canceled: Prism answers that with errors and a send on a closed channel.
func execute(p *beam.Pipeline, endpoint string) error {
	ctx := context.Background()
	edges, _, err := p.Build()
	if err != nil {
		return err
	}
	workers, err := extworker.StartLoopback(ctx, 0)
	if err != nil {
		return err
	}
	defer workers.Stop(ctx) //nolint:errcheck // it is always nil
	environment, err := graphx.CreateEnvironment(ctx, graphx.URNEnvExternal, workers.EnvironmentConfig)
	if err != nil {
		return err
	}
	model, err := graphx.Marshal(edges, &graphx.Options{Environment: environment})
	if err != nil {
		return err
	}
	// No binary is needed; naming one keeps Beam from leaving an empty file behind.
	_, err = runnerlib.Execute(ctx, model, endpoint, &runnerlib.JobOptions{Name: "driftfront", Worker: os.DevNull}, false)
	return err
}

// brief keeps the cause of a runner's error, and drops the dump of the plan.
func brief(err error) error {
	if err == nil || debugging() {
		return err
	}
	text := err.Error()
	if i := strings.Index(text, "panic: "); i >= 0 {
		text, _, _ = strings.Cut(text[i:], " goroutine ")
	} else {
		for _, lead := range []string{"caused by:", "failed:\n"} {
			if i := strings.LastIndex(text, lead); i >= 0 {
				text = text[i+len(lead):]
			}
		}
	}
	text, _, _ = strings.Cut(strings.TrimSpace(text), "\n")
	return fmt.Errorf("the pipeline failed: %.300s (DRIFTFRONT_DEBUG=1 shows more)", text)
}
