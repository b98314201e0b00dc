package operators

import (
	"fmt"
	"maps"
	"slices"

	"github.com/driftfront/driftfront/internal/expression"
	"github.com/driftfront/driftfront/internal/settings"
)

// Map computes fields.
type Map struct {
	Fields map[string]string `json:"fields" syntax:"expression" doc:"The fields to set, each with its expression, such as kmh: speed * 3.6. All of them see the record as it came."`
	Drop   []string          `json:"drop" doc:"Fields to leave out."`
	Only   bool              `json:"only" doc:"Whether to leave out all fields but those that are set here."`
}

// Shape implements Operator.
func (Map) Shape() Shape { return Shape{} }

// Validate compiles the expressions.
func (m Map) Validate() error { return opens(m) }

// Open implements Operator.
func (m Map) Open(Env) (Processor, error) {
	names := slices.Sorted(maps.Keys(m.Fields))
	formulas := make([]*expression.Formula, len(names))
	for i, name := range names {
		var err error
		if formulas[i], err = compile("fields."+name, m.Fields[name]); err != nil {
			return nil, err
		}
	}
	return Each(func(r Record) (Record, error) {
		var fields map[string]any
		if !m.Only {
			fields = maps.Clone(r.Fields)
		}
		if fields == nil {
			fields = make(map[string]any, len(names))
		}
		for _, name := range m.Drop {
			delete(fields, name)
		}
		for i, f := range formulas {
			v, err := f.Value(r.Fields, r.Time)
			if err != nil {
				return r, fmt.Errorf("%s: %w", names[i], err)
			}
			fields[names[i]] = v
		}
		return r.With(fields), nil
	}), nil
}

// compile gives a fault the name of its setting.
func compile(setting, source string) (*expression.Formula, error) {
	f, err := expression.OverRecords(source)
	if err != nil {
		return nil, &settings.FieldError{Field: setting, Err: err}
	}
	return f, nil
}

// opens checks an operator whose Open touches nothing outside.
func opens(o Operator) error {
	_, err := o.Open(Env{})
	return err
}
