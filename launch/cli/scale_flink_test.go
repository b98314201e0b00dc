//go:build integration

package cli

import (
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/driftfront/driftfront/internal/cluster"
	"github.com/driftfront/driftfront/internal/engine"
	"github.com/driftfront/driftfront/internal/sourcetest"
)

func TestEngineClusterIsRescaledWithTheLoad(t *testing.T) {
	flink := must(engine.FlinkCluster(t.Context(), engine.Options{Adaptive: true}))
	t.Cleanup(func() { must(0, flink.Close()) })
	f := newFleet(t, "")
	save("job.yaml", strings.Replace(string(must(os.ReadFile("job.yaml"))), "readers: 2", "readers: 2, group: planner", 1))
	id := startDetached(t, "job.yaml", "--runner", "flink", "--master", flink.Address, "--workers", "process", "--option", "max_parallelism=2")
	f.send(1000)
	f.arrive()

	job := must(cluster.Flink(flink.Address).Jobs(t.Context()))[0]
	// runsWith sends changes until the job has been rescaled, and waits for their fronts.
	runsWith := func(parallelism, changes int) {
		t.Helper()
		sourcetest.Eventually(t, "a rescaled job", func() bool {
			f.send(changes)
			var reply struct {
				State    string
				Vertices []struct {
					Name, Status string
					Parallelism  int
				}
			}
			must(0, engine.FlinkREST(t.Context(), http.MethodGet, flink.Address, "/jobs/"+job.JID, &reply))
			var others []int
			for _, v := range reply.Vertices {
				if !strings.HasPrefix(v.Name, "Source") {
					others = append(others, v.Parallelism)
				} else if v.Parallelism > 1 {
					t.Fatalf("%s was rescaled", v.Name)
				}
			}
			return reply.State == "RUNNING" && slices.Equal(slices.Compact(others), []int{parallelism})
		})
	}
	w := startWatch(t, "--job", "job.yaml", "--master", flink.Address, "--capacity", "100",
		"--with", "interval=1s", "--with", "hold=4s", "--with", "catch_up=1s")
	runsWith(2, 20)
	// The load goes on until the two workers have published, so that they have state to hand back.
	for epoch := f.last[vans[0]].Epoch; f.last[vans[0]].Epoch == epoch; f.read() {
		f.send(20)
	}
	f.arrive()
	runsWith(1, 0)
	f.send(1000)
	f.arrive()
	if s := w.status(); s.Operations < 2 || s.Failures > 0 || f.last[vans[0]].Epoch < 3 {
		t.Errorf("%+v, at epoch %d", s, f.last[vans[0]].Epoch)
	}
	w.stop()
	succeed(t, "stop", id)
	noWorkerIsLeft(t)
	f.compare()
}
