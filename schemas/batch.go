package schemas

import (
	"fmt"
	"maps"
	"slices"

	"github.com/driftfront/driftfront/internal/wire"
)

const batchVersion = 1

// Batch is a run of records from one partition of a source. Changes travel
// through a pipeline as encoded batches, because Beam's cost for each element
// is far above the cost of a change.
//
// Batches may arrive in any order and more than once: their ranges let the
// receiver put them in order and skip repeats.
type Batch struct {
	Source string
	// Partition is one of the source's Partitions, counted from 0.
	Partition, Partitions int
	// The batch accounts for every offset from From up to but not including To,
	// whether or not a record has it.
	From, To int64
	// End is where the partition ended when the batch was read, or 0 if that is
	// not known. It serves only to measure lag.
	End int64
	// Time is the highest event time in the partition up to To.
	Time int64
	// Origin names the file or URL that the records came from, if any.
	Origin  string
	Records []Record
	// Marks is what the source needs, beside offsets, to resume. Snapshots keep
	// the last value under each key; an empty value removes its key.
	Marks map[string]string

	// First says that no earlier range of the partition will come, and Last
	// that no later one will.
	First, Last bool
	// EndsStep says that a replay step ends with this batch. EndsTime says that
	// no more records of its Time will come.
	EndsStep, EndsTime bool
	// Continues says that the next batch belongs with this one, and follows at once.
	Continues bool
}

// Encode returns the batch as an element of a PCollection<[]byte>.
func (b Batch) Encode() []byte {
	out := wire.AppendLong(make([]byte, 0, 64+32*len(b.Records)), batchVersion)
	out = wire.AppendBytes(wire.AppendBytes(out, b.Source), b.Origin)
	for _, v := range []int64{int64(b.Partition), int64(b.Partitions), b.From, b.To, b.End, b.Time} {
		out = wire.AppendLong(out, v)
	}
	for _, v := range []bool{b.First, b.Last, b.EndsStep, b.EndsTime, b.Continues} {
		out = wire.AppendBool(out, v)
	}
	out = wire.AppendArray(out, slices.Sorted(maps.Keys(b.Marks)), func(out []byte, key string) []byte {
		return wire.AppendBytes(wire.AppendBytes(out, key), b.Marks[key])
	})
	// Neighbors are alike, so each record is written as its difference from the last.
	var last Record
	return wire.AppendArray(out, b.Records, func(out []byte, r Record) []byte {
		out = wire.AppendLong(out, r.Offset-last.Offset)
		out = wire.AppendLong(out, r.Time-last.Time)
		out = wire.AppendLong(out, int64(r.Line-last.Line))
		alike := r.Key == last.Key && r.Kind == last.Kind && r.Reason == last.Reason
		if out = wire.AppendBool(out, alike); !alike {
			out = wire.AppendBytes(wire.AppendBytes(wire.AppendBytes(out, r.Key), string(r.Kind)), r.Reason)
		}
		last = r
		return wire.AppendBytes(out, r.Payload)
	})
}

// DecodeBatch reads what Encode wrote. The payloads share data.
func DecodeBatch(data []byte) (Batch, error) {
	r := wire.NewReader(data)
	if v := r.Long(); v != batchVersion {
		return Batch{}, fmt.Errorf("not a batch of changes in version %d", batchVersion)
	}
	b := Batch{
		Source: r.Text(), Origin: r.Text(),
		Partition: r.Int(), Partitions: r.Int(), From: r.Long(), To: r.Long(), End: r.Long(), Time: r.Long(),
		First: r.Bool(), Last: r.Bool(), EndsStep: r.Bool(), EndsTime: r.Bool(), Continues: r.Bool(),
	}
	for _, mark := range wire.Array(r, func(r *wire.Reader) [2]string { return [2]string{r.Text(), r.Text()} }) {
		if b.Marks == nil {
			b.Marks = map[string]string{}
		}
		b.Marks[mark[0]] = mark[1]
	}
	var rec Record
	b.Records = wire.Array(r, func(r *wire.Reader) Record {
		rec.Offset += r.Long()
		rec.Time += r.Long()
		rec.Line += int(r.Long())
		if alike := r.Bool(); !alike {
			rec.Key, rec.Kind, rec.Reason = r.Text(), Kind(r.Text()), r.Text()
		}
		rec.Payload = r.Bytes()
		return rec
	})
	if err := r.Close(); err != nil {
		return Batch{}, fmt.Errorf("damaged batch of changes: %w", err)
	}
	return b, nil
}
