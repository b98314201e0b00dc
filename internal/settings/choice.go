package settings

import (
	"encoding/gob"
	"fmt"
	"reflect"
	"slices"

	"github.com/driftfront/driftfront/internal/spell"
)

// Choice is one named implementation of an interface.
type Choice struct {
	Name, Summary string
	prototype     reflect.Value
}

// Transform is the settings of any type in a job file's catalog. It is declared
// here because layers below the catalog add to it.
type Transform any

// choices is written only while packages initialize.
var choices = map[reflect.Type][]Choice{}

// Register makes prototype, a struct, a choice for settings of interface type I.
// Its fields that are not settings keep their values, so one struct can serve
// under several names if such a field tells them apart.
func Register[I any](name, summary string, prototype I) {
	iface, v := reflect.TypeFor[I](), reflect.ValueOf(prototype)
	if v.Kind() != reflect.Struct {
		panic(fmt.Sprintf("settings: %q must be registered as a struct value, not a %T", name, prototype))
	}
	if slices.Contains(Names(iface), name) {
		panic(fmt.Sprintf("settings: %q is registered twice", name))
	}
	gob.RegisterName(v.Type().PkgPath()+"."+v.Type().Name(), prototype)
	choices[iface] = append(choices[iface], Choice{Name: name, Summary: summary, prototype: v})
}

// Choices returns the choices for an interface type, in order of registration.
func Choices(iface reflect.Type) []Choice { return choices[iface] }

// Names returns the names of the choices for an interface type.
func Names(iface reflect.Type) []string {
	var names []string
	for _, c := range choices[iface] {
		names = append(names, c.Name)
	}
	return names
}

// Type returns the struct that declares the choice's settings.
func (c Choice) Type() reflect.Type { return c.prototype.Type() }

func (c Choice) defaults() reflect.Value {
	v := addressable(c.prototype)
	setDefaults(v, false)
	return v
}

func find(iface reflect.Type, what, name string) (Choice, error) {
	for _, c := range choices[iface] {
		if c.Name == name {
			return c, nil
		}
	}
	return Choice{}, spell.Unknown(what, name, Names(iface))
}

// Lookup returns a choice with its default settings. what names the kind of
// choice in the error.
func Lookup[I any](what, name string) (I, error) {
	c, err := find(reflect.TypeFor[I](), what, name)
	if err != nil {
		var none I
		return none, err
	}
	return c.defaults().Interface().(I), nil
}

// NameOf returns the name under which v's type is registered, or "".
func NameOf[I any](v I) string {
	value := reflect.ValueOf(v)
	for _, c := range choices[reflect.TypeFor[I]()] {
		if !value.IsValid() || c.Type() != value.Type() {
			continue
		}
		// Put aside the settings, and what is left tells the choices apart.
		rest := addressable(value)
		for _, f := range Fields(c.Type()) {
			rest.FieldByIndex(f.index).Set(c.prototype.FieldByIndex(f.index))
		}
		if reflect.DeepEqual(rest.Interface(), c.prototype.Interface()) {
			return c.Name
		}
	}
	return ""
}
