package text

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Times reads the timestamps of one file: RFC 3339 and its relatives, dates as
// spreadsheets write them, and Unix seconds or milliseconds. A date like
// 03/04/2019 is refused unless other dates of the file show which part is the day.
type Times struct {
	// Zone applies to times that have none; nil means UTC. In the hour that
	// repeats each autumn, the first is meant.
	Zone *time.Location
	// MonthFirst reads 03/04/2019 as March if the file does not say otherwise.
	MonthFirst bool

	dayFirst, monthFirst bool // the orders seen so far

	last       []byte // rows in a run often share their time
	lastMillis int64
}

var errNoTime = errors.New("is not a time: write it like 2019-03-21T08:00:00Z, or as Unix seconds or milliseconds")

// Learn notes which order of day and month a cell shows, if any.
func (t *Times) Learn(cell []byte) {
	_, _ = t.Millis(cell) // the cell's fault is reported when it is read
}

// Millis reads a trimmed cell as Unix milliseconds. An error is worded to
// follow the field's name.
func (t *Times) Millis(cell []byte) (int64, error) {
	if len(cell) == 0 {
		return 0, errEmpty
	}
	if bytes.Equal(cell, t.last) {
		return t.lastMillis, nil
	}
	millis, err := t.parse(cell)
	if err != nil {
		return 0, fmt.Errorf("%s %w", Quote(cell), err)
	}
	t.last, t.lastMillis = append(t.last[:0], cell...), millis
	return millis, nil
}

func (t *Times) zone() *time.Location {
	if t.Zone == nil {
		return time.UTC
	}
	return t.Zone
}

func (t *Times) parse(cell []byte) (int64, error) {
	const longest = 80
	if len(cell) > longest {
		return 0, errNoTime
	}
	s := string(cell)
	if len(s) >= len(time.DateTime) && s[4] == '-' { // the common forms, quickly
		layout := "2006-01-02T15:04:05"
		if s[10] == ' ' {
			layout = time.DateTime
		}
		if zone := s[len(s)-6]; zone == '+' || zone == '-' || s[len(s)-1] == 'Z' {
			layout = time.RFC3339
		}
		if at, err := time.ParseInLocation(layout, s, t.zone()); err == nil {
			return at.UnixMilli(), nil
		}
	}
	if v, err := strconv.ParseFloat(s, 64); err == nil {
		return t.numeric(s, v)
	}
	return t.spelled(s)
}

func (t *Times) numeric(s string, v float64) (int64, error) {
	// Read as Unix time, these would all be before 1977 or after 2600.
	if layout := "20060102150405"; (len(s) == 8 || len(s) == 12 || len(s) == 14) && strings.HasPrefix(s, "20") {
		if at, err := time.ParseInLocation(layout[:len(s)], s, t.zone()); err == nil {
			return at.UnixMilli(), nil
		}
	}
	const firstMillis, firstMicros = 1e11, 1e14 // 1973; as the larger unit, the year 5138
	mantissa, _, exponent := strings.Cut(strings.ToLower(s), "e")
	switch {
	case !(v >= 0) || math.IsInf(v, 0):
		return 0, errNoTime
	case v >= firstMicros:
		return 0, errors.New("is too large for Unix milliseconds: divide microseconds by 1000, nanoseconds by 1000000")
	case exponent && v >= 1e9 && len(mantissa) <= len("1.234567"):
		return 0, errors.New("has lost digits, as spreadsheets shorten long numbers: save the column as text")
	case v > 36_526 && v < 73_051 && v != math.Trunc(v): // the years 2000 to 2099
		return 0, errors.New("looks like a spreadsheet's day number: format the column as a date and time")
	case v >= firstMillis:
		return int64(math.Round(v)), nil
	}
	return int64(math.Round(v * 1000)), nil
}

var (
	weekday   = regexp.MustCompile(`^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? `)
	basicForm = regexp.MustCompile(`^(\d{4})(\d\d)(\d\d)t(\d\d)(\d\d)(\d\d)`)
	dateForm  = regexp.MustCompile(`^(\d{1,4}|[a-z]{3,9})([-/. ])[ ]?(\d{1,2}|[a-z]{3,9})(?:st|nd|rd|th)?[-/., ]{1,2}(\d{1,4})`)
	clockForm = regexp.MustCompile(`^(?:t|,? |_| at )(\d{1,2})[:.](\d\d)(?:[:.](\d\d)([.,]\d+)?)?(?: ?([ap])\.?m\.?)? ?`)
	zoneForm  = regexp.MustCompile(`^(?:z|utc|gmt)? ?(?:([-+])(\d{1,2}):?(\d\d)?)?(?: [a-z]{3,4}| ?\[[-+\w/]+\]| \([a-z ]+\))?$`)
)

// atoi reads digits that a pattern has matched; "" is 0.
func atoi(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

func (t *Times) spelled(s string) (int64, error) {
	s = strings.ToLower(strings.Join(strings.Fields(s), " "))
	s = basicForm.ReplaceAllString(weekday.ReplaceAllString(s, ""), "$1-$2-$3 $4:$5:$6")
	date := dateForm.FindStringSubmatch(s)
	if date == nil {
		return 0, errNoTime
	}
	s = s[len(date[0]):]

	var hour, minute, second int
	var fraction float64
	if clock := clockForm.FindStringSubmatch(s); clock != nil {
		s = s[len(clock[0]):]
		hour, minute, second = atoi(clock[1]), atoi(clock[2]), atoi(clock[3])
		fraction, _ = strconv.ParseFloat("0"+strings.Replace(clock[4], ",", ".", 1), 64) // digits only
		if hour > 23 || minute > 59 || second > 60 || clock[5] != "" && hour > 12 {
			return 0, errors.New("has no such time of day")
		}
		if clock[5] != "" {
			hour = hour%12 + 12*strings.Count(clock[5], "p")
		}
	} else if s != "" {
		return 0, errNoTime
	}

	zone := t.zone()
	if s != "" {
		offset := zoneForm.FindStringSubmatch(s)
		if offset == nil || offset[1] == "" && s != "z" && s != "utc" && s != "gmt" || atoi(offset[2]) > 14 || atoi(offset[3]) > 59 {
			return 0, fmt.Errorf("has the unknown zone %s: write an offset, like -05:00", Quote(strings.ToUpper(s)))
		}
		zone = time.FixedZone("", atoi(offset[1]+"60")*(60*atoi(offset[2])+atoi(offset[3])))
	}

	year, month, day, err := t.order(date[1], date[3], date[4], date[2] == ".")
	if err != nil {
		return 0, err
	}
	if noon := time.Date(year, time.Month(month), day, 12, 0, 0, 0, time.UTC); int(noon.Month()) != month || noon.Day() != day {
		return 0, errors.New("has no such date")
	}
	return time.Date(year, time.Month(month), day, hour, minute, second, int(math.Round(fraction*1e9)), zone).UnixMilli(), nil
}

// monthNumber returns 0 for anything but a month's English name or its start.
func monthNumber(name string) int {
	for m := time.January; m <= time.December && len(name) >= 3; m++ {
		if strings.HasPrefix(strings.ToLower(m.String()), name) {
			return int(m)
		}
	}
	return 0
}

// order says which of a date's three parts is which.
func (t *Times) order(a, b, c string, dotted bool) (year, month, day int, err error) {
	first, second := atoi(a), atoi(b)
	if first > 31 && len(a) == 4 {
		return first, max(second, monthNumber(b)), atoi(c), nil
	}
	switch year = atoi(c); {
	case len(c) != 2 && len(c) != 4:
		return 0, 0, 0, errNoTime
	case len(c) == 2 && year < 69: // as POSIX has it
		year += 2000
	case len(c) == 2:
		year += 1900
	}
	switch {
	case monthNumber(a) > 0:
		return year, monthNumber(a), second, nil
	case monthNumber(b) > 0:
		return year, monthNumber(b), first, nil
	case first == 0 || second == 0 || min(first, second) > 12:
		return 0, 0, 0, errors.New("has no such date")
	case first == second, dotted: // no country puts the month first between points
		return year, second, first, nil
	case first > 12:
		t.dayFirst = true
		return year, second, first, nil
	case second > 12:
		t.monthFirst = true
		return year, first, second, nil
	case t.dayFirst && !t.monthFirst:
		return year, second, first, nil
	case !t.dayFirst && (t.monthFirst || t.MonthFirst):
		return year, first, second, nil
	}
	return 0, 0, 0, fmt.Errorf("is ambiguous: write the date as %04d-%02d-%02d or %04[1]d-%02[3]d-%02[2]d", year, first, second)
}
