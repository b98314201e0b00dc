package optim_test

import (
	"math"
	"strings"
	"testing"

	"github.com/driftfront/driftfront/optim"
)

func TestReferencePointsThatDoNotFit(t *testing.T) {
	for want, points := range map[string]optim.ReferencePoints{
		"needs 2 values": {1, 2, 3},
		"finite":         {1, math.NaN()},
		"limit of 16":    make([]float64, 34),
	} {
		if _, err := points.Split(2); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Split(%v) = %v, want an error with %q", points, err, want)
		}
	}
}

func TestRecommendationFollowsTheReferencePoint(t *testing.T) {
	front := optim.Front{Objectives: [][]float64{{0, 1000}, {1, 400}, {2, 100}, {4, 0}}, Recommended: 2}
	for _, c := range []struct {
		name   string
		points optim.ReferencePoints
		want   int
	}{
		{"none", nil, 2},
		{"out of reach", optim.ReferencePoints{0.8, 350}, 1},
		{"within reach", optim.ReferencePoints{0.5, 2000}, 0},
		{"the first of two", optim.ReferencePoints{5, 0, 0, 1000}, 3},
	} {
		if got := front.Prefer(c.points).Recommended; got != c.want {
			t.Errorf("%s: recommended %d, want %d", c.name, got, c.want)
		}
	}
}
