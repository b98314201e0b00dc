package route

import (
	"encoding/binary"
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/driftfront/driftfront/optim"
)

func seal(body []byte) []byte {
	return binary.LittleEndian.AppendUint32(slices.Clone(body), crc32.ChecksumIEEE(body))
}

func TestRestoreRefuses(t *testing.T) {
	p := scattered(t, 15, 2)
	source := NewSearch(p, optim.Options{})
	step(t, source, 1e6)
	good, _ := source.Snapshot()
	body := good[:len(good)-crc32.Size]
	changed := copyOf(t, p)
	tour := source.Front(1).Variables[0]
	changed.Apply([]optim.Change{Update{"0", 0, int(tour[1]), 0.5}})

	for _, c := range []struct {
		problem *Problem
		data    []byte
		want    string
	}{
		{p, nil, "damaged"},
		{p, good[:len(good)/2], "damaged"},
		{p, slices.Concat(good[:40], []byte{good[40] ^ 1}, good[41:]), "damaged"},
		{p, seal(body[:len(body)/2]), "damaged"},
		{p, seal(append(slices.Clone(body), 0)), "damaged"},
		{p, seal(slices.Concat([]byte{14}, body[1:])), "version 7"},
		{scattered(t, 16, 2), good, "15 stops"},
		{scattered(t, 15, 3), good, "2 objectives"},
		{changed, good, "other costs"},
	} {
		o := NewSearch(c.problem, optim.Options{})
		before, _ := o.Snapshot()
		if err := o.Restore(c.data); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
		if after, _ := o.Snapshot(); !slices.Equal(before, after) {
			t.Errorf("%s: the search changed", c.want)
		}
	}
}

// Damage that the checksum misses must be refused too, or else be harmless.
func TestRestoreSurvivesDamageUnderTheChecksum(t *testing.T) {
	p, rng := scattered(t, 12, 2), rand.New(rand.NewPCG(1, 1))
	o := NewSearch(p, optim.Options{})
	step(t, o, 1e6)
	good, _ := o.Snapshot()
	for i := range 400 {
		body := slices.Clone(good[:len(good)-crc32.Size])
		at := rng.IntN(len(body))
		if i < 100 {
			at = i // the counters
		}
		body[at] = byte(rng.Uint32())
		if o.Restore(seal(body)) == nil {
			check(t, o.Apply(nil))
			step(t, o, 1)
			checkFront(t, p, o.Front(0))
		}
	}
}

func TestSnapshotIsCompact(t *testing.T) {
	o := NewSearch(scattered(t, 100, 2), optim.Options{})
	step(t, o, 10e6)
	snapshot, _ := o.Snapshot()
	if points := len(o.Front(0).Objectives); len(snapshot) > 50*points {
		t.Errorf("%d bytes for %d tours of 100 stops", len(snapshot), points)
	}
}
