package tsplib

import (
	"errors"
	"fmt"

	"github.com/driftfront/driftfront/internal/text"
)

// ReadTour reads a TOUR file that holds one tour, and returns its stops in
// visiting order, counted from 0. Errors start with name.
func ReadTour(name string, data []byte) ([]int, error) {
	tour, err := readTour(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return tour, nil
}

func readTour(data []byte) ([]int, error) {
	f, err := parse(data)
	if err != nil {
		return nil, err
	}
	if !f.has("TOUR_SECTION") {
		return nil, errors.New("TOUR_SECTION is missing: this is not a TOUR file")
	}
	section := f["TOUR_SECTION"]
	var tour []int
	lines := map[int]int{}
	var numbers text.Numbers
	var ended bool
	for line, words := range section.rows() {
		for _, word := range words {
			switch node, err := numbers.Int(word); {
			case err != nil:
				return nil, text.Errorf(line, "TOUR_SECTION: node %w", err)
			case node == -1:
				ended = true
			case ended:
				return nil, text.Errorf(line, "TOUR_SECTION holds a second tour, and only one is supported")
			case lines[node] > 0:
				return nil, text.Errorf(line, "TOUR_SECTION: node %d is visited twice, first on line %d", node, lines[node])
			default:
				tour, lines[node] = append(tour, node), line
			}
		}
	}
	n := max(len(tour), 1)
	if f.has("DIMENSION") {
		if n, err = f.dimension(); err != nil {
			return nil, err
		}
	}
	if len(tour) != n {
		return nil, text.Errorf(section.line, "TOUR_SECTION has %d nodes, and needs %d", len(tour), n)
	}
	first := 1
	if lines[0] > 0 {
		first = 0
	}
	for i, node := range tour {
		if node < first || node >= first+n {
			return nil, text.Errorf(lines[node], "TOUR_SECTION: node %d is out of range: nodes are %d to %d", node, first, first+n-1)
		}
		tour[i] -= first
	}
	return tour, nil
}
