// Package catalog names the problems and algorithms that job files and the
// command line can choose from.
//
// An entry is a struct of settings. Its exported fields travel to the workers,
// and their tags give lint, help and the JSON Schema all they need:
//
//	json:"name"      the key in a job file
//	doc:"..."        what it does
//	default:"..."    its value when the key is absent
//	required:"true"  the key must be given
//	min:"1" max:"9"  inclusive bounds
//	enum:"a,b"       the allowed strings
//
// A field is a string, bool, int, float64, time.Duration or File, or a slice,
// map or struct of those. A method Validate() error may check them together.
package catalog

import (
	"github.com/driftfront/driftfront/internal/settings"
	"github.com/driftfront/driftfront/optim"
)

// Problem is the settings of one kind of problem.
type Problem interface {
	// Load builds the problem as it is before any change. Each call returns
	// one of its own.
	Load() (optim.Problem, error)
}

// Algorithm is the settings of one kind of optimizer.
type Algorithm interface {
	// New starts an optimizer on p, or says why the two do not fit. It does
	// not search, so lint may call it.
	New(p optim.Problem, opts optim.Options) (optim.Optimizer, error)
}

// File is a setting that a job file gives as a path. It holds the content, so
// workers need no access to the file.
type File struct {
	Name string
	Data []byte
}

// RegisterProblem adds a problem to the catalog. Call it from an init function,
// so that workers know the problem too.
func RegisterProblem(name, summary string, zero Problem) { settings.Register(name, summary, zero) }

// RegisterAlgorithm adds an algorithm to the catalog. Call it from an init function.
func RegisterAlgorithm(name, summary string, zero Algorithm) { settings.Register(name, summary, zero) }

func init() {
	RegisterProblem("route", "A closed tour through all stops, with one objective for each cost matrix.", Route{})
	RegisterProblem("city", "A route through a generated city at dawn, by distance in metres and time in seconds.", City{})

	RegisterAlgorithm("auto", "The best search that driftfront has for the problem.", Auto{})
}
