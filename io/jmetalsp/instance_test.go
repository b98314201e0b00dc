package jmetalsp

import (
	"math"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/driftfront/driftfront/internal/shareddata"
)

func TestRead(t *testing.T) {
	inf := math.Inf(1)
	want := &Instance{
		Stops:    3,
		Distance: []float64{0, 500, inf, inf, 0, inf, 700.5, inf, 0},
		Time:     []float64{0, 60, inf, inf, 0, inf, 80, inf, 0},
	}
	for _, file := range []string{
		"3\n0 1 500 60 11\n2 0 700.5 80 12",
		"\ufeff3;;;\r\n\r\n0;1;500;60\r\n2;0;700,5;80\r\n",
		"# a note\n3,,,\n0,1,500,60\n2,0,700.5,80\n0,1,500,60\n",
	} {
		got, err := Read("own", []byte(file))
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%q: %v %s", file, err, diff)
		}
	}
}

func TestRefusals(t *testing.T) {
	for file, want := range map[string]string{
		"":                    "own: the file is empty",
		"0 1 5 6":             "own: line 1: the first line must hold only the number of stops",
		"99999":               "own: line 1: 99999 stops are more than the limit",
		"2\n0 2 5 6":          "own: line 2: to 2 is out of range: stops are 0 to 1",
		"2\n0 1 5":            "own: line 2: an arc is",
		"2\n0 1 5 -6":         "own: line 2: time is -6",
		"2\n0 1 far 6":        `own: line 2: distance "far" is not a number`,
		"2\n0 1 5 6\n0 1 5 7": "own: line 3: time from 0 to 1 is 7, and an earlier line gave 6",
	} {
		if _, err := Read("own", []byte(file)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestNewYorkInstance(t *testing.T) {
	data, err := os.ReadFile(shareddata.Path(t, "jmetalsp/nyData.txt"))
	if err != nil {
		t.Fatal(err)
	}
	in, err := Read("nyData.txt", data)
	if err != nil {
		t.Fatal(err)
	}
	arcs := -in.Stops
	for _, metres := range in.Distance {
		if !math.IsInf(metres, 1) {
			arcs++
		}
	}
	if in.Stops != 93 || arcs != 300 {
		t.Errorf("%d stops and %d arcs, want 93 and 300", in.Stops, arcs)
	}
}
