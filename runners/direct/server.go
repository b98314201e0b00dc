package direct

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"os"
	"runtime"
	"strings"
	"sync"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/runtime/harness"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/util/hooks"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/prism"

	"github.com/driftfront/driftfront/internal/control"
)

const spareProcessors = 4

// server is the process's Prism job server. Prism offers no way to stop one.
type server struct {
	port     int
	endpoint string
	// exposed, if not nil, is why the port could not be confined to loopback.
	exposed error
}

var startServer = sync.OnceValues(func() (server, error) {
	if !beam.Initialized() {
		beam.Init()
	}
	// The worker is this process. Its logs need no trip to the runner, which
	// fails aloud when a job ends.
	hooks.DisableHook(harness.DefaultRemoteLoggingHook)
	if !debugging() { // after Init, which sets a logger of its own
		slog.SetDefault(slog.New(withoutBeam{slog.Default().Handler()}))
	}
	// Searching threads, and Prism's busy waits, keep Go's processors for 10 ms at
	// a time, which every message between runner and worker would have to sit out.
	runtime.GOMAXPROCS(control.Cores + spareProcessors)
	var err error
	for range 5 {
		var s server
		if s, err = listen(); err == nil {
			return s, nil
		}
	}
	return server{}, fmt.Errorf("starting the runner: %w", err)
})

// listen chooses the port itself, since Prism does not tell which one it took.
func listen() (s server, err error) {
	probe, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return s, err
	}
	s.port, s.endpoint = probe.Addr().(*net.TCPAddr).Port, probe.Addr().String()
	if err := probe.Close(); err != nil {
		return s, err
	}
	defer func() {
		if taken := recover(); taken != nil { // by someone else, in between
			err = fmt.Errorf("%v", taken)
		}
	}()
	if _, err := prism.CreateJobServer(context.Background(), prism.Options{Port: s.port}); err != nil {
		return s, err
	}
	// Prism listens on every interface, without authentication, and a job may
	// name a command to run.
	s.exposed = confine(s.port)
	return s, nil
}

func debugging() bool { return os.Getenv("DRIFTFRONT_DEBUG") != "" }

// withoutBeam drops the log records that Beam makes, and keeps the program's own.
type withoutBeam struct{ slog.Handler }

func (h withoutBeam) Handle(ctx context.Context, r slog.Record) error {
	caller, _ := runtime.CallersFrames([]uintptr{r.PC}).Next()
	if strings.HasPrefix(caller.Function, "github.com/apache/beam/") {
		return nil
	}
	return h.Handler.Handle(ctx, r)
}

func (h withoutBeam) WithAttrs(attrs []slog.Attr) slog.Handler {
	return withoutBeam{h.Handler.WithAttrs(attrs)}
}

func (h withoutBeam) WithGroup(name string) slog.Handler {
	return withoutBeam{h.Handler.WithGroup(name)}
}
