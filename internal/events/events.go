// Package events reads events that are written as text: a route's, and other problems' own kinds.
package events

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/driftfront/driftfront/internal/spell"
	"github.com/driftfront/driftfront/internal/text"
	"github.com/driftfront/driftfront/schemas"
)

const (
	eventName = iota
	eventStop
	eventFrom
	eventTo
	eventBothWays
	eventLegs
	eventLatitude
	eventLongitude
	eventService
	eventFactor
	eventServiceMinutes
)

// FirstNumber is the column from which on all hold numbers.
const FirstNumber = eventLatitude

// Columns are the fields of an event.
var Columns = text.Columns{
	eventName:           {Name: "event"},
	eventStop:           {Name: "stop", Aliases: []string{"name"}, Optional: true},
	eventFrom:           {Name: "from", Optional: true},
	eventTo:             {Name: "to", Optional: true},
	eventBothWays:       {Name: "bothWays", Optional: true},
	eventLegs:           {Name: "legs", Optional: true},
	eventLatitude:       {Name: "latitude", Aliases: []string{"lat", "y"}, Optional: true},
	eventLongitude:      {Name: "longitude", Aliases: []string{"lon", "lng", "x"}, Optional: true},
	eventService:        {Name: "serviceSeconds", Aliases: []string{"service_s"}, Optional: true},
	eventFactor:         {Name: "factor", Optional: true},
	eventServiceMinutes: {Name: "serviceMinutes", Aliases: []string{"service_min"}, Optional: true},
}

// Decode reads one event, as a bare Avro datum or a JSON object.
func Decode(message []byte) (e schemas.RouteEvent, err error) {
	if err = e.UnmarshalAvro(message); err == nil {
		return e, complete(e)
	}
	if bytes.IndexByte(message, 0) >= 0 { // a datum ends in a 0, and text has none
		return e, err
	}
	count := 0
	for row, err := range text.ScanBytes(message).Objects(Columns) {
		if err == nil {
			err = row.Err
		}
		if err == nil {
			e, err = read(row.Cells, new(text.Numbers))
		}
		if count++; err != nil {
			return e, err
		}
	}
	if count != 1 {
		return e, fmt.Errorf("a message with the header type must hold one event, not %d", count)
	}
	return e, nil
}

// Encode turns a row of Columns into a bare Avro RouteEvent.
func Encode(cells [][]byte, numbers *text.Numbers) ([]byte, error) {
	e, err := read(cells, numbers)
	return e.AppendAvro(nil), err
}

func read(cells [][]byte, numbers *text.Numbers) (e schemas.RouteEvent, err error) {
	e = schemas.RouteEvent{
		Event: strings.ToLower(string(cells[eventName])),
		Stop:  string(cells[eventStop]), From: string(cells[eventFrom]), To: string(cells[eventTo]),
	}
	var minutes *float64
	for i, field := range []**float64{&e.Latitude, &e.Longitude, &e.ServiceSeconds, &e.Factor, &minutes} {
		if cell := cells[eventLatitude+i]; len(cell) > 0 {
			v, err := numbers.Float(cell)
			if err == nil && (math.IsNaN(v) || math.IsInf(v, 0)) {
				err = errors.New("must be finite")
			}
			if err != nil {
				return e, fmt.Errorf("%s %w", Columns[eventLatitude+i].Name, err)
			}
			*field = &v
		}
	}
	if minutes != nil && e.ServiceSeconds != nil {
		return e, errors.New("give serviceSeconds or serviceMinutes, not both")
	} else if minutes != nil {
		e.ServiceSeconds = new(60 * *minutes)
	}
	switch strings.ToLower(string(cells[eventBothWays])) {
	case "true", "yes", "1":
		e.BothWays = true
	case "", "false", "no", "0":
	default:
		return e, fmt.Errorf("bothWays %s is not true or false", text.Quote(cells[eventBothWays]))
	}
	if e.Legs, err = readLegs(cells[eventLegs]); err != nil {
		return e, err
	}
	return e, complete(e)
}

// complete names the field that an event lacks, so that its sender hears at once.
func complete(e schemas.RouteEvent) error {
	switch known := schemas.RouteEvents(); {
	case e.Event == "":
		return fmt.Errorf("event is missing: choose from %s", strings.Join(known, ", "))
	case !slices.Contains(known, e.Event):
		return spell.Unknown("event", e.Event, known)
	case (e.Event == "remove" || e.Event == "served") && e.Stop == "":
		return fmt.Errorf("%s needs stop, the stop's name", e.Event)
	case (e.Event == "close" || e.Event == "reopen" || e.Event == "slow") && (e.From == "" || e.To == ""):
		return fmt.Errorf("%s needs from and to, the names of the road's two stops", e.Event)
	case e.Event == "slow" && e.Factor == nil:
		return errors.New("slow needs factor: 2 doubles the road's time, and 1 puts it right")
	case e.Event == "add" && (e.Latitude == nil) != (e.Longitude == nil):
		return errors.New("add needs both latitude and longitude")
	case e.Event == "add" && e.Latitude == nil && len(e.Legs) == 0:
		return errors.New("add needs latitude and longitude, or legs")
	}
	return nil
}

var legColumns = text.Columns{{Name: "from"}, {Name: "to"}, {Name: "costs"}, {Name: "distance"}, {Name: "time", Aliases: []string{"duration"}}}

func readLegs(list []byte) (legs []schemas.RouteLeg, err error) {
	for row, err := range text.ScanBytes(list).Objects(legColumns) {
		if err == nil {
			err = row.Err
		}
		if err != nil {
			return nil, fmt.Errorf("legs: %w", err)
		}
		leg, costs := schemas.RouteLeg{From: string(row.Cells[0]), To: string(row.Cells[1])}, row.Cells[2]
		if len(costs) == 0 {
			costs = fmt.Appendf(nil, "[%s,%s]", row.Cells[3], row.Cells[4])
		}
		if json.Unmarshal(costs, &leg.Costs) != nil || bytes.Contains(costs, []byte("null")) {
			return nil, fmt.Errorf("leg %d needs numbers for distance and time, or costs with one for each objective", len(legs)+1)
		}
		legs = append(legs, leg)
	}
	return legs, nil
}
