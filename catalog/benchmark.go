package catalog

import (
	"fmt"

	"github.com/driftfront/driftfront/optim/benchmark"
)

// registerBenchmarks adds the test problems, which come in numbered families.
func registerBenchmarks() {
	for i, summary := range []string{
		"the optimal set moves, and the convex front stays",
		"the front changes its curvature",
		"the set and the front move, and the density along the front changes",
		"the set moves under a spherical front",
		"a spherical front grows and shrinks, and its density changes",
	} {
		RegisterProblem(fmt.Sprintf("fda%d", i+1), "Dynamic benchmark of 2004: "+summary+".", benchmark.FDA{Number: i + 1})
	}
	for i, summary := range []string{
		"100 variables", "another problem, whose exponent grows without limit", "one position variable instead of five",
	} {
		RegisterProblem(fmt.Sprintf("fda%d-jmetalsp", i+1), fmt.Sprintf("FDA%d as jMetalSP has it: %s.", i+1, summary),
			benchmark.FDA{Number: i + 1, JMetalSP: true})
	}
	for i, summary := range []string{
		"the front turns from convex to concave",
		"the variables swap roles",
		"the set is curved, and the front's curvature changes",
		"the front's extent and curvature change",
		"the number of knees changes",
		"many local optima, and long tails",
		"the set turns about its center, and the objectives' ranges change",
		"the set is a wave about a fixed center",
		"each variable depends on the last, and the front is in pieces",
		"three objectives, from convex to concave over a wavy set",
		"three objectives, on a patch of a sphere that shrinks and moves",
		"three objectives, with a changing number of holes",
		"three objectives, in a changing number of pieces",
		"three objectives, on a front that collapses to a curve",
	} {
		RegisterProblem(fmt.Sprintf("df%d", i+1), "Dynamic benchmark of CEC 2018: "+summary+".", benchmark.DF{Number: i + 1})
	}
	for i, summary := range []string{"a convex front", "a concave front", "a front in five pieces", "many local fronts", "", "an uneven density"} {
		if summary != "" { // ZDT5 is a problem of bit strings
			RegisterProblem(fmt.Sprintf("zdt%d", i+1), "Static two-objective benchmark with "+summary+".", benchmark.ZDT{Number: i + 1})
		}
	}
	for i, summary := range []string{
		"a flat front behind many local ones", "a spherical front", "a spherical front behind many local ones", "a spherical front of uneven density",
	} {
		RegisterProblem(fmt.Sprintf("dtlz%d", i+1), "Static benchmark for any number of objectives, with "+summary+".", benchmark.DTLZ{Number: i + 1})
	}
}
