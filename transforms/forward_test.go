package transforms

import (
	"crypto/rand"
	"encoding/json"
	"maps"
	"slices"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/state"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/testing/ptest"
	"pgregory.net/rapid"

	"github.com/driftfront/driftfront/internal/control"
	"github.com/driftfront/driftfront/internal/sink"
	"github.com/driftfront/driftfront/schemas"
)

// The DoFns are driven as a remote runner might: through Beam's state, with every
// element shuffled and some repeated.
func TestAForwardedPlaceNeverPassesWhatIsUnwritten(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		job := control.Find(rand.Text())
		defer job.Close()
		from := rapid.Int64Range(0, 33).Draw(rt, "resumed at")
		forward := &forwardFn{Job: job.ID, Name: "in", Offsets: map[int]int64{0: from}, State: state.MakeValueState[[]byte]("relay")}
		keep := &keepFn{Job: job.ID, Name: "in", ParcelSinks: []string{"a", "b"}, RejectionSinks: []string{"bad"}, State: state.MakeValueState[[]byte]("place")}
		m := &memory{values: map[string]any{}}

		var all []news
		var passed []int64
		upTo := map[string][]int64{} // by sink, the last offset of each of its messages
		sent := func(to string, sequence, offset int64) {
			all, upTo[to] = append(all, news{Receipt: &control.Receipt{Sink: to, Sequence: sequence}}), append(upTo[to], offset)
		}
		for _, i := range rapid.Permutation([]int{0, 0, 1, 1, 2}).Draw(rt, "batches") {
			_, encoded := step(i, "")
			err := forward.ProcessElement(t.Context(), m, 0, encoded, func(p sink.Parcel) {
				b, _ := schemas.DecodeBatch(p.Batch)
				for _, r := range b.Records {
					passed = append(passed, r.Offset)
				}
				sent("a", p.Sequence, passed[len(passed)-1])
				sent("b", p.Sequence, passed[len(passed)-1])
			}, func(r schemas.Rejections) {
				passed = append(passed, r.Records[0].Offset)
				sent("bad", r.Sequence, r.Records[0].Offset)
			}, func(p progress) { all = append(all, news{Step: &p}) })
			if err != nil {
				rt.Fatal(err)
			}
		}
		if len(passed) != int(33-from) || !slices.IsSorted(passed) || len(passed) > 0 && passed[0] != from {
			rt.Fatalf("from %d it passed %v", from, passed)
		}

		written, k := map[string]int64{}, keeper{}
		for _, n := range rapid.Permutation(slices.Concat(all, all)).Draw(rt, "news") {
			element, _ := json.Marshal(n)
			if err := keep.ProcessElement(m, "", element); err != nil || json.Unmarshal(m.values["place"].([]byte), &k) != nil {
				rt.Fatal(err)
			}
			if n.Receipt != nil {
				written[n.Receipt.Sink] = max(written[n.Receipt.Sink], n.Receipt.Sequence)
			}
			for to, offsets := range upTo {
				if unwritten := offsets[written[to]:]; len(unwritten) > 0 && k.Places[0].Offset > unwritten[0] {
					rt.Fatalf("the place is %d, and %s has yet to write %d", k.Places[0].Offset, to, unwritten[0])
				}
			}
		}
		if from < 33 && k.Places[0].Offset != 33 {
			rt.Fatalf("the place ends at %d", k.Places[0].Offset)
		}
	})
}

func TestBeamsCountersComeFromTheDoFns(t *testing.T) {
	p, s := beam.NewPipelineWithRoot()
	var batches [][]byte
	for i := range 3 {
		_, encoded := step(i, "")
		batches = append(batches, encoded)
	}
	optimize(t, s, OptimizeConfig{}, beam.CreateList(s, batches))
	metrics, got := ptest.RunAndValidate(t, p).Metrics().AllMetrics(), map[string]int64{}
	for _, c := range metrics.Counters() {
		got[c.Name()] += c.Result()
	}
	if want := map[string]int64{"changes_applied": 30, "changes_rejected": 3, "results": 4}; !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	for _, g := range metrics.Gauges() {
		got[g.Name()] = g.Result().Value
	}
	if _, hasLag := got["lag"]; !hasLag || got["front_size"] < 1 || got["front_hypervolume_ppm"] < 1 {
		t.Errorf("the gauges are %v", got)
	}
}
