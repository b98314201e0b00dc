//go:build integration

package kafkatest

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

const properties = `process.roles=broker,controller
node.id=1
listeners=PLAINTEXT://%[1]s,CONTROLLER://%[2]s
controller.listener.names=CONTROLLER
controller.quorum.voters=1@%[2]s
log.dirs=%[3]s
offsets.topic.replication.factor=1
transaction.state.log.replication.factor=1
transaction.state.log.min.isr=1
transaction.state.log.num.partitions=1
`

func (b *Broker) launch() (stop func()) {
	jars := os.Getenv("DRIFTFRONT_KAFKA")
	if jars == "" {
		b.t.Fatal("set DRIFTFRONT_KAFKA to a folder of Kafka's jars; make integration does")
	}
	java := func(args ...string) *exec.Cmd {
		return exec.Command("java", append([]string{"-Xmx512m", "-XX:TieredStopAtLevel=1", "-cp", filepath.Join(jars, "*")}, args...)...)
	}
	config := filepath.Join(b.dir, "server.properties")
	if _, err := os.Stat(config); err != nil {
		b.check(os.WriteFile(config, fmt.Appendf(nil, properties, b.Address, FreeAddress(b.t), filepath.Join(b.dir, "data")), 0o644))
		if out, err := java("kafka.tools.StorageTool", "format", "-t", "ZHJpZnRmcm9udC10ZXN0cw", "-c", config).CombinedOutput(); err != nil {
			b.t.Fatalf("formatting the broker's storage: %v\n%s", err, out)
		}
	}

	broker := java("kafka.Kafka", config)
	log, err := broker.StderrPipe()
	b.check(err)
	b.check(broker.Start())
	overdue := time.AfterFunc(patience, func() { _ = broker.Process.Kill() })
	var seen strings.Builder
	for lines := bufio.NewScanner(log); !strings.Contains(lines.Text(), "Kafka Server started"); {
		if !lines.Scan() {
			b.t.Fatalf("the broker did not start: %v\n%s", broker.Wait(), seen.String())
		}
		seen.WriteString(lines.Text() + "\n")
	}
	overdue.Stop()
	go func() { _, _ = io.Copy(io.Discard, log) }()
	return func() {
		_ = broker.Process.Signal(syscall.SIGTERM)
		overdue.Reset(patience)
		_ = broker.Wait() // it reports the signal
		overdue.Stop()
	}
}
