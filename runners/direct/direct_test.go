package direct

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
)

func init() {
	beam.RegisterFunction(fail)
	beam.RegisterFunction(explode)
}

func fail([]byte) error { return errors.New("the disk is full") }
func explode([]byte)    { panic("the impossible happened") }

func TestAFailureIsOneLineWithItsCause(t *testing.T) {
	for cause, fn := range map[string]any{"the disk is full": fail, "the impossible happened": explode} {
		p, s := beam.NewPipelineWithRoot()
		beam.ParDo0(s, fn, beam.Impulse(s))
		if text := fmt.Sprint(Run(t.Context(), p)); !strings.Contains(text, cause) || strings.Contains(text, "\n") || len(text) > 200 {
			t.Errorf("want a short line about %q, got %s", cause, text)
		}
	}
}
