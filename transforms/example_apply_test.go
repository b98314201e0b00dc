package transforms_test

import (
	"context"
	"fmt"
	"log"
	"reflect"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/driftfront/driftfront/operators"
	"github.com/driftfront/driftfront/runners/direct"
	"github.com/driftfront/driftfront/transforms"
)

func init() { beam.RegisterType(reflect.TypeFor[printFn]()) }

type printFn struct{}

func (*printFn) ProcessElement(line string) { fmt.Println(line) }

func ExampleApply() {
	p, s := beam.NewPipelineWithRoot()
	readings, err := transforms.FromJSON(s, "readings", beam.Create(s, `{"speed": 10}`, `{"speed": 20}`))
	if err != nil {
		log.Fatal(err)
	}
	means, err := transforms.Apply(s, transforms.Step{Name: "means", Operator: operators.Aggregate{
		Window: operators.Window{Count: 2},
		Fields: map[string]string{"kmh": "mean(speed * 3.6)"},
	}}, readings)
	if err != nil {
		log.Fatal(err)
	}
	objects, _ := transforms.ToJSON(s, means.Main())
	beam.ParDo0(s, &printFn{}, objects)
	if err := direct.Run(context.Background(), p); err != nil {
		log.Fatal(err)
	}
	// Output: {"kmh":54}
}
