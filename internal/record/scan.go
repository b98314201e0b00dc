package record

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"
)

// Scan checks that object is one JSON object, and returns the JSON of its field name,
// or nil if it has none. It builds nothing, and the result shares object.
func Scan(object []byte, name string) (value []byte, err error) {
	if len(object) > MaxBytes {
		return nil, fmt.Errorf("the record has %d bytes, more than the limit of %d MiB", len(object), MaxBytes>>20)
	}
	p := parsers.Get().(*parser)
	defer parsers.Put(p)
	p.source = *bytes.NewBuffer(object)
	p.decoder.Reset(&p.source, jsontext.AllowDuplicateNames(true)) // Parse finds them
	if p.decoder.PeekKind() != '{' {
		return nil, errors.New("the record is not a JSON object")
	}
	if name == "" {
		_, err = p.decoder.ReadValue()
	} else {
		value, err = p.find(object, name)
	}
	if err == nil {
		if _, end := p.decoder.ReadToken(); !errors.Is(end, io.EOF) {
			err = errors.New("text follows the object")
		}
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		err = fmt.Errorf("%w at byte %d", syntax.Err, syntax.ByteOffset+1)
	}
	if err != nil {
		return nil, fmt.Errorf("the record is not valid JSON: %w", err)
	}
	return value, nil
}

func (p *parser) find(object []byte, name string) (found []byte, err error) {
	d := &p.decoder
	for _, err = d.ReadToken(); err == nil && d.PeekKind() != '}'; {
		var value jsontext.Value
		if value, err = d.ReadValue(); err != nil {
			break
		}
		wanted := string(Text(value)) == name
		if value, err = d.ReadValue(); err == nil && wanted {
			if found != nil {
				return nil, fmt.Errorf("the field %.40q is given twice", name)
			}
			found = object[int(d.InputOffset())-len(value) : d.InputOffset()]
		}
	}
	if err == nil {
		_, err = d.ReadToken()
	}
	return found, err
}

// Text returns the content of a valid JSON string, and any other value as it is.
func Text(value []byte) []byte {
	switch {
	case len(value) < 2 || value[0] != '"':
		return value
	case bytes.IndexByte(value, '\\') < 0:
		return value[1 : len(value)-1]
	}
	text, _ := jsontext.AppendUnquote(nil, value) // it is valid
	return text
}
