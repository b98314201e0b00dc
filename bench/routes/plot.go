package main

import (
	"bytes"
	"image/color"
	"math"
	"os"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	vgdraw "gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
)

// palette is Okabe and Ito's, which color-blind readers can tell apart.
var palette = []color.Color{
	color.RGBA{0, 114, 178, 255}, color.RGBA{213, 94, 0, 255}, color.RGBA{0, 158, 115, 255},
	color.RGBA{204, 121, 167, 255}, color.RGBA{230, 159, 0, 255}, color.RGBA{86, 180, 233, 255},
}

const mostNines = 6

// nines spreads the ratios near 1: 0.9 gives 1, and 0.999 gives 3.
func nines(ratio float64) float64 { return min(-math.Log10(max(1-ratio, 0)), mostNines) }

// draw plots each entrant's median ratio against time.
func draw(path, title string, entrants []entrant) error {
	p := plot.New()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = title+", one thread", "seconds", "hypervolume ratio"
	p.X.Scale, p.Legend.Top, p.Legend.Left = plot.LogScale{}, true, true
	for _, style := range []*plot.Axis{&p.X, &p.Y} {
		style.Label.TextStyle.Font.Variant, style.Tick.Label.Font.Variant = "Sans", "Sans"
	}
	p.Title.TextStyle.Font.Variant, p.Legend.TextStyle.Font.Variant = "Sans", "Sans"
	p.Title.Padding, p.Legend.Padding, p.Legend.XOffs, p.Legend.YOffs = 8, 3, 6, -4
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = color.Gray{Y: 225}, color.Gray{Y: 225}
	p.Add(grid)
	for i, e := range entrants {
		line, err := plotter.NewLine(medianCurve(e))
		if err != nil {
			return err
		}
		line.Color, line.Width = palette[i%len(palette)], vg.Points(2)
		p.Add(line)
		p.Legend.Add(e.name, line)
	}
	p.Y.Min, p.Y.Max = 0, math.Ceil(p.Y.Max)
	var ratios, times plot.ConstantTicks
	for i := 0.0; i <= p.Y.Max; i++ {
		ratios = append(ratios, plot.Tick{Value: i, Label: strconv.FormatFloat(1-math.Pow(10, -i), 'f', int(i), 64)})
	}
	for power := -3; power <= 4; power++ {
		times = append(times, plot.Tick{Value: math.Pow10(power), Label: strconv.FormatFloat(math.Pow10(power), 'f', -1, 64)})
	}
	p.Y.Tick.Marker = ratios
	p.X.Tick.Marker = slices.DeleteFunc(times, func(t plot.Tick) bool { return t.Value < p.X.Min || t.Value > p.X.Max })
	canvas := vgimg.NewWith(vgimg.UseWH(8*vg.Inch, 4.5*vg.Inch), vgimg.UseDPI(144))
	p.Draw(vgdraw.Crop(vgdraw.New(canvas), 8, -16, 8, -8))
	var png bytes.Buffer
	if _, err := (vgimg.PngCanvas{Canvas: canvas}).WriteTo(&png); err != nil {
		return err
	}
	return os.WriteFile(path, png.Bytes(), 0o644)
}

// medianCurve has a point for every sample of every run.
func medianCurve(e entrant) plotter.XYs {
	var times []float64
	for _, c := range e.runs {
		for _, s := range c {
			times = append(times, max(s.seconds, 1e-3))
		}
	}
	slices.Sort(times)
	var points plotter.XYs
	for _, t := range times {
		if ratio := e.ratioAt(t); ratio > 0 || t == times[len(times)-1] {
			points = append(points, plotter.XY{X: t, Y: nines(ratio)})
		}
	}
	return points
}
