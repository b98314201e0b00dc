// Driftfront keeps a Pareto front current while the problem under it changes.
package main

import "github.com/driftfront/driftfront/launch/cli"

func main() { cli.Main() }
