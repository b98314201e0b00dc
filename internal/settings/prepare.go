package settings

import (
	"errors"
	"math"
	"reflect"
	"slices"

	"github.com/driftfront/driftfront/internal/spell"
)

// Prepare does for settings built in Go what Decode does for those of a job
// file: it completes *ptr, and checks its numbers and choices of words.
func Prepare(ptr any) (err error) {
	Complete(ptr)
	v := reflect.ValueOf(ptr).Elem()
	walk(v, Field{}, func(f Field, v reflect.Value) {
		var fault error
		switch k := kindOf(v.Type()); {
		case k == kindFloat && (math.IsNaN(v.Float()) || math.IsInf(v.Float(), 0)):
			fault = errors.New("the value must be finite")
		case k == kindInt || k == kindFloat || k == kindDuration:
			fault = f.checkRange(v)
		case k == kindString && f.Enum != nil && v.String() != "" && !slices.Contains(f.Enum, v.String()):
			fault = spell.Unknown("value", v.String(), f.Enum)
		}
		if err == nil && fault != nil {
			err = &FieldError{Field: f.Name, Err: fault}
		}
	})
	return err
}

// Prepared is Prepare for a choice, which it also validates.
func Prepared[I any](choice I) (I, error) {
	v := addressable(reflect.ValueOf(choice))
	err := Prepare(v.Addr().Interface())
	if checker, ok := v.Interface().(interface{ Validate() error }); ok && err == nil {
		err = checker.Validate()
	}
	return v.Interface().(I), err
}
