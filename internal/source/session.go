package source

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"time"

	"github.com/driftfront/driftfront/internal/control"
	"github.com/driftfront/driftfront/internal/record"
	"github.com/driftfront/driftfront/internal/resume"
	"github.com/driftfront/driftfront/internal/settings"
	"github.com/driftfront/driftfront/schemas"
)

// session is a Reader that runs in the background, between the DoFn's calls too.
type session struct {
	out    *Output
	cancel context.CancelFunc

	token    string
	cursor   cursor
	taken    []schemas.Batch
	size     int
	deferred []schemas.Batch // taken, but past size
	ended    bool
	lastEmit time.Time
	gather   time.Duration
}

// cursor is what a Restriction remembers.
type cursor struct {
	Points     map[int]resume.Point
	Partitions int
}

func (fn *readFn) open(job *control.Job, rest Restriction) (*session, error) {
	reader, err := settings.Unpack[Reader](fn.Reader)
	if err != nil {
		return nil, err
	}
	s := &session{token: rest.Token, cursor: cursor{Points: map[int]resume.Point{}}}
	if s.gather = gatherForState; job.NeverRestores {
		s.gather = gather
	}
	if fn.Size != nil {
		s.size = int(*fn.Size)
	}
	if len(rest.Cursor) > 0 {
		if err := json.Unmarshal(rest.Cursor, &s.cursor); err != nil {
			return nil, err
		}
	} else if fn.Start != nil {
		for partition, point := range *fn.Start {
			point.Position = point.Clone()
			s.cursor.Points[partition] = point
		}
	}
	var ctx context.Context
	ctx, s.cancel = context.WithCancel(job.Stopping())
	s.out = Start(ctx, job, fn.Name, reader, rest, s.cursor.Points)
	return s, nil
}

// await takes the batches that are ready, after waiting for the first.
func (s *session) await(patience time.Duration) {
	defer s.limit()
	if s.taken, s.deferred = s.deferred, nil; len(s.taken) > 0 {
		return
	}
	take := func(b schemas.Batch, ok bool) {
		if s.ended = !ok; ok {
			s.taken = append(s.taken, b)
		}
	}
	if patience > 0 {
		select {
		case b, ok := <-s.out.batches:
			take(b, ok)
			time.Sleep(s.gather - time.Since(s.lastEmit))
		case <-time.After(patience):
		}
	}
	for !s.ended && len(s.taken) < cap(s.out.batches) {
		select {
		case b, ok := <-s.out.batches:
			take(b, ok)
		default:
			return
		}
	}
}

// limit puts off the records past the size. Those of one message stay together.
func (s *session) limit() {
	room := s.size
	for i := 0; i < len(s.taken) && s.size > 0; i++ {
		b := &s.taken[i]
		cut := max(room, 1)
		for cut < len(b.Records) && b.Records[cut].Offset == b.Records[cut-1].Offset {
			cut++
		}
		if room -= len(b.Records); room > 0 {
			continue
		}
		if cut < len(b.Records) {
			rest := *b
			rest.From, rest.Records, rest.First, rest.Marks = b.Records[cut].Offset, b.Records[cut:], false, nil
			b.To, b.Time, b.Records, b.Continues, b.EndsStep, b.EndsTime = rest.From, b.Records[cut-1].Time, b.Records[:cut:cut], true, false, false
			s.deferred = append(s.deferred, rest)
		}
		s.taken, s.deferred = s.taken[:i+1], append(s.deferred, s.taken[i+1:]...)
	}
}

// records counts those of the batches taken.
func (s *session) records() (n int64) {
	for _, b := range s.taken {
		n += int64(len(b.Records))
	}
	return n
}

// drain emits the batches taken, and returns the restriction that is left.
func (s *session) drain(rest Restriction, emit func([]byte)) (Restriction, error) {
	if s.ended && s.out.Err() != nil {
		return rest, s.out.Err()
	}
	if len(s.taken) == 0 && !s.ended {
		return rest, nil
	}
	for _, b := range joinNeighbors(s.taken) {
		emit(b.Encode())
		if b.From < 0 { // of a partition that is idle before its first batch
			continue
		}
		point := s.cursor.Points[b.Partition]
		point.Mark(b)
		point.Offset, point.Time, point.Ahead, point.Unread = b.To, b.Time, max(point.Ahead, b.To), false
		s.cursor.Points[b.Partition], s.cursor.Partitions = point, max(s.cursor.Partitions, b.Partitions)
	}
	done := s.ended && len(s.deferred) == 0
	if done {
		s.emitEndMarkers(emit)
	}
	s.taken, s.token, s.lastEmit = nil, rand.Text(), time.Now()

	var err error
	rest.Token, rest.Done = s.token, done
	rest.Cursor, err = json.Marshal(s.cursor)
	return rest, err
}

// emitEndMarkers also covers a reader that was stopped before it sent anything:
// a marker then says only that the reader has ended.
func (s *session) emitEndMarkers(emit func([]byte)) {
	partitions := max(s.cursor.Partitions, s.out.partitionCount(), s.out.Readers)
	for p := s.out.Reader; p < partitions; p += s.out.Readers {
		marker := schemas.Batch{Source: s.out.name, Partition: p, Partitions: partitions, From: -1, To: -1, Last: true}
		if point, ok := s.cursor.Points[p]; ok && !point.Unread {
			marker.From, marker.To, marker.Time = point.Offset, point.Offset, point.Time
		}
		emit(marker.Encode())
	}
}

// joinNeighbors makes one batch of a partition's small successive ones, since
// each element costs its receiver a write to Beam's state.
func joinNeighbors(batches []schemas.Batch) []schemas.Batch {
	var joined []schemas.Batch
	last, newest := map[int]int{}, map[int]int{}
	for i, b := range batches {
		newest[b.Partition] = i
	}
	for i, b := range batches {
		if record.IsIdle(b) && i < newest[b.Partition] { // no longer true, and the next batch would be late for it
			continue
		}
		if i, ok := last[b.Partition]; ok {
			a := &joined[i]
			if a.Origin == "" && b.Origin == "" && b.Marks == nil && !a.EndsStep && !a.EndsTime && len(a.Records) < BatchRecords {
				b.From, b.First, b.Marks, b.Records = a.From, a.First, a.Marks, append(a.Records, b.Records...)
				*a = b
				continue
			}
		}
		last[b.Partition], joined = len(joined), append(joined, b)
	}
	return joined
}
