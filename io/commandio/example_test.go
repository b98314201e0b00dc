package commandio_test

import (
	"fmt"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/driftfront/driftfront/io/commandio"
	"github.com/driftfront/driftfront/schemas"
)

func ExampleWrite() {
	_, s := beam.NewPipelineWithRoot()
	plans := beam.CreateList(s, []schemas.Result{}) // in a job, the results of transforms.Optimize
	_, err := commandio.Write(s, commandio.WriteConfig{Command: []string{"sh", "-c", `echo "$MOVE_TASK goes to $MOVE_TO"`}}, plans)
	fmt.Println(err)
	// Output: <nil>
}
