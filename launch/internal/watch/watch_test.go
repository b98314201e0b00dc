package watch

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/driftfront/driftfront/optim/scaling"
)

// rig is a topic of 8 partitions, read every second, whose replicas handle 10 a second.
type rig struct {
	*Watcher
	t               *testing.T
	now             time.Time
	topic           Reading
	readErr, actErr error
	calls           []int
}

func newRig(t *testing.T, interval time.Duration) *rig {
	r := &rig{t: t, now: time.Unix(1e9, 0), topic: Reading{Partitions: 8}}
	var err error
	r.Watcher, err = New(Config{
		Policy: scaling.Threshold{Sizing: scaling.Sizing{Interval: interval}}, Service: scaling.Service{Capacity: 10, Min: 1}, Every: time.Second, Replicas: 4,
		Read:   func(context.Context) (Reading, error) { return r.topic, r.readErr },
		Act:    func(_ context.Context, n int) error { r.calls = append(r.calls, n); return r.actErr },
		Report: func(int, Status) {},
	})
	if err != nil {
		t.Fatal(err)
	}
	r.second(0)
	return r
}

func (r *rig) second(written ...int64) {
	for _, n := range written {
		r.now, r.topic.Written = r.now.Add(time.Second), r.topic.Written+n
		r.poll(r.t.Context(), func() time.Time { return r.now })
	}
}

func (r *rig) expect(calls ...int) {
	r.t.Helper()
	if !slices.Equal(r.calls, calls) {
		r.t.Fatalf("the actions were %v, want %v; %+v", r.calls, calls, r.Status())
	}
	r.calls = nil
}

func (r *rig) get(path string, status int, want string) {
	r.t.Helper()
	reply := httptest.NewRecorder()
	r.Handler().ServeHTTP(reply, httptest.NewRequest(http.MethodGet, path, nil))
	if reply.Code != status || !strings.Contains(reply.Body.String(), want) {
		r.t.Errorf("%s gives %d %s, want %d and %s", path, reply.Code, reply.Body, status, want)
	}
}

func TestFollowsTheLoadUpToThePartitions(t *testing.T) {
	r := newRig(t, 2*time.Second)
	r.get("/scale", http.StatusServiceUnavailable, `"stale":true`)
	r.second(20, 60, 50, 70, 900, 900, 900, 900)
	r.expect(6, 8)
	r.get("/scale", http.StatusOK, `"replicas":8`)
	r.topic.Partitions = 12
	r.second(900, 900, 0, 0)
	r.expect(12, 1)
	r.get("/metrics", http.StatusOK, "driftfront_scale_operations_total 19\n")
}

func TestHoldsWhileBlind(t *testing.T) {
	r := newRig(t, 0)
	r.readErr = errors.New("no answer")
	r.second(0, 0, 0)
	r.get("/scale", http.StatusServiceUnavailable, `"problem":"no answer"`)
	r.get("/metrics", http.StatusOK, "driftfront_scale_stale 1\n")
	r.readErr = nil
	r.second(5000, -3000) // a first reading, and then a topic made anew
	r.expect()
	r.second(20)
	r.expect(2)
}

func TestStartsAFirstReplicaBlindOnlyIfThereIsSurelyNone(t *testing.T) {
	r := newRig(t, 0)
	r.status.Current, r.Guessed, r.readErr = 0, true, errors.New("no commits")
	r.second(0)
	r.expect()
	r.Guessed = false
	r.second(0)
	r.expect(1)
}

func TestRetriesAFailedAction(t *testing.T) {
	r := newRig(t, 3*time.Second)
	r.actErr = errors.New("refused")
	r.second(20, 20, 20, 40)
	r.expect(2, 2)
	r.get("/scale", http.StatusOK, `"actionError":"refused"`)
	r.actErr, r.readErr = nil, errors.New("no answer")
	r.second(40, 40)
	r.expect() // not down, while blind
	r.readErr = nil
	r.second(40, 40, 40, 40, 40, 40)
	r.expect(4) // since the failed one may have had its effect
	if s := r.Status(); s.Failures != 2 || s.Current != 4 || s.ActionError != "" {
		t.Errorf("%+v", s)
	}
}

func TestCommand(t *testing.T) {
	for want, words := range map[string][]string{"--replicas=3 $HOME\n": {"echo", "--replicas={replicas}", "$HOME"}, "to 3\n": {"echo", "to"}} {
		var out strings.Builder
		if act, err := Command(words, &out); err != nil || act(t.Context(), 3) != nil || out.String() != want {
			t.Errorf("%v printed %q (%v)", words, out.String(), err)
		}
	}
	if act, _ := Command([]string{"false"}, nil); act(t.Context(), 1) == nil {
		t.Error("a failure went unnoticed")
	}
}
