package fileio

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/driftfront/driftfront/internal/record"
	"github.com/driftfront/driftfront/internal/sink"
	"github.com/driftfront/driftfront/internal/termplot"
	"github.com/driftfront/driftfront/internal/text"
)

func init() { sink.Register(csvSink{}) }

// CSVConfig is the settings of WriteCSV.
type CSVConfig struct {
	WriteConfig
	Columns []string `json:"columns" doc:"The fields to write, in order. By default those of the first record, or of the header that the file has."`
}

// WriteCSV writes the general records of transforms.Forward as a table with a header.
// Text that a spreadsheet would run as a formula gets an apostrophe. The path "-" is
// standard output. It returns receipts.
func WriteCSV(s beam.Scope, cfg CSVConfig, records beam.PCollection) (beam.PCollection, error) {
	if !sink.OriginOf(s, records).Records {
		return beam.PCollection{}, errors.New("a table takes records: put ToRecords before it")
	}
	return write(s, cfg.WriteConfig, csvSink{cfg.Path, cfg.Columns}, records)
}

type csvSink struct {
	Path    string
	Columns []string
}

// TakesRecords implements sink.RecordSink.
func (csvSink) TakesRecords() {}

func (c csvSink) existing() ([]string, error) { return jsonSink{c.Path}.existing() }

func (c csvSink) Open(env sink.Env) (_ sink.Writer, err error) {
	w := &csvWriter{appender: appender{File: os.Stdout}, env: env, columns: c.Columns, chosen: c.Columns != nil, warned: map[string]bool{}}
	if c.Path == "-" {
		return w, nil
	}
	if w.appender, err = openAppender(c.Path, env); err != nil {
		return nil, err
	}
	if err := w.resume(); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot append to %s: %w", c.Path, err), w.Close())
	}
	return w, nil
}

type csvWriter struct {
	appender
	env            sink.Env
	columns        []string
	chosen, headed bool
	warned         map[string]bool // the fields that have no column
}

// resume ends the last line of a file that has rows, and takes its header.
func (w *csvWriter) resume() error {
	end, size, err := w.lastEnd([]byte("\n"))
	switch {
	case err != nil || size == 0:
		return err
	case end < size && w.durable: // the snapshot is from before it
		w.env.Warnf("removed a torn last line of %s from %s", termplot.Count(size-end, "byte"), w.Name())
		if err = w.Truncate(end); end == 0 {
			return err
		}
	case end < size:
		_, err = w.WriteString("\n")
	}
	if err != nil {
		return err
	}
	in := bufio.NewReader(io.NewSectionReader(w.File, 0, size))
	if first, _, _ := in.ReadRune(); first != '\ufeff' { // a failed read is repeated by the next
		_ = in.UnreadRune()
	}
	header, err := csv.NewReader(in).Read()
	if err != nil {
		return err
	}
	if w.headed = true; !w.chosen {
		for _, cell := range header {
			if len(cell) > 1 && text.Inert(cell[1:]) == cell {
				cell = cell[1:]
			}
			w.columns = append(w.columns, cell)
		}
	}
	if !slices.Equal(header, w.header()) {
		return fmt.Errorf("its header has the columns %.200q, and not %.200q", header, w.columns)
	}
	return nil
}

func (w *csvWriter) header() (cells []string) {
	for _, name := range w.columns {
		cells = append(cells, text.Inert(name))
	}
	return cells
}

func (w *csvWriter) Write(_ context.Context, m sink.Message) error {
	var rows [][]string
	for _, r := range m.Changes {
		_, object, errPayload := record.Unpack(r.Payload)
		fields, err := record.Parse(object)
		if err == nil && w.columns == nil {
			if w.columns = record.Names(object); w.columns == nil {
				err = errors.New("the record has no field")
			}
		}
		if err = cmp.Or(errPayload, err); err != nil {
			if err := w.env.SetAside(r, err); err != nil {
				return err
			}
			continue
		}
		if !w.headed {
			rows, w.headed = append(rows, w.header()), true
		}
		rows = append(rows, w.row(fields))
	}
	var buffer bytes.Buffer
	err := csv.NewWriter(&buffer).WriteAll(rows)
	if err == nil {
		lines.RLock()
		_, err = w.File.Write(buffer.Bytes())
		lines.RUnlock()
	}
	return errors.Join(err, w.flush())
}

// row takes the columns out of fields.
func (w *csvWriter) row(fields map[string]any) []string {
	cells := make([]string, len(w.columns))
	for i, name := range w.columns {
		switch v := fields[name].(type) {
		case nil:
		case string:
			cells[i] = text.Inert(v)
		case float64, int:
			cells[i] = string(record.Append(nil, v))
		default:
			cells[i] = text.Inert(string(record.Append(nil, v)))
		}
		delete(fields, name)
	}
	const mostWarnings = 100
	for name := range fields {
		if !w.chosen && !w.warned[name] && len(w.warned) < mostWarnings {
			w.warned[name] = true
			w.env.Warnf("the field %s is left out, as the header lacks it: list all fields under columns", text.Quote(name))
		}
	}
	return cells
}
