package shard

import (
	"cmp"
	"slices"

	"github.com/driftfront/driftfront/internal/resume"
	"github.com/driftfront/driftfront/schemas"
)

// Stamp orders changes whatever their arrival: the higher one wins.
type Stamp struct {
	// Time is the highest event time so far in the partition.
	Time      int64
	Source    string
	Partition int
	Offset    int64
}

func (a Stamp) compare(b Stamp) int {
	switch {
	case a.Time != b.Time:
		return cmp.Compare(a.Time, b.Time)
	case a.Source != b.Source:
		return cmp.Compare(a.Source, b.Source)
	default:
		return cmp.Or(cmp.Compare(a.Partition, b.Partition), cmp.Compare(a.Offset, b.Offset))
	}
}

// Place is how far a shard has consumed one partition.
type Place struct {
	Source    string
	Partition int
	resume.Position
}

// partition turns shuffled and repeated batches into one run of records.
type partition struct {
	Place
	known    bool  // Place means something
	active   bool  // the source has the partition in this run
	received int64 // the end of the run so far
	queue    []schemas.Batch
	early    []schemas.Batch // past a gap
	ended    bool
}

func (p *partition) add(b schemas.Batch) {
	p.early = append(p.early, b)
	for {
		i := slices.IndexFunc(p.early, func(b schemas.Batch) bool {
			return b.First || b.From < 0 || p.known && b.From <= p.received
		})
		if i < 0 {
			return
		}
		b = p.early[i]
		p.early = slices.Delete(p.early, i, i+1)
		p.ended = p.ended || b.Last
		if b.From < 0 { // the source ended before it knew its offsets
			continue
		}
		if !p.known {
			p.known, p.received, p.Offset = true, b.From, b.From
		}
		repeated := b.To <= p.received && b.From < b.To
		if repeated || b.To < p.received {
			continue
		}
		fresh, _ := slices.BinarySearchFunc(b.Records, p.received, func(r schemas.Record, offset int64) int {
			return cmp.Compare(r.Offset, offset)
		})
		b.Records, b.From = b.Records[fresh:], p.received
		p.received, p.queue = b.To, append(p.queue, b)
	}
}

// head is the stamp of what comes next, or a lower bound if that is yet to arrive.
func (p *partition) head() Stamp {
	stamp := Stamp{Time: p.Time, Source: p.Source, Partition: p.Partition, Offset: p.Offset}
	if len(p.queue) == 0 {
		return stamp
	}
	switch b := &p.queue[0]; {
	case len(b.Records) == 0:
		stamp.Time = max(stamp.Time, b.Time)
	case b.Records[0].Reason == "":
		stamp.Time, stamp.Offset = max(stamp.Time, b.Records[0].Time), b.Records[0].Offset
	default:
		stamp.Offset = b.Records[0].Offset
	}
	return stamp
}

// item is a record or, if that is nil, the end of a batch.
type item struct {
	stamp  Stamp
	record *schemas.Record
	batch  *schemas.Batch
}

func (p *partition) pop() item {
	it := item{stamp: p.head(), batch: &p.queue[0]}
	p.Time = it.stamp.Time
	p.Mark(*it.batch)
	it.batch.Marks = nil
	if len(it.batch.Records) == 0 {
		p.Offset = it.batch.To
		if p.queue = p.queue[1:]; len(p.queue) == 0 {
			p.queue = nil
		}
		return it
	}
	it.record, it.batch.Records = &it.batch.Records[0], it.batch.Records[1:]
	p.Offset = it.record.Offset + 1
	return it
}

// inbox holds what a shard has received and not yet consumed.
type inbox struct {
	inputs     int
	sizes      map[string]int // partitions, of each source heard from
	partitions []*partition
}

func (in *inbox) partition(source string, index int) *partition {
	i, found := slices.BinarySearchFunc(in.partitions, Stamp{Source: source, Partition: index}, func(p *partition, s Stamp) int {
		return Stamp{Source: p.Source, Partition: p.Partition}.compare(s)
	})
	if !found {
		in.partitions = slices.Insert(in.partitions, i, &partition{Place: Place{Source: source, Partition: index}})
	}
	return in.partitions[i]
}

func (in *inbox) add(b schemas.Batch) {
	if in.sizes == nil {
		in.sizes = map[string]int{}
	}
	for in.sizes[b.Source] < max(b.Partitions, b.Partition+1) {
		in.partition(b.Source, in.sizes[b.Source]).active = true
		in.sizes[b.Source]++
	}
	in.partition(b.Source, b.Partition).add(b)
}

// complete reports that nothing more will be received.
func (in *inbox) complete() bool {
	return len(in.sizes) >= in.inputs && !slices.ContainsFunc(in.partitions, func(p *partition) bool { return p.active && !p.ended })
}

// next returns the partition to consume from. In order, that is the one with
// the lowest stamp, whose queue may be empty; otherwise any with a queue.
func (in *inbox) next(ordered bool) (next *partition) {
	if ordered && len(in.sizes) < in.inputs {
		return nil
	}
	var least Stamp
	for _, p := range in.partitions {
		if len(p.queue) > 0 && !ordered {
			return p
		}
		if ordered && p.active && (len(p.queue) > 0 || !p.ended) {
			if head := p.head(); next == nil || head.Time < least.Time { // partitions are sorted
				next, least = p, head
			}
		}
	}
	return next
}

func (in *inbox) ready(ordered bool) bool {
	p := in.next(ordered)
	return p != nil && len(p.queue) > 0
}

// unconsumed returns batches that bring a restored inbox to the state of this one.
func (in *inbox) unconsumed() (batches [][]byte) {
	for _, p := range in.partitions {
		if !p.active {
			continue
		}
		hello := schemas.Batch{Source: p.Source, Partition: p.Partition, Partitions: in.sizes[p.Source], From: -1, To: -1, Last: p.ended}
		for _, b := range slices.Concat([]schemas.Batch{hello}, p.queue, p.early) {
			if len(b.Records) == 0 && b.From < p.Offset && b.To == p.Offset {
				b.From = b.To // only its end is left, and that is no repeat
			}
			batches = append(batches, b.Encode())
		}
	}
	return batches
}

func (in *inbox) restore(saved *State) error {
	for _, place := range saved.Places {
		p := in.partition(place.Source, place.Partition)
		p.Position, p.received, p.known = place.Clone(), place.Offset, true
	}
	for _, data := range saved.Unconsumed {
		b, err := schemas.DecodeBatch(data)
		if err != nil {
			return err
		}
		in.add(b)
	}
	return nil
}
