package schemas

import (
	"fmt"

	"github.com/driftfront/driftfront/internal/wire"
)

// MatrixUpdate is jMetalSP's TSPMatrixData: it sets cell [X][Y] of a matrix.
type MatrixUpdate struct {
	MatrixIdentifier string  `json:"matrixIdentifier"`
	X                int32   `json:"x"`
	Y                int32   `json:"y"`
	Value            float64 `json:"value"`
}

// AppendAvro appends u as one bare Avro datum.
func (u MatrixUpdate) AppendAvro(b []byte) []byte {
	b = wire.AppendBytes(b, u.MatrixIdentifier)
	b = wire.AppendLong(b, int64(u.X))
	b = wire.AppendLong(b, int64(u.Y))
	return wire.AppendDouble(b, u.Value)
}

// UnmarshalAvro reads one bare Avro datum.
func (u *MatrixUpdate) UnmarshalAvro(data []byte) error {
	r := wire.NewReader(data)
	*u = MatrixUpdate{MatrixIdentifier: r.Text(), X: int32(r.Int()), Y: int32(r.Int()), Value: r.Double()}
	return closeDatum(r, "TSPMatrixData")
}

// TrafficReading is a speed measured on one link of a road network.
type TrafficReading struct {
	Link string
	// Speed is in metres a second.
	Speed float64
	// Time is when it was measured, in Unix milliseconds.
	Time int64
}

// AppendAvro appends t as one bare Avro datum.
func (t TrafficReading) AppendAvro(b []byte) []byte {
	b = wire.AppendBytes(b, t.Link)
	b = wire.AppendDouble(b, t.Speed)
	return wire.AppendLong(b, t.Time)
}

// UnmarshalAvro reads one bare Avro datum.
func (t *TrafficReading) UnmarshalAvro(data []byte) error {
	r := wire.NewReader(data)
	*t = TrafficReading{Link: r.Text(), Speed: r.Double(), Time: r.Long()}
	return closeDatum(r, "TrafficReading")
}

func closeDatum(r *wire.Reader, schema string) error {
	if err := r.Close(); err != nil {
		return fmt.Errorf("not a bare Avro %s: %w", schema, err)
	}
	return nil
}
