package main

import (
	"fmt"
	"log"
	"math"
	"slices"
	"strings"
	"time"
)

// optima compares the ends of the front with TSPLIB's optima. A symmetric file is
// given twice, and an asymmetric one is paired with a renumbered copy, which has
// the same optimum. The worse end counts.
func optima(s *settings) error {
	const limit = 2 * time.Second
	if !hasData() {
		log.Print("optima: skipped, since there is no public data")
		return nil
	}
	printHeader("TSPLIB optima", "File", "Stops", "Gap at 2 s", "Worst seed", "To 1%", "To the optimum")
	for _, row := range readTable(sharedFile("tsplib", "optima.csv"))[1:] {
		file, optimum := sharedFile("tsplib", row[0]), numbers(row)[4]
		in, err := loadInstance(file + "+" + file)
		if err != nil {
			return err
		}
		if strings.HasSuffix(file, ".atsp") {
			in = in.shuffled()
		}
		var e entrant
		var gaps []float64
		for seed := 1; seed <= s.seeds; seed++ {
			search := start(in, seed, 1)
			var c curve
			for _, t := range ladder(1.2, limit) {
				search.until(t)
				ends := search.Front(3).Objectives
				worse := math.Max(ends[0][0], ends[len(ends)-1][1])
				if c = append(c, sample{seconds: search.used.Seconds(), ratio: optimum / worse}); worse <= optimum {
					break
				}
			}
			e.runs, gaps = append(e.runs, c), append(gaps, 100*(1/last(c).ratio-1))
		}
		printRow(row[0], fmt.Sprint(in.stops), fmt.Sprintf("%.2f%%", median(gaps)), fmt.Sprintf("%.2f%%", slices.Max(gaps)), e.timeTo(1/1.01), e.timeTo(1))
	}
	return nil
}
