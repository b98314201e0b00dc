package kafkaio

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/segmentio/kafka-go"
	"golang.org/x/sync/errgroup"

	"github.com/driftfront/driftfront/internal/settings"
	"github.com/driftfront/driftfront/internal/source"
	"github.com/driftfront/driftfront/internal/spell"
)

func init() { source.Register(topicReader{}) }

// ReadConfig is the settings of Read.
type ReadConfig struct {
	// Name identifies the source in positions and snapshots; "" means the topic.
	Name string
	Connection

	Format  string `json:"format" default:"matrix-updates" enum:"$format" doc:"What the messages hold. A header named type marks one of another kind, as a bare Avro datum."`
	Start   string `json:"start" default:"earliest" doc:"Where to begin a partition that no snapshot knows: earliest, latest, or a time such as 2026-03-21T08:00:00Z."`
	Until   string `json:"until" enum:"end,stopped" doc:"When to stop reading: at the end that the topic has when the job starts, or when the job is stopped. The default is end in replay and catch-up."`
	Readers int    `json:"readers" default:"1" min:"1" max:"256" doc:"The readers that share the partitions, which a runner may place on different workers."`
}

// Validate checks the settings without reaching a broker.
func (c ReadConfig) Validate() error {
	settings.Complete(&c)
	_, errFormat := source.Format(c.Format)
	_, errStart := c.startAt()
	return cmp.Or(c.Connection.Validate(), errFormat, errStart)
}

// startAt returns the start as Kafka's ListOffsets wants it.
func (c ReadConfig) startAt() (int64, error) {
	switch c.Start {
	case "earliest":
		return kafka.FirstOffset, nil
	case "latest":
		return kafka.LastOffset, nil
	}
	t, err := time.Parse(time.RFC3339, c.Start)
	if err != nil {
		return 0, settings.Errorf("start", "%w, or a time such as 2026-03-21T08:00:00Z", spell.Unknown("position", c.Start, []string{"earliest", "latest"}))
	}
	return max(t.UnixMilli(), 0), nil
}

// Check reports whether the brokers can be reached and have the topic. A running
// source waits for them instead.
func (c ReadConfig) Check(ctx context.Context) error {
	return c.reach(ctx, func(_ client, topics []string) error {
		if slices.Contains(topics, c.Topic) {
			return nil
		}
		if near := spell.Nearest(c.Topic, topics); near != "" {
			return settings.Errorf("topic", "the topic %q does not exist: did you mean %q?", c.Topic, near)
		}
		return settings.Errorf("topic", "the topic %q does not exist, or this user may not see it", c.Topic)
	})
}

// Read returns the changes in a topic, as a PCollection<[]byte> of encoded
// schemas.Batch. It is a splittable DoFn that keeps its offsets in its
// restriction and joins no consumer group. A record's time is its message's,
// and its key is the header "key": jMetalSP's message keys are random.
func Read(s beam.Scope, cfg ReadConfig) (beam.PCollection, error) {
	settings.Complete(&cfg)
	cfg.Name = cmp.Or(cfg.Name, cfg.Topic)
	if err := cfg.Validate(); err != nil {
		return beam.PCollection{}, fmt.Errorf("%s: %w", cfg.Name, err)
	}
	return source.Read(s, source.Info{Name: cfg.Name, Unbounded: cfg.Until != "end", Readers: cfg.Readers}, topicReader{cfg})
}

// topicReader is the source.Reader of a ReadConfig.
type topicReader struct{ ReadConfig }

func (r topicReader) Run(ctx context.Context, out *source.Output) error {
	format, errFormat := source.Format(r.Format)
	start, errStart := r.startAt()
	client, errClient := r.connect()
	if err := errors.Join(errFormat, errStart, errClient); err != nil {
		return err
	}
	defer client.close()

	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		for next := out.Reader; ; start = kafka.FirstOffset { // partitions added later are all news
			count, err := retry(ctx, r.Connection, out.Warnf, func() (int, error) { return client.partitions(ctx, r.Topic) })
			if err != nil {
				return err
			}
			for out.SetPartitions(count); next < count; next += out.Readers {
				p := &partition{ReadConfig: r.ReadConfig, index: next, start: start, partitions: count, client: client, format: format, out: out}
				group.Go(func() error { return p.run(ctx) })
			}
			if r.Until == "end" {
				return nil
			}
			if err := source.Sleep(ctx, metadataEvery); err != nil {
				return err
			}
		}
	})
	return group.Wait()
}

func (c client) partitions(ctx context.Context, topic string) (int, error) {
	cluster, err := c.Metadata(ctx, &kafka.MetadataRequest{Topics: []string{topic}})
	if err != nil {
		return 0, err
	}
	return len(cluster.Topics[0].Partitions), cluster.Topics[0].Error
}
