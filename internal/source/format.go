package source

import (
	"github.com/driftfront/driftfront/internal/formats"
	"github.com/driftfront/driftfront/internal/settings"
	"github.com/driftfront/driftfront/internal/spell"
)

func init() { settings.DefineEnum("$format", formats.Names()) }

// Format returns the format that a source's setting names.
func Format(name string) (formats.Format, error) {
	format, ok := formats.Lookup(name)
	if !ok {
		return format, &settings.FieldError{Field: "format", Err: spell.Unknown("format", name, formats.Names())}
	}
	return format, nil
}
