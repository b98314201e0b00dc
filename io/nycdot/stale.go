package nycdot

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"
)

// Spans of time, in milliseconds.
const (
	minute = 60_000
	hour   = 60 * minute
	day    = 24 * hour
)

// earliest is the year 2000. Sensors without a clock report 1978.
const earliest = 946_684_800_000

// dropStale removes the failed readings and those that lie before the rest of
// the feed, and rejects those that lie after it or after now.
func (f *Feed) dropStale(now int64) {
	latest := now + day
	var dated []row // failed readings too: their times show when the feed was read
	seen := map[*link]int64{}
	isSnapshot := true
	for _, r := range f.rows {
		if r.fault != nil || r.time < earliest || r.time > latest {
			continue
		}
		if at, ok := seen[r.link]; ok && at != r.time {
			isSnapshot = false
		}
		seen[r.link], dated = r.time, append(dated, r)
	}
	slices.SortFunc(dated, func(a, b row) int { return cmp.Compare(a.time, b.time) })

	from, to := int64(earliest), latest
	switch {
	case len(dated) == 0:
	case isSnapshot:
		f.snapshot = snapshotTime(dated)
		from, to = f.snapshot-hour, f.snapshot
	default:
		from, to = historySpan(dated)
	}
	f.rows = slices.DeleteFunc(f.rows, func(r row) bool { return r.fault == nil && (r.speed == 0 || r.time < from) })
	for i, r := range f.rows {
		if r.fault == nil && r.time > to {
			at := time.UnixMilli(r.time).UTC().Format(time.RFC3339)
			f.rows[i].fault = &fault{
				reason: fmt.Sprintf("data_as_of %s is in the future, or far ahead of the other readings", at),
				raw:    fmt.Appendf(nil, "link_id=%s speed=%.4g data_as_of=%s", r.link.id, r.speed/mph, at),
				ahead:  true,
			}
		}
	}
}

// snapshotTime returns the newest time that a tenth of the sorted rows, and at
// least two, are close behind. The median would not do: most links may be stale.
func snapshotTime(rows []row) int64 {
	quorum := max(2, len(rows)/10)
	for i := len(rows) - 1; i >= quorum-1; i-- {
		if rows[i].time-rows[i-quorum+1].time <= 30*minute {
			return rows[i].time
		}
	}
	return rows[len(rows)-1].time
}

// historySpan returns the times that a history covers. Gaps of over a day cut
// the sorted rows into runs. It starts with the first run that has over half as many
// links as the fullest, and ends at a gap of a month after the last such run.
func historySpan(rows []row) (from, to int64) {
	type run struct {
		from, to int64
		links    int
	}
	var runs []run
	lastRun := map[*link]int{} // from 1
	most := 0
	for _, r := range rows {
		if len(runs) == 0 || r.time-runs[len(runs)-1].to > day {
			runs = append(runs, run{from: r.time})
		}
		current := &runs[len(runs)-1]
		current.to = r.time
		if lastRun[r.link] != len(runs) {
			lastRun[r.link] = len(runs)
			current.links++
			most = max(most, current.links)
		}
	}
	from = math.MaxInt64
	for _, r := range runs {
		if 2*r.links > most {
			from, to = min(from, r.from), r.to
		} else if r.from-to <= 30*day {
			to = r.to
		}
	}
	return from, to
}
