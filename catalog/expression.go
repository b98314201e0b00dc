package catalog

import (
	"math"

	"github.com/driftfront/driftfront/internal/expression"
	"github.com/driftfront/driftfront/internal/settings"
	"github.com/driftfront/driftfront/optim"
)

// Expression is a problem whose objectives and constraints are formulas.
type Expression struct {
	Model
	Objectives  []string `json:"objectives" required:"true" doc:"Formulas to minimize, over the variables, the parameters and t. Each may start with a name: cost = 3 * x."`
	Constraints []string `json:"constraints" doc:"Comparisons that a solution must meet, such as x + y <= 1."`
}

// Load implements Problem.
func (e Expression) Load() (optim.Problem, error) {
	if err := settings.Prepare(&e); err != nil {
		return nil, err
	}
	def, err := e.definition()
	if err != nil {
		return nil, err
	}
	var variables []expression.Variable
	for _, v := range e.Variables {
		variables = append(variables, expression.Variable{Name: v.Name, Count: v.Count, Whole: v.Kind != "" && v.Kind != "real"})
	}
	set, err := expression.Compile(variables, e.Parameters, e.Objectives, e.Constraints, middle(def.Space))
	if err != nil {
		return nil, err
	}
	def.Objectives, def.Evaluator = set.Names, set
	return loadCustom(def)
}

// middle returns an unremarkable solution.
func middle(space optim.Space) (x []float64) {
	for _, item := range space.Permutation {
		x = append(x, float64(item))
	}
	for _, v := range space.Variables {
		value := (v.Min + v.Max) / 2
		if v.Kind != optim.Real {
			value = math.Ceil(value)
		}
		x = append(x, value)
	}
	return x
}
