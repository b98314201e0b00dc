package sink

import (
	"encoding/json"
	"reflect"
	"strconv"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/driftfront/driftfront/internal/control"
	"github.com/driftfront/driftfront/internal/wire"
	"github.com/driftfront/driftfront/schemas"
)

func init() {
	// Beam's row coder cannot take Details, and reflects on every number.
	beam.RegisterCoder(reflect.TypeFor[schemas.Result](), encodeResult, decodeResult)
	control.RegisterJSON[schemas.Rejections]()
	control.RegisterJSON[control.Receipt]()
	beam.RegisterCoder(reflect.TypeFor[envelope](), encodeEnvelope, decodeEnvelope)
}

func encodeResult(r schemas.Result) ([]byte, error) {
	provenance, err := json.Marshal(r.Provenance)
	return wire.AppendBytes(wire.AppendBytes(nil, provenance), r.AppendAvro(nil)), err
}

func decodeResult(data []byte) (schemas.Result, error) {
	var r schemas.Result
	in := wire.NewReader(data)
	fields := struct {
		*schemas.Provenance
		Details map[string]json.RawMessage `json:"details"`
	}{Provenance: &r.Provenance}
	if err := json.Unmarshal(in.Bytes(), &fields); err != nil {
		return r, err
	}
	r.Details = make(map[string]any, len(fields.Details))
	for name, encoded := range fields.Details {
		// A route's stops are long and seldom read, so they stay as they came.
		var value any = encoded
		if name != "stops" {
			if err := json.Unmarshal(encoded, &value); err != nil {
				return r, err
			}
		}
		r.Details[name] = value
	}
	err := r.UnmarshalAvro(in.Bytes())
	return r, err
}

// Message is what a sink writes: one of the two fields is set.
type Message struct {
	Result     *schemas.Result
	Rejections []schemas.Rejection
}

// ResultStream names the stream of a key's results. Sinks keep each stream in order.
func ResultStream(key string) string { return "results " + key }

// RejectionStream names the stream of a shard's rejections.
func RejectionStream(shard int) string { return "rejections " + strconv.Itoa(shard) }

// envelope is an encoded Message with its place in its stream.
type envelope struct {
	Stream          string
	Epoch, Sequence int64
	Rejections      bool
	Data            []byte
}

func encodeEnvelope(e envelope) []byte {
	b := wire.AppendLong(wire.AppendLong(wire.AppendBytes(nil, e.Stream), e.Epoch), e.Sequence)
	return wire.AppendBytes(wire.AppendBool(b, e.Rejections), e.Data)
}

func decodeEnvelope(data []byte) (envelope, error) {
	r := wire.NewReader(data)
	e := envelope{Stream: r.Text(), Epoch: r.Long(), Sequence: r.Long(), Rejections: r.Bool(), Data: r.Bytes()}
	return e, r.Close()
}

// seal encodes a schemas.Result or a schemas.Rejections.
func seal(element any) (e envelope, err error) {
	if r, ok := element.(schemas.Rejections); ok {
		e = envelope{Stream: RejectionStream(r.Shard), Epoch: r.Epoch, Sequence: r.Sequence, Rejections: true}
		e.Data, err = json.Marshal(r.Records)
		return e, err
	}
	r := element.(schemas.Result)
	e = envelope{Stream: ResultStream(r.Key), Epoch: r.Epoch, Sequence: r.Sequence}
	e.Data, err = encodeResult(r)
	return e, err
}

func (e envelope) open() (Message, error) {
	if e.Rejections {
		var m Message
		err := json.Unmarshal(e.Data, &m.Rejections)
		return m, err
	}
	r, err := decodeResult(e.Data)
	return Message{Result: &r}, err
}
