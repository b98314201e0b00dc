package text

import (
	"cmp"
	"strings"
)

// Natural compares names with their runs of digits taken as numbers.
func Natural(a, b string) int {
	const digits = "0123456789"
	for a != "" && b != "" {
		restA, restB := strings.TrimLeft(a, digits), strings.TrimLeft(b, digits)
		order := cmp.Compare(a[0], b[0])
		if restA != a && restB != b {
			x, y := strings.TrimLeft(a[:len(a)-len(restA)], "0"), strings.TrimLeft(b[:len(b)-len(restB)], "0")
			order = cmp.Or(cmp.Compare(len(x), len(y)), cmp.Compare(x, y))
		} else {
			restA, restB = a[1:], b[1:]
		}
		if order != 0 {
			return order
		}
		a, b = restA, restB
	}
	return cmp.Compare(len(a), len(b))
}
