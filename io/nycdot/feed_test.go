package nycdot

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/driftfront/driftfront/internal/settings"
	"github.com/driftfront/driftfront/internal/shareddata"
	"github.com/driftfront/driftfront/optim"
	"github.com/driftfront/driftfront/optim/roads"
	"github.com/driftfront/driftfront/optim/route"
	"github.com/driftfront/driftfront/schemas"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func parse(file string) *Feed { return must(Read(strings.NewReader(file))) }

func encode(path ...roads.Point) string {
	var b []byte
	var last roads.Point
	for _, p := range path {
		for _, delta := range []float64{p.Lat - last.Lat, p.Lon - last.Lon} {
			n := int64(math.Round(delta * 1e5))
			v := n<<1 ^ n>>63
			for ; v >= 32; v >>= 5 {
				b = append(b, byte(v&31|32)+'?')
			}
			b = append(b, byte(v)+'?')
		}
		last = p
	}
	return string(b)
}

var south, north = roads.Point{Lat: 40.7, Lon: -74}, roads.Point{Lat: 40.75, Lon: -74.01}

func TestAllFormsAgree(t *testing.T) {
	line := encode(south, north)
	wantLinks := []roads.Link{{ID: "70", Path: []roads.Point{south, north}, Borough: "statenisland"}}
	wantReadings := []roads.Reading{{Link: "70", Speed: 12.5 * mph, Time: time.Date(2020, 7, 4, 17, 5, 0, 0, time.UTC).UnixMilli()}}
	for name, file := range map[string]string{
		"legacy": "\"Id\"\t\"Speed\"\t\"Status\"\t\"DataAsOf\"\t\"linkId\"\t\"EncodedPolyLine\"\t\"Borough\"\t\"linkName\"\r\n" +
			"\"1\"\t\"12.5\"\t\"0\"\t\"7/4/2020 13:05:00\"\t\"70\"\t\"PATH\"\t\"Staten island\"\t\"Main\r\nSt\"\r\n",
		"API":         "borough,data_as_of,encoded_poly_line,id,link_id,speed,status\nStaten Island,2020-07-04T13:05:00.000,PATH,1,70,12.5,0\n",
		"portal":      "SPEED,DATA_AS_OF,LINK_ID,ENCODED_POLY_LINE,BOROUGH\n12.5,07/04/2020 01:05:00 PM,70,PATH,Staten Island\n",
		"spreadsheet": "Speed;Data As Of;Link ID;Encoded Poly Line;Borough\n12,5;04.07.2020 13:05;70,0;PATH;Staten Island\n",
		"row names":   "speed,data_as_of,link_id,encoded_poly_line,borough\n991,12.5,2020-07-04 13:05,70,PATH,Staten Island\n",
		"JSON":        `[{"link_id":"70","speed":"12.5","data_as_of":"2020-07-04T13:05:00.000","link_points":"40.7,-74 40.72,-7 40.75,-74.01","borough":"Staten Island"}]`,
		"XML": `<?xml version="1.0" encoding="windows-1252"?><NYCDOT-TrafficSpeed xmlns="x"><TrafficSpeedData linkId="70" linkBorough="Staten Island"
			linkPolyline="PATH" linkSpeed="12.5" linkStatus="0" linkTimeStamp="7/4/2020 13:05:00" /></NYCDOT-TrafficSpeed>`,
	} {
		feed := parse(strings.Replace(file, "PATH", line, 1))
		if diff := cmp.Diff(wantLinks, must(feed.Links())) + cmp.Diff(wantReadings, must(feed.Latest())); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

// steps reads rows of link, speed, status and time, and writes each record as
// its link, its own time and its step's time.
func steps(rows ...string) string {
	clock := func(millis int64) string { return time.UnixMilli(millis).In(must(newYork())).Format("15:04") }
	var out []string
	for r := range must(parse("link_id,speed,status,data_as_of\n" + strings.Join(rows, "\n")).Records()) {
		if r.Reason != "" {
			out = append(out, fmt.Sprintf("line %d: %s", r.Line, r.Reason))
			continue
		}
		var reading schemas.TrafficReading
		must(0, reading.UnmarshalAvro(r.Payload))
		out = append(out, reading.Link+" "+clock(reading.Time)+"/"+clock(r.Time))
	}
	return strings.Join(out, ", ")
}

func TestRecords(t *testing.T) {
	const ahead = " is in the future, or far ahead of the other readings"
	for name, c := range map[string]struct{ got, want string }{
		"a snapshot is one step": {
			steps("a,9,0,2020-07-04 08:00", "b,9,0,2020-07-04 07:20", "c,9,0,2020-07-04 08:01"),
			"a 08:00/08:01, b 07:20/08:01, c 08:01/08:01"},
		"failed and zero readings are left out": {
			steps("a,9,-101,2020-07-04 08:00", "b,0,0,2020-07-04 08:00", "c,,-101,", "d,9,0,2020-07-04 08:00"),
			"d 08:00/08:00"},
		"most links are stale": {
			steps("a,9,0,2018-01-01 00:00", "b,9,0,2018-01-01 00:00", "c,9,0,2020-07-04 05:00", "d,9,0,1/1/1978 00:00:00", "e,9,0,2020-07-04 08:00", "f,9,0,2020-07-04 08:00"),
			"e 08:00/08:00, f 08:00/08:00"},
		"one date is ahead": {
			steps("a,9,0,2020-07-04 08:00", "b,9,0,2021-07-04 08:00", "c,9,0,2020-07-04 08:00"),
			"a 08:00/08:00, line 3: data_as_of 2021-07-04T12:00:00Z" + ahead + ", c 08:00/08:00"},
		"one of two dates is in the future": {
			steps("a,9,0,2020-07-04 08:00", "b,9,0,2999-01-01T00:00:00Z"),
			"a 08:00/08:00, line 3: data_as_of 2999-01-01T00:00:00Z" + ahead},
		"a lone sensor without a clock": {steps("a,9,0,1/1/1978 00:00:00"), ""},
		"a history keeps its times": {
			steps("a,9,0,2020-07-09 10:00", "a,9,0,2020-07-04 08:05", "b,9,0,2020-07-04 08:05", "c,9,0,2019-01-01 00:00",
				"a,9,0,2020-06-01 08:00", "b,9,0,2020-06-01 08:00", "b,9,0,2022-01-01T00:00:00Z"),
			"a 10:00/10:00, a 08:05/08:05, b 08:05/08:05, a 08:00/08:00, b 08:00/08:00, line 8: data_as_of 2022-01-01T00:00:00Z" + ahead},
		"bad rows": {
			steps(",9,0,2020-07-04", "a,fast,0,2020-07-04", "a,-9,0,2020-07-04", "a,9,3,2020-07-04", "a,9,0,"),
			`line 2: link_id is missing, line 3: speed "fast" is not a number, line 4: speed -9 is not a speed in miles an hour, ` +
				"line 5: status 3 is neither 0 (good) nor -101 (failed), line 6: data_as_of is missing"},
	} {
		if c.got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, c.got, c.want)
		}
	}
}

func TestTheRepeatedHourIsTheFirst(t *testing.T) {
	got := must(parse("link_id,speed,data_as_of\n1,9,2020-11-01T01:30:00\n").Latest())[0].Time
	if want := time.Date(2020, 11, 1, 5, 30, 0, 0, time.UTC); got != want.UnixMilli() {
		t.Errorf("got %v, want %v", time.UnixMilli(got).UTC(), want)
	}
}

func TestPaths(t *testing.T) {
	// The second point's encoding holds a bar, and the third's a backslash.
	path := []roads.Point{south, {Lat: 40.69969, Lon: -74}, {Lat: 40.69954, Lon: -74}}
	line := encode(path...)
	backwards := []roads.Point{path[2], path[1], path[0]}
	for name, c := range map[string]struct {
		id, polyline, name string
		want               []roads.Point
	}{
		"as drawn":             {"1", line, "Main St S 1st - 2nd", path},
		"letters inside words": {"1", line, "Néwton's Ln N", backwards},
		"no compass letter":    {"1", line, "Main St", path},
		"against the traffic":  {"1", line, "Main St nb 1st - E 2nd", backwards},
		"corrected heading":    {"4616280", line, "Main St N", path},
		"escaped":              {"1", strings.ReplaceAll(line, "|", `\\\\|`), "", path},
		"cut in a point":       {"1", line + "Ao", "", path},
	} {
		links := must(parse(fmt.Sprintf("link_id,encoded_poly_line,link_name\n%s,%s,%s\n", c.id, c.polyline, c.name)).Links())
		if diff := cmp.Diff(c.want, links[0].Path); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
	cut := strings.Repeat("40.70,-74.000 ", 17) + "40.7500001,-74.01"
	if got := parsePoints(cut); len(cut) != 255 || len(got) != 17 {
		t.Errorf("%d characters give %d points, want all but the last", len(cut), len(got))
	}
}

func TestRefusals(t *testing.T) {
	use := func(file string) error {
		feed, err := Read(strings.NewReader(file))
		if err != nil {
			return err
		}
		if _, err := feed.Records(); err != nil {
			return err
		}
		if _, err := feed.Latest(); err != nil {
			return err
		}
		_, err = feed.Links()
		return err
	}
	const root = "<NYCDOT-TrafficSpeed>\n"
	for _, c := range [][2]string{
		{"link_id,speed\n1,2\n", "line 1: the header lacks the column data_as_of"},
		{"link_id,encoded_poly_line\n1,??\n", "line 1: the header lacks the column speed"},
		{"link_id,speed,data_as_of\n1,2,2020-01-01\n", `line 2: link "1" has no path`},
		{"link_id,speed,data_as_of\n1,x,2020-01-01\n", `line 2: speed "x" is not a number`},
		{"<!DOCTYPE html>\n<html>", `line 2: the document's root is "html"`},
		{root + `<TrafficSpeedData linkId="1"`, "line 2: not valid XML: unexpected EOF"},
		{root + `<TrafficSpeedData linkSpeed="1"/></NYCDOT-TrafficSpeed>`, "line 2: link_id is missing"},
		{root + strings.Repeat("<a>", 100), "line 2: the XML is nested deeper"},
		{root + `<a b="` + strings.Repeat("x", 2<<20), "line 2: an XML element is longer"},
	} {
		if err := use(c[0]); err == nil || !strings.HasPrefix(err.Error(), c[1]) {
			t.Errorf("got %v, want %s", err, c[1])
		}
	}
}

func TestPublishedFeeds(t *testing.T) {
	read := func(name string) *Feed { return parse(string(must(os.ReadFile(shareddata.Path(t, "nyc/"+name))))) }
	reference := map[string]roads.Link{}
	for _, l := range must(read("LinkSpeedQuery_2021-06-14.txt").Links()) {
		reference[l.ID] = l
	}
	for name, want := range map[string]struct{ links, records, times int }{
		"LinkSpeedQuery_2015-04-05.txt":           {153, 143, 1},
		"LinkSpeedQuery_2021-06-14.txt":           {153, 94, 1},
		"TrafficSpeed_2016-11-14.xml":             {153, 95, 1},
		"socrata_2019-02-16_35min_unfiltered.csv": {135, 860, 43},
		"socrata_2019-03-21_6h.csv":               {123, 8941, 494},
		"socrata_geometry_escaped.csv":            {135, 0, 0},
	} {
		feed := read(name)
		links := must(feed.Links())
		for _, l := range links {
			if !slices.Equal(l.Path, reference[l.ID].Path) {
				t.Errorf("%s: link %s has another path than in 2021", name, l.ID)
			}
		}
		count, times := 0, map[int64]bool{}
		if records, err := feed.Records(); err == nil {
			for r := range records {
				if r.Reason != "" {
					t.Errorf("%s: line %d: %s", name, r.Line, r.Reason)
				}
				count, times[r.Time] = count+1, true
			}
		}
		if len(links) != want.links || count != want.records || len(times) != want.times {
			t.Errorf("%s has %d links and %d records at %d times, want %+v", name, len(links), count, len(times), want)
		}
	}
}

// The figures come from an independent implementation, whose detour between
// boroughs is the same as inside them.
func TestRoadNetworkAtRushHour(t *testing.T) {
	feed := parse(string(must(os.ReadFile(shareddata.Path(t, "nyc/socrata_2019-03-21_6h.csv")))))
	s := settings.Defaults[roads.Settings]()
	s.BoroughDetour, s.FallbackSpeed = s.Detour, 1 // no leg takes an unmeasured link
	p := must(route.New(must(roads.Define(must(feed.Links()), s))))

	rushHour := time.Date(2019, 3, 21, 8, 0, 0, 0, must(newYork())).UnixMilli()
	var readings []optim.Change
	for _, r := range slices.Backward(feed.rows) { // the file is newest first
		if r.time <= rushHour {
			readings = append(readings, r.reading())
		}
	}
	p.Apply(readings)

	n, measured := p.Stops(), 0
	for cell := range n * n {
		const rounding = 0.25 // seconds: each street of a leg is rounded to a sixteenth
		if onStreets := 3.6 * p.Cost(0, cell/n, cell%n) / s.StreetSpeed; math.Abs(p.Cost(1, cell/n, cell%n)-onStreets) > rounding {
			measured++
		}
	}
	if share := float64(measured) / float64(n*(n-1)); n != 87 || math.Abs(share-0.91) > 0.02 {
		t.Errorf("%d stops, and %.3f of legs use a measured link; want 87 and 0.91", n, share)
	}
}
