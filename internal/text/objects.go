package text

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// maxDepth is the deepest nesting inside a JSON object.
const maxDepth = 64

var errOpenObject = fmt.Errorf("the JSON object is not closed, or is longer than the limit of %d MiB", MaxRow>>20)

// Objects yields JSON objects as rows: one a line, indented, or in an array.
// A cell holds a string's content or any other value's text, so that a number
// may be given as a string; null is an empty cell. A malformed object costs one
// row, where encoding/json would give up on the rest of the file.
func (s *Scanner) Objects(columns Columns) Rows {
	return func(yield func(*Row, error) bool) {
		p := objectParser{matcher: columns.Matcher()}
		row := Row{Cells: make([][]byte, len(columns))}
		arrayLine := 0 // where the open array began
		for {
			w := s.window()
			if len(w) == 0 {
				if s.Err() == nil && arrayLine > 0 {
					yield(nil, Errorf(s.line, "the JSON array from line %d is not closed: the text is cut short", arrayLine))
				}
				yieldFailure(yield, s.Err())
				return
			}
			switch c := w[0]; {
			case c <= ' ' || c == ',':
				s.advance(1)
				continue
			case c == '[' && arrayLine == 0:
				arrayLine = s.line
				s.advance(1)
				continue
			case c == ']' && arrayLine > 0:
				arrayLine = 0
				s.advance(1)
				continue
			}
			n, err := p.parse(w[:min(len(w), MaxRow)], row.Cells)
			if err != nil && p.at >= MaxRow && arrayLine == 0 && s.skipLong() {
				continue
			}
			row.Line, row.Err = s.line, err
			if err != nil {
				if n, err = s.damage(arrayLine > 0); err != nil {
					yieldFailure(yield, err)
					return
				}
			}
			row.Raw = Trim(w[:n])
			s.advance(n)
			if !IsFiller(row.Raw) && !yield(&row, nil) {
				return
			}
		}
	}
}

// damage returns the length of the malformed text ahead: its line or, where
// objects do not keep to lines, all up to the next object or the array's end.
func (s *Scanner) damage(inArray bool) (int, error) {
	w := s.rest[:min(len(s.rest), MaxRow)]
	indented := w[0] == '{' && bytes.HasPrefix(bytes.TrimLeft(w[1:], " \t\r"), newline)
	if !inArray && !indented || IsFiller(w) {
		line, err := s.peekLine()
		return len(line), err
	}
	previous := w[0]
	for i := 1; i < len(w); i++ {
		if w[i] == '{' && (previous == ',' || previous == '}' || w[i-1] == '\n') {
			return i, nil
		}
		if w[i] > ' ' {
			previous = w[i]
		}
	}
	switch {
	case len(s.rest) > MaxRow:
		return 0, Errorf(s.line, "%w", errOpenObject)
	case !errors.Is(s.err, io.EOF):
		return 0, s.Err()
	case inArray && previous == ']':
		return max(bytes.LastIndexByte(w, ']'), 1), nil
	}
	return len(w), nil
}

type objectParser struct {
	matcher *Matcher
	b       []byte
	at      int
}

// peek skips spaces and returns the next byte, or 0 at the end.
func (p *objectParser) peek() byte {
	for ; p.at < len(p.b); p.at++ {
		if p.b[p.at] > ' ' {
			return p.b[p.at]
		}
	}
	return 0
}

func (p *objectParser) expected(what string) error {
	if p.peek() == 0 {
		return errOpenObject
	}
	found, _, _ := bytes.Cut(p.b[p.at:min(p.at+200, len(p.b))], newline)
	return fmt.Errorf("not valid JSON: expected %s, and found %s", what, Quote(found))
}

// parse reads the object at the start of b into cells, and returns its length.
func (p *objectParser) parse(b []byte, cells [][]byte) (int, error) {
	p.b, p.at = b, 0
	clear(cells)
	if p.peek() != '{' {
		return 0, p.expected("an object")
	}
	for p.at++; p.peek() != '}'; {
		if p.peek() != '"' {
			return 0, p.expected("a field's name in double quotes")
		}
		name, err := p.text()
		if err != nil {
			return 0, err
		}
		if p.peek() != ':' {
			return 0, p.expected("a colon")
		}
		p.at++
		value, err := p.value()
		if err != nil {
			return 0, err
		}
		if i := p.matcher.Index(name); i >= 0 && value != nil {
			if cells[i] != nil {
				return 0, fmt.Errorf("%s is given twice", p.matcher.columns[i].Name)
			}
			cells[i] = Trim(value)
		}
		if p.peek() == ',' {
			p.at++
		} else if p.peek() != '}' {
			return 0, p.expected("a comma or }")
		}
	}
	return p.at + 1, nil
}

func (p *objectParser) text() ([]byte, error) {
	start, escaped := p.at, false
	for p.at++; p.at < len(p.b) && p.b[p.at] != '\n'; p.at++ {
		switch p.b[p.at] {
		case '\\':
			escaped = true
			p.at++
		case '"':
			p.at++
			if !escaped {
				return p.b[start+1 : p.at-1], nil
			}
			var s string
			if err := json.Unmarshal(p.b[start:p.at], &s); err != nil {
				return nil, fmt.Errorf("not valid JSON: %w", err)
			}
			return []byte(s), nil
		}
	}
	return nil, errors.New("not valid JSON: a string is not closed")
}

// value also takes bare words, because Python and Java write Infinity and NaN.
func (p *objectParser) value() ([]byte, error) {
	switch p.peek() {
	case '"':
		return p.text()
	case '{', '[':
		return p.nested()
	}
	start := p.at
	for p.at < len(p.b) && p.b[p.at] > ' ' && p.b[p.at] != ',' && p.b[p.at] != '}' && p.b[p.at] != '{' {
		p.at++
	}
	switch word := p.b[start:p.at]; string(word) {
	case "":
		return nil, p.expected("a value")
	case "null":
		return nil, nil
	default:
		return word, nil
	}
}

func (p *objectParser) nested() ([]byte, error) {
	start, depth := p.at, 0
	for {
		switch p.peek() {
		case 0:
			return nil, errOpenObject
		case '"':
			if _, err := p.text(); err != nil {
				return nil, err
			}
			continue
		case '{', '[':
			if depth++; depth > maxDepth {
				return nil, fmt.Errorf("the JSON is nested deeper than the limit of %d levels", maxDepth)
			}
		case '}', ']':
			depth--
		}
		if p.at++; depth == 0 {
			return p.b[start:p.at], nil
		}
	}
}
