package snapshot

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func commit(t *testing.T, s Shard, number int64) string {
	name := must(s.Stage(1, number, fmt.Append(nil, "state ", number)))
	if err := s.Commit(name); err != nil {
		t.Fatal(err)
	}
	return s.path(name + committed)
}

func TestOnlyCommittedStatesCount(t *testing.T) {
	s := Of(t.TempDir(), 0)
	must(s.NextEpoch())
	early := must(s.Stage(1, 1, []byte("staged")))
	if got := must(s.Latest(t.Errorf)); got != nil {
		t.Fatalf("got %q before any commit", got)
	}
	for number := range int64(10) {
		commit(t, s, 2+number)
	}
	if err := s.Commit(early); err != nil {
		t.Fatal(err)
	}
	if got, left := must(s.Latest(t.Errorf)), must(os.ReadDir(string(s))); string(got) != "state 11" || len(left) != keep+1 {
		t.Errorf("got %q, and the folder has %v", got, left)
	}
}

func TestDamageFallsBackAndSaysSo(t *testing.T) {
	s := Of(t.TempDir(), 0)
	must(s.NextEpoch())
	older, newer := commit(t, s, 1), commit(t, s, 2)
	data := must(os.ReadFile(newer))
	data[len(data)-1] ^= 1
	must(0, os.WriteFile(newer, data, 0o644))

	var warning string
	warnf := func(format string, args ...any) { warning = fmt.Sprintf(format, args...) }
	if got := must(s.Latest(warnf)); string(got) != "state 1" || !strings.Contains(warning, newer) {
		t.Errorf("got %q with the warning %q", got, warning)
	}
	must(0, os.Truncate(older, 5))
	if _, err := s.Latest(warnf); err == nil {
		t.Error("nothing whole is left, and that passed for a fresh start")
	}
	data[len(magic)+3]++
	must(0, os.WriteFile(newer, data, 0o644))
	if _, err := s.Latest(warnf); err == nil || !strings.Contains(err.Error(), "newer driftfront") {
		t.Errorf("a later format: %v", err)
	}
}

func TestEpochsRiseEvenIfTheirFileIsLost(t *testing.T) {
	s := Of(t.TempDir(), 0)
	first, second := must(s.NextEpoch()), must(s.NextEpoch())
	must(0, s.Commit(must(s.Stage(second, 1, nil))))
	must(0, os.Remove(s.path("epoch")))
	if third := must(s.NextEpoch()); first != 1 || second != 2 || third != 3 {
		t.Errorf("epochs %d, %d, %d", first, second, third)
	}
}

func TestOneJobAtATime(t *testing.T) {
	dir := t.TempDir()
	first := must(Lock(dir))
	if _, err := Lock(dir); err == nil {
		t.Error("a second job got the folder")
	}
	first.Close()
	must(Lock(dir)).Close()
}
