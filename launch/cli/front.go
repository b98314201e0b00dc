package cli

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/driftfront/driftfront/internal/egress"
	"github.com/driftfront/driftfront/internal/itinerary"
	"github.com/driftfront/driftfront/internal/moves"
	"github.com/driftfront/driftfront/internal/result"
	"github.com/driftfront/driftfront/internal/termplot"
	"github.com/driftfront/driftfront/schemas"
)

// tableRows is how many points of a front are listed for a person.
const tableRows = 7

// printFront shows a result that has points.
func printFront(w io.Writer, r schemas.Result) {
	if it, err := itinerary.Of(r, r.Recommended); err == nil && isTrip(it) {
		printTrip(w, r, it)
		return
	}
	if details, ok := egress.Of(r); ok {
		printEvacuation(w, r, details)
		return
	}
	fmt.Fprintf(w, "%s in %.2f s, from %s\n\n", termplot.Count(len(r.Objectives), "point"), r.SearchSeconds, termplot.Count(r.Evaluations, "evaluation"))
	if plot := termplot.Front(r, nil, pictureWidth, pictureHeight); len(r.Objectives) > 1 && plot != nil {
		printLines(w, append(plot, "")...)
	}
	table := tabwriter.NewWriter(w, 0, 0, 3, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, strings.Join(termplot.Names(r), "\t")+"\t")
	few := result.Thin(r, tableRows)
	for i, point := range few.Objectives {
		for _, v := range point {
			fmt.Fprint(table, termplot.Number(v)+"\t")
		}
		if i == few.Recommended {
			fmt.Fprint(table, "  @ recommended")
		}
		fmt.Fprintln(table)
	}
	table.Flush()

	if plan, ok := moves.Of(r); ok {
		printPlacement(w, plan, r.Variables[r.Recommended])
	} else {
		var variables []string
		for _, v := range r.Variables[r.Recommended] {
			variables = append(variables, strconv.FormatFloat(v, 'g', 6, 64))
		}
		printLines(w, "", "recommended: "+strings.Join(variables, " "))
	}
	if len(few.Objectives) < len(r.Objectives) {
		printLines(w, "", "--json gives every point with its solution.")
	}
}
