package evolve_test

import (
	"testing"

	"github.com/driftfront/driftfront/optim"
	"github.com/driftfront/driftfront/optim/benchmark"
)

func BenchmarkZDT1(b *testing.B) {
	for name, a := range all {
		b.Run(name, func(b *testing.B) {
			p, _ := benchmark.ZDT{Number: 1}.Load()
			for b.Loop() {
				o, err := a.New(p, optim.Options{})
				if err == nil {
					_, err = o.Step(optim.Budget{Evaluations: 25_000})
				}
				if err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
