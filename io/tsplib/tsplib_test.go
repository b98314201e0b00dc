package tsplib

import (
	"encoding/csv"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/driftfront/driftfront/internal/shareddata"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func length(in *Instance, tour []int) string {
	var sum float64
	for i, from := range tour {
		sum += in.Costs[from*in.Stops+tour[(i+1)%len(tour)]]
	}
	return strconv.FormatFloat(sum, 'f', -1, 64)
}

func TestPublishedTourLengths(t *testing.T) {
	index := shareddata.Path(t, "tsplib/optima.csv")
	rows := must(csv.NewReader(strings.NewReader(string(must(os.ReadFile(index))))).ReadAll())
	for _, row := range rows[1:] {
		name, optimal, identity := row[0], row[5], row[6]
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(filepath.Dir(index), name)
			in := must(Read(name, must(os.ReadFile(path))))
			tour := make([]int, in.Stops)
			for i := range tour {
				tour[i] = i
			}
			if got := length(in, tour); got != identity {
				t.Errorf("the tour 1..n has length %s, want %s", got, identity)
			}
			if optimal == "" {
				return
			}
			tour = must(ReadTour(name, must(os.ReadFile(strings.TrimSuffix(path, ".tsp")+".opt.tour"))))
			if got := length(in, tour); got != optimal {
				t.Errorf("the optimal tour has length %s, want %s", got, optimal)
			}
		})
	}
}

func withNodes(kind string, nodes ...string) string {
	s := fmt.Sprintf("NAME: own\nTYPE: TSP\nDIMENSION: %d\nEDGE_WEIGHT_TYPE: %s\nNODE_COORD_SECTION\n", len(nodes), kind)
	for i, node := range nodes {
		s += fmt.Sprintf("%d %s\n", i+1, node)
	}
	return s
}

func withWeights(n int, format, weights string) string {
	return fmt.Sprintf("DIMENSION: %d\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: %s\nEDGE_WEIGHT_SECTION\n%s\n", n, format, weights)
}

func TestMetrics(t *testing.T) {
	for _, c := range []struct {
		kind, a, b string
		want       float64
	}{
		{"EUC_2D", "0 0", "3 4.3", 5},
		{"CEIL_2D", "0 0", "3 4.3", 6},
		{"EUC_3D", "1 1 1", "3 4 7", 7},
		{"MAN_2D", "0 0", "-3.3 4.3", 8},
		{"MAN_3D", "0 0 0", "1 -2 3.4", 6},
		{"MAX_2D", "0 0", "-4.6 4.3", 5},
		{"MAX_3D", "0 0 0", "1 2 -9", 9},
		{"ATT", "0 0", "10 0", 4},
		{"ATT", "0 0", "30 10", 10},
		{"GEO", "0 0", "0 1.30", 167}, // a degree and a half of the equator
		{"GEO", "0 -0.30", "0 0.30", 112},
		{"XRAY1", "350 0 0", "10 5 5", 2000},
		{"XRAY2", "0 0 0", "5 9 1", 600},
	} {
		in := must(Read("own", []byte(withNodes(c.kind, c.a, c.b))))
		if diff := cmp.Diff([]float64{0, c.want, c.want, 0}, in.Costs); diff != "" {
			t.Errorf("%s from %s to %s: %s", c.kind, c.a, c.b, diff)
		}
	}
}

func TestLayouts(t *testing.T) {
	want := []float64{0, 12, 13, 14, 12, 0, 23, 24, 13, 23, 0, 34, 14, 24, 34, 0}
	for format, weights := range map[string]string{
		"FULL_MATRIX":    "-1 12 13 14\n12 9999 23 24 13 23\n0 34 14 24 34 0",
		"UPPER_ROW":      "12 13 14\n23 24\n34",
		"LOWER_ROW":      "12\n13 23\n14 24 34",
		"UPPER_DIAG_ROW": "0 12 13 14 0 23 24 0 34 0",
		"LOWER_DIAG_ROW": "0 12 0 13 23 0 14 24 34 0",
		"UPPER_COL":      "12 13 23 14 24 34",
		"LOWER_COL":      "12 13 14 23 24 34",
		"UPPER_DIAG_COL": "0 12 0 13 23 0 14 24 34 0",
		"LOWER_DIAG_COL": "0 12 13 14 0 23 24 0 34 0",
	} {
		if diff := cmp.Diff(want, must(Read("own", []byte(withWeights(4, format, weights)))).Costs); diff != "" {
			t.Errorf("%s: %s", format, diff)
		}
	}
	in := must(Read("own", []byte("TYPE: ATSP\n"+withWeights(2, "FULL_MATRIX", "0 1.5\ninf 0"))))
	if diff := cmp.Diff([]float64{0, 1.5, math.Inf(1), 0}, in.Costs); diff != "" {
		t.Errorf("asymmetric: %s", diff)
	}
}

func TestCoordinates(t *testing.T) {
	weights := withWeights(2, "UPPER_ROW", "7")
	for file, want := range map[string][][2]float64{
		weights: nil,
		weights + "DISPLAY_DATA_SECTION\n1 1 2\n2 3 4":                                   {{1, 2}, {3, 4}},
		weights + "NODE_COORD_TYPE: THREED_COORDS\nNODE_COORD_SECTION\n1 1 2 9\n2 3 4 9": {{1, 2}, {3, 4}},
		withNodes("GEO", "40 -74", "41 2"):                                               {{-74, 40}, {2, 41}},
	} {
		if diff := cmp.Diff(want, must(Read("own", []byte(file))).Coordinates); diff != "" {
			t.Errorf("%s: %s", file, diff)
		}
	}
}

func TestSpellingsGiveTheSameInstance(t *testing.T) {
	clean := withNodes("EUC_2D", "1.125 0", "30.5 40", "7 9")
	want := must(Read("own", []byte(clean)))
	for name, file := range map[string]string{
		"windows":        "\ufeff" + strings.ReplaceAll(clean, "\n", " \r\n\r\n") + "EOF\r\n\x1a",
		"lower case":     strings.ToLower(clean),
		"no colons":      strings.ReplaceAll(clean, ":", ""),
		"tabs":           strings.ReplaceAll(clean, " ", "\t"),
		"decimal commas": strings.ReplaceAll(clean, ".", ","),
		"commas":         strings.ReplaceAll(clean, " ", ","),
		"remarks":        "COMMENT: caf\xe9\nCOMMENT: two\n" + strings.Replace(clean, "TSP", "TSP (by me)", 1),
		"from zero":      strings.Replace(strings.Replace(strings.Replace(clean, "\n1 ", "\n0 ", 1), "\n2 ", "\n1 ", 1), "\n3 ", "\n2 ", 1),
		"shuffled":       strings.Replace(clean, "1 1.125 0\n", "", 1) + "1 1.125e0 0",
	} {
		got, err := Read("own", []byte(file))
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %v %s", name, err, diff)
		}
	}
}

func TestRefusals(t *testing.T) {
	good := withNodes("EUC_2D", "0 0", "3 4")
	edit := func(old, with string) string { return strings.Replace(good, old, with, 1) }
	for _, c := range [][2]string{
		{"", "the file is empty"},
		{edit("TSP", "CVRP") + "DEMAND_SECTION\n1 0", `line 2: TYPE "CVRP" is not supported`},
		{"TYPE: TOUR\nTOUR_SECTION\n1 2 -1", "this is a TOUR file"},
		{good + "FIXED_EDGES_SECTION\n1 2\n-1", "line 8: FIXED_EDGES_SECTION is not supported"},
		{good + "EDGE_DATA_SECTION\n1 2\n-1", "line 8: EDGE_DATA_SECTION is not supported"},
		{edit("EUC_2D", "SPECIAL"), `line 4: EDGE_WEIGHT_TYPE "SPECIAL" is not supported`},
		{edit("DIMENSION: 2", "DIMENSION: 2000000"), "line 3: DIMENSION: 2000000 stops are more than the limit"},
		{edit("DIMENSION: 2", "DIMENSION: 3"), "line 5: NODE_COORD_SECTION lacks node 3"},
		{edit("DIMENSION: 2", "DIMENSION: 1"), "line 7: NODE_COORD_SECTION: node 2 does not fit DIMENSION 1"},
		{edit("DIMENSION: 2\n", ""), "DIMENSION is missing"},
		{edit("DIMENSION", "DIMENSON"), `line 3: "DIMENSON: 2" does not start with a TSPLIB keyword`},
		{edit("2 3 4", "1 3 4"), "line 7: NODE_COORD_SECTION: node 1 is given twice, first on line 6"},
		{edit("2 3 4", "2 3 four"), `line 7: NODE_COORD_SECTION: y "four" is not a number`},
		{edit("2 3 4", "2 NaN 4"), `line 7: NODE_COORD_SECTION: x "NaN" is not a number`},
		{edit("2 3 4", "2 3,125 4"), `x "3,125" is ambiguous`},
		{edit("2 3 4", "2 3 4 5"), "line 7: NODE_COORD_SECTION: a line needs a node number and 2 coordinates"},
		{good + "EOF\n" + good, `line 9: "NAME: own" follows EOF`},
		{good + "EDGE_WEIGHT_SECTION\n1", "line 8: EDGE_WEIGHT_SECTION needs EDGE_WEIGHT_TYPE EXPLICIT"},
		{withWeights(3, "UPPER_ROW", "1 2\n-3"), "line 6: EDGE_WEIGHT_SECTION: the weight from node 2 to 3 is -3"},
		{withWeights(3, "UPPER_ROW", "1 2 3 4"), "has 4 weights, and DIMENSION 3 in this EDGE_WEIGHT_FORMAT needs 3"},
		{withWeights(10000, "FULL_MATRIX", "1 2"), "has 2 weights"},
		{withWeights(3, "SPIRAL", "1"), `line 3: EDGE_WEIGHT_FORMAT "SPIRAL" is not one of`},
	} {
		_, err := Read("own.tsp", []byte(c[0]))
		if err == nil || !strings.HasPrefix(err.Error(), "own.tsp: ") || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("got %v, want %s", err, c[1])
		}
	}
}

func TestReadTour(t *testing.T) {
	for section, want := range map[string]string{
		"3 1\n2\n-1\n-1\nEOF": "[2 0 1]",
		"2 0 1":               "[2 0 1]",
		"1 2 -1":              "has 2 nodes, and needs 3",
		"1 2\n2":              "line 4: TOUR_SECTION: node 2 is visited twice",
		"1 2 4":               "node 4 is out of range",
		"1 2 3 -1 3 2 1 -1":   "a second tour",
	} {
		got := fmt.Sprint(ReadTour("own", []byte("DIMENSION: 3\nTOUR_SECTION\n"+section)))
		if !strings.Contains(got, want) {
			t.Errorf("%q gives %s, want %s", section, got, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(withNodes("GEO", "0 0", "3 4"))
	f.Add(withWeights(3, "LOWER_ROW", "1 2 3"))
	f.Add(withWeights(1, "UPPER_ROW", ""))
	f.Add("TOUR_SECTION 1 2 -1")
	f.Fuzz(func(t *testing.T, file string) {
		_, _ = ReadTour("own", []byte(file))
		in, err := Read("own", []byte(file))
		if err != nil {
			return
		}
		if len(in.Costs) != in.Stops*in.Stops {
			t.Errorf("%d costs for %d stops", len(in.Costs), in.Stops)
		}
		for _, cost := range in.Costs {
			if !(cost >= 0) {
				t.Fatalf("cost %g", cost)
			}
		}
	})
}

func BenchmarkRead5000(b *testing.B) {
	const n = 5000
	random := rand.New(rand.NewPCG(1, 2))
	nodes := make([]string, n)
	for i := range nodes {
		nodes[i] = fmt.Sprintf("%.2f %.2f", 80*random.Float64(), 80*random.Float64())
	}
	for name, file := range map[string]string{
		"EUC_2D":      withNodes("EUC_2D", nodes...),
		"GEO":         withNodes("GEO", nodes...),
		"FULL_MATRIX": withWeights(n, "FULL_MATRIX", strings.Repeat(strings.Repeat("1234 ", n)+"\n", n)),
	} {
		data := []byte(file)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				must(Read("own", data))
			}
		})
	}
}
