// Package submit runs a pipeline on any of Beam's job servers, with this process
// as its worker. It is Beam's universal runner without the global flags and the
// log lines, and with the job's own way to stop.
package submit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/runtime/graphx"
	jobpb "github.com/apache/beam/sdks/v2/go/pkg/beam/model/jobmanagement_v1"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/universal/extworker"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/universal/runnerlib"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/util/grpcx"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/driftfront/driftfront/internal/control"
)

const dialTimeout = 10 * time.Second

// Target is where and how a pipeline runs.
type Target struct {
	Endpoint string
	// Name is the job's name on the runner.
	Name string
	// Options are Beam's pipeline options, which the Go SDK has no way to send.
	Options map[string]string
	// StopTimeout is how long the job has to finish once it is asked to stop.
	StopTimeout time.Duration
	// Cancel, if not nil, ends the job on the runner, after Beam has been asked to.
	Cancel func() error
	// StaysUp says that the job must be canceled once its control.Ending is reached.
	StaysUp bool
}

// Run runs p until it ends, and releases all that it held. When ctx is done the
// sources end, and Run returns nil once the last results are written.
func Run(ctx context.Context, p *beam.Pipeline, to Target) (err error) {
	Init()
	job := control.Of(p.Root())
	defer func() { err = errors.Join(err, job.Close()) }()
	conn, err := grpcx.Dial(context.Background(), to.Endpoint, dialTimeout)
	if err != nil {
		return fmt.Errorf("no Beam job server answers at %s", to.Endpoint)
	}
	client := &jobClient{JobServiceClient: jobpb.NewJobServiceClient(conn), options: to.Options, started: make(chan string, 1)}

	ended := make(chan error, 1)
	go func() {
		defer conn.Close()
		ended <- execute(p, client, to.Name)
	}()
	var late, look <-chan time.Time
	if to.StaysUp {
		look = time.Tick(20 * time.Millisecond)
	}
	cancel := func() error {
		if to.Cancel == nil {
			return nil
		}
		client.cancel()
		return to.Cancel()
	}
	for stop := ctx.Done(); ; {
		select {
		case err := <-ended:
			return cmp.Or(job.Err(), brief(err))
		case <-stop:
			job.Stop()
			stop, late = nil, time.After(to.StopTimeout)
		case <-late:
			late = nil
			_ = job.Fail(fmt.Errorf("the job did not finish within %v of the stop, so its last results may not have been written", to.StopTimeout))
		case <-job.Aborted().Done(): // a runner may retry a DoFn's error for ever, or hang on it
			return errors.Join(job.Err(), cancel())
		case <-look:
			if job.Ending().Reached() {
				return cancel()
			}
		}
	}
}

// execute's context is never canceled: Prism answers that with errors and a send
// on a closed channel.
func execute(p *beam.Pipeline, client *jobClient, name string) error {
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
	const binary = os.DevNull // the worker is running already, but Beam must stage something
	if err := runnerlib.UpdateGoEnvironmentWorker(binary, model); err != nil {
		return err
	}
	id, artifacts, token, err := runnerlib.Prepare(ctx, client, model, &runnerlib.JobOptions{Name: name})
	if err == nil {
		token, err = runnerlib.Stage(ctx, id, artifacts, binary, token)
	}
	if err == nil {
		id, err = runnerlib.Submit(ctx, client, id, token)
	}
	if err != nil {
		return err
	}
	client.started <- id
	return runnerlib.WaitForCompletion(ctx, client, id)
}

// jobClient adds options to a job on its way to the server.
type jobClient struct {
	jobpb.JobServiceClient
	options map[string]string
	started chan string
}

func (c *jobClient) Prepare(ctx context.Context, request *jobpb.PrepareJobRequest, opts ...grpc.CallOption) (*jobpb.PrepareJobResponse, error) {
	for name, text := range c.options {
		value := structpb.NewStringValue(text) // numbers too: as doubles they would not fit Java's integers
		if text == "true" || text == "false" {
			value = structpb.NewBoolValue(text == "true")
		}
		request.PipelineOptions.Fields["beam:option:"+name+":v1"] = value
	}
	return c.JobServiceClient.Prepare(ctx, request, opts...)
}

func (c *jobClient) cancel() {
	ctx, done := context.WithTimeout(context.Background(), dialTimeout)
	defer done()
	select {
	case id := <-c.started:
		_, _ = c.Cancel(ctx, &jobpb.CancelJobRequest{JobId: id}) // the job's own error is the one to report
	default:
	}
}
