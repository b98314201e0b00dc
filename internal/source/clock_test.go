package source

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/driftfront/driftfront/internal/control"
	"github.com/driftfront/driftfront/internal/record"
	"github.com/driftfront/driftfront/schemas"
)

func TestOneAbsurdTimeMovesNoClock(t *testing.T) {
	const s, year = 1000, 31_536_000_000
	for name, c := range map[string]struct{ times, want []int64 }{
		"ahead":         {[]int64{year, year + s, 9 * year, year + 2*s}, []int64{0, year + s, year + s, year + 2*s}},
		"first":         {[]int64{9 * year, year, year + s}, []int64{0, year, year + s}},
		"behind":        {[]int64{year, year, 5, year + s}, []int64{0, year, year, year + s}},
		"a true pause":  {[]int64{year, year, 2 * year, 2*year + s}, []int64{0, year, year, 2*year + s}},
		"sparse":        {[]int64{year, year + 60*s, year + 120*s, year + 180*s}, []int64{0, year, year + 60*s, year + 180*s}},
		"after a pause": {[]int64{year, year + s, 2 * year, 2 * year, 2*year + 3600*s, 2*year + s}, []int64{0, year + s, year + s, 2 * year, 2 * year, 2*year + s}},
	} {
		var clock eventClock
		var progress int64
		var got []int64
		for _, time := range c.times {
			progress = clock.advance(progress, time)
			got = append(got, progress)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

type silentReader struct{}

func (silentReader) Timing() Timing { return Timing{Idle: time.Second, FollowClock: true} }

func (silentReader) Run(ctx context.Context, out *Output) error {
	err := out.Send(ctx, schemas.Batch{To: 1, Records: []schemas.Record{{Kind: record.Kind, Payload: record.Pack(50_000, []byte("{}"))}}})
	<-ctx.Done()
	return err
}

func TestASilentPartitionSaysSoAndMayFollowTheClock(t *testing.T) {
	job := control.StandIn()
	defer job.Close()
	synctest.Test(t, func(t *testing.T) {
		batches := Start(t.Context(), job, "in", silentReader{}, Restriction{Readers: 1}, nil).Batches()
		<-batches
		for _, want := range []int64{51_000, 52_000} {
			if b := <-batches; !record.IsIdle(b) || b.From != 1 || b.To != 1 || b.Time != want {
				t.Errorf("got %+v, want an idle batch at %d", b, want)
			}
		}
	})
}
