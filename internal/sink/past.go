package sink

import (
	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/driftfront/driftfront/internal/control"
)

// Past is what a host that starts a sink again and again knows of the output that is there.
type Past struct {
	// CheckOnly leaves that output as it is.
	CheckOnly bool
	// Continued says that this run has added to it, so it stays.
	Continued bool
	// Own says that the host has written all of it.
	Own bool
	// Cleared is the sink's answer: nothing of it is left.
	Cleared bool
}

// PastOf returns what is known of a path, for such a host to fill in. It is zero on Beam.
func PastOf(s beam.Scope, path string) *Past { return control.Part[Past](control.Of(s), path) }
