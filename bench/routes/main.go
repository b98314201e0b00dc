// Routes measures how soon the route search reaches a good front, beside other
// programs. It prints Markdown tables and draws quality against time.
//
//	go run ./bench/routes [flags] [race|change|threads|optima|live]...
//
// docs/performance.md describes the method.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"runtime"
	"strings"
	"time"
)

type settings struct {
	seeds    int
	races    []string
	commands []peer
	python   bool
	cache    string
	out      string
}

var suites = map[string]func(*settings) error{
	"race": race, "change": change, "threads": threads, "optima": optima, "live": live,
}

func main() {
	log.SetFlags(0)
	var s settings
	flag.IntVar(&s.seeds, "seeds", 5, "report the median of this many seeds")
	flag.BoolVar(&s.python, "python", true, "race pymoo and LKH, installed from PyPI on first use")
	flag.StringVar(&s.cache, "cache", ".cache/bench", "the `folder` for the Python peers and their results")
	flag.StringVar(&s.out, "out", "out/bench", "the `folder` for plots")
	flag.Func("race", "race on `INSTANCE:TIME` instead of the usual ones; may be repeated.\n"+instanceHelp, func(v string) error {
		s.races = append(s.races, v)
		_, _, err := splitRace(v)
		return err
	})
	flag.Func("peer", "also race `NAME=COMMAND`; may be repeated.\n"+peerHelp, func(v string) error {
		name, command, _ := strings.Cut(v, "=")
		if name == "" || !strings.Contains(command, "{out}") {
			return errors.New("want NAME=COMMAND, where the command writes to {out}")
		}
		s.commands = append(s.commands, peer{name: name, command: strings.Fields(command)})
		return nil
	})
	flag.Parse()
	names := flag.Args()
	if len(names) == 0 {
		names = []string{"race", "change", "threads", "optima", "live"}
	}
	for _, name := range names {
		if suites[name] == nil {
			usageError("unknown suite %q: use race, change, threads, optima or live, after any flags", name)
		}
	}
	if s.seeds < 1 {
		usageError("-seeds must be at least 1")
	}
	fmt.Printf("%s, %s/%s, %d cores; medians of %d seeds\n", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), s.seeds)
	for _, name := range names {
		if err := suites[name](&s); err != nil {
			log.Fatalf("%s: %v", name, err)
		}
	}
}

func usageError(format string, args ...any) {
	log.Printf(format, args...)
	os.Exit(2)
}

func splitRace(race string) (name string, limit time.Duration, err error) {
	at := strings.LastIndex(race, ":")
	if limit, err = time.ParseDuration(race[at+1:]); err != nil || at <= 0 || limit <= 0 {
		return "", 0, errors.New("want INSTANCE:TIME, such as random100:2s")
	}
	return race[:at], limit, nil
}

// hasData reports whether the public instances are there.
func hasData() bool {
	_, err := os.Stat(sharedFile("tsplib", "optima.csv"))
	return err == nil
}

// either returns the public instance if there is data, or else a generated one.
func either(public, generated string) string {
	if hasData() {
		return public
	}
	return generated
}
