package recordio

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/driftfront/driftfront/internal/expression"
	"github.com/driftfront/driftfront/internal/record"
	"github.com/driftfront/driftfront/internal/settings"
	"github.com/driftfront/driftfront/internal/spell"
)

// maker computes the fields of generated records.
type maker struct {
	rate   float64
	fields []*field // by name
	steps  []*field // each after those that it reads
	random rand.PCG
	scope  map[string]any
	buffer []byte
}

type field struct {
	name    string
	key     []byte // the name in JSON, with its colon
	seed    uint64
	formula *expression.Formula
	value   any
}

// given are the names that mean the index and the seconds, whatever the fields are called.
var given = []string{"i", "t"}

func newMaker(c GenerateConfig) (*maker, error) {
	if len(c.Fields) == 0 {
		return nil, settings.Errorf("fields", "name at least one, such as n: i")
	}
	m := &maker{rate: c.Rate, scope: map[string]any{}}
	draws := expression.Draws(rand.New(&m.random))
	names := slices.Sorted(maps.Keys(c.Fields))
	for _, name := range names {
		formula, err := expression.WithDraws(c.Fields[name], draws)
		if err != nil {
			return nil, &settings.FieldError{Field: "fields." + name, Err: err}
		}
		if formula.Whole {
			return nil, settings.Errorf("fields."+name, "a record that is being made has no $env")
		}
		for _, read := range formula.Fields {
			if known := slices.Concat(given, names); !slices.Contains(known, read) {
				return nil, &settings.FieldError{Field: "fields." + name, Err: spell.Unknown("name", read, known)}
			}
		}
		sum := sha256.Sum256(fmt.Append(nil, c.Seed, " ", name))
		m.fields = append(m.fields, &field{name: name, key: append(record.Append(nil, name), ':'), seed: binary.BigEndian.Uint64(sum[:]), formula: formula})
	}
	return m, m.order()
}

func (m *maker) order() error {
	ready, left := slices.Clone(given), slices.Clone(m.fields)
	waits := func(name string) bool { return !slices.Contains(ready, name) }
	for len(left) > 0 {
		i := slices.IndexFunc(left, func(f *field) bool { return !slices.ContainsFunc(f.formula.Fields, waits) })
		if i < 0 {
			return settings.Errorf("fields."+left[0].name, "it depends on a field that depends on itself")
		}
		m.steps, ready = append(m.steps, left[i]), append(ready, left[i].name)
		left = slices.Delete(left, i, i+1)
	}
	return nil
}

// object returns the JSON of the record with the index i, valid until the next call.
func (m *maker) object(i, millis int64) (_ []byte, err error) {
	const golden = 0x9e3779b97f4a7c15 // spreads neighboring indices over all bits
	m.scope["i"], m.scope["t"] = float64(i), float64(i)/m.rate
	for _, f := range m.steps {
		m.random.Seed(f.seed, uint64(i)*golden)
		if f.value, err = f.formula.Value(m.scope, millis); err != nil {
			return nil, fmt.Errorf("%s: %w", f.name, err)
		}
		if !slices.Contains(given, f.name) {
			m.scope[f.name] = f.value
		}
	}
	b := m.buffer[:0]
	b = append(b, '{')
	for _, f := range m.fields {
		b = append(record.Append(append(b, f.key...), f.value), ',')
	}
	if b[len(b)-1], m.buffer = '}', b; len(b) > record.MaxBytes {
		return nil, fmt.Errorf("the record is larger than the limit of %d MiB", record.MaxBytes>>20)
	}
	return b, nil
}
