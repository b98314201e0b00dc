package operators

import (
	"math"
	"slices"

	"github.com/driftfront/driftfront/internal/expression"
	"github.com/driftfront/driftfront/internal/record"
)

// tally is what one aggregate keeps of a window. As in SQL, null does not count.
type tally struct {
	N             int64
	Sum, Min, Max float64
	Mean, Squares float64 // by Welford's method, which a large offset does not harm
	Numbers       []float64
	Values        []held
}

func (t *tally) add(function string, v any) {
	if v == nil && function != "list" || v == false && function == "count" {
		return
	}
	t.N++
	x, _ := record.Float(v)
	switch function {
	case "count":
	case "quantile":
		t.Numbers = append(t.Numbers, x)
	case "list", "first", "last":
		t.keep(function, held{v})
	default:
		if t.N == 1 {
			t.Min, t.Max = x, x
		}
		d := x - t.Mean
		t.Mean += d / float64(t.N)
		t.Squares += d * (x - t.Mean)
		t.Sum, t.Min, t.Max = t.Sum+x, min(t.Min, x), max(t.Max, x)
	}
}

func (t *tally) keep(function string, values ...held) {
	switch t.Values = append(t.Values, values...); function {
	case "first":
		t.Values = t.Values[:1]
	case "last":
		t.Values = append(t.Values[:0], t.Values[len(t.Values)-1])
	}
}

// merge adds a later window's tally, by the formula of Chan, Golub and LeVeque.
func (t *tally) merge(function string, later tally) {
	if later.N == 0 {
		return
	} else if t.N == 0 {
		*t = later
		return
	}
	a, b, d := float64(t.N), float64(later.N), later.Mean-t.Mean
	t.Mean, t.Squares = t.Mean+d*b/(a+b), t.Squares+later.Squares+d*d*a*b/(a+b)
	t.N, t.Sum, t.Min, t.Max = t.N+later.N, t.Sum+later.Sum, min(t.Min, later.Min), max(t.Max, later.Max)
	t.Numbers = append(t.Numbers, later.Numbers...)
	t.keep(function, later.Values...)
}

func (t *tally) result(call expression.Aggregate) any {
	if call.Function == "count" {
		return t.N
	}
	if t.N == 0 || t.N == 1 && call.Function == "deviation" {
		return nil
	}
	switch call.Function {
	case "sum":
		return t.Sum
	case "min":
		return t.Min
	case "max":
		return t.Max
	case "mean":
		return t.Sum / float64(t.N)
	case "deviation":
		return math.Sqrt(t.Squares / float64(t.N-1))
	case "quantile": // Hyndman and Fan's type 7, as in NumPy and spreadsheets
		slices.Sort(t.Numbers)
		whole, part := math.Modf(call.Quantile * float64(t.N-1))
		below, above := t.Numbers[int(whole)], t.Numbers[min(int(whole)+1, len(t.Numbers)-1)]
		return below + part*(above-below)
	case "list":
		list := make([]any, len(t.Values))
		for i, h := range t.Values {
			list[i] = h.Value
		}
		return list
	}
	return t.Values[0].Value
}
