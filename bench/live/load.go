package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/segmentio/kafka-go"

	"github.com/driftfront/driftfront/schemas"
)

const (
	// warmUp lets Java compile, and the first search converge.
	warmUp = 20 * time.Second
	// requestBytes stays below the broker's limit for a batch.
	requestBytes = 900_000
	sendEvery    = 2 * time.Millisecond
	// sampledFronts of a stage are compared with an offline solve.
	sampledFronts = 7
)

// span is changes that the broker appended at once. They all go to one partition,
// so a change's number is its offset.
type span struct {
	from, to int64
	appended time.Time
}

// front is a result as the broker has it.
type front struct {
	position int64
	appended time.Time
	searched float64
	datum    []byte // only if it is sampled
}

// delay is the milliseconds that some changes took to reach a front.
type delay struct{ changes, millis int64 }

// quantile is over changes, not over batches.
func quantile(delays []delay, q float64) int64 {
	var total int64
	for _, d := range delays {
		total += d.changes
	}
	left := int64(q * float64(total))
	for _, d := range slices.SortedFunc(slices.Values(delays), func(a, b delay) int { return cmp.Compare(a.millis, b.millis) }) {
		if left -= d.changes; left <= 0 {
			return d.millis
		}
	}
	return 0
}

// match gives each change the first front past it.
func match(spans []span, fronts []front) (delays []delay) {
	for _, s := range spans {
		for s.from < s.to {
			for fronts[0].position <= s.from {
				fronts = fronts[1:]
			}
			to := min(s.to, fronts[0].position)
			delays, s.from = append(delays, delay{to - s.from, fronts[0].appended.Sub(s.appended).Milliseconds()}), to
		}
	}
	return delays
}

// load sends a problem's changes to a job, and collects its fronts.
type load struct {
	job     *job
	next    func() schemas.MatrixUpdate
	headers []kafka.Header
	padding int
	sent    int64

	mu          sync.Mutex
	fronts      []front
	sampleEvery time.Duration
	sampled     time.Time
	err         error
}

func newLoad(j *job, p problem, padding int) *load {
	l := &load{job: j, next: p.changes(), padding: padding}
	if padding > 0 {
		l.headers = []kafka.Header{{Key: "padding", Value: make([]byte, padding)}}
	}
	return l
}

// stage is what one rate gave.
type stage struct {
	rate        int     // as sent
	delays      []delay // in the order of the changes
	fronts      []front // the sampled ones
	searchShare float64
}

// hold sends at a rate, and waits for the front with the last change.
func (l *load) hold(ctx context.Context, rate int, duration time.Duration) (s stage, err error) {
	start, first := time.Now(), l.sent
	l.mu.Lock()
	l.fronts, l.sampleEvery, l.sampled = nil, duration/(sampledFronts+1), start
	l.mu.Unlock()
	var spans []span
	for most := int64(requestBytes / (l.padding + 40)); time.Since(start) < duration; {
		due := first + int64(time.Since(start).Seconds()*float64(rate)) - l.sent
		if due > 0 {
			appended, err := l.produce(ctx, min(due, most))
			if err != nil {
				return s, err
			}
			spans = append(spans, appended)
		}
		if due <= most {
			time.Sleep(sendEvery)
		}
	}
	s.rate = int(float64(l.sent-first)/duration.Seconds()/100+0.5) * 100
	for late := time.Now().Add(2 * time.Minute); ; time.Sleep(50 * time.Millisecond) {
		l.mu.Lock()
		fronts, err := l.fronts, l.err
		l.mu.Unlock()
		if n := len(fronts); n > 0 && fronts[n-1].position == l.sent {
			s.delays, s.searchShare = match(spans, fronts), (fronts[n-1].searched-fronts[0].searched)/fronts[n-1].appended.Sub(fronts[0].appended).Seconds()
			s.fronts = slices.DeleteFunc(slices.Clone(fronts), func(f front) bool { return f.datum == nil })
			return s, nil
		} else if err != nil || time.Now().After(late) {
			return s, errors.Join(err, errors.New("the last change has not reached a front"))
		}
	}
}

// records is a kafka.RecordReader that makes changes as they are written.
type records struct {
	load   *load
	left   int64
	buffer []byte
}

func (r *records) ReadRecord() (*kafka.Record, error) {
	if r.left--; r.left < 0 {
		return nil, io.EOF
	}
	r.buffer = r.load.next().AppendAvro(r.buffer[:0])
	return &kafka.Record{Value: kafka.NewBytes(r.buffer), Headers: r.load.headers}, nil
}

func (l *load) produce(ctx context.Context, count int64) (span, error) {
	reply, err := l.job.producer.Produce(ctx, &kafka.ProduceRequest{Topic: l.job.changes, RequiredAcks: kafka.RequireAll, Records: &records{load: l, left: count}})
	if err != nil {
		return span{}, err
	} else if reply.Error != nil || reply.BaseOffset != l.sent {
		return span{}, errors.Join(reply.Error, fmt.Errorf("change %d was given offset %d", l.sent, reply.BaseOffset))
	}
	l.sent += count
	return span{reply.BaseOffset, l.sent, reply.LogAppendTime}, nil
}

func (l *load) receive(ctx context.Context) {
	for l.err == nil {
		fetches := l.job.consumer.PollFetches(ctx)
		l.mu.Lock()
		l.err = fetches.Err()
		for _, record := range fetches.Records() {
			f := front{appended: record.Timestamp}
			var positions map[string]int64
			for _, h := range record.Headers {
				if to := map[string]any{"positions": &positions, "searchSeconds": &f.searched}[h.Key]; to != nil {
					l.err = errors.Join(l.err, json.Unmarshal(h.Value, to))
				}
			}
			if f.position = positions["changes/0"]; f.appended.Sub(l.sampled) > l.sampleEvery {
				f.datum, l.sampled = record.Value, f.appended
			}
			l.fronts = append(l.fronts, f)
		}
		l.mu.Unlock()
	}
}
