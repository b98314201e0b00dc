package formats

import (
	"bytes"

	"github.com/driftfront/driftfront/internal/events"
	"github.com/driftfront/driftfront/schemas"
)

var routeEvents = Format{
	Name:    "route-events",
	Summary: "Stops that are added, removed or served, and roads that are closed, reopened or slow. Files: JSON Lines, CSV or Avro containers. Messages: JSON, or Avro RouteEvent.",
	File:    eventRows.file,
	Message: eventMessage,
}

var eventRows = rowFormat{kind: schemas.KindRouteEvent, fields: events.Columns, firstNumber: events.FirstNumber, encode: events.Encode}

func eventMessage(value []byte) []schemas.Record {
	err := new(schemas.RouteEvent).UnmarshalAvro(value)
	if err == nil { // it ends in a 0, as no text does
		return []schemas.Record{{Kind: schemas.KindRouteEvent, Payload: value}}
	}
	if bytes.IndexByte(value, 0) >= 0 {
		return []schemas.Record{rejected(0, value, err)}
	}
	return eventRows.message(value)
}

func ownFormats() (list []Format) {
	for _, k := range events.Own {
		rows := rowFormat{kind: k.Name, fields: k.Columns, firstNumber: k.FirstNumber, encode: k.Encode}
		list = append(list, Format{
			Name: string(k.Name), Summary: k.Summary + " Files: JSON Lines, CSV or Avro containers. Messages: JSON.",
			File: rows.file, Message: rows.message,
		})
	}
	return list
}
