package tsplib

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/driftfront/driftfront/internal/text"
)

type point struct{ x, y, z float64 }

// maxCoordinate keeps every distance an exact integer.
const maxCoordinate = 1e13

// metrics holds the distance functions of TSPLIB 95, section 2. A product is
// converted before it is added, so that no platform fuses the two and rounds
// a distance differently.
var metrics = map[string]struct {
	axes     int
	distance func(a, b point) float64
}{
	"EUC_2D":  {2, euclidean},
	"EUC_3D":  {3, euclidean},
	"MAN_2D":  {2, manhattan},
	"MAN_3D":  {3, manhattan},
	"MAX_2D":  {2, maximum},
	"MAX_3D":  {3, maximum},
	"CEIL_2D": {2, func(a, b point) float64 { return math.Ceil(math.Sqrt(squared(a, b))) }},
	"ATT":     {2, func(a, b point) float64 { return math.Ceil(math.Sqrt(squared(a, b) / 10)) }},
	"GEO":     {2, nil}, // see geographic
	"XRAY1":   {3, crystal(point{1, 1, 1})},
	"XRAY2":   {3, crystal(point{1.25, 1.5, 1.15})},
}

func nint(v float64) float64 { return float64(int64(v + 0.5)) }

func squared(a, b point) float64 {
	dx, dy, dz := a.x-b.x, a.y-b.y, a.z-b.z
	return float64(dx*dx) + float64(dy*dy) + float64(dz*dz)
}

func euclidean(a, b point) float64 { return nint(math.Sqrt(squared(a, b))) }

func manhattan(a, b point) float64 {
	return nint(math.Abs(a.x-b.x) + math.Abs(a.y-b.y) + math.Abs(a.z-b.z))
}

func maximum(a, b point) float64 {
	return nint(max(math.Abs(a.x-b.x), math.Abs(a.y-b.y), math.Abs(a.z-b.z)))
}

// crystal is the time that a diffractometer's three motors, of the given
// speeds, take to move. The first axis is a full circle.
func crystal(speed point) func(a, b point) float64 {
	return func(a, b point) float64 {
		turn := math.Abs(a.x - b.x)
		turn = min(turn, math.Abs(turn-360))
		return nint(float64(100 * max(turn/speed.x, math.Abs(a.y-b.y)/speed.y, math.Abs(a.z-b.z)/speed.z)))
	}
}

// degrees converts DDD.MM, degrees and minutes. It truncates where the
// definition says nint, because the published optima were computed that way.
func degrees(v float64) float64 {
	whole := math.Trunc(v)
	return whole + 5*(v-whole)/3
}

// geographic returns the distance in kilometres between two of the points,
// given as latitude and longitude. The constants are the definition's.
func geographic(points []point) func(i, j int) float64 {
	const pi, radius = 3.141592, 6378.388
	// On unit vectors a pair needs no trigonometry but the arc cosine.
	unit := make([]point, len(points))
	for i, p := range points {
		sinLat, cosLat := math.Sincos(pi * degrees(p.x) / 180)
		sinLon, cosLon := math.Sincos(pi * degrees(p.y) / 180)
		unit[i] = point{cosLat * cosLon, cosLat * sinLon, sinLat}
	}
	return func(i, j int) float64 {
		cosine := max(1-squared(unit[i], unit[j])/2, -1)
		return float64(int64(float64(radius*math.Acos(cosine)) + 1))
	}
}

func (f file) readMetric(in *Instance) error {
	kind, n := f["EDGE_WEIGHT_TYPE"], in.Stops
	metric, ok := metrics[kind.word()]
	switch format := f["EDGE_WEIGHT_FORMAT"]; {
	case !ok:
		return text.Errorf(kind.line, "EDGE_WEIGHT_TYPE %s is not supported: use EXPLICIT, %s", text.Quote(kind.value), names(metrics))
	case f.has("EDGE_WEIGHT_SECTION"):
		return text.Errorf(f["EDGE_WEIGHT_SECTION"].line, "EDGE_WEIGHT_SECTION needs EDGE_WEIGHT_TYPE EXPLICIT, not %s", kind.word())
	case f.has("EDGE_WEIGHT_FORMAT") && format.word() != "FUNCTION":
		return text.Errorf(format.line, "EDGE_WEIGHT_FORMAT %s needs EDGE_WEIGHT_TYPE EXPLICIT, not %s", text.Quote(format.value), kind.word())
	case !f.has("NODE_COORD_SECTION"):
		return text.Errorf(kind.line, "EDGE_WEIGHT_TYPE %s needs a NODE_COORD_SECTION, and there is none", kind.word())
	}
	points, err := f.points("NODE_COORD_SECTION", n, metric.axes)
	if err != nil {
		return err
	}
	in.Costs, in.Coordinates = make([]float64, n*n), flatten(points)
	if metric.distance != nil {
		for i, a := range points {
			for j, b := range points[:i] {
				in.Costs[i*n+j] = metric.distance(a, b)
			}
		}
	} else {
		distance := geographic(points)
		for i, p := range points {
			in.Coordinates[i] = [2]float64{degrees(p.y), degrees(p.x)}
			for j := range i {
				in.Costs[i*n+j] = distance(i, j)
			}
		}
	}
	mirror(in.Costs, n, true)
	return nil
}

func names[T any](m map[string]T) string { return strings.Join(slices.Sorted(maps.Keys(m)), ", ") }

func flatten(points []point) [][2]float64 {
	flat := make([][2]float64, len(points))
	for i, p := range points {
		flat[i] = [2]float64{p.x, p.y}
	}
	return flat
}

func (f file) positions(section string, n, axes int) ([][2]float64, error) {
	points, err := f.points(section, n, axes)
	return flatten(points), err
}

// points reads a section of n nodes in any order, numbered from 1 or from 0.
func (f file) points(section string, n, axes int) ([]point, error) {
	e := f[section]
	numbers := e.numbers()
	points, lines := make([]point, n+1), make([]int, n+1)
	count := 0
	for line, words := range e.rows() {
		node, p, err := readPoint(numbers, words, axes)
		switch {
		case err != nil:
			return nil, text.Errorf(line, "%s: %w", section, err)
		case node < 0 || node > n || count == n:
			return nil, text.Errorf(line, "%s: node %d does not fit DIMENSION %d", section, node, n)
		case lines[node] > 0:
			return nil, text.Errorf(line, "%s: node %d is given twice, first on line %d", section, node, lines[node])
		}
		points[node], lines[node] = p, line
		count++
	}
	first := 1
	if lines[0] > 0 {
		first = 0
	}
	if missing := slices.Index(lines[first:first+n], 0); missing >= 0 {
		return nil, text.Errorf(e.line, "%s lacks node %d: it has %d nodes, and DIMENSION is %d", section, first+missing, count, n)
	}
	return points[first : first+n], nil
}

func readPoint(numbers *text.Numbers, words [][]byte, axes int) (node int, p point, err error) {
	if len(words) != 1+axes {
		return 0, p, fmt.Errorf("a line needs a node number and %d coordinates, and this one has %d values", axes, len(words))
	}
	if node, err = numbers.Int(words[0]); err != nil {
		return 0, p, fmt.Errorf("node number %w", err)
	}
	var v [3]float64
	for k, word := range words[1:] {
		if v[k], err = numbers.Float(word); err != nil {
			return 0, p, fmt.Errorf("%c %w", "xyz"[k], err)
		}
		if !(math.Abs(v[k]) <= maxCoordinate) {
			return 0, p, fmt.Errorf("%c %s is not a number between %g and %g", "xyz"[k], text.Quote(word), -maxCoordinate, maxCoordinate)
		}
	}
	return node, point{v[0], v[1], v[2]}, nil
}
