package main

import (
	"bufio"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/driftfront/driftfront/internal/shareddata"
	"github.com/driftfront/driftfront/io/tsplib"
	"github.com/driftfront/driftfront/optim/route"
)

// instance is a route problem's costs, from which any number of problems are made.
type instance struct {
	name     string
	stops    int
	matrices [][]float64
}

const instanceHelp = `An instance is kro, letters and a size (kroAB100, kroABC100), TSPLIB files joined
by +, or a generated one: a kind, a size and optionally x and a number of
objectives (random100, euclid200x3). The kinds are euclid, cluster, random,
oneway (random and asymmetric) and city (fractional, with one-way delays).`

var (
	kroName       = regexp.MustCompile(`^kro([A-E]{2,})(\d+)$`)
	generatedName = regexp.MustCompile(`^(euclid|cluster|random|oneway|city)(\d+)(?:x(\d))?$`)
)

func loadInstance(name string) (*instance, error) {
	if match := generatedName.FindStringSubmatch(name); match != nil {
		stops, _ := strconv.Atoi(match[2]) // a number too large is refused below
		objectives := 2
		if match[3] != "" {
			objectives = int(match[3][0] - '0')
		}
		if err := route.CheckSize(stops, objectives); err != nil {
			return nil, err
		}
		in := &instance{name: name, stops: stops}
		for k := range objectives {
			in.matrices = append(in.matrices, generate(match[1], stops, k))
		}
		return in, nil
	}
	files := strings.Split(name, "+")
	if match := kroName.FindStringSubmatch(name); match != nil {
		files = nil
		for _, letter := range match[1] {
			files = append(files, sharedFile("tsplib", "kro"+string(letter)+match[2]+".tsp"))
		}
	}
	in := &instance{name: name}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			return nil, fmt.Errorf("instance %s: %w", name, err)
		}
		read, err := tsplib.Read(file, data)
		if err != nil {
			return nil, err
		}
		in.stops, in.matrices = read.Stops, append(in.matrices, read.Costs)
	}
	_, err := route.New(in.definition())
	return in, err
}

func sharedFile(folder, name string) string { return filepath.Join(shareddata.Dir(), folder, name) }

// generate returns matrix k of a generated instance.
func generate(kind string, n, k int) []float64 {
	rng := rand.New(rand.NewPCG(uint64(n), uint64(k)))
	places, placing := make([][2]float64, n), rng
	if kind == "city" { // all objectives share one map
		placing = rand.New(rand.NewPCG(uint64(n), math.MaxUint64))
	}
	const side, clusters = 3000, 8
	for i := range places {
		places[i] = [2]float64{side * placing.Float64(), side * placing.Float64()}
		if kind == "cluster" && i >= clusters {
			center := places[placing.IntN(clusters)]
			places[i] = [2]float64{center[0] + 60*placing.NormFloat64(), center[1] + 60*placing.NormFloat64()}
		}
	}
	costs := make([]float64, n*n)
	for i, a := range places {
		for j, b := range places[:i] {
			distance := math.Hypot(a[0]-b[0], a[1]-b[1])
			there, back := math.Round(distance), math.Round(distance)
			switch kind {
			case "random":
				there = float64(1 + rng.IntN(side))
				back = there
			case "oneway":
				there, back = float64(1+rng.IntN(side)), float64(1+rng.IntN(side))
			case "city":
				there, back = distance/1000, distance/1000
				if k > 0 {
					slowness := math.Exp(0.5 * rng.NormFloat64())
					there, back = there*slowness*(1+rng.Float64()/2), back*slowness*(1+rng.Float64()/2)
				}
			}
			costs[i*n+j], costs[j*n+i] = there, back
		}
	}
	return costs
}

// definition has its own copy of the costs.
func (in *instance) definition() route.Definition {
	def := route.Definition{Stops: in.stops}
	for k, costs := range in.matrices {
		def.Matrices = append(def.Matrices, route.Matrix{Name: strconv.Itoa(k), Costs: slices.Clone(costs)})
	}
	return def
}

// with returns the instance with another second matrix.
func (in *instance) with(suffix string, second []float64) *instance {
	matrices := slices.Clone(in.matrices)
	matrices[1] = second
	return &instance{in.name + suffix, in.stops, matrices}
}

// disturbed returns the instance with 5% of the second matrix off by up to 50%.
func (in *instance) disturbed(bothWays bool, seed uint64) *instance {
	n, costs, rng := in.stops, slices.Clone(in.matrices[1]), rand.New(rand.NewPCG(seed, 5))
	for cell := range costs {
		i, j := cell/n, cell%n
		if (i < j || !bothWays) && rng.Float64() < 0.05 {
			costs[cell] = math.Round(costs[cell] * (0.5 + rng.Float64()))
			if bothWays {
				costs[j*n+i] = costs[cell]
			}
		}
	}
	return in.with(fmt.Sprintf("-disturbed-%t-%d", bothWays, seed), costs)
}

// shuffled returns the instance with its second matrix on renumbered stops.
func (in *instance) shuffled() *instance {
	n, costs := in.stops, slices.Clone(in.matrices[1])
	to := rand.New(rand.NewPCG(uint64(n), 6)).Perm(n)
	for cell, cost := range in.matrices[1] {
		costs[to[cell/n]*n+to[cell%n]] = cost
	}
	return in.with("-shuffled", costs)
}

// write writes the number of stops and then each matrix, a row on each line.
func (in *instance) write(path string) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer file.Close()
	out := bufio.NewWriter(file)
	fmt.Fprintln(out, in.stops)
	for _, costs := range in.matrices {
		for row := range slices.Chunk(costs, in.stops) {
			for _, cost := range row {
				fmt.Fprint(out, strconv.FormatFloat(cost, 'f', -1, 64), " ")
			}
			fmt.Fprintln(out)
		}
	}
	return out.Flush()
}
