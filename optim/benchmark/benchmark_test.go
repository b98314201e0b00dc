package benchmark_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/driftfront/driftfront/internal/shareddata"
	"github.com/driftfront/driftfront/optim"
	"github.com/driftfront/driftfront/optim/benchmark"
	"github.com/driftfront/driftfront/optim/indicator"
	"github.com/driftfront/driftfront/optim/internal/variation"
)

type loader interface{ Load() (optim.Problem, error) }

func load(t *testing.T, l loader) optim.Searchable {
	t.Helper()
	p, err := l.Load()
	if err != nil {
		t.Fatal(err)
	}
	return p.(optim.Searchable)
}

func expect(t *testing.T, l loader, x, want []float64) {
	t.Helper()
	got, err := load(t, l).Evaluate(x)
	if err != nil || !cmp.Equal(got.Objectives, want, cmpopts.EquateApprox(1e-9, 1e-9)) {
		t.Errorf("%+v at %v = %v, %v; want %v", l, x, got.Objectives, err, want)
	}
}

func TestHandCalculations(t *testing.T) {
	const r2 = math.Sqrt2 / 2
	for _, c := range []struct {
		loader
		x, want []float64
	}{
		{benchmark.ZDT{Number: 1, Variables: 4}, []float64{1, 1, 0, 0}, []float64{1, 2}},
		{benchmark.ZDT{Number: 2, Variables: 4}, []float64{1, 1, 0, 0}, []float64{1, 3.75}},
		{benchmark.ZDT{Number: 3, Variables: 2}, []float64{0.25, 0}, []float64{0.25, 0.25}},
		{benchmark.ZDT{Number: 4, Variables: 4}, []float64{1, 1, -1, 1}, []float64{1, 2}},
		{benchmark.ZDT{Number: 6, Variables: 2}, []float64{0, 1}, []float64{1, 9.9}},
		{benchmark.DTLZ{Number: 1, Variables: 3}, []float64{0.5, 0.25, 0.6}, []float64{0.125, 0.375, 0.5}},
		{benchmark.DTLZ{Number: 2, Variables: 3}, []float64{1.0 / 3, 0, 1}, []float64{1.25 * math.Sqrt(3) / 2, 0, 0.625}},
		{benchmark.DTLZ{Number: 3, Variables: 2, Objectives: 2}, []float64{0.5, 0.6}, []float64{2 * r2, 2 * r2}},
		{benchmark.DTLZ{Number: 4, Variables: 3}, []float64{0.5, 1, 0.5}, []float64{0, 1, 0}},
		{benchmark.FDA{Number: 1, Variables: 4, Start: 1}, []float64{1, 0, 0, 0}, []float64{1, 2}},
		{benchmark.FDA{Number: 2, Variables: 3}, []float64{0.5, 1, 0.25}, []float64{0.5, 1.5}},
		{benchmark.FDA{Number: 2, Variables: 3, Start: 1, JMetalSP: true}, []float64{1, 0, 0}, []float64{1, 2 - 1.0/16}},
		{benchmark.FDA{Number: 3, Variables: 6}, []float64{1, 1, 1, 0.5, 0.5, 0}, []float64{4, -1}},
		{benchmark.FDA{Number: 3, Variables: 2, Start: 1.0 / 3, JMetalSP: true}, []float64{0.5, 0.5}, []float64{1.0 / 1024, 1.5 - math.Sqrt(1.5)/32}},
		{benchmark.FDA{Number: 4, Variables: 3, Start: 3}, []float64{0, 0.5, 0}, []float64{2 * r2, 2 * r2, 0}},
		{benchmark.FDA{Number: 5, Variables: 3, Start: 1}, []float64{0.5, 1, 0}, []float64{0, 3, 0}},
		{benchmark.DF{Number: 1, Variables: 2, Start: 1}, []float64{1, 0}, []float64{1, 1.5}},
		{benchmark.DF{Number: 2, Variables: 3, Start: 1}, []float64{1, 1, 0.25}, []float64{0.25, 0.5}},
		{benchmark.DF{Number: 7, Variables: 2, Start: 1}, []float64{4, 0.5}, []float64{0.5, 2}},
		{benchmark.DF{Number: 14, Variables: 3, Start: 1}, []float64{0.5, 0.5, 0}, []float64{1, 0.5, 0.5}},
	} {
		expect(t, c.loader, c.x, c.want)
	}
}

func TestGoldenDF(t *testing.T) {
	data, err := os.ReadFile(shareddata.Path(t, "golden/df.json"))
	if err != nil {
		t.Fatal(err)
	}
	var golden struct {
		Problems map[string]struct {
			Lower, Upper []float64
			Cases        []struct {
				T         float64
				X, F      []float64
				Sensitive bool `json:"rounding_sensitive"`
			}
		}
	}
	if err := json.Unmarshal(data, &golden); err != nil {
		t.Fatal(err)
	}
	for number := 1; number <= 14; number++ {
		want := golden.Problems[fmt.Sprint("DF", number)]
		for i, v := range load(t, benchmark.DF{Number: number}).Space().Variables {
			if v.Min != want.Lower[i] || v.Max != want.Upper[i] {
				t.Errorf("df%d: variable %d is %+v", number, i, v)
			}
		}
		for _, c := range want.Cases {
			if !c.Sensitive {
				expect(t, benchmark.DF{Number: number, Variables: len(c.X), Start: c.T}, c.X, c.F)
			}
		}
	}
}

// With few variables, random solutions come close to the front from above.
func TestTrueFrontsBoundWhatCanBeReached(t *testing.T) {
	var problems []loader
	for _, now := range []float64{0.3, 2.7} {
		for number := 1; number <= 14; number++ {
			problems = append(problems, benchmark.DF{Number: number, Variables: 2 + number/10, Start: now})
		}
		problems = append(problems, benchmark.FDA{Number: 1, Variables: 2, Start: now}, benchmark.FDA{Number: 2, Variables: 3, Start: now},
			benchmark.FDA{Number: 2, Variables: 3, Start: now / 3, JMetalSP: true}, benchmark.FDA{Number: 3, Variables: 2, Start: now / 10, JMetalSP: true},
			benchmark.FDA{Number: 4, Variables: 3, Start: now}, benchmark.FDA{Number: 5, Variables: 3, Start: now / 10})
	}
	problems = append(problems, benchmark.ZDT{Number: 3, Variables: 2}, benchmark.ZDT{Number: 6, Variables: 2},
		benchmark.DTLZ{Number: 1, Variables: 2, Objectives: 2}, benchmark.DTLZ{Number: 2, Variables: 3})
	for _, l := range problems {
		p, now := load(t, l), 0.0
		if dynamic, ok := p.(optim.Dynamic); ok {
			now = dynamic.Time()
		}
		rng := rand.New(rand.NewPCG(1, 2))
		var reached [][]float64
		for range 6000 {
			x := variation.Random(rng, p.Space())
			variation.SBX(rng, p.Space().Variables, x, variation.Random(rng, p.Space()), 0.5) // which also reaches the bounds
			s, _ := p.Evaluate(x)
			reached = append(reached, s.Objectives)
		}
		front := p.(optim.Benchmark).TrueFront(now, 400)
		if short, beyond := indicator.IGDPlus(reached, front), indicator.IGDPlus(front, reached); short > 0.08 || beyond > 0.003 {
			t.Errorf("%+v: random solutions fall short of the front by %v, and pass it by %v", l, short, beyond)
		}
	}
}

func TestTimeFollowsTheCounter(t *testing.T) {
	for _, c := range []struct {
		loader
		times map[optim.Tick]float64
	}{
		{benchmark.FDA{Number: 2}, map[optim.Tick]float64{0: 0, 4: 0, 5: 0.1, 64: 1.2}},
		{benchmark.FDA{Number: 1, Severity: 4, Frequency: 1, Start: 2}, map[optim.Tick]float64{0: 2, 3: 2.75}},
		{benchmark.DF{Number: 1, Delay: 41}, map[optim.Tick]float64{50: 0, 51: 0.1, 60: 0.1, 61: 0.2}},
	} {
		for tick, want := range c.times {
			p := load(t, c.loader)
			if p.Apply([]optim.Change{tick}); p.(optim.Dynamic).Time() != want {
				t.Errorf("%+v: t = %v at %d, want %v", c.loader, p.(optim.Dynamic).Time(), tick, want)
			}
		}
	}
}

// A host checks a batch, keeps the last change to each slot, and after a restart
// replays those in any order.
func TestTimeNeverRunsBackwards(t *testing.T) {
	p, stored := load(t, benchmark.FDA{Number: 1}), map[optim.Slot]optim.Change{}
	for _, batch := range [][]optim.Tick{{5, 30, 10}, {0}, {30, 34, 29}} {
		for _, tick := range batch {
			slot, err := p.Check(tick)
			if late := p.(optim.Dynamic).Time() > 0; err != nil || late != (slot == optim.Ineffective) {
				t.Fatalf("Check(%d) = %v, %v", tick, slot, err)
			}
			stored[slot] = tick
		}
		restarted := load(t, benchmark.FDA{Number: 1})
		for _, change := range stored {
			p.Apply([]optim.Change{change})
			restarted.Apply([]optim.Change{change})
		}
		if a, b := p.(optim.Dynamic).Time(), restarted.(optim.Dynamic).Time(); a != 0.6 || b != 0.6 {
			t.Fatalf("after %v: t = %v, and %v after a restart; want 0.6", batch, a, b)
		}
	}
}

func TestBadInput(t *testing.T) {
	for _, l := range []loader{
		benchmark.ZDT{Number: 5}, benchmark.DF{Number: 15}, benchmark.DF{Number: 10, Variables: 2}, benchmark.DTLZ{Number: 2, Objectives: 1},
		benchmark.FDA{Number: 3, Variables: 5}, benchmark.FDA{Number: 1, Objectives: 3}, benchmark.FDA{Number: 1, Severity: -1},
	} {
		if _, err := l.Load(); err == nil {
			t.Errorf("%+v loaded", l)
		}
	}
	p := load(t, benchmark.DF{Number: 1})
	for _, change := range []optim.Change{optim.Tick(-1), optim.Parameter{Name: "t", Value: math.NaN()}, optim.Parameter{Name: "price"}} {
		if _, err := p.Check(change); err == nil {
			t.Errorf("it took %v", change)
		}
	}
	if _, err := p.Evaluate(slices.Repeat([]float64{2}, 10)); err == nil {
		t.Error("it scored a solution out of bounds")
	}
}
