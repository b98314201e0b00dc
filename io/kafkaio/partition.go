package kafkaio

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"
	"github.com/segmentio/kafka-go/protocol/listoffsets"

	"github.com/driftfront/driftfront/internal/formats"
	"github.com/driftfront/driftfront/internal/source"
	"github.com/driftfront/driftfront/schemas"
)

const (
	// fetchBytes is shared by the partitions. A larger batch still comes whole.
	fetchBytes = 2 << 20
	fetchWait  = time.Second
	// fetchGap lets a trickle of messages gather between two fetches.
	fetchGap = 5 * time.Millisecond
)

// partition reads one partition of a topic.
type partition struct {
	ReadConfig
	index, partitions int
	start             int64
	client            client
	decoder           formats.Format
	out               *source.Output

	next, end, highWatermark int64
}

func (p *partition) run(ctx context.Context) error {
	if err := p.seek(ctx); err != nil {
		return err
	}
	marks := map[string]string{topicMark: p.Topic, partitionsMark: strconv.Itoa(p.partitions)}
	if err := p.out.Send(ctx, schemas.Batch{Partition: p.index, From: p.next, To: p.next, Marks: marks}); err != nil {
		return err
	}
	for p.next < p.end {
		started := time.Now()
		got, err := retry(ctx, p.Connection, p.out.Warnf, func() (fetched, error) { return p.fetch(ctx) })
		if errors.Is(err, kafka.OffsetOutOfRange) {
			got, err = p.lost(ctx)
		}
		if err != nil {
			return fmt.Errorf("partition %d of %s: %w", p.index, p.Topic, err)
		}
		p.highWatermark = max(p.highWatermark, got.highWatermark)
		for len(got.records) > source.BatchRecords {
			cut := source.BatchRecords
			for cut < len(got.records) && got.records[cut].Offset == got.records[cut-1].Offset {
				cut++ // a message is never split
			}
			if err := p.send(ctx, got.records[cut-1].Offset+1, got.records[:cut:cut]); err != nil {
				return err
			}
			got.records = got.records[cut:]
		}
		if got.next > p.next {
			if err := p.send(ctx, got.next, got.records); err != nil {
				return err
			}
		}
		if p.next >= got.highWatermark {
			time.Sleep(fetchGap - time.Since(started))
		}
	}
	return nil
}

func (p *partition) send(ctx context.Context, to int64, records []schemas.Record) error {
	b := schemas.Batch{Partition: p.index, From: p.next, To: to, End: min(p.highWatermark, p.end), Records: records}
	p.next = to
	return p.out.Send(ctx, b)
}

// seek finds where to begin and where to end.
func (p *partition) seek(ctx context.Context) (err error) {
	if p.end = math.MaxInt64; p.Until == "end" {
		if p.end, err = p.offsetAt(ctx, kafka.LastOffset); err != nil {
			return err
		}
	}
	point, resumed := p.out.Start(p.index)
	if resumed && point.Offset > p.end {
		return p.errPastEnd(point.Offset)
	}
	if resumed && !point.Unread {
		p.next = point.Offset
		return nil
	}
	if p.next, err = p.offsetAt(ctx, p.start); p.next < 0 && err == nil { // no message is that recent
		p.next, err = p.offsetAt(ctx, kafka.LastOffset)
	}
	if resumed && p.start == kafka.LastOffset {
		p.next = min(p.next, point.Ahead) // no consumer may miss what came meanwhile
	}
	return err
}

// offsetAt uses the protocol directly: Client.ListOffsets files its answer by the
// timestamp in the reply, which is the same for the first and the last offset.
func (p *partition) offsetAt(ctx context.Context, timestamp int64) (int64, error) {
	return retry(ctx, p.Connection, p.out.Warnf, func() (int64, error) {
		ctx, cancel := context.WithTimeout(ctx, requestTimeout)
		defer cancel()
		reply, err := p.client.transport.RoundTrip(ctx, p.client.Addr, &listoffsets.Request{ReplicaID: -1, Topics: []listoffsets.RequestTopic{{
			Topic:      p.Topic,
			Partitions: []listoffsets.RequestPartition{{Partition: int32(p.index), CurrentLeaderEpoch: -1, Timestamp: timestamp}},
		}}})
		if err != nil {
			return 0, err
		}
		topics := reply.(*listoffsets.Response).Topics
		if len(topics) == 0 || len(topics[0].Partitions) == 0 {
			return 0, protocol.ErrNoPartition
		}
		if code := topics[0].Partitions[0].ErrorCode; code != 0 {
			return 0, kafka.Error(code)
		}
		return topics[0].Partitions[0].Offset, nil
	})
}

func (p *partition) errPastEnd(offset int64) error {
	return fmt.Errorf("offset %d is past the end of partition %d: if the topic was made anew, start with a new snapshot folder", offset, p.index)
}

// lost accounts for the offsets that retention has removed.
func (p *partition) lost(ctx context.Context) (fetched, error) {
	first, err := p.offsetAt(ctx, kafka.FirstOffset)
	if err != nil {
		return fetched{}, err
	}
	if first <= p.next {
		return fetched{}, p.errPastEnd(p.next)
	}
	reason := fmt.Sprintf("offsets %d to %d of partition %d were deleted before they were read", p.next, first-1, p.index)
	p.out.Warnf("%s", reason)
	return fetched{records: []schemas.Record{{Offset: p.next, Reason: reason}}, next: first}, nil
}

// fetched is the records from the partition's next offset up to next.
type fetched struct {
	records             []schemas.Record
	next, highWatermark int64
}

func (p *partition) fetch(ctx context.Context) (fetched, error) {
	reply, err := p.client.Fetch(ctx, &kafka.FetchRequest{
		Topic: p.Topic, Partition: p.index, Offset: p.next,
		MinBytes: 1, MaxBytes: max(fetchBytes/int64(p.partitions), 64<<10), MaxWait: fetchWait,
	})
	if err == nil {
		err = reply.Error
	}
	if err != nil {
		return fetched{}, err
	}
	got := fetched{next: p.next, highWatermark: reply.HighWatermark}
	for {
		message, err := reply.Records.ReadRecord()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return fetched{}, err
		}
		value, err := protocol.ReadAll(message.Value)
		for _, part := range []protocol.Bytes{message.Key, message.Value} {
			if part != nil {
				part.Close()
			}
		}
		if err != nil {
			return fetched{}, err
		}
		// The broker sends whole batches, so earlier records come too.
		if message.Offset >= got.next && message.Offset < p.end {
			got.records, got.next = p.appendRecords(got.records, message, value), message.Offset+1
		} else if message.Offset >= p.end {
			got.next = p.end
		}
	}
	// The batch that holds the offset came, but no record has it: it belongs to a
	// transaction's marker, or was compacted away.
	if stream, ok := reply.Records.(*protocol.RecordStream); ok && len(stream.Records) > 0 && got.next == p.next {
		got.next++
	}
	return got, nil
}

func (p *partition) appendRecords(records []schemas.Record, message *kafka.Record, value []byte) []schemas.Record {
	var key, kind string
	for _, h := range message.Headers {
		switch {
		case strings.EqualFold(h.Key, "key"):
			key = string(h.Value)
		case strings.EqualFold(h.Key, "type"):
			kind = string(h.Value)
		}
	}
	first := len(records)
	decoded, err := p.decode(kind, value, message.Headers)
	if err != nil {
		decoded = []schemas.Record{{Payload: value, Reason: err.Error()}}
	}
	records = append(records, decoded...)
	// A message is one event, at the time it states or else was sent.
	var stated int64
	for _, r := range records[first:] {
		if len(records) == first+1 || r.Time <= source.Horizon() {
			stated = max(stated, r.Time)
		}
	}
	for i := range records[first:] {
		r := &records[first+i]
		r.Offset, r.Time, r.Key = message.Offset, cmp.Or(stated, max(message.Time.UnixMilli(), 0)), cmp.Or(r.Key, key)
	}
	return records
}

// decode reads a message whose header "type", if it has one, is kind.
func (p *partition) decode(kind string, value []byte, headers []kafka.Header) (_ []schemas.Record, err error) {
	if p.Format == formats.Records {
		kind = "" // the header is the sender's own
	}
	switch {
	case p.Format != fronts && kind != "" && kind != p.Format:
		return []schemas.Record{{Kind: schemas.Kind(kind), Payload: value}}, nil
	case p.Format == fronts || kind == "":
		if value, err = p.unframe(value); err != nil {
			return nil, err
		}
	}
	if p.Format == fronts {
		r, err := frontRecord(value, headers)
		return []schemas.Record{r}, err
	}
	// A bare update that begins with a zero would name no matrix.
	if p.Format == "matrix-updates" && isFramed(value) && new(schemas.MatrixUpdate).UnmarshalAvro(value[frameBytes:]) == nil {
		return nil, errFramed
	}
	records := p.decoder.Message(value)
	if p.Format == formats.Records && p.Framing != confluent && isFramed(value) && len(records) == 1 && records[0].Reason != "" {
		records[0].Reason += "; if it has the framing of Confluent's schema registry, set framing to confluent"
	}
	return records, nil
}
