package tsplib

import (
	"github.com/driftfront/driftfront/internal/text"
)

// layout says which cells of each row a file lists. In a symmetric matrix, a
// triangle by columns is the other triangle by rows.
type layout struct{ lower, diagonal, upper bool }

var layouts = map[string]layout{
	"FULL_MATRIX":    {true, true, true},
	"UPPER_ROW":      {upper: true},
	"LOWER_COL":      {upper: true},
	"LOWER_ROW":      {lower: true},
	"UPPER_COL":      {lower: true},
	"UPPER_DIAG_ROW": {upper: true, diagonal: true},
	"LOWER_DIAG_COL": {upper: true, diagonal: true},
	"LOWER_DIAG_ROW": {lower: true, diagonal: true},
	"UPPER_DIAG_COL": {lower: true, diagonal: true},
}

// span returns the columns of row i that are listed, as [from, to).
func (l layout) span(i, n int) (from, to int) {
	from, to = i+1, i
	if l.diagonal {
		from, to = i, i+1
	}
	if l.lower {
		from = 0
	}
	if l.upper {
		to = n
	}
	return from, to
}

func (f file) readExplicit(in *Instance) (err error) {
	kind, format := f["EDGE_WEIGHT_TYPE"], f["EDGE_WEIGHT_FORMAT"]
	l, ok := layouts[format.word()]
	switch {
	case !f.has("EDGE_WEIGHT_FORMAT"):
		return text.Errorf(kind.line, "EDGE_WEIGHT_TYPE EXPLICIT needs an EDGE_WEIGHT_FORMAT: one of %s", names(layouts))
	case !ok:
		return text.Errorf(format.line, "EDGE_WEIGHT_FORMAT %s is not one of %s", text.Quote(format.value), names(layouts))
	case !f.has("EDGE_WEIGHT_SECTION"):
		return text.Errorf(kind.line, "EDGE_WEIGHT_TYPE EXPLICIT needs an EDGE_WEIGHT_SECTION, and there is none")
	}
	if in.Costs, err = l.read(f["EDGE_WEIGHT_SECTION"], in.Stops); err != nil {
		return err
	}
	if f.has("NODE_COORD_SECTION") {
		axes := 2
		if f["NODE_COORD_TYPE"].word() == "THREED_COORDS" {
			axes = 3
		}
		in.Coordinates, err = f.positions("NODE_COORD_SECTION", in.Stops, axes)
	}
	return err
}

func (l layout) read(section entry, n int) ([]float64, error) {
	need := 0
	for i := range n {
		from, to := l.span(i, n)
		need += to - from
	}
	var costs []float64
	if need <= len(section.value) { // else the file is short, and only worth counting
		costs = make([]float64, n*n)
	}
	numbers := section.numbers()
	count, i, j, to := 0, -1, 0, 0
	for line, words := range section.rows() {
		if count += len(words); count > need || costs == nil {
			continue
		}
		for _, word := range words {
			for j >= to {
				i++
				j, to = l.span(i, n)
			}
			switch cost, err := numbers.Float(word); {
			case err != nil:
				return nil, text.Errorf(line, "EDGE_WEIGHT_SECTION: weight %w", err)
			case i == j: // files hold anything here
			case !(cost >= 0):
				return nil, text.Errorf(line, "EDGE_WEIGHT_SECTION: the weight from node %d to %d is %s, and must be 0 or more", i+1, j+1, word)
			default:
				costs[i*n+j] = cost
			}
			j++
		}
	}
	if count != need {
		return nil, text.Errorf(section.line, "EDGE_WEIGHT_SECTION has %d weights, and DIMENSION %d in this EDGE_WEIGHT_FORMAT needs %d", count, n, need)
	}
	if l.lower != l.upper {
		mirror(costs, n, l.lower)
	}
	return costs, nil
}

// mirror copies one triangle onto the other, in tiles that fit the cache.
func mirror(costs []float64, n int, fromLower bool) {
	const tile = 64
	for top := 0; top < n; top += tile {
		for left := 0; left <= top; left += tile {
			for i := top; i < min(top+tile, n); i++ {
				for j := left; j < min(left+tile, i); j++ {
					if fromLower {
						costs[j*n+i] = costs[i*n+j]
					} else {
						costs[i*n+j] = costs[j*n+i]
					}
				}
			}
		}
	}
}
