package commandio

import (
	"os"
	"testing"
	"time"

	"github.com/driftfront/driftfront/internal/moves"
	"github.com/driftfront/driftfront/internal/sink"
)

func TestAFailedMoveIsMadeLaterFromWhereTheTaskIs(t *testing.T) {
	t.Chdir(t.TempDir())
	script := `test -e ready && echo "$MOVE_TASK $MOVE_FROM $MOVE_TO" >> made && test $MOVE_TASK != never`
	warned := make(chan string, 100)
	opened, err := runner{WriteConfig{Command: []string{"sh", "-c", script}, Directory: ".", Timeout: time.Minute, OnFailure: "retry"}}.
		Open(sink.Env{Warnf: func(format string, _ ...any) { warned <- format }})
	if err != nil {
		t.Fatal(err)
	}
	w := opened.(*writer)
	plan := []moves.Move{{Task: "t", From: "a", To: "b"}, {Task: "t", From: "b", To: "c"}, {Task: "never", From: "a", To: "b"}}
	if err := w.carryOut(t.Context(), "", plan); err != nil {
		t.Fatal(err)
	}
	w.mu.Lock()
	for len(warned) > 0 {
		<-warned
	}
	err = os.WriteFile("ready", nil, 0o600)
	w.mu.Unlock()
	if err != nil {
		t.Fatal(err)
	}
	<-warned
	err = w.Close()
	if made, _ := os.ReadFile("made"); string(made[:min(len(made), 16)]) != "t a c\nnever a b\n" || len(w.owed) != 1 || err == nil {
		t.Errorf("made %q, and %v", made, err)
	}
}
