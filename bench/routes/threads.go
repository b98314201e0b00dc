package main

import (
	"fmt"
	"reflect"
	"time"

	"github.com/driftfront/driftfront/optim"
)

// threads times one evaluation budget on one thread and on two. Both end on the
// same front, so the ratio of their times is the speed-up at equal quality.
func threads(s *settings) error {
	printHeader("Two threads", "Instance", "Evaluations", "One thread", "Two threads", "Speed-up", "Same front")
	for _, c := range []struct {
		name        string
		evaluations int64
	}{
		{either("kroAB100", "euclid100"), 15e6},
		{either("kroAB200", "euclid200"), 50e6},
		{either("kroAB1000", "euclid1000"), 100e6},
		{either("kroABC100", "euclid100x3"), 50e6},
	} {
		in, err := loadInstance(c.name)
		if err != nil {
			return err
		}
		var times [2][]float64
		same := true
		for seed := 1; seed <= s.seeds; seed++ {
			var fronts [2][][]float64
			for i := range fronts {
				search := start(in, seed, i+1)
				began := time.Now()
				must(search.Step(optim.Budget{Evaluations: c.evaluations}))
				times[i] = append(times[i], (search.used + time.Since(began)).Seconds())
				fronts[i] = search.Front(0).Objectives
			}
			same = same && reflect.DeepEqual(fronts[0], fronts[1])
		}
		one, two := median(times[0]), median(times[1])
		printRow(c.name, fmt.Sprintf("%d million", c.evaluations/1e6), formatTime(one), formatTime(two), fmt.Sprintf("%.2f", one/two), fmt.Sprint(same))
	}
	return nil
}
