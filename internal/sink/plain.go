package sink

import "reflect"

// makers is written only while packages initialize.
var makers = map[reflect.Type]any{}

// Provide lets Open use the sink whose settings are a C, without the sink's
// package having to export it. Call it from an init function.
func Provide[C any](sink func(C) Sink) { makers[reflect.TypeFor[C]()] = sink }

// Open returns a sink's writer, for use without Beam. cfg must be complete, with
// its secrets resolved.
func Open[C any](cfg C, env Env) (Writer, error) {
	return makers[reflect.TypeFor[C]()].(func(C) Sink)(cfg).Open(env)
}
