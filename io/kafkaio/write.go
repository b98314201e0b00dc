package kafkaio

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/segmentio/kafka-go"

	"github.com/driftfront/driftfront/internal/result"
	"github.com/driftfront/driftfront/internal/settings"
	"github.com/driftfront/driftfront/internal/sink"
	"github.com/driftfront/driftfront/schemas"
)

func init() { sink.Register(topicSink{}) }

// maxValueBytes stays below the request size at which a broker, by default,
// closes the connection instead of answering.
const maxValueBytes = 64 << 20

// WriteConfig is the settings of Write.
type WriteConfig struct {
	// Name names the transform; "" means the topic.
	Name string
	Connection
}

// Check reports whether the brokers can be reached. It makes the topic, with the
// cluster's defaults, if it is missing.
func (c WriteConfig) Check(ctx context.Context) error {
	return c.reach(ctx, func(client client, topics []string) error {
		if slices.Contains(topics, c.Topic) {
			return nil
		}
		reply, err := client.CreateTopics(ctx, &kafka.CreateTopicsRequest{
			Topics: []kafka.TopicConfig{{Topic: c.Topic, NumPartitions: -1, ReplicationFactor: -1}},
		})
		if err == nil {
			err = reply.Errors[c.Topic]
		}
		if err != nil && !errors.Is(err, kafka.TopicAlreadyExists) {
			return settings.Errorf("topic", "the topic %q does not exist, and cannot be made: %w", c.Topic, err)
		}
		return nil
	})
}

// Write sends each result of a PCollection<schemas.Result> as a bare Avro
// AlgorithmData, keyed by its problem's key, with its schemas.Provenance in the
// headers. Every message is acknowledged by all in-sync replicas. A front that is
// too large for the broker is thinned until it fits, with a warning. Write
// returns receipts for transforms.Fronts.CommitAfter.
func Write(s beam.Scope, cfg WriteConfig, results beam.PCollection) (beam.PCollection, error) {
	settings.Complete(&cfg)
	cfg.Name = cmp.Or(cfg.Name, cfg.Topic)
	if err := cfg.Validate(); err != nil {
		return beam.PCollection{}, fmt.Errorf("%s: %w", cfg.Name, err)
	}
	return sink.Write(s, cfg.Name, topicSink{cfg}, results)
}

type topicSink struct{ WriteConfig }

func (t topicSink) Open(env sink.Env) (sink.Writer, error) {
	client, err := t.connect()
	return &topicWriter{Connection: t.Connection, client: client, env: env, limit: maxValueBytes}, err
}

type topicWriter struct {
	Connection
	client client
	env    sink.Env
	limit  int // the largest value that the broker may still take
}

func (w *topicWriter) Write(ctx context.Context, m sink.Message) error {
	if m.Result == nil {
		return errors.New("a topic takes results only")
	}
	headers, err := headersOf(m.Result.Provenance)
	r, points := *m.Result, len(m.Result.Objectives)
	for err == nil {
		value := r.AppendAvro(nil)
		if n := len(r.Objectives); len(value) > w.limit && n > 1 {
			r = result.Thin(*m.Result, max(1, min(n-1, n*w.limit/len(value))))
			headers, err = headersOf(r.Provenance)
			continue
		}
		_, err = retry(ctx, w.Connection, w.env.Warnf, func() (any, error) { return nil, w.produce(ctx, r.Key, value, headers) })
		if tooLarge := errors.Is(err, kafka.MessageSizeTooLarge) || errors.Is(err, kafka.RecordListTooLarge); !tooLarge || len(r.Objectives) <= 1 {
			break
		}
		w.limit, err = len(value)*3/4, nil
	}
	if err != nil {
		return fmt.Errorf("writing to the topic %s: %w", w.Topic, err)
	}
	if len(r.Objectives) < points {
		w.env.Warnf("a front of %d points is too large for the topic %s, and was thinned to %d: lower front_size, or raise the topic's max.message.bytes",
			points, w.Topic, len(r.Objectives))
	}
	return nil
}

func (w *topicWriter) produce(ctx context.Context, key string, value []byte, headers []kafka.Header) error {
	count, err := w.client.partitions(ctx, w.Topic)
	if err != nil || count == 0 {
		return cmp.Or(err, error(kafka.LeaderNotAvailable))
	}
	indices := make([]int, count)
	for i := range indices {
		indices[i] = i
	}
	// The empty key is a key too, so that its results stay in order. The hash is Java's.
	keyBytes := append([]byte{}, key...)
	reply, err := w.client.Produce(ctx, &kafka.ProduceRequest{
		Topic: w.Topic, RequiredAcks: kafka.RequireAll,
		Partition: kafka.Murmur2Balancer{Consistent: true}.Balance(kafka.Message{Key: keyBytes}, indices...),
		Records:   kafka.NewRecordReader(kafka.Record{Key: kafka.NewBytes(keyBytes), Value: kafka.NewBytes(value), Headers: headers}),
	})
	if err != nil {
		return err
	}
	return reply.Error
}

// headersOf writes text as it is, and every other field as JSON.
func headersOf(p schemas.Provenance) ([]kafka.Header, error) {
	data, err := json.Marshal(p)
	var fields map[string]json.RawMessage
	if err == nil {
		err = json.Unmarshal(data, &fields)
	}
	var headers []kafka.Header
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		value := []byte(fields[name])
		if text := ""; json.Unmarshal(value, &text) == nil {
			value = append([]byte{}, text...)
		}
		headers = append(headers, kafka.Header{Key: name, Value: value})
	}
	return headers, err
}

func (w *topicWriter) Close() error {
	w.client.close()
	return nil
}
