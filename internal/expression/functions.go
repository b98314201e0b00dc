package expression

import (
	"fmt"
	"math"

	"github.com/expr-lang/expr"
)

// functions are added to those of expr, which has abs, min, max, floor, ceil,
// round, sum, mean and map.
var functions = map[string]any{
	"sin": math.Sin, "cos": math.Cos, "tan": math.Tan, "tanh": math.Tanh,
	"asin": math.Asin, "acos": math.Acos, "atan": math.Atan, "atan2": math.Atan2,
	"exp": math.Exp, "log": math.Log, "log2": math.Log2, "log10": math.Log10,
	"sqrt": math.Sqrt, "pow": math.Pow, "hypot": math.Hypot, "mod": math.Mod,
}

func options(scope map[string]any) []expr.Option {
	// An objective that read the clock would change without notice.
	return append(mathOptions(), expr.Env(scope), expr.DisableBuiltin("now"))
}

func mathOptions() (opts []expr.Option) {
	for name, fn := range functions {
		switch fn := fn.(type) {
		case func(float64) float64:
			opts = append(opts, expr.Function(name, func(args ...any) (any, error) {
				x, err := number(args[0])
				return fn(x), err
			}, new(func(any) float64)))
		case func(float64, float64) float64:
			opts = append(opts, expr.Function(name, func(args ...any) (any, error) {
				x, err := number(args[0])
				if err != nil {
					return nil, err
				}
				y, err := number(args[1])
				return fn(x, y), err
			}, new(func(any, any) float64)))
		}
	}
	return opts
}

func number(value any) (float64, error) {
	switch v := value.(type) {
	case float64:
		return v, nil
	case int:
		return float64(v), nil
	}
	return 0, fmt.Errorf("expected a number, got %.40s", fmt.Sprint(value))
}
