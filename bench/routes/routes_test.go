package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/driftfront/driftfront/internal/shareddata"
	"github.com/driftfront/driftfront/optim"
)

func load(t *testing.T, name string) *instance {
	t.Helper()
	in, err := loadInstance(name)
	if err != nil {
		t.Fatal(err)
	}
	return in
}

// The budgets are in evaluations, so these hold on any machine.
func TestQualityOnPublicData(t *testing.T) {
	shareddata.Path(t, "fronts/kroAB100.txt")
	in, j := load(t, "kroAB100"), newJudge("kroAB100")
	reaches := func(what string, search *timed, evaluations int64, want float64) {
		t.Helper()
		must(search.Step(optim.Budget{Evaluations: evaluations}))
		if got := j.ratio(search.Front(0).Objectives); got < want {
			t.Errorf("%s: ratio %f, want %g", what, got, want)
		}
	}
	cold := start(in, 1, 1)
	reaches("a cold start", cold, 6e6, 0.999)
	reaches("going on", cold, 34e6, 0.9999)

	disturbed := in.disturbed(true, 1)
	warm := start(disturbed, 1, 1)
	must(warm.Step(optim.Budget{Evaluations: 20e6}))
	warm.apply(disturbed.updatesTo(in))
	reaches("after a change", warm, 4e6, 0.9995)
}

func TestAsymmetricOptimum(t *testing.T) {
	const optimum = 36230
	file := shareddata.Path(t, "tsplib/kro124p.atsp")
	search := start(load(t, file+"+"+file).shuffled(), 1, 1)
	must(search.Step(optim.Budget{Evaluations: 50e6}))
	if best := search.Front(3).Objectives[0][0]; best < optimum || best > 1.01*optimum {
		t.Errorf("the extreme is %g, the optimum %d", best, optimum)
	}
}

func TestReadCurve(t *testing.T) {
	in := load(t, "random4")
	read := func(text string) (curve, bool, error) {
		var lines [][]string
		for line := range strings.Lines(text) {
			lines = append(lines, strings.Fields(line))
		}
		return readCurve(in, lines, 7)
	}
	marked, isMarked, err := read("0 1 2 3\n@ 0.5\n0 2 1 3\n@ 2")
	if err != nil || !isMarked || len(marked) != 2 || marked[0].seconds != 0.5 {
		t.Fatalf("with marks: %v, %t, %v", marked, isMarked, err)
	}
	// What a peer claims before its tour is ignored.
	plain, isMarked, err := read("5 5 1 2 3 4")
	if err != nil || isMarked || plain[0].seconds != 7 || !slices.Equal(plain[0].points[0], marked[0].points[0]) {
		t.Errorf("without marks: %v, %t, %v", plain, isMarked, err)
	}
	for _, bad := range []string{"", "0 1 2", "0 1 1 2", "0 1 2 x", "0 1 2 3\n@", "0 1 2 3\n@ soon"} {
		if _, _, err := read(bad); err == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
}

func TestDraw(t *testing.T) {
	path := filepath.Join(t.TempDir(), "plot.png")
	entrants := []entrant{
		{"exact", []curve{{{seconds: 0, ratio: 0.5}, {seconds: 1, ratio: 1.001}}}},
		{"hopeless", []curve{{{seconds: 3}}}},
	}
	if err := draw(path, "test", entrants); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(path); err != nil {
		t.Error(err)
	}
}
