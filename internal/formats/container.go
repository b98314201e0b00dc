package formats

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/linkedin/goavro/v2"

	"github.com/driftfront/driftfront/internal/text"
)

const containerMagic = "Obj\x01"

func isContainer(in *bufio.Reader) bool {
	magic, _ := in.Peek(len(containerMagic)) // a failed read is repeated by the next
	return string(magic) == containerMagic
}

// openContainer looks at the number of metadata entries first, because goavro
// makes room for as many as a damaged header asks for.
func openContainer(in *bufio.Reader) (*goavro.OCFReader, error) {
	const mostEntries = 10_000
	head, _ := in.Peek(len(containerMagic) + binary.MaxVarintLen64) // goavro reports a short header
	if n, _ := binary.Varint(head[len(containerMagic):]); n > mostEntries || n < -mostEntries {
		return nil, fmt.Errorf("it claims %d metadata entries", n)
	}
	return goavro.NewOCFReader(in)
}

// containerRows yields the records of an Avro container as rows, so that any
// schema with the right fields will do, and all forms share their checks. A
// row's line is its number.
func containerRows(in *bufio.Reader, columns text.Columns) text.Rows {
	return func(yield func(*text.Row, error) bool) {
		container, err := openContainer(in)
		if err != nil {
			yield(nil, fmt.Errorf("the Avro container's header cannot be read: %w", err))
			return
		}
		matcher := columns.Matcher()
		row := text.Row{Cells: make([][]byte, len(columns))}
		for container.Scan() {
			datum, err := container.Read()
			if err != nil {
				break // Err has it
			}
			row.Line++
			fields, _ := datum.(map[string]any) // any other datum lacks all fields
			if missing := fillRow(&row, fields, columns, matcher); missing != "" {
				yield(nil, errors.New("the Avro container's schema lacks the field "+missing))
				return
			}
			if !yield(&row, nil) {
				return
			}
		}
		if err := container.Err(); err != nil {
			yield(nil, fmt.Errorf("record %d: the Avro container is damaged or cut short: %w", row.Line+1, err))
		}
	}
}

// fillRow sets the cells, and as Raw their values between commas. It returns
// the name of a required column that fields lacks.
func fillRow(row *text.Row, fields map[string]any, columns text.Columns, matcher *text.Matcher) (missing string) {
	values, present := make([]any, len(columns)), make([]bool, len(columns))
	for name, value := range fields {
		if i := matcher.Index([]byte(name)); i >= 0 && (!present[i] || name == columns[i].Name) {
			values[i], present[i] = value, true
		}
	}
	row.Raw = row.Raw[:0]
	for i, value := range values {
		if !present[i] && !columns[i].Optional {
			return columns[i].Name
		}
		if i > 0 && present[i] {
			row.Raw = append(row.Raw, ',')
		}
		start := len(row.Raw)
		row.Raw = appendValue(row.Raw, value)
		row.Cells[i] = text.Trim(row.Raw[start:])
	}
	return ""
}

func appendValue(b []byte, value any) []byte {
	switch v := value.(type) {
	case nil:
		return b
	case string:
		return append(b, v...)
	case []byte:
		return append(b, v...)
	case int32:
		return strconv.AppendInt(b, int64(v), 10)
	case float32:
		return strconv.AppendFloat(b, float64(v), 'f', -1, 32)
	case float64:
		return strconv.AppendFloat(b, v, 'f', -1, 64)
	case time.Time:
		return v.UTC().AppendFormat(b, time.RFC3339Nano)
	case []any:
		if list, err := json.Marshal(v); err == nil {
			return append(b, list...)
		}
	case map[string]any:
		if len(v) == 1 { // a union
			for _, branch := range v {
				return appendValue(b, branch)
			}
		}
	}
	return fmt.Append(b, value)
}
