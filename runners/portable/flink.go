package portable

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/driftfront/driftfront/internal/engine"
)

const restTimeout = 30 * time.Second

// flinkOptions are what a stream needs on Flink.
var flinkOptions = map[string]string{
	// Without it no bundle is ever closed by time, though the job runs as a stream.
	"streaming":              "true",
	"max_bundle_time_mills":  "10",
	"checkpointing_interval": "2000",
	"parallelism":            "1",
}

// A job with checkpoints stays up after its input has ended. With this option it
// ends, but its sources are then draining from the start, which holds up checkpoints.
const endsByItself = "shutdown_sources_after_idle_ms"

type flinkJob struct{ JID, Name, State string }

func flinkJobs(ctx context.Context, master string) ([]flinkJob, error) {
	ctx, cancel := context.WithTimeout(ctx, restTimeout)
	defer cancel()
	var overview struct{ Jobs []flinkJob }
	if err := engine.FlinkREST(ctx, http.MethodGet, master, "/jobs/overview", &overview); err != nil {
		return nil, fmt.Errorf("cannot reach Flink's REST port at %s: %w", master, err)
	}
	return overview.Jobs, nil
}

// cancelOnCluster ends a job and waits for that. Beam's Cancel reports success,
// and leaves a job on a cluster running.
func cancelOnCluster(master, name string) error {
	ctx, cancel := context.WithTimeout(context.Background(), restTimeout)
	defer cancel()
	for running := true; running; time.Sleep(100 * time.Millisecond) {
		jobs, err := flinkJobs(ctx, master)
		if running = false; err != nil {
			return fmt.Errorf("the job %s may still be running: %w", name, err)
		}
		for _, job := range jobs {
			if job.Name == name && job.State != "CANCELED" && job.State != "FINISHED" && job.State != "FAILED" {
				running = true
				// It may end just now. The next look tells.
				_ = engine.FlinkREST(ctx, http.MethodPatch, master, "/jobs/"+job.JID+"?mode=cancel", &struct{}{})
			}
		}
	}
	return nil
}
