package nycdot

import (
	"bufio"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/driftfront/driftfront/internal/text"
)

const maxDepth = 64

// tokenReader bounds the length of a token, which encoding/xml does not, and
// keeps its text.
type tokenReader struct {
	*bufio.Reader
	token []byte
}

func (r *tokenReader) ReadByte() (byte, error) {
	if len(r.token) > text.MaxRow {
		return 0, fmt.Errorf("an XML element is longer than the limit of %d MiB", text.MaxRow>>20)
	}
	c, err := r.Reader.ReadByte()
	r.token = append(r.token, c)
	return c, err
}

// elementRows yields a row for each TrafficSpeedData element, from its attributes.
func elementRows(s *text.Scanner) text.Rows {
	return func(yield func(*text.Row, error) bool) {
		in := &tokenReader{Reader: bufio.NewReader(s)}
		d := xml.NewDecoder(in)
		d.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil } // s gives UTF-8
		d.Entity = xml.HTMLEntity
		matcher := columns.Matcher()
		row := text.Row{Cells: make([][]byte, len(columns))}
		for depth := 0; ; {
			row.Line, _ = d.InputPos()
			if last := len(in.token) - 1; last >= 0 && in.token[last] == '<' { // read ahead to end the text before it
				in.token = in.token[last:]
			} else {
				in.token = in.token[:0]
			}
			token, err := d.Token()
			if errors.Is(err, io.EOF) {
				return
			}
			switch element := token.(type) {
			case xml.EndElement:
				depth--
			case xml.StartElement:
				switch depth++; {
				case strings.EqualFold(element.Name.Local, "TrafficSpeedData"):
					row.Raw = in.token
					clear(row.Cells)
					for _, attribute := range element.Attr {
						if i := matcher.Index([]byte(attribute.Name.Local)); i >= 0 {
							row.Cells[i] = text.Trim([]byte(attribute.Value))
						}
					}
					if !yield(&row, nil) {
						return
					}
				case depth == 1 && !strings.EqualFold(element.Name.Local, "NYCDOT-TrafficSpeed"):
					err = fmt.Errorf("the document's root is %s, and the feed's is NYCDOT-TrafficSpeed", text.Quote(element.Name.Local))
				case depth > maxDepth:
					err = fmt.Errorf("the XML is nested deeper than the limit of %d levels", maxDepth)
				}
			}
			if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
				row.Line, err = syntax.Line, errors.New("not valid XML: "+syntax.Msg)
			}
			if err != nil {
				yield(nil, text.Errorf(row.Line, "%w", err))
				return
			}
		}
	}
}
