package events

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/driftfront/driftfront/internal/text"
	"github.com/driftfront/driftfront/optim"
	"github.com/driftfront/driftfront/schemas"
)

// Kind is one problem's own kind of change, and the format of the same name.
// Its payload is a JSON object.
type Kind struct {
	Name    schemas.Kind
	Summary string
	// Columns are the change's fields. From FirstNumber on, all hold numbers.
	Columns     text.Columns
	FirstNumber int

	composed bool
	change   reflect.Type
	fields   [][]int // for each column
}

// Define makes a kind of the struct T, which is the change that its problem takes.
//
// A field's json tag names its column, and a tag aliases:"a,b" gives other names.
// Only the first field must be there; it is put in lower case. The names time and
// key belong to the record. A field is a string, a bool, a float64 or an int, a
// pointer to one, a list of strings or numbers, a map of numbers, or else
// whatever encoding/json reads. A method
// Validate() error finds the faults that show without the problem.
//
// Snapshots store the payloads, so the name and the json tags are for good.
func Define[T any](name schemas.Kind, summary string) Kind {
	k := Kind{Name: name, Summary: summary, change: reflect.TypeFor[T]()}
	for _, numbers := range []bool{false, true} {
		k.FirstNumber = len(k.Columns)
		for _, f := range reflect.VisibleFields(k.change) {
			column, _, _ := strings.Cut(f.Tag.Get("json"), ",")
			if column == "" || column == "-" || isNumber(f.Type) != numbers {
				continue
			}
			aliases := strings.FieldsFunc(f.Tag.Get("aliases"), func(c rune) bool { return c == ',' })
			k.Columns = append(k.Columns, text.Column{Name: column, Aliases: aliases, Optional: len(k.Columns) > 0})
			k.fields = append(k.fields, f.Index)
		}
	}
	return k
}

// Composed returns k reading its text in Unicode's form NFC, for a problem whose files are read so.
func (k Kind) Composed() Kind {
	k.composed = true
	return k
}

func isNumber(t reflect.Type) bool {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t.Kind() == reflect.Float64 || t.Kind() == reflect.Int
}

// Read turns a row of Columns into a change.
func (k Kind) Read(cells [][]byte, numbers *text.Numbers) (optim.Change, error) {
	v := reflect.New(k.change).Elem()
	for i, index := range k.fields {
		if len(cells[i]) == 0 {
			continue
		}
		field, cell := v.FieldByIndex(index), cells[i]
		if k.composed {
			cell = norm.NFC.Bytes(cell)
		}
		if err := set(field, cell, numbers); err != nil {
			return nil, fmt.Errorf("%s %w", k.Columns[i].Name, err)
		}
		if i == 0 && field.Kind() == reflect.String {
			field.SetString(strings.ToLower(field.String()))
		}
	}
	if checked, ok := v.Interface().(interface{ Validate() error }); ok {
		return checked, checked.Validate()
	}
	return v.Interface(), nil
}

// Encode turns a row of Columns into a payload.
func (k Kind) Encode(cells [][]byte, numbers *text.Numbers) ([]byte, error) {
	change, err := k.Read(cells, numbers)
	if err != nil {
		return nil, err
	}
	return json.Marshal(change)
}

// Decode reads a payload. It is as lenient as a file's reader, since a Kafka
// message with the header type arrives as it was sent.
func (k Kind) Decode(payload []byte) (change optim.Change, err error) {
	count := 0
	for row, err := range text.ScanBytes(payload).Objects(k.Columns) {
		if err == nil {
			err = row.Err
		}
		if err == nil {
			change, err = k.Read(row.Cells, new(text.Numbers))
		}
		if count++; err != nil {
			return nil, err
		}
	}
	if count != 1 {
		return nil, fmt.Errorf("a message with the header type must hold one event, not %d", count)
	}
	return change, nil
}

func set(field reflect.Value, cell []byte, numbers *text.Numbers) error {
	switch field.Kind() {
	case reflect.Pointer:
		field.Set(reflect.New(field.Type().Elem()))
		return set(field.Elem(), cell, numbers)
	case reflect.String:
		field.SetString(string(cell))
	case reflect.Bool:
		word := strings.ToLower(string(cell))
		if field.SetBool(slices.Contains([]string{"true", "yes", "1"}, word)); !field.Bool() && !slices.Contains([]string{"false", "no", "0"}, word) {
			return fmt.Errorf("%s is not true or false", text.Quote(cell))
		}
	case reflect.Int:
		n, err := numbers.Int(cell)
		field.SetInt(int64(n))
		return err
	case reflect.Float64:
		x, err := numbers.Float(cell)
		if err == nil && (math.IsNaN(x) || math.IsInf(x, 0)) {
			err = errors.New("must be finite")
		}
		field.SetFloat(x)
		return err
	default:
		if cell[0] != '[' && cell[0] != '{' {
			return setList(field.Addr().Interface(), string(cell), numbers)
		}
		if err := json.Unmarshal(cell, field.Addr().Interface()); err != nil {
			return fmt.Errorf("%s cannot be read: %w", text.Quote(cell), err)
		}
	}
	return nil
}

// setList reads a list as a spreadsheet's cell has it: a; b, or 1; 2, or a=1; b=2.
func setList(list any, cell string, numbers *text.Numbers) error {
	separators := ";|"
	if _, names := list.(*[]string); names || strings.Contains(cell, ", ") {
		separators += ","
	}
	number := func(word string) (x float64, err error) {
		err = set(reflect.ValueOf(&x).Elem(), []byte(strings.TrimSpace(word)), numbers)
		return x, err
	}
	for item := range strings.FieldsFuncSeq(cell, func(c rune) bool { return strings.ContainsRune(separators, c) }) {
		if item = strings.TrimSpace(item); item == "" {
			continue
		}
		var x float64
		var err error
		switch list := list.(type) {
		case *[]string:
			*list = append(*list, item)
		case *[]float64:
			x, err = number(item)
			*list = append(*list, x)
		case *map[string]float64:
			name, amount, paired := strings.Cut(item, "=")
			if !paired {
				return fmt.Errorf("%s needs a number, as in frames=2", text.Quote(item))
			}
			if *list == nil {
				*list = map[string]float64{}
			}
			(*list)[strings.TrimSpace(name)], err = number(amount)
		default:
			err = fmt.Errorf("%s is not a JSON list or object", text.Quote(cell))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
