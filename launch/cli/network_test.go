//go:build integration

package cli

import (
	"path/filepath"
	"testing"
	"time"
)

func TestPythonNetworkHearsTheRattle(t *testing.T) {
	type alarm struct{ Machine, Until int64 }
	job := must(filepath.Abs("../../examples/network/job.yaml"))
	t.Chdir(t.TempDir())
	alarms := decodeLines[alarm](t, must(product(t.Context(), "run", job).Output()))
	onset := time.Date(2026, 1, 1, 0, 0, 10, 0, time.UTC).UnixMilli()
	for i, got := range alarms {
		if want := (alarm{1, onset + 995 + 1000*int64(i)}); got != want {
			t.Errorf("got %v, want %v", got, want)
		}
	}
	if len(alarms) != 10 {
		t.Errorf("got %d alarms, want one for each of the last 10 seconds", len(alarms))
	}
}
