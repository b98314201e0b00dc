package cli

import (
	"fmt"
	"io"
	"slices"
	"text/tabwriter"
	"unicode/utf8"

	"github.com/driftfront/driftfront/internal/egress"
	"github.com/driftfront/driftfront/internal/result"
	"github.com/driftfront/driftfront/internal/termplot"
	"github.com/driftfront/driftfront/schemas"
)

// printEvacuation shows plans with their risk, and the recommended one's signs.
func printEvacuation(w io.Writer, r schemas.Result, details egress.Details) {
	fmt.Fprintf(w, "%s for %s, found in %.2f s\n\n", termplot.Count(len(r.Objectives), "plan"), termplot.Count(details.People, "occupant"), r.SearchSeconds)
	table := tabwriter.NewWriter(w, 0, 0, 3, ' ', tabwriter.AlignRight)
	row := func(plan egress.Rating, remark string) {
		fmt.Fprintf(table, "%.0f s\t%.1f\t%.2f\t%s\n", plan.Time, plan.Exposure, plan.RiskIndex, remark)
	}
	fmt.Fprintln(table, "time\texposure\trisk index\t")
	few := result.Thin(r, tableRows)
	for _, plan := range details.Plans {
		switch i := slices.IndexFunc(few.Objectives, func(point []float64) bool { return point[0] == plan.Time }); {
		case i == few.Recommended:
			row(plan, "  @ recommended")
		case i >= 0:
			row(plan, "")
		}
	}
	if details.NearestExit != nil {
		row(*details.NearestExit, "  if all went to the nearest exit")
	}
	table.Flush()

	lines, width := []string{"", "Signs:"}, 0
	for _, sign := range details.Signs {
		width = max(width, utf8.RuneCountInString(sign.Room))
	}
	for _, sign := range details.Signs {
		lines = append(lines, fmt.Sprintf("  %-*s  %s", width, sign.Room, sign.Text))
	}
	printLines(w, append(lines, "", details.Notice)...)
}
