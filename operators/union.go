package operators

// Union makes one stream of several. Its host does the merging.
type Union struct{}

// Shape implements Operator.
func (Union) Shape() Shape { return Shape{Inputs: Any, Ordered: true} }

// Open implements Operator.
func (Union) Open(Env) (Processor, error) {
	return Each(func(r Record) (Record, error) { return r, nil }), nil
}
