package nycdot

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/driftfront/driftfront/optim/roads"
)

// link is a stretch of road as the feed describes it.
type link struct {
	id   string
	line int // of its first row
	description
	offered description // by the last row, before repair
}

type description struct{ polyline, points, name, borough string }

// escapedBar matches the damage that Socrata's archive does to polylines: pairs
// of backslashes before a bar. A single backslash is a digit.
var escapedBar = regexp.MustCompile(`(\\\\)+\|`)

// offer takes a row's description if it is fuller than the one held. The choice
// does not depend on the order of the rows.
func (l *link) offer(cells [][]byte) {
	if o := &l.offered; o.polyline == string(cells[cellPolyline]) && o.points == string(cells[cellPoints]) &&
		o.name == string(cells[cellName]) && o.borough == string(cells[cellBorough]) {
		return
	}
	l.offered = description{string(cells[cellPolyline]), string(cells[cellPoints]), string(cells[cellName]), string(cells[cellBorough])}
	fuller := func(a, b string) string {
		if cmp.Or(len(b)-len(a), strings.Compare(b, a)) > 0 {
			return b
		}
		return a
	}
	l.description = description{
		polyline: fuller(l.polyline, escapedBar.ReplaceAllString(l.offered.polyline, "|")),
		points:   fuller(l.points, l.offered.points),
		name:     fuller(l.name, l.offered.name),
		borough:  fuller(l.borough, l.offered.borough),
	}
}

// path returns the link's points in the direction of its traffic. It prefers
// the polyline, since link_points is often cut short.
func (l *link) path() []roads.Point {
	path := decodePolyline(l.polyline)
	if len(path) < 2 {
		path = parsePoints(l.points)
	}
	if len(path) >= 2 && l.runsBackwards(path[0], path[len(path)-1]) {
		slices.Reverse(path)
	}
	return path
}

// compass finds the N in "FDR N 25th - 63rd St", or in "CIP NB".
var compass = regexp.MustCompile(`(?:^|[^\pL\pM\pN'])([NSEW])B?(?:$|[^\pL\pM\pN])`)

// headings corrects the links whose name's first compass letter belongs to a
// road that they leave or that winds. They are inferred from the places in the
// names and the links' coordinates, not from a survey.
var headings = map[string]string{
	"4329483": "W", // from Tyrellan Avenue to New Jersey
	"4616281": "E", // from New Jersey to Tyrellan Avenue
	"4616280": "S", // onto the West Shore Expressway
	"4456479": "W", // to the Manhattan lift span
	"4616327": "E", // from Battery Place to the FDR Drive
	"4616343": "E", // from Battery Place to the Brooklyn Bridge
}

// runsBackwards compares a path with the heading in the link's name. About a
// third of the feed's paths are drawn against the traffic.
func (l *link) runsBackwards(start, end roads.Point) bool {
	heading := headings[l.id]
	if match := compass.FindStringSubmatch(strings.ToUpper(l.name)); heading == "" && match != nil {
		heading = match[1]
	}
	north, east := end.Lat-start.Lat, end.Lon-start.Lon
	return map[string]float64{"N": north, "S": -north, "E": east, "W": -east}[heading] < 0
}

// decodePolyline reads Google's encoded polyline format as far as it is whole:
// the feed cuts long ones in the middle of a point.
func decodePolyline(s string) []roads.Point {
	var path []roads.Point
	var position [2]int64
	var value int64
	var shift, axis int
	for _, c := range []byte(s) {
		if c < '?' || c > '~' || shift > 25 {
			return nil // not a polyline at all
		}
		digit := int64(c - '?')
		value |= digit & 31 << shift
		if shift += 5; digit >= 32 {
			continue
		}
		position[axis] += value>>1 ^ -(value & 1)
		value, shift, axis = 0, 0, 1-axis
		if axis == 0 {
			path = append(path, roads.Point{Lat: float64(position[0]) / 1e5, Lon: float64(position[1]) / 1e5})
		}
	}
	if slices.ContainsFunc(path, func(p roads.Point) bool { return !near(p, path[0], 1) }) {
		return nil
	}
	return path
}

func near(a, b roads.Point, degrees float64) bool {
	return math.Abs(a.Lat-b.Lat) <= degrees && math.Abs(a.Lon-b.Lon) <= degrees
}

// parsePoints reads "lat,lon lat,lon ...", without the points that are broken.
func parsePoints(s string) []roads.Point {
	const cutAt = 254 // the feed's limit of 255 characters, less a trimmed space
	words := strings.Fields(s)
	if (len(s) == cutAt || len(s) == cutAt+1) && len(words) > 0 {
		words = words[:len(words)-1]
	}
	var path []roads.Point
	var lats, lons []float64
	for _, word := range words {
		a, b, _ := strings.Cut(word, ",")
		lat, latErr := strconv.ParseFloat(a, 64)
		lon, lonErr := strconv.ParseFloat(b, 64)
		if latErr == nil && lonErr == nil {
			path, lats, lons = append(path, roads.Point{Lat: lat, Lon: lon}), append(lats, lat), append(lons, lon)
		}
	}
	if len(path) == 0 {
		return nil
	}
	slices.Sort(lats)
	slices.Sort(lons)
	middle := roads.Point{Lat: lats[len(path)/2], Lon: lons[len(path)/2]}
	return slices.DeleteFunc(path, func(p roads.Point) bool { return !near(p, middle, 0.15) })
}
