package stage

import (
	"fmt"
	"slices"
)

// Done reports that all inputs have ended.
func (o *Ordered) Done() bool { return o.at.Done }

// Backlog counts all records that wait for other partitions.
func (o *Ordered) Backlog() int { return o.merge.waiting }

// Replace puts another operator in the place of the one so far. It is told the
// watermark at the next chance.
func (o *Ordered) Replace(step Step) { o.step, o.at.Watermark = step, 0 }

// Rewire gives the operator other inputs: for each, kept has the number that it had so
// far, or -1 for a new one. It returns batches as Receive does.
func (o *Ordered) Rewire(kept []int, unbounded []bool, outputs []string) ([][]Batch, error) {
	before, out, old := o.at, newCollector(o.step.Name, outputs), o.merge
	out.place = o.place
	err := o.flush(kept, out)
	o.merge = &merge{Unbounded: unbounded, waiting: old.waiting}
	for _, l := range old.Lanes {
		if l.Input = slices.Index(kept, l.Input); l.Input >= 0 {
			o.merge.Lanes = append(o.merge.Lanes, l)
		}
	}
	for input := range kept {
		o.merge.lane(input, 0)
	}
	if err == nil {
		err = o.work(out)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", o.step.Name, err)
	}
	batches := make([][]Batch, len(outputs))
	o.at.Begun = true
	for i, output := range outputs {
		batches[i] = o.cut(SourceName(o.step.Name, output), before, out.items[i])
	}
	return batches, nil
}

// flush takes the records that wait in the inputs that are not kept out of turn. Time
// stands still meanwhile, so that they make no other record late.
func (o *Ordered) flush(kept []int, out *collector) error {
	for _, l := range o.merge.Lanes {
		if slices.Contains(kept, l.Input) {
			continue
		}
		for o.input = l.Input; l.waiting > 0; {
			item := o.step.sift(o.merge.pop(l))
			if item.Place.Progress = o.at.Progress; IsRejection(item) {
				out.pass(item)
			} else {
				o.pending = append(o.pending, item)
			}
		}
		if err := o.advance(o.at.Progress, out); err != nil {
			return err
		}
	}
	return nil
}
