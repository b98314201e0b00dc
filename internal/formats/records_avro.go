package formats

import (
	"bufio"
	"fmt"
	"iter"

	"github.com/driftfront/driftfront/internal/avrorecord"
	"github.com/driftfront/driftfront/internal/text"
	"github.com/driftfront/driftfront/schemas"
)

// container reads an Avro container by its own schema. A record's line is its number.
func (f *recordFormat) container(in *bufio.Reader) (iter.Seq2[schemas.Record, error], error) {
	container, err := openContainer(in)
	if err != nil {
		return nil, fmt.Errorf("the Avro container's header cannot be read: %w", err)
	}
	schema, err := avrorecord.Of(container.Codec())
	if err != nil {
		return nil, err
	}
	rows := func(yield func(*text.Row, error) bool) {
		var row text.Row
		for container.Scan() {
			datum, err := container.Read()
			if err != nil {
				break // Err has it
			}
			row.Line++
			if row.Raw, row.Err = schema.Object(datum); !yield(&row, nil) {
				return
			}
		}
		if err := container.Err(); err != nil {
			yield(nil, fmt.Errorf("record %d: the Avro container is damaged or cut short: %w", row.Line+1, err))
		}
	}
	return f.objects(rows), nil
}
