package cli

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/driftfront/driftfront/internal/moves"
	"github.com/driftfront/driftfront/internal/termplot"
)

// printPlacement shows a placement: its nodes, the moves to it, and what it leaves out.
func printPlacement(w io.Writer, p moves.Plan, variables []float64) {
	const mostRows, mostNames = 30, 8
	guests := make([][]string, len(p.Nodes))
	for t, n := range variables {
		if n >= 0 {
			guests[int(n)] = append(guests[int(n)], p.Tasks[t])
		}
	}
	table := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "\nnode\tcpu\tmemory\tnet in\tnet out\ttasks")
	for n, node := range p.Nodes[:min(len(p.Nodes), mostRows)] {
		fmt.Fprint(table, termplot.Printable(node.Name))
		for _, share := range []*float64{node.CPU, node.Memory, node.NetIn, node.NetOut} {
			if share == nil {
				fmt.Fprint(table, "\t-")
			} else {
				fmt.Fprintf(table, "\t%.0f%%", *share)
			}
		}
		names := guests[n]
		if len(names) > mostNames {
			names = append(names[:mostNames], fmt.Sprintf("and %d more", len(names)-mostNames))
		}
		fmt.Fprintln(table, "\t"+termplot.Printable(strings.Join(names, ", ")))
	}
	table.Flush()
	if len(p.Nodes) > mostRows {
		printLines(w, fmt.Sprintf("and %d more", len(p.Nodes)-mostRows))
	}

	var shifts []moves.Move
	for _, m := range p.Moves {
		if m.Action() != "start" { // the table has those
			shifts = append(shifts, m)
		}
	}
	if len(shifts) > 0 {
		printLines(w, append([]string{"", termplot.Count(len(shifts), "move")}, moves.Lines(shifts, mostRows)...)...)
	}
	if len(p.LeftOut) > 0 {
		printLines(w, "", termplot.Count(len(p.LeftOut), "task")+" left out, the lowest priority first")
	}
	for _, absent := range p.LeftOut[:min(len(p.LeftOut), mostRows)] {
		printLines(w, "  "+absent.Task+": "+absent.Reason)
	}
}
