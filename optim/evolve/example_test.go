package evolve_test

import (
	"fmt"
	"log"

	"github.com/driftfront/driftfront/optim"
	"github.com/driftfront/driftfront/optim/benchmark"
	"github.com/driftfront/driftfront/optim/evolve"
	"github.com/driftfront/driftfront/optim/indicator"
)

func Example() {
	problem, err := benchmark.DF{Number: 1}.Load()
	if err != nil {
		log.Fatal(err)
	}
	search, err := evolve.NSGA2{}.New(problem, optim.Options{Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	for _, tick := range []optim.Tick{0, 10, 20} {
		if err := search.Apply([]optim.Change{tick}); err != nil {
			log.Fatal(err)
		}
		if _, err := search.Step(optim.Budget{Evaluations: 5000}); err != nil {
			log.Fatal(err)
		}
		t := problem.(optim.Dynamic).Time()
		igd := indicator.IGD(search.Front(100).Objectives, problem.(optim.Benchmark).TrueFront(t, 1000))
		fmt.Printf("t = %v: IGD below 0.01: %v\n", t, igd < 0.01)
	}
	// Output:
	// t = 0: IGD below 0.01: true
	// t = 0.1: IGD below 0.01: true
	// t = 0.2: IGD below 0.01: true
}
