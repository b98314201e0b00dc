// Package resume describes how far a source has been read.
package resume

import (
	"maps"

	"github.com/driftfront/driftfront/schemas"
)

// Position is a place in one partition of a source. Snapshots store it.
type Position struct {
	// Offset is the first offset not yet consumed, and Time the highest event
	// time before it.
	Offset, Time int64
	// Marks accumulates the marks of the batches so far.
	Marks map[string]string
}

// Mark adds a batch's marks.
func (p *Position) Mark(b schemas.Batch) {
	for key, value := range b.Marks {
		if p.Marks == nil {
			p.Marks = map[string]string{}
		}
		if p.Marks[key] = value; value == "" {
			delete(p.Marks, key)
		}
	}
}

// Clone returns a copy with marks of its own.
func (p Position) Clone() Position {
	p.Marks = maps.Clone(p.Marks)
	return p
}

// Point is where a source starts reading one partition for several consumers.
type Point struct {
	// Position has the offset and time of the consumer that is furthest behind,
	// and the marks of the one furthest ahead.
	Position
	// Ahead is the offset of the consumer furthest ahead.
	Ahead int64
	// Unread says that some consumer has not seen the partition at all.
	Unread bool
}

// Merge returns a point for each partition that any consumer knows.
func Merge(consumers []map[int]Position) map[int]Point {
	points := map[int]Point{}
	for _, positions := range consumers {
		for partition, p := range positions {
			point, known := points[partition]
			if !known || p.Offset < point.Offset {
				point.Offset, point.Time = p.Offset, p.Time
			}
			if !known || p.Offset > point.Ahead {
				point.Ahead, point.Marks = p.Offset, p.Marks
			}
			points[partition] = point
		}
	}
	for partition, point := range points {
		for _, positions := range consumers {
			if _, known := positions[partition]; !known {
				point.Offset, point.Time, point.Unread = 0, 0, true
			}
		}
		points[partition] = point
	}
	return points
}
