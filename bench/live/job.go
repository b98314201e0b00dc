package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kgo"
)

// job is driftfront between two topics of its own.
type job struct {
	cmd      *exec.Cmd
	stop     func() error
	dir      string
	changes  string
	fronts   string
	producer *kafka.Client
	// consumer is not kafka-go, which gives the producer's time in place of the broker's.
	consumer *kgo.Client
}

// startJob returns when the job has published its first front.
func startJob(ctx context.Context, broker, runner string, p problem) (_ *job, err error) {
	j := &job{producer: &kafka.Client{Addr: kafka.TCP(broker), Transport: &kafka.Transport{MetadataTTL: time.Second}}}
	if j.dir, err = os.MkdirTemp("", "driftfront-live-"); err != nil {
		return nil, err
	}
	j.changes, j.fronts = filepath.Base(j.dir)+"-changes", filepath.Base(j.dir)+"-fronts"
	for _, topic := range []string{j.changes, j.fronts} {
		reply, err := j.producer.CreateTopics(ctx, &kafka.CreateTopicsRequest{Topics: []kafka.TopicConfig{{
			Topic: topic, NumPartitions: 1, ReplicationFactor: 1, ConfigEntries: []kafka.ConfigEntry{
				{ConfigName: "message.timestamp.type", ConfigValue: "LogAppendTime"}, {ConfigName: "file.delete.delay.ms", ConfigValue: "0"},
			},
		}}})
		if err != nil || reply.Errors[topic] != nil {
			return nil, fmt.Errorf("making a topic: %w %v", err, reply)
		}
	}
	type object = map[string]any
	text, err := json.Marshal(object{"pipeline": object{"transforms": []object{
		{"name": "changes", "type": "ReadFromKafka", "config": object{"brokers": broker, "topic": j.changes}},
		{"name": "plan", "type": "Optimize", "input": "changes", "config": object{"problem": p.config, "snapshot": "state"}},
		{"name": "fronts", "type": "WriteToKafka", "input": "plan", "config": object{"brokers": broker, "topic": j.fronts}},
	}}})
	path := filepath.Join(j.dir, "job.yaml")
	if err := errors.Join(err, os.WriteFile(path, text, 0o644)); err != nil {
		return nil, err
	}
	if j.consumer, err = kgo.NewClient(kgo.SeedBrokers(broker), kgo.ConsumeTopics(j.fronts)); err != nil {
		return nil, err
	}
	var said strings.Builder
	j.cmd = exec.Command(*binary, append([]string{"run", path, "--runner", runner}, strings.Fields(*flags)...)...)
	j.cmd.Stderr = &said
	if err := j.cmd.Start(); err != nil {
		return nil, err
	}
	j.stop = sync.OnceValue(func() error {
		if err := errors.Join(j.cmd.Process.Signal(os.Interrupt), j.cmd.Wait()); err != nil {
			return fmt.Errorf("%w: %s", err, said.String()[max(0, said.Len()-1000):])
		}
		return nil
	})
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute) // the engine may have to be downloaded
	defer cancel()
	if err := j.consumer.PollFetches(ctx).Err(); err != nil {
		return nil, errors.Join(fmt.Errorf("no first front: %w", err), j.close())
	}
	return j, nil
}

func (j *job) close() error {
	err := j.stop()
	j.consumer.Close()
	_, deleted := j.producer.DeleteTopics(context.Background(), &kafka.DeleteTopicsRequest{Topics: []string{j.changes, j.fronts}})
	return errors.Join(err, deleted, os.RemoveAll(j.dir))
}
