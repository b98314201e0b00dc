// Package cluster lists and stops jobs on a Flink cluster, without their launcher.
package cluster

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/driftfront/driftfront/internal/engine"
)

// Prefix begins the name of each of driftfront's jobs on a runner.
const Prefix = "driftfront-"

const restTimeout = 30 * time.Second

// Flink is a cluster's REST port, as HOST:PORT.
type Flink string

// ParseFlink also takes the URL that Flink prints.
func ParseFlink(address string) Flink {
	return Flink(strings.TrimSuffix(strings.TrimPrefix(address, "http://"), "/"))
}

// Job is a job as Flink lists it.
type Job struct {
	JID, Name, State string
	Started          int64 `json:"start-time"` // Unix milliseconds
}

// Jobs returns driftfront's jobs that have not ended.
func (f Flink) Jobs(ctx context.Context) ([]Job, error) {
	ctx, cancel := context.WithTimeout(ctx, restTimeout)
	defer cancel()
	var overview struct{ Jobs []Job }
	if err := engine.FlinkREST(ctx, http.MethodGet, string(f), "/jobs/overview", &overview); err != nil {
		return nil, fmt.Errorf("cannot reach Flink's REST port at %s: %w", f, err)
	}
	return slices.DeleteFunc(overview.Jobs, func(j Job) bool {
		return !strings.HasPrefix(j.Name, Prefix) || j.State == "CANCELED" || j.State == "FINISHED" || j.State == "FAILED"
	}), nil
}

// Find returns the ID of the job of a run, or "" if that has ended.
func (f Flink) Find(ctx context.Context, run string) (string, error) {
	jobs, err := f.Jobs(ctx)
	for _, job := range jobs {
		if strings.HasSuffix(job.Name, suffix(run)) {
			return job.JID, nil
		}
	}
	return "", err
}

// JobName returns what a runner calls one run of a job.
func JobName(name, run string) string { return strings.TrimSuffix(Prefix+name, "-") + suffix(run) }

func suffix(run string) string { return "-" + strings.ToLower(run[:min(len(run), 8)]) }

// Cancel ends a run's job and waits for that. Beam's Cancel reports success, and
// leaves a job on a cluster running.
func (f Flink) Cancel(run string) error {
	ctx, cancel := context.WithTimeout(context.Background(), restTimeout)
	defer cancel()
	for ; ; time.Sleep(100 * time.Millisecond) {
		id, err := f.Find(ctx, run)
		if err != nil {
			return fmt.Errorf("the job may still be running: %w", err)
		} else if id == "" {
			return nil
		}
		// It may end just now. The next look tells.
		_ = engine.FlinkREST(ctx, http.MethodPatch, string(f), "/jobs/"+id+"?mode=cancel", &struct{}{})
	}
}
