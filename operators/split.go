package operators

import (
	"regexp"
	"slices"

	"github.com/driftfront/driftfront/internal/expression"
	"github.com/driftfront/driftfront/internal/settings"
)

// Split deals records out by conditions. The main output has those that meet none.
type Split struct {
	Outputs []Branch `json:"outputs" required:"true" doc:"The named outputs, which others take as TRANSFORM.NAME. A record goes to the first whose condition it meets, or else to the main output."`
}

// Branch is an output of Split.
type Branch struct {
	Name string `json:"name" required:"true" doc:"The output's name."`
	When string `json:"when" required:"true" syntax:"expression" doc:"Its condition."`
}

// Shape implements Operator.
func (s Split) Shape() (shape Shape) {
	for _, b := range s.Outputs {
		shape.Outputs = append(shape.Outputs, b.Name)
	}
	return shape
}

var outputName = regexp.MustCompile(`^[\w-]+$`)

// Validate checks the names, and compiles the conditions.
func (s Split) Validate() error {
	names := s.Shape().Outputs
	for i, name := range names {
		if !outputName.MatchString(name) || name == Late || slices.Contains(names[:i], name) {
			return settings.Errorf("outputs", "%.40q cannot name an output: use letters, digits, hyphens and underscores, no name twice, and not %q", name, Late)
		}
	}
	return opens(s)
}

// Open implements Operator.
func (s Split) Open(Env) (Processor, error) {
	p := splitter{names: s.Shape().Outputs}
	for _, b := range s.Outputs {
		when, err := compile("outputs", b.When)
		if err != nil {
			return nil, err
		}
		p.conditions = append(p.conditions, when)
	}
	return p, nil
}

type splitter struct {
	names      []string
	conditions []*expression.Formula
}

func (p splitter) Process(_ int, records []Record, out Output) error {
	for _, r := range records {
		p.deal(r, out)
	}
	return nil
}

func (p splitter) deal(r Record, out Output) {
	for i, when := range p.conditions {
		if holds, err := when.Holds(r.Fields, r.Time); err != nil {
			out.Reject(r, err)
			return
		} else if holds {
			out.EmitTo(p.names[i], r)
			return
		}
	}
	out.Emit(r)
}
