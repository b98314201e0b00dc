package main

import (
	"slices"
	"testing"
	"time"
)

func TestEachChangeCountsUntilTheFirstFrontThatHasIt(t *testing.T) {
	at := time.UnixMilli
	delays := match(
		[]span{{0, 90, at(100)}, {90, 100, at(200)}},
		[]front{{position: 0, appended: at(50)}, {position: 80, appended: at(130)}, {position: 80, appended: at(150)}, {position: 100, appended: at(260)}},
	)
	if !slices.Equal(delays, []delay{{80, 30}, {10, 160}, {10, 60}}) {
		t.Fatal(delays)
	}
	if p50, p85, p99 := quantile(delays, 0.5), quantile(delays, 0.85), quantile(delays, 0.99); p50 != 30 || p85 != 60 || p99 != 160 {
		t.Error(p50, p85, p99)
	}
}
