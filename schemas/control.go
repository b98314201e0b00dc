package schemas

import "github.com/driftfront/driftfront/internal/wire"

// Counter is jMetalSP's Counter: a tick, from which a dynamic problem derives
// its time.
type Counter struct {
	Value int32 `json:"value"`
}

// AppendAvro appends c as one bare Avro datum.
func (c Counter) AppendAvro(b []byte) []byte { return wire.AppendLong(b, int64(c.Value)) }

// UnmarshalAvro reads one bare Avro datum.
func (c *Counter) UnmarshalAvro(data []byte) error {
	r := wire.NewReader(data)
	c.Value = int32(r.Int())
	return closeDatum(r, "Counter")
}

// Parameter sets one of a problem's named numbers.
type Parameter struct {
	Name  string  `json:"name"`
	Value float64 `json:"value"`
}

// AppendAvro appends p as one bare Avro datum.
func (p Parameter) AppendAvro(b []byte) []byte {
	return wire.AppendDouble(wire.AppendBytes(b, p.Name), p.Value)
}

// UnmarshalAvro reads one bare Avro datum.
func (p *Parameter) UnmarshalAvro(data []byte) error {
	r := wire.NewReader(data)
	*p = Parameter{Name: r.Text(), Value: r.Double()}
	return closeDatum(r, "Parameter")
}

// ReferencePoints replaces the reference points: k points of M objectives take
// k*M values, and no values withdraw them.
type ReferencePoints struct {
	Values []float64 `json:"referencePoints"`
}

// AppendAvro appends p as one bare Avro datum.
func (p ReferencePoints) AppendAvro(b []byte) []byte {
	return wire.AppendArray(b, p.Values, wire.AppendDouble)
}

// UnmarshalAvro reads one bare Avro datum.
func (p *ReferencePoints) UnmarshalAvro(data []byte) error {
	r := wire.NewReader(data)
	p.Values = wire.Array(r, (*wire.Reader).Double)
	return closeDatum(r, "ReferencePoints")
}
