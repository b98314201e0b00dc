package operators

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/driftfront/driftfront/internal/database"
	"github.com/driftfront/driftfront/internal/record"
	"github.com/driftfront/driftfront/internal/settings"
)

// WriteToSql writes records to a table, and passes each on once it is committed.
type WriteToSql struct { //nolint:revive // as in job files
	Table
	Mode     string        `json:"mode" enum:"auto,insert,upsert,update" default:"auto" doc:"Whether to add a row, to add or change the row of the key, or only to change it. auto is upsert if there is a key, and else insert."`
	Key      []string      `json:"key" doc:"The fields that tell one row from another."`
	Columns  []string      `json:"columns" doc:"The fields to write beside the key, each to the column of its name; by default all."`
	NoTable  string        `json:"no_table" enum:"create,fail" default:"create" doc:"What to do if the table is missing. An update always fails."`
	Remember time.Duration `json:"remember" default:"168h" min:"0s" doc:"How long an insert is remembered, so that the same record is not inserted again. 0s means for ever."`
}

// Shape implements Operator.
func (WriteToSql) Shape() Shape { return Shape{Ordered: true, Writes: true} }

// Validate checks what needs no database.
func (w WriteToSql) Validate() error {
	if len(w.Key) == 0 && (w.Mode == "upsert" || w.Mode == "update") {
		return settings.Errorf("key", "an %s needs the fields that tell which row is meant", w.Mode)
	}
	return w.validate()
}

// Check reports whether the table can be written now. It changes nothing.
func (w WriteToSql) Check(ctx context.Context) error {
	w, err := settings.Reveal(w)
	if err != nil {
		return err
	}
	p, err := w.open(Env{})
	if err != nil {
		return err
	}
	defer p.Close()
	if info, err := os.Stat(w.Path); w.URL == "" && p.writer.Create && (errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0) {
		return nil
	}
	return p.writer.Check(ctx, w.Columns)
}

// Open implements Operator.
func (w WriteToSql) Open(env Env) (Processor, error) { return w.open(env) }

func (w WriteToSql) open(env Env) (*sqlWriter, error) {
	if err := settings.Prepare(&w); err != nil {
		return nil, err
	}
	mode := database.Mode(w.Mode)
	if w.Mode == "auto" {
		if mode = database.Insert; len(w.Key) > 0 {
			mode = database.Upsert
		}
	}
	create := w.NoTable == "create" && mode != database.Update
	db, err := w.database(create, env.Warnf)
	if err != nil {
		return nil, err
	}
	p := &sqlWriter{env: env, writer: database.Writer{DB: db, Table: w.Name, Mode: mode, Key: w.Key, Create: create, Remember: w.Remember}}
	if len(w.Columns) > 0 {
		p.fields = slices.Concat(w.Key, w.Columns)
	}
	return p, nil
}

type sqlWriter struct {
	env    Env
	writer database.Writer
	fields []string // nil for all
	// twins counts the equal records at the last place, which differ only in their order.
	twins  map[[sha256.Size]byte]int
	last   Place
	warned bool
}

func (p *sqlWriter) Close() error { return p.writer.DB.Close() }

func (p *sqlWriter) Process(_ int, records []Record, out Output) error {
	if len(records) > 0 && records[0].Place.Offset < p.last.Offset { // delivered again
		p.twins = nil
	}
	rows, sound := make([]database.Row, len(records)), make([]*database.Row, 0, len(records))
	for i, r := range records {
		if rows[i].Fields, rows[i].Refused = p.choose(r); rows[i].Refused == nil {
			if p.writer.Mode == database.Insert {
				rows[i].ID = p.identify(r, rows[i].Fields)
			}
			sound = append(sound, &rows[i])
		}
	}
	if err := p.writer.Write(p.env.Context, sound); err != nil {
		return err
	}
	for i, row := range rows {
		if row.Refused != nil {
			out.Reject(records[i], row.Refused)
			continue
		}
		if row.Repeated && !p.warned && p.env.Warnf != nil {
			p.env.Warnf("records that are in the table %s already are not inserted again", p.writer.Table)
			p.warned = true
		}
		out.Emit(records[i])
	}
	return nil
}

// choose returns the fields to write.
func (p *sqlWriter) choose(r Record) (fields map[string]any, err error) {
	for _, name := range p.writer.Key {
		if v, err := r.Field(name); err != nil {
			return nil, err
		} else if v == nil {
			return nil, fmt.Errorf("the field %s is null, which a key cannot be", name)
		}
	}
	if len(r.Fields) == 0 {
		return nil, errors.New("the record has no fields")
	}
	if p.fields == nil {
		return r.Fields, nil
	}
	fields = make(map[string]any, len(p.fields))
	for _, name := range p.fields {
		if fields[name], err = r.Field(name); err != nil {
			return nil, err
		}
	}
	return fields, nil
}

// identify names a record by its place and its content. The place alone would not do, as
// a topic may be made anew or a file replaced. The ID starts with the position, so that
// the index of IDs grows at its end.
func (p *sqlWriter) identify(r Record, fields map[string]any) string {
	var origin Origin
	if r.Place.Origin != nil {
		origin = *r.Place.Origin
	}
	position, when, moved := r.Place.Offset, r.Time, r.Place.Offset != p.last.Offset
	if origin.File != "" && r.Place.Line > 0 { // its offset and time change with the folder
		position, when, moved = int64(r.Place.Line), 0, r.Place.Line != p.last.Line
	}
	if p.last = r.Place; p.twins == nil {
		p.twins = map[[sha256.Size]byte]int{}
	} else if moved {
		clear(p.twins)
	}
	text := fmt.Appendf(make([]byte, 0, 256), "%q %q %d %q %d ", p.env.Name, origin.Source, origin.Partition, origin.File, when)
	sum := sha256.Sum256(record.Append(text, fields))
	p.twins[sum]++
	return fmt.Sprintf("%010x%x%x", position, sum[:10], p.twins[sum])
}
