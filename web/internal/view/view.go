// Package view chooses a picture that suits a transform's recent records, and gives
// its data. docs/editor-api.md describes the forms.
package view

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/driftfront/driftfront/internal/result"
	"github.com/driftfront/driftfront/operators"
)

// View is a JSON object: its type, what else would suit, and its data.
type View map[string]any

// picture is one type of view that suits the data.
type picture struct {
	name string
	// fields are those that it can show, the best first.
	fields []string
	draw   func(field string) View
}

// Of returns the view of a type and a field, as far as those suit the records, and
// else the one that suits best. The newest record decides, and those before it count
// as far back as they are like it.
func Of(records []operators.Record, name, field string) View {
	if len(records) == 0 {
		return View{"type": "empty", "types": []string{}, "fields": []string{}, "field": ""}
	}
	var pictures []picture
	if newest := records[len(records)-1].Encoded; newest != nil && newest.Kind == result.Kind {
		pictures = ofResult(newest.Payload)
	}
	rows := rowsOf(records)
	if pictures == nil {
		pictures = ofRows(rows)
	}
	pictures = append(pictures, picture{name: "table", draw: func(string) View { return table(rows) }})

	chosen, names := pictures[0], []string{}
	for _, p := range pictures {
		if names = append(names, p.name); p.name == name {
			chosen = p
		}
	}
	if !slices.Contains(chosen.fields, field) {
		if field = ""; len(chosen.fields) > 0 {
			field = chosen.fields[0]
		}
	}
	v := chosen.draw(field)
	v["type"], v["types"], v["fields"], v["field"] = chosen.name, names, append([]string{}, chosen.fields...), field
	return v
}

// Recent is the last records of a transform, as people read them.
type Recent struct {
	Records  []Shown    `json:"records"`
	Rejected []Rejected `json:"rejected"`
	Fields   []string   `json:"fields"`
}

// Shown is a record, with what is long cut short.
type Shown struct {
	Time  int64 `json:"time"`
	Value any   `json:"value"`
}

// Rejected is a record that was set aside.
type Rejected struct {
	Reason string          `json:"reason"`
	Value  json.RawMessage `json:"value"`
}

// maxShown is how many records a list or a table has.
const maxShown = 50

// List returns the last of the records.
func List(records []operators.Record) Recent {
	recent, names := Recent{Records: []Shown{}, Rejected: []Rejected{}}, map[string]any{}
	for _, r := range records[max(0, len(records)-maxShown):] {
		recent.Records = append(recent.Records, Shown{r.Time, short(fieldsOf(r))})
		maps.Copy(names, r.Fields)
	}
	recent.Fields = sortedNames(names)
	return recent
}
