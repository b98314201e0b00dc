package operators

import (
	"fmt"
	"maps"

	"github.com/driftfront/driftfront/internal/expression"
	"github.com/driftfront/driftfront/internal/record"
)

// Explode makes a record of each item of a list.
type Explode struct {
	List string   `json:"list" required:"true" syntax:"expression" doc:"The list, such as readings or split(line, \" \")."`
	As   string   `json:"as" default:"item" doc:"The field that takes the item."`
	Keep []string `json:"keep" doc:"The fields that each new record keeps."`
}

// Shape implements Operator.
func (Explode) Shape() Shape { return Shape{} }

// Validate compiles the expression.
func (e Explode) Validate() error { return opens(e) }

// Open implements Operator.
func (e Explode) Open(Env) (Processor, error) {
	list, err := compile("list", e.List)
	return exploder{e, list}, err
}

type exploder struct {
	Explode
	list *expression.Formula
}

func (e exploder) Process(_ int, records []Record, out Output) error {
	for _, r := range records {
		if err := e.explode(r, out); err != nil {
			out.Reject(r, err)
		}
	}
	return nil
}

func (e exploder) explode(r Record, out Output) error {
	v, err := e.list.Value(r.Fields, r.Time)
	if err != nil {
		return err
	}
	items, ok := v.([]any)
	if !ok {
		return fmt.Errorf("%.80q is %s, and not a list", e.List, record.Show(v))
	}
	kept := map[string]any{}
	for _, name := range e.Keep {
		if kept[name], err = r.Field(name); err != nil {
			return err
		}
	}
	for _, item := range items {
		fields := maps.Clone(kept)
		fields[e.As] = item
		out.Emit(r.With(fields))
	}
	return nil
}
