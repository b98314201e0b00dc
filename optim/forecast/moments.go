package forecast

import "math"

// maxTerms counts the intercept, the value, two waves a day and six weekdays.
const maxTerms = 2 + 4 + 6

// moments are the sums of products that least squares needs: for each term in
// turn, its products with the terms up to itself, and then with the target.
type moments []float64

func rowOf(term int) int { return term * (term + 3) / 2 }

func newMoments(terms int) moments { return make(moments, rowOf(terms)) }

func (m moments) add(x []float64, y float64) {
	for i, xi := range x {
		if xi == 0 {
			continue
		}
		row := m[rowOf(i):][:i+2]
		for j, xj := range x[:i+1] {
			row[j] += xi * xj
		}
		row[i+1] += xi * y
	}
}

// dependent is the share of a term's square below which the terms before it
// are taken to explain it.
const dependent = 1e-10

// solve sets weights to the least-squares fit of the samples in m and other, by
// Cholesky's method. A term that adds nothing gets the weight 0, which a
// general solver would refuse. Calendar terms are shrunk as if by one sample,
// so that a few hours of data do not swing them.
func (m moments) solve(other moments, weights []float64) {
	var l [maxTerms][maxTerms]float64
	var inverse, z [maxTerms]float64
	for i := range weights {
		row := rowOf(i)
		square := m[row+i] + other[row+i]
		rest, target := square, m[row+i+1]+other[row+i+1]
		if i >= 2 {
			rest++
		}
		for j := range i {
			v := m[row+j] + other[row+j]
			for k := range j {
				v -= l[i][k] * l[j][k]
			}
			v *= inverse[j]
			l[i][j] = v
			rest -= v * v
			target -= v * z[j]
		}
		if rest > dependent*square {
			inverse[i] = 1 / math.Sqrt(rest)
			z[i] = target * inverse[i]
		}
	}
	for i := len(weights) - 1; i >= 0; i-- {
		v := z[i]
		for j := i + 1; j < len(weights); j++ {
			v -= l[j][i] * weights[j]
		}
		weights[i] = v * inverse[i]
	}
}
