package operators

import "github.com/driftfront/driftfront/internal/expression"

// Filter passes the records that meet a condition.
type Filter struct {
	Keep string `json:"keep" required:"true" syntax:"expression" doc:"The condition, such as speed > 0 and road != \"\"."`
}

// Shape implements Operator.
func (Filter) Shape() Shape { return Shape{} }

// Validate compiles the condition.
func (f Filter) Validate() error { return opens(f) }

// Open implements Operator.
func (f Filter) Open(Env) (Processor, error) {
	keep, err := compile("keep", f.Keep)
	return filter{keep}, err
}

type filter struct{ keep *expression.Formula }

func (f filter) Process(_ int, records []Record, out Output) error {
	for _, r := range records {
		if keep, err := f.keep.Holds(r.Fields, r.Time); err != nil {
			out.Reject(r, err)
		} else if keep {
			out.Emit(r)
		}
	}
	return nil
}
