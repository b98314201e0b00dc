package expression

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/expr-lang/expr/parser"

	"github.com/driftfront/driftfront/internal/spell"
)

var (
	moments    = []string{"sum", "min", "max", "mean", "deviation"}
	aggregates = slices.Concat([]string{"count"}, moments, []string{"quantile", "first", "last", "list"})

	aggregateCall = regexp.MustCompile(`(?s)^\s*(\w+)\s*\((.*)\)\s*$`)
	errNoCall     = errors.New("expected one aggregate, such as count() or mean(speed): compute with it in a Map that follows")
)

// Aggregate is a call such as mean(speed * 3.6).
type Aggregate struct {
	Function string
	// Of is nil for count().
	Of       *Formula
	Quantile float64
	// Tallies is equal for calls that keep the same of a window.
	Tallies string
}

// TakesNumbers reports whether the function has no use for other values.
func (a Aggregate) TakesNumbers() bool {
	return a.Function == "quantile" || slices.Contains(moments, a.Function)
}

// ParseAggregate compiles a call.
func ParseAggregate(source string) (a Aggregate, err error) {
	match := aggregateCall.FindStringSubmatch(source)
	if match == nil || len(source) > maxSource {
		return a, errNoCall
	}
	argument := strings.TrimSpace(match[2])
	switch a.Function = strings.ToLower(match[1]); {
	case !slices.Contains(aggregates, a.Function):
		return a, spell.Unknown("aggregate", match[1], aggregates)
	case a.Function == "count" && (argument == "" || argument == "*"):
		a.Tallies = "count"
		return a, nil
	case a.Function == "quantile":
		comma := strings.LastIndexByte(argument, ',')
		if a.Quantile, err = strconv.ParseFloat(strings.TrimSpace(argument[comma+1:]), 64); comma < 0 || err != nil || !(a.Quantile >= 0 && a.Quantile <= 1) {
			return a, errors.New("quantile takes an expression and a share from 0 to 1, as in quantile(speed, 0.9)")
		}
		argument = argument[:comma]
	}
	if a.Tallies = a.Function + " " + argument; slices.Contains(moments, a.Function) {
		a.Tallies = "moments " + argument
	}
	if a.Of, err = OverRecords(argument); err != nil && !parses(argument) && parses("f("+argument+")") { // as in max(x) - min(x)
		return a, fmt.Errorf("%.80q: %w", source, errNoCall)
	}
	return a, err
}

func parses(source string) bool {
	_, err := parser.Parse(source)
	return err == nil
}

// Aggregates names the functions of an Aggregate.
func Aggregates() []string { return slices.Clone(aggregates) }
