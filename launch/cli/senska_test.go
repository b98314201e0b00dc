package cli

import (
	"os"
	"strings"
	"testing"
)

type senskaLine struct {
	Query, Broker, Database string
	Expected, Correct       int
	LatencyP90Ms            *float64
}

// senskaIsCorrect runs queries on 40 seconds of readings, and returns their lines.
func senskaIsCorrect(t *testing.T, queries int, flags ...string) []senskaLine {
	t.Helper()
	stdout := succeed(t, append([]string{"bench", "senska", "--rate", "16000", "--duration", "250ms", "--wait", "2m", "--json"}, flags...)...)
	lines := decodeLines[senskaLine](t, []byte(stdout))
	if len(lines) != queries {
		t.Fatal(stdout)
	}
	for _, l := range lines {
		if l.Expected < 20 || l.Correct != l.Expected || l.LatencyP90Ms == nil {
			t.Errorf("%+v", l)
		}
	}
	return lines
}

func TestSenskaIsCorrectOnAMachineWithoutJava(t *testing.T) {
	t.Setenv("JAVA_HOME", t.TempDir())
	if lines := senskaIsCorrect(t, 8); lines[0].Broker != "in-process" {
		t.Errorf("%+v", lines[0])
	}
}

func TestSenskaFailsASystemThatDoesNotAnswer(t *testing.T) {
	t.Chdir(t.TempDir())
	status, stdout, stderr := invoke(t.Context(), strings.Fields("bench senska --external --brokers in-process --query power --duration 50ms --wait 1ms")...)
	if status != statusFailed || !strings.Contains(stdout, "wrong results") || !strings.Contains(stderr, "from senska-power-in to senska-power-out LOW=") {
		t.Errorf("status %d\n%s%s", status, stdout, stderr)
	}
	if page := must(os.ReadFile("out/bench/senska.html")); !strings.Contains(string(page), ": missing") {
		t.Errorf("%s", page)
	}
}

func TestSenskaRefusesBadFlagsBeforeItStartsAnything(t *testing.T) {
	t.Chdir(t.TempDir())
	save("notes.txt", "no readings here\n")
	for flags, want := range map[string]string{
		"--rate 0":                      "--rate 0: expected",
		"--rate 1e7":                    "limit of 20000000 readings",
		"--rate 1 --duration 1s":        "would give no result",
		"--duration 0s":                 "--duration must be positive",
		"--query rankng":                `did you mean "ranking"`,
		"--runner flnk":                 `did you mean "flink"`,
		"--brokers nowhere":             "is not HOST:PORT",
		"--database mysql://u:secret@h": "--database must be",
		"--prefix a;b":                  "--prefix must be",
		"--search --external":           "cannot do with --external",
		"--data notes.txt":              "notes.txt: no readings",
		"--report notes.txt":            "not a driftfront report",
	} {
		status, _, stderr := invoke(t.Context(), strings.Fields("bench senska "+flags)...)
		if status != statusBadInput || !strings.Contains(stderr, want) || strings.Contains(stderr, "secret") {
			t.Errorf("%s: status %d, %s", flags, status, stderr)
		}
	}
}
