package route

import (
	"slices"
	"testing"

	"github.com/driftfront/driftfront/optim"
)

func TestReferencePointsDrawTheSearch(t *testing.T) {
	for _, objectives := range []int{2, 3} {
		p := scattered(t, 100, objectives)
		// Each wish is for a low cost in one objective, and a middling one in the others.
		var searches [2]optim.Interactive
		var wishes [2]optim.ReferencePoints
		for k := range searches {
			wishes[k] = slices.Repeat([]float64{30_000}, objectives)
			wishes[k][k] = 10_000
			searches[k] = NewSearch(p, optim.Options{}).(optim.Interactive)
			check(t, searches[k].Prefer(wishes[k]))
			step(t, searches[k], 5e6)
		}
		near := func(f optim.Front, k int) (count int) {
			for _, point := range f.Objectives {
				if point[k] < point[1-k] {
					count++
				}
			}
			return count
		}
		for k, o := range searches {
			all, thin := o.Front(0), o.Front(30)
			checkFront(t, p, thin)
			if near(all, k) < 2*near(all, 1-k) || near(thin, k) < 30-objectives || len(thin.Objectives) != 30 {
				t.Errorf("wish %v: %d of %d points on its side, and %d of %d when thinned",
					wishes[k], near(all, k), len(all.Objectives), near(thin, k), len(thin.Objectives))
			}
			want := all.Objectives[all.Prefer(wishes[k]).Recommended]
			sameFront(t, "recommended", want, thin.Objectives[thin.Recommended])
			sameFront(t, "the first extreme", all.Objectives[0], thin.Objectives[0])
			sameFront(t, "reference points", []float64(wishes[k]), thin.ReferencePoints)
		}

		o := searches[0]
		check(t, o.Prefer(slices.Concat(wishes[1], wishes[0])))
		if f := o.Front(30); near(f, 0) < 5 || near(f, 1) < 5 || f.Objectives[f.Recommended][1] > f.Objectives[f.Recommended][0] {
			t.Errorf("two wishes at once give %v, recommending row %d", f.Objectives, f.Recommended)
		}
		if o.Prefer(optim.ReferencePoints{1}) == nil {
			t.Error("a reference point with one value was accepted")
		}
		check(t, o.Prefer(nil))
		sameFront(t, "recommended without a wish", o.Front(0).Thin(1).Objectives, o.Front(1).Objectives)
	}
}
