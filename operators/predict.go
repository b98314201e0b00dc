package operators

import (
	"fmt"
	"math"
	"time"

	"github.com/driftfront/driftfront/internal/settings"
	"github.com/driftfront/driftfront/optim/forecast"
)

// Predict forecasts a field from its own past. A step is one record of a group.
type Predict struct {
	Field     string   `json:"field" required:"true" doc:"The number to forecast. A null is a step without a value."`
	GroupBy   []string `json:"group_by" doc:"The fields whose values make a group, each with its own forecast."`
	Into      string   `json:"into" default:"forecast" doc:"The field to set."`
	Horizon   int      `json:"horizon" default:"1" min:"1" max:"100000" doc:"How many steps ahead to forecast. A step is one record of the group."`
	Method    string   `json:"method" enum:"regression,holt-winters" default:"regression" doc:"A least-squares fit of each value to the one a horizon before it, or exponential smoothing with trend and season."`
	History   int      `json:"history" default:"1000" min:"3" max:"1000000000" doc:"For regression, how many of the latest steps are fitted."`
	TimeOfDay bool     `json:"time_of_day" doc:"For regression, whether to fit a daily rhythm too, by event time."`
	Alpha     float64  `json:"alpha" default:"0.5" min:"0.000001" max:"1" doc:"For holt-winters, the weight of a new value in the level."`
	Beta      float64  `json:"beta" default:"0.1" min:"0" max:"1" doc:"For holt-winters, its weight in the trend."`
	Gamma     float64  `json:"gamma" default:"0.1" min:"0" max:"1" doc:"For holt-winters, its weight in the season."`
	Season    int      `json:"season" min:"0" max:"100000" doc:"For holt-winters, the steps in a season; 0 means none."`
	MaxGroups int      `json:"max_groups" default:"10000" min:"1" max:"1000000" doc:"Beyond so many groups, the one that has been silent longest is forgotten."`
}

// Shape implements Operator.
func (Predict) Shape() Shape { return Shape{Ordered: true} }

// Validate checks that the settings suit the method.
func (p Predict) Validate() error {
	if p.Method == "holt-winters" && p.TimeOfDay {
		return settings.Errorf("time_of_day", "it goes with the method regression: holt-winters has season")
	}
	if p.Method != "holt-winters" && p.Season > 0 {
		return settings.Errorf("season", "it goes with the method holt-winters: regression has time_of_day")
	}
	return nil
}

// Open implements Operator.
func (p Predict) Open(env Env) (Processor, error) {
	if err := settings.Prepare(&p); err != nil {
		return nil, err
	}
	start := forecast.Regression{Horizon: p.Horizon, Window: p.History, TimeOfDay: p.TimeOfDay}.New
	recipe := []string{fmt.Sprint("history: ", p.History), fmt.Sprint("time_of_day: ", p.TimeOfDay)}
	numbers := 2*p.Horizon + 250 // the sums of a regression
	if p.TimeOfDay {
		numbers += 750
	}
	if p.Method == "holt-winters" {
		start, numbers = forecast.HoltWinters{Horizon: p.Horizon, Alpha: p.Alpha, Beta: p.Beta, Gamma: p.Gamma, Season: p.Season}.New, p.Season+10
		recipe = []string{fmt.Sprint("alpha: ", p.Alpha), fmt.Sprint("beta: ", p.Beta), fmt.Sprint("gamma: ", p.Gamma), fmt.Sprint("season: ", p.Season)}
	}
	if _, err := start(); err != nil {
		return nil, err
	}
	return predictor{p, newSeries(env, p.GroupBy, min(p.MaxGroups, seriesNumbers/numbers), func() forecast.Forecaster {
		f, _ := start() // it has just worked
		return f
	}, append(recipe, "method: "+p.Method, "field: "+p.Field, fmt.Sprint("horizon: ", p.Horizon))...)}, nil
}

type predictor struct {
	Predict
	series *series[forecast.Forecaster]
}

func (p predictor) Process(input int, records []Record, out Output) error {
	return Each(p.predict).Process(input, records, out)
}

func (p predictor) predict(r Record) (_ Record, err error) {
	x := math.NaN()
	if v, has := r.Fields[p.Field]; !has || v != nil {
		if x, err = moderate(r, p.Field); err != nil {
			return r, err
		}
	}
	if p.TimeOfDay && r.Time == 0 {
		return r, errNoTime
	}
	f, err := p.series.of(r, nil)
	if err != nil {
		return r, err
	}
	f.Observe(time.UnixMilli(r.Time).UTC(), x)
	if y := f.Forecast(); !math.IsNaN(y) {
		return r.Set(p.Into, y)
	}
	return r.Set(p.Into, nil)
}

func (p predictor) Snapshot() ([]byte, error) {
	return p.series.snapshot(forecast.Forecaster.MarshalBinary)
}

func (p predictor) Restore(snapshot []byte) error {
	return p.series.restore(snapshot, forecast.Forecaster.UnmarshalBinary)
}
