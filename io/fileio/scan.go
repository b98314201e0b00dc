package fileio

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"iter"
	"os"

	"github.com/driftfront/driftfront/internal/formats"
	"github.com/driftfront/driftfront/internal/source"
	"github.com/driftfront/driftfront/schemas"
)

const (
	// A file of more records is read twice instead of being held in memory.
	heldRecords = 100_000
	// maxUnsorted limits a file that must be sorted, which it is in memory.
	maxUnsorted = 10_000_000
)

// content is the part of a file that is new: its first size bytes, past a line.
type content struct {
	file   *os.File
	format formats.Format
	size   int64
	after  int
}

// records yields the content in the file's order. A fault of the file as a whole
// comes last, as a rejected record.
func (c content) records(ctx context.Context) iter.Seq2[schemas.Record, error] {
	return func(yield func(schemas.Record, error) bool) {
		n := 0
		for r, err := range c.format.File(io.NewSectionReader(c.file, 0, c.size)) {
			if n++; n%source.BatchRecords == 0 && ctx.Err() != nil {
				yield(r, ctx.Err())
				return
			}
			if err != nil {
				r = schemas.Record{Reason: "the file cannot be read: " + err.Error()}
			}
			if (err != nil || r.Line > c.after) && !yield(r, nil) {
				return
			}
		}
	}
}

// survey is what one pass over a content has found.
type survey struct {
	count, lastLine int
	timed, unsorted bool
	broken          bool
	held            []schemas.Record
}

func (c content) survey(ctx context.Context) (survey, error) {
	s := survey{lastLine: c.after}
	var last int64
	horizon := source.Horizon()
	for r, err := range c.records(ctx) {
		if err != nil {
			return s, err
		}
		if s.count++; s.count <= heldRecords {
			s.held = append(s.held, r)
		}
		s.lastLine, s.broken = max(s.lastLine, r.Line), r.Line == 0
		if r.Time != 0 && r.Time <= horizon && r.Reason == "" {
			s.timed, s.unsorted, last = true, s.unsorted || r.Time < last, r.Time
		}
	}
	if s.unsorted && s.count > maxUnsorted {
		reason := fmt.Sprintf("the file has %d records out of time order, more than the limit of %d: sort it, oldest first", s.count, maxUnsorted)
		return survey{count: 1, held: []schemas.Record{{Reason: reason}}}, nil
	}
	return s, nil
}

// inTimeOrder yields the records that s counted.
func (c content) inTimeOrder(ctx context.Context, s survey) (iter.Seq2[schemas.Record, error], error) {
	if s.count > len(s.held) {
		if !s.unsorted {
			return c.records(ctx), nil
		}
		s.held = make([]schemas.Record, 0, s.count)
		for r, err := range c.records(ctx) {
			if err != nil {
				return nil, err
			}
			s.held = append(s.held, r)
		}
	}
	sorted, _ := source.InTimeOrder(s.held)
	return sorted, nil
}

// sum identifies the first size bytes of a file.
func sum(f *os.File, size int64) (string, error) {
	h := sha256.New()
	_, err := io.Copy(h, io.NewSectionReader(f, 0, size))
	return hex.EncodeToString(h.Sum(nil)[:12]), err
}

// endsInLine reports that a text file stops in the middle of a line. Binary
// formats notice for themselves that they are cut short.
func (c content) endsInLine() bool {
	var head, tail [4]byte
	c.file.ReadAt(head[:], 0) //nolint:errcheck // what is not read stays zero, and the survey reports it
	n, _ := c.file.ReadAt(tail[:min(c.size, 2)], max(0, c.size-2))
	last := bytes.TrimRight(tail[:n], "\x00") // UTF-16
	binary := bytes.HasPrefix(head[:], []byte("Obj\x01")) || bytes.HasPrefix(head[:], []byte("\x1f\x8b"))
	return !binary && (len(last) == 0 || !bytes.ContainsAny(last[len(last)-1:], "\n\r]}>"))
}
