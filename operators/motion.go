package operators

import (
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/driftfront/driftfront/internal/settings"
)

const (
	// Frames are compared as grids of mean brightness, in which a sensor's noise cancels out.
	gridWidth, gridHeight = 64, 48
	maxCameras            = 1000
	motionVersion         = 1
)

// Motion measures how much each image differs from the one before, from 0 to 1.
type Motion struct {
	Field     string   `json:"field" default:"image" doc:"The field that holds the image."`
	Into      string   `json:"into" default:"motion" doc:"The field to set, to the mean change of brightness: 0 for none and for the first image, 1 from black to white."`
	Threshold float64  `json:"threshold" min:"0" max:"1" doc:"If set, the number is instead the share of the image whose brightness has changed by more than this, such as 0.1."`
	GroupBy   []string `json:"group_by" doc:"The fields that tell one camera from another."`
}

// Shape implements Operator.
func (Motion) Shape() Shape { return Shape{Ordered: true} }

// Open implements Operator.
func (m Motion) Open(Env) (Processor, error) {
	err := settings.Prepare(&m)
	return &motionMeter{Motion: m, last: map[string][]byte{}}, err
}

type motionMeter struct {
	Motion
	last map[string][]byte // the grid of each group
}

func (m *motionMeter) Process(input int, records []Record, out Output) error {
	return Each(m.measure).Process(input, records, out)
}

func (m *motionMeter) measure(r Record) (Record, error) {
	key, err := r.key(m.GroupBy)
	if err != nil {
		return r, err
	}
	before := m.last[key]
	if before == nil && len(m.last) >= maxCameras {
		return r, fmt.Errorf("there are more groups than the limit of %d", maxCameras)
	}
	img, err := r.image(m.Field)
	if err != nil {
		return r, err
	}
	now, sum := gridOf(grayOf(img)), 0.0
	for i := range before {
		if change := math.Abs(float64(now[i]) - float64(before[i])); m.Threshold == 0 {
			sum += change
		} else if change > 255*m.Threshold {
			sum += 255
		}
	}
	m.last[key] = now
	return r.Set(m.Into, sum/float64(255*len(now)))
}

func gridOf(img *image.Gray) []byte {
	span := func(cell, cells, pixels int) (from, to int) {
		from = cell * pixels / cells
		return from, max(from+1, (cell+1)*pixels/cells)
	}
	grid := make([]byte, gridWidth*gridHeight)
	for cell := range grid {
		left, right := span(cell%gridWidth, gridWidth, img.Rect.Dx())
		top, bottom := span(cell/gridWidth, gridHeight, img.Rect.Dy())
		sum, area := 0, (right-left)*(bottom-top)
		for y := top; y < bottom; y++ {
			for _, brightness := range img.Pix[y*img.Stride+left : y*img.Stride+right] {
				sum += int(brightness)
			}
		}
		grid[cell] = byte((sum + area/2) / area)
	}
	return grid
}

type motionState struct {
	Version int
	Field   string
	GroupBy []string
	Last    map[string][]byte
}

func (m *motionMeter) Snapshot() ([]byte, error) {
	return json.Marshal(motionState{motionVersion, m.Field, m.GroupBy, m.last})
}

func (m *motionMeter) Restore(snapshot []byte) error {
	var s motionState
	if err := json.Unmarshal(snapshot, &s); err != nil || s.Version != motionVersion || s.Last == nil {
		return fmt.Errorf("the state is not that of Motion in version %d", motionVersion)
	}
	if s.Field != m.Field || !slices.Equal(s.GroupBy, m.GroupBy) {
		return errors.New("field or group_by has changed")
	}
	for _, grid := range s.Last {
		if len(grid) != gridWidth*gridHeight {
			return errors.New("the state is damaged")
		}
	}
	m.last = s.Last
	return nil
}
