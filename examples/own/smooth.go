package main

import (
	"encoding/json"
	"errors"

	"github.com/driftfront/driftfront/operators"
)

// This file is all that an operator takes. It is then in job files, on every runner,
// and in the editor's palette with a form:
//
//	go run . edit smooth.yaml
func init() { operators.Register("Smooth", "Follows a number, without its noise.", Smooth{}) }

// Smooth is an exponential moving average.
type Smooth struct {
	Field  string  `json:"field" required:"true" doc:"The number to follow."`
	Weight float64 `json:"weight" default:"0.1" min:"0" max:"1" doc:"How much each new value counts."`
}

// Shape asks for the records in order, as an operator with state must.
func (Smooth) Shape() operators.Shape { return operators.Shape{Ordered: true} }

// Open starts an average.
func (s Smooth) Open(operators.Env) (operators.Processor, error) { return &average{Smooth: s}, nil }

type average struct {
	Smooth
	Mean  float64
	Begun bool
}

func (a *average) Process(input int, records []operators.Record, out operators.Output) error {
	return operators.Each(func(r operators.Record) (operators.Record, error) {
		x, err := r.Number(a.Field)
		if err != nil {
			return r, err
		}
		if !a.Begun {
			a.Mean, a.Begun = x, true
		}
		a.Mean += a.Weight * (x - a.Mean)
		return r.Set("smooth", a.Mean)
	}).Process(input, records, out)
}

func (a *average) Snapshot() ([]byte, error) { return json.Marshal(a) }

// Restore keeps the mean through an edit of the weight. Before an edit of the field, the editor shows its error.
func (a *average) Restore(snapshot []byte) error {
	var old average
	if err := json.Unmarshal(snapshot, &old); err != nil {
		return err
	} else if old.Field != a.Field {
		return errors.New("the mean so far is of another field")
	}
	a.Mean, a.Begun = old.Mean, old.Begun
	return nil
}
