package text

import "testing"

func TestNoCellOfANameBecomesAFormula(t *testing.T) {
	for _, c := range [][2]string{{"@A1", "'@A1"}, {" -2", " '-2"}, {"a;=B1", "a;'=B1"}, {"a\t+1", "a\t'+1"}, {"Saint-Denis", "Saint-Denis"}} {
		if got := Inert(c[0]); got != c[1] {
			t.Errorf("got %q, want %q", got, c[1])
		}
	}
}
