package kafkaio

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/segmentio/kafka-go"
	"golang.org/x/sync/errgroup"

	"github.com/driftfront/driftfront/internal/record"
	"github.com/driftfront/driftfront/schemas"
)

const (
	// requestBytes is half of what a broker takes in one batch by default.
	requestBytes = 512 << 10
	// recordOverhead bounds what Kafka adds to a record's key and value.
	recordOverhead = 48
	// parallelWrites is how many partitions are written at once.
	parallelWrites = 8
	// usualRetention is how long a broker keeps a message by default.
	usualRetention = 7 * 24 * time.Hour
)

// outgoing is a message that can be sent again, which a kafka.Record cannot.
type outgoing struct {
	key, value []byte
	headers    []kafka.Header
	time       time.Time       // zero: the time of sending
	record     *schemas.Record // if it is a general one
}

// size counts the key twice, as a header repeats part of it.
func (m outgoing) size() int { return 2*len(m.key) + len(m.value) + recordOverhead }

// messageOf also returns what decides the partition. Changes that can overwrite
// each other must share one, or their order would be lost: that includes both
// directions of a leg, and the several names that a matrix has. The message key
// is finer, so that compaction drops only what a later message replaces.
func (w *topicWriter) messageOf(r schemas.Record) (m outgoing, place []byte) {
	if r.Time > 0 && w.Timestamps != "now" {
		m.time = time.UnixMilli(r.Time)
	}
	if r.Key != "" {
		m.key, m.headers = []byte(r.Key+","), []kafka.Header{{Key: "key", Value: []byte(r.Key)}}
	}
	var u schemas.MatrixUpdate
	if r.Kind == schemas.KindMatrixUpdate && u.UnmarshalAvro(r.Payload) == nil {
		place = appendLeg([]byte(r.Key), min(u.X, u.Y), max(u.X, u.Y))
		m.key, m.value = appendLeg(append(m.key, u.MatrixIdentifier...), u.X, u.Y), append(w.frame(), r.Payload...)
		return m, place
	}
	m.key, m.value = append(m.key, r.Kind...), r.Payload
	m.headers = append(m.headers, kafka.Header{Key: "type", Value: []byte(r.Kind)})
	var reading schemas.TrafficReading
	var parameter schemas.Parameter
	if r.Kind == schemas.KindTrafficReading && reading.UnmarshalAvro(r.Payload) == nil {
		m.key = append(append(m.key, ','), reading.Link...)
	} else if r.Kind == schemas.KindParameter && parameter.UnmarshalAvro(r.Payload) == nil {
		m.key = append(append(m.key, ','), parameter.Name...)
	}
	return m, m.key
}

func appendLeg(b []byte, x, y int32) []byte {
	b = strconv.AppendInt(append(b, ','), int64(x), 10)
	return strconv.AppendInt(append(b, ','), int64(y), 10)
}

func (w *topicWriter) writeChanges(ctx context.Context, records []schemas.Record) error {
	partitions, err := retry(ctx, w.Connection, w.env.Warnf, func() ([]int, error) { return w.partitions(ctx) })
	if err != nil {
		return err
	}
	dealt := make([][]outgoing, len(partitions))
	stale := time.Now().Add(-usualRetention)
	for i, r := range records {
		var m outgoing
		var place []byte
		if r.Kind != record.Kind {
			m, place = w.messageOf(r)
		} else if m, err = w.recordMessage(&records[i]); err == nil {
			place = m.key
		} else if err := w.env.SetAside(r, err); err != nil {
			return err
		} else {
			continue
		}
		if !w.warnedOfAge && !m.time.IsZero() && m.time.Before(stale) {
			w.warnedOfAge = true
			w.env.Warnf("messages are dated %s, and by default Kafka deletes what is a week old: raise the topic's retention.ms, or set timestamps to now", m.time.UTC().Format(time.DateOnly))
		}
		p := partitionOf(place, partitions)
		dealt[p] = append(dealt[p], m)
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelWrites)
	for p, messages := range dealt {
		if len(messages) > 0 {
			group.Go(func() error { return w.writeInOrder(ctx, p, messages) })
		}
	}
	return group.Wait()
}

// writeInOrder has one request under way at a time, so that a retry can repeat
// messages but never reorder them.
func (w *topicWriter) writeInOrder(ctx context.Context, partition int, messages []outgoing) error {
	for limit := requestBytes; len(messages) > 0; {
		n, size := 0, 0
		for ; n < len(messages) && (n == 0 || size+messages[n].size() <= limit); n++ {
			size += messages[n].size()
		}
		_, err := retry(ctx, w.Connection, w.env.Warnf, func() (any, error) { return nil, w.produce(ctx, partition, messages[:n]...) })
		switch {
		case err == nil:
			messages = messages[n:]
		case isTooLarge(err) && n > 1:
			limit = size / 2
		case isTooLarge(err) && messages[0].record != nil:
			reason := fmt.Errorf("its %d bytes are too many for the topic %s: raise the topic's max.message.bytes", len(messages[0].value), w.Topic)
			if err := w.env.SetAside(*messages[0].record, reason); err != nil {
				return err
			}
			messages = messages[1:]
		case errors.Is(err, kafka.InvalidTimestamp) && dropTimes(messages[:n]):
			w.env.Warnf("the topic %s refuses the times of some changes, which are sent with the present time: see its message.timestamp.after.max.ms and message.timestamp.before.max.ms", w.Topic)
		default:
			return fmt.Errorf("partition %d: %w", partition, err)
		}
	}
	return nil
}

// dropTimes clears the times that are in the future or, if none is, all. It
// reports whether there were any.
func dropTimes(messages []outgoing) (dropped bool) {
	for _, after := range []time.Time{time.Now(), {}} {
		for i, m := range messages {
			if m.time.After(after) {
				messages[i].time, dropped = time.Time{}, true
			}
		}
		if dropped {
			break
		}
	}
	return dropped
}
