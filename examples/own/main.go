// Own is driftfront with a problem, an algorithm and an operator of its own. It is a
// module apart, so it can use only what any other program can.
//
//	go run . solve --problem relay
//	go run . bench dynamic relay --algorithm auto,nsga2,climber
//	go run . run job.yaml
package main

import (
	"github.com/driftfront/driftfront/catalog"
	"github.com/driftfront/driftfront/launch/cli"
)

// Workers run this binary too, and know what init has registered.
func init() {
	catalog.RegisterProblem("relay", "Radio relays between a base and a ship that circles it.", Relay{})
	catalog.RegisterAlgorithm("climber", "Mutates a random point of the front.", Climber{})
}

func main() { cli.Main() }
