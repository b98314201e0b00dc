package pipelines

import (
	"fmt"
	"reflect"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/driftfront/driftfront/internal/settings"
	"github.com/driftfront/driftfront/io/commandio"
	"github.com/driftfront/driftfront/io/fileio"
	"github.com/driftfront/driftfront/io/httpio"
	"github.com/driftfront/driftfront/io/imageio"
	"github.com/driftfront/driftfront/io/kafkaio"
	"github.com/driftfront/driftfront/io/recordio"
	"github.com/driftfront/driftfront/io/terminalio"
	"github.com/driftfront/driftfront/io/tickerio"
	"github.com/driftfront/driftfront/transforms"
)

// functions are what an exported module calls for each source and sink. A source
// that has none goes through Simulate.
var functions = map[string]any{
	"ReadFromKafka": kafkaio.Read, "ReadFromFiles": fileio.Read, "ReadFromHttp": httpio.Read, "ListenOnHttp": httpio.Listen,
	"ReadFromKeyboard": terminalio.Read, "ReadImages": imageio.Read, "GenerateTicks": tickerio.Read, "GenerateRecords": recordio.Generate,

	"WriteToKafka": kafkaio.Write, "WriteToJson": fileio.WriteJSON, "WriteToAvro": fileio.WriteAvroRecords, "WriteToCsv": fileio.WriteCSV,
	"WriteToFunVar": fileio.WriteFunVar, "WriteToRoute": fileio.WriteRoute, "WriteToTerminal": terminalio.Write,
	"WriteToCommand": commandio.Write,
}

// publicNames are the aliases by which other modules can write internal types.
var publicNames = map[reflect.Type]string{
	reflect.TypeFor[kafkaio.TLS]():               modulePath + "/io/kafkaio.TLS",
	reflect.TypeFor[kafkaio.SASL]():              modulePath + "/io/kafkaio.SASL",
	reflect.TypeFor[recordio.Settings]():         modulePath + "/io/recordio.Settings",
	reflect.TypeFor[transforms.SnapshotAccess](): modulePath + "/transforms.SnapshotAccess",
}

// Simulate adds a source of made-up data, such as GenerateTraffic, to a pipeline of one's
// own. config is its settings as a job file has them, and mode that of the Optimize it feeds.
func Simulate(s beam.Scope, name, sourceName, mode, config string) (beam.PCollection, error) {
	node, err := settings.Parse(config)
	if err != nil {
		return beam.PCollection{}, fmt.Errorf("%s: %w", name, err)
	}
	var t transformType
	d := settings.Decoder{File: name}
	d.DecodeChoice(settings.Text(sourceName), node, name, &t)
	if err := d.Err(); err != nil {
		return beam.PCollection{}, err
	}
	source, ok := t.(sourceType)
	if !ok {
		return beam.PCollection{}, fmt.Errorf("%s: %s is not a source", name, sourceName)
	}
	return source.read(s, name, mode)
}
