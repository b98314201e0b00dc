package scaling

import (
	"math"
	"strconv"
	"time"
)

// The variables of the tuning problem, each from 0 to 1.
const (
	xKind = iota
	xInterval
	xHeadroom
	xSpare
	xTolerance
	xBand
	xSlack
	xHold
	xCatchUp
	xPatience
	xMemory
	xTrend
	variableCount
)

// space maps variables to policies.
type space struct {
	kinds []Policy
	step  time.Duration
}

// round keeps the settings short enough to read.
func round(v float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(math.Round(v*1e4)/1e4, 'g', 2, 64), 64)
	return rounded
}

// between interpolates on a logarithmic scale.
func between(low, high, x float64) float64 { return low * math.Pow(high/low, x) }

func (sp space) policy(x []float64) Policy {
	// tick is Kubernetes' interval on this trace. Other times are multiples of it,
	// so the space suits traces by the second and by the hour.
	tick := max((15 * time.Second).Round(sp.step), sp.step)
	interval := max(time.Duration(float64(tick)*between(1.0/3, 2, x[xInterval])).Round(sp.step), sp.step)
	ticks := func(low, high, x float64) time.Duration {
		return min(time.Duration(float64(tick)*between(low, high, x)).Round(interval), 168*time.Hour)
	}
	z := Sizing{
		Interval:  min(interval, 24*time.Hour),
		Headroom:  round(max(0.55*x[xHeadroom]-0.05, 0)),
		Tolerance: round(0.3 * x[xTolerance]),
		Spare:     round(2 * x[xSpare] * x[xSpare] * x[xSpare]),
		Band:      round(1.5 * x[xBand] * x[xBand]),
		Slack:     round(3 * x[xSlack] * x[xSlack]),
		Hold:      ticks(1, 480, x[xHold]),
		CatchUp:   max(ticks(2, 240, x[xCatchUp]), min(interval, 168*time.Hour)),
	}
	if x[xPatience] > 0.3 {
		z.Patience = min(time.Duration(float64(tick)*between(0.05, 8, (x[xPatience]-0.3)/0.7)).Round(time.Second), 24*time.Hour)
	}
	switch sp.kinds[min(int(x[xKind]*float64(len(sp.kinds))), len(sp.kinds)-1)].(type) {
	case Regression:
		return Regression{Sizing: z, Window: ticks(60, 6000, x[xMemory])}
	case HoltWinters:
		return HoltWinters{Sizing: z, Alpha: round(between(0.03, 1, x[xMemory])), Beta: round(0.2 * math.Pow(x[xTrend], 4))}
	case HPA:
		return HPA{Interval: z.Interval, Headroom: z.Headroom, Tolerance: z.Tolerance, Hold: z.Hold, CatchUp: z.CatchUp}
	}
	return Threshold{z}
}

// starts are every combination of five choices between two plausible values. The
// budget is too small to find this region by chance.
func starts() (all [][]float64) {
	for i := range population {
		pick := func(bit int, a, b float64) float64 { return []float64{a, b}[i>>bit&1] }
		x := make([]float64, variableCount)
		x[xKind], x[xInterval], x[xMemory] = pick(0, 0.1, 0.5), pick(0, 0, 0.6), 0.6
		x[xHeadroom], x[xBand], x[xHold], x[xPatience] = pick(1, 0.05, 0.4), pick(2, 0.4, 0.7), pick(3, 0.2, 0.6), pick(4, 0.25, 0.65)
		x[xSpare], x[xTolerance], x[xSlack], x[xCatchUp], x[xTrend] = 0.1, 0.3, 0.3, 0.7, 0.2
		all = append(all, x)
	}
	return all
}
