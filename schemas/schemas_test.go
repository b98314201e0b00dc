package schemas

import (
	"bytes"
	"encoding/hex"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/linkedin/goavro/v2"
	"pgregory.net/rapid"
)

func unhex(t *testing.T, text string) []byte {
	data, err := hex.DecodeString(strings.Join(strings.Fields(text), ""))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// The bytes are what jMetalSP's own serializer writes for these records.
func TestBytesAreJMetalSPs(t *testing.T) {
	update, updateBytes := MatrixUpdate{"COST", 1, 84, 111}, unhex(t, "08 43 4f 53 54 02 a8 01 00 00 00 00 00 c0 5b 40")
	var gotUpdate MatrixUpdate
	if err := gotUpdate.UnmarshalAvro(updateBytes); err != nil || gotUpdate != update || !bytes.Equal(update.AppendAvro(nil), updateBytes) {
		t.Errorf("TSPMatrixData: read %v, %v; wrote % x", gotUpdate, err, update.AppendAvro(nil))
	}

	front := AlgorithmData{"P", "A", 2, 3, [][]float64{{1, 2}}, [][]float64{{0.5}}, []float64{}}
	frontBytes := unhex(t, `02 04 00 00 00 00 00 00 f0 3f 00 00 00 00 00 00 00 40 00 00
		02 02 00 00 00 00 00 00 e0 3f 00 00 00 06 02 41 02 50 04`)
	var gotFront AlgorithmData
	if err := gotFront.UnmarshalAvro(frontBytes); err != nil || !cmp.Equal(gotFront, front) || !bytes.Equal(front.AppendAvro(nil), frontBytes) {
		t.Errorf("AlgorithmData: read %v, %v; wrote % x", gotFront, err, front.AppendAvro(nil))
	}
}

func TestCodecsAgreeWithTheSchemaFiles(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, x, v := rapid.String().Draw(t, "text"), rapid.Int32().Draw(t, "x"), rapid.Float64().Draw(t, "v")
		rows := rapid.SliceOf(rapid.SliceOf(rapid.Float64())).Draw(t, "rows")
		for schema, c := range map[string]struct {
			ours   []byte
			native map[string]any
		}{
			MatrixUpdateSchema:   {MatrixUpdate{text, x, ^x, v}.AppendAvro(nil), map[string]any{"matrixIdentifier": text, "x": x, "y": ^x, "value": v}},
			TrafficReadingSchema: {TrafficReading{text, v, int64(x) << 20}.AppendAvro(nil), map[string]any{"link": text, "speed": v, "time": int64(x) << 20}},
			AlgorithmDataSchema: {AlgorithmData{text, "auto", 2, int64(x), rows, nil, []float64{v}}.AppendAvro(nil), map[string]any{
				"problemName": text, "algorithmName": "auto", "numberOfObjectives": 2, "numberOfIterations": x,
				"objectives": rows, "variables": []any{}, "referencePoints": []float64{v},
			}},
		} {
			codec, err := goavro.NewCodec(schema)
			if err != nil {
				t.Fatal(err)
			}
			if want, err := codec.BinaryFromNative(nil, c.native); err != nil || !bytes.Equal(c.ours, want) {
				t.Fatalf("%v: wrote % x, goavro % x, %v", c.native, c.ours, want, err)
			}
		}
	})
}

func TestUndecodableUpdates(t *testing.T) {
	good := MatrixUpdate{"COST", 1, 84, 111}.AppendAvro(nil)
	for name, data := range map[string][]byte{
		"empty": nil, "cut": good[:len(good)-1], "padded": append(good[:len(good):len(good)], 0),
		"registry prefix": append([]byte{0, 0, 0, 0, 7}, good...), "negative length": {0x01},
		"index past int": append(unhex(t, "00 80 80 80 80 20 00"), make([]byte, 8)...),
	} {
		if err := new(MatrixUpdate).UnmarshalAvro(data); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}

func TestBatchRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		b := rapid.Make[Batch]().Draw(t, "batch")
		b.Partition, b.Partitions = int(int32(b.Partition)), int(int32(b.Partitions))
		data := b.Encode()
		got, err := DecodeBatch(data)
		if diff := cmp.Diff(b, got, cmpopts.EquateEmpty()); err != nil || diff != "" {
			t.Fatal(err, diff)
		}
		if _, err := DecodeBatch(data[:rapid.IntRange(0, len(data)-1).Draw(t, "cut")]); err == nil {
			t.Fatal("a batch that is cut short was decoded")
		}
	})
}
