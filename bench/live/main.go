// Live measures a running job from outside: it sends matrix updates through a
// Kafka broker at a steady rate, and times each from its sending to the arrival
// of the first front that includes it. It reads /proc, so it needs Linux.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/driftfront/driftfront/catalog"
	"github.com/driftfront/driftfront/internal/settings"
	"github.com/driftfront/driftfront/io/kafkaio"
	"github.com/driftfront/driftfront/optim/dispatch"
	"github.com/driftfront/driftfront/schemas"
)

var (
	binary   = flag.String("binary", "bin/driftfront", "the program to measure")
	broker   = flag.String("broker", "localhost:9092", "a Kafka broker, on which two topics are made")
	rate     = flag.Int("rate", 10_000, "changes a second")
	duration = flag.Duration("duration", 30*time.Second, "how long to send")
	idle     = flag.Duration("idle", 0, "how long to wait afterwards before measuring the idle job for 10 s; 0 skips that")
	threads  = flag.Int("threads", 0, "the job's threads setting")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	if err := run(flag.Args()); err != nil {
		log.Fatal(err)
	}
}

// problem is the route in the given files, or else a generated city.
func problem(files []string) (*dispatch.Problem, any, error) {
	var definition catalog.Problem = catalog.City{Stops: 100, Seed: 1}
	config := map[string]any{"type": "city", "stops": 100}
	if len(files) > 0 {
		var r catalog.Route
		for i, name := range files {
			data, err := settings.ReadFile(name)
			if err == nil {
				files[i], err = filepath.Abs(name)
			}
			if err != nil {
				return nil, nil, err
			}
			r.Files = append(r.Files, catalog.File{Name: name, Data: data})
		}
		definition, config = r, map[string]any{"type": "route", "files": files}
	}
	p, err := definition.Load()
	if err != nil {
		return nil, nil, err
	}
	return p.(*dispatch.Problem), config, nil
}

func startJob(dir, in, out string, problem any) (*exec.Cmd, error) {
	type object = map[string]any
	job, err := json.Marshal(object{"pipeline": object{"transforms": []object{
		{"name": "changes", "type": "ReadFromKafka", "config": object{"brokers": *broker, "topic": in}},
		{"name": "plan", "type": "Optimize", "input": "changes", "config": object{"problem": problem, "threads": *threads, "snapshot": "state"}},
		{"name": "fronts", "type": "WriteToKafka", "input": "plan", "config": object{"brokers": *broker, "topic": out}},
	}}})
	path := filepath.Join(dir, "job.yaml")
	if err := errors.Join(err, os.WriteFile(path, job, 0o644)); err != nil {
		return nil, err
	}
	cmd := exec.Command(*binary, "run", path)
	return cmd, cmd.Start()
}

func run(files []string) error {
	p, config, err := problem(files)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "driftfront-live-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	in, out := filepath.Base(dir)+"-changes", filepath.Base(dir)+"-fronts"
	for _, topic := range []string{in, out} {
		if err := (kafkaio.WriteConfig{Connection: kafkaio.Connection{Brokers: []string{*broker}, Topic: topic}}).Check(context.Background()); err != nil {
			return err
		}
	}
	client, err := kgo.NewClient(kgo.SeedBrokers(*broker), kgo.DefaultProduceTopic(in), kgo.ConsumeTopics(out),
		kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.MaxBufferedRecords(1<<20), kgo.ProducerLinger(time.Millisecond))
	if err != nil {
		return err
	}
	defer client.Close()
	job, err := startJob(dir, in, out, config)
	if err != nil {
		return err
	}
	defer job.Process.Kill() //nolint:errcheck // it has usually ended

	ctx, cancel := context.WithTimeout(context.Background(), *duration+time.Minute)
	defer cancel()
	if err := client.PollFetches(ctx).Err(); err != nil {
		return fmt.Errorf("no first front: %w", err)
	}
	cpu, start := cpuTime(job), time.Now()
	l := ledger{total: int64(float64(*rate) * duration.Seconds())}
	go l.send(ctx, client, p)
	if err := l.receive(ctx, client); err != nil {
		return err
	}
	took := time.Since(start)
	slices.Sort(l.delays)
	quantile := func(q float64) time.Duration {
		return l.delays[int(q*float64(len(l.delays)-1))].Round(time.Millisecond)
	}
	fmt.Printf("%d changes a second for %v: p50 %v, p99 %v, worst %v; %.0f fronts a second; %.0f%% of the time in search; %.0f%% of a core; at most %s\n",
		*rate, *duration, quantile(0.5), quantile(0.99), quantile(1), float64(l.fronts)/took.Seconds(),
		100*l.searched/took.Seconds(), 100*(cpuTime(job)-cpu).Seconds()/took.Seconds(), peakMemory(job))

	if *idle > 0 {
		time.Sleep(*idle)
		cpu = cpuTime(job)
		time.Sleep(10 * time.Second)
		fmt.Printf("idle after %v: %.1f%% of a core\n", *idle, 10*(cpuTime(job)-cpu).Seconds())
	}
	start = time.Now()
	err = errors.Join(job.Process.Signal(os.Interrupt), job.Wait())
	fmt.Printf("stopped in %v\n", time.Since(start).Round(time.Millisecond))
	return err
}

// ledger matches the changes sent with the fronts that include them. All go to
// one partition, so a change's number is its offset.
type ledger struct {
	total int64
	mu    sync.Mutex
	sent  []time.Time

	delays   []time.Duration
	fronts   int
	searched float64
}

// send moves random cells of the second matrix by up to 10% around their first values.
func (l *ledger) send(ctx context.Context, client *kgo.Client, p *dispatch.Problem) {
	random, start := rand.New(rand.NewPCG(1, 1)), time.Now()
	for n := int64(0); n < l.total; time.Sleep(2 * time.Millisecond) {
		for now := time.Now(); n < min(l.total, int64(now.Sub(start).Seconds()*float64(*rate))); n++ {
			x, y := random.IntN(p.Stops()), random.IntN(p.Stops())
			u := schemas.MatrixUpdate{MatrixIdentifier: "COST", X: int32(x), Y: int32(y), Value: p.Cost(1, x, y) * (0.9 + 0.2*random.Float64())}
			l.mu.Lock()
			l.sent = append(l.sent, now)
			l.mu.Unlock()
			client.Produce(ctx, &kgo.Record{Value: u.AppendAvro(nil)}, nil) // one that is lost keeps receive from ending
		}
	}
}

func (l *ledger) receive(ctx context.Context, client *kgo.Client) error {
	for int64(len(l.delays)) < l.total {
		fetches := client.PollFetches(ctx)
		if err := fetches.Err(); err != nil {
			return fmt.Errorf("only %d of %d changes reached a front: %w", len(l.delays), l.total, err)
		}
		now := time.Now()
		for _, record := range fetches.Records() {
			var positions map[string]int
			for _, h := range record.Headers {
				if to := map[string]any{"positions": &positions, "searchSeconds": &l.searched}[h.Key]; to != nil {
					if err := json.Unmarshal(h.Value, to); err != nil {
						return err
					}
				}
			}
			l.mu.Lock()
			for l.fronts++; len(l.delays) < positions["changes/0"]; {
				l.delays = append(l.delays, now.Sub(l.sent[len(l.delays)]))
			}
			l.mu.Unlock()
		}
	}
	return nil
}

func procFile(job *exec.Cmd, name string) string {
	data, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", job.Process.Pid, name))
	if err != nil {
		log.Fatal(err)
	}
	return string(data)
}

// cpuTime adds utime and stime, which are in hundredths of a second.
func cpuTime(job *exec.Cmd) time.Duration {
	_, rest, _ := strings.Cut(procFile(job, "stat"), ") ")
	user, _ := strconv.Atoi(strings.Fields(rest)[11])
	system, _ := strconv.Atoi(strings.Fields(rest)[12])
	return time.Duration(user+system) * 10 * time.Millisecond
}

func peakMemory(job *exec.Cmd) string {
	_, rest, _ := strings.Cut(procFile(job, "status"), "VmHWM:")
	kilobytes, _ := strconv.Atoi(strings.Fields(rest)[0])
	return fmt.Sprintf("%d MB", kilobytes/1000)
}
