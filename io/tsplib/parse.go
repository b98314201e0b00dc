package tsplib

import (
	"bytes"
	"errors"
	"iter"
	"slices"
	"strings"

	"github.com/driftfront/driftfront/internal/text"
	"github.com/driftfront/driftfront/optim/route"
)

var keywords = []string{
	"NAME", "TYPE", "COMMENT", "DIMENSION", "EDGE_WEIGHT_TYPE", "EDGE_WEIGHT_FORMAT", "NODE_COORD_TYPE", "DISPLAY_DATA_TYPE",
	"NODE_COORD_SECTION", "EDGE_WEIGHT_SECTION", "DISPLAY_DATA_SECTION", "TOUR_SECTION",
}

// unsupported lists the keywords that constrain a tour in ways that a matrix
// does not.
var unsupported = []string{
	"FIXED_EDGES_SECTION", "FIXED_EDGES", "EDGE_DATA_FORMAT", "EDGE_DATA_SECTION", "CAPACITY", "DEMAND_SECTION", "DEPOT_SECTION",
}

// file holds a file's entries by keyword.
type file map[string]entry

// entry is what follows a keyword: the rest of its line or, for a section, all
// text up to the next keyword.
type entry struct {
	line  int
	value []byte
}

func (f file) has(keyword string) bool { return f[keyword].line > 0 }

// word returns the value's first word, since some published files add a remark.
func (e entry) word() string {
	words := text.Fields(nil, e.value)
	if len(words) == 0 {
		return ""
	}
	return strings.ToUpper(string(words[0]))
}

// rows yields the numbered lines of a section as words, valid until the next.
func (e entry) rows() iter.Seq2[int, [][]byte] {
	return func(yield func(int, [][]byte) bool) {
		var words [][]byte
		number := e.line - 1
		for line := range bytes.Lines(e.value) {
			number++
			if line = text.Trim(line); text.IsFiller(line) {
				continue
			}
			if words = text.Fields(words[:0], line); len(words) > 0 && !yield(number, words) {
				return
			}
		}
	}
}

// numbers returns a reader for the section that knows its decimal mark.
func (e entry) numbers() *text.Numbers {
	var numbers text.Numbers
	if bytes.IndexByte(e.value, ',') >= 0 {
		for _, words := range e.rows() {
			for _, word := range words {
				numbers.Learn(word)
			}
		}
	}
	return &numbers
}

// splitKeyword returns the keyword that starts a trimmed line, in capitals, and
// the rest. On a line of numbers the keyword is empty.
func splitKeyword(line []byte) (keyword string, rest []byte) {
	end := bytes.IndexFunc(line, func(r rune) bool { return r != '_' && (r|0x20 < 'a' || r|0x20 > 'z') })
	if end < 0 {
		end = len(line)
	}
	keyword = strings.ToUpper(string(line[:end]))
	if keyword == "INF" || keyword == "INFINITY" || keyword == "NAN" {
		return "", line
	}
	return keyword, text.Trim(bytes.TrimLeft(line[end:], " \t:=;,"))
}

func parse(data []byte) (file, error) {
	data, err := text.Decode(data)
	if err != nil {
		return nil, err
	}
	f := file{}
	var section string // the one being read
	var number, start, end int
	var ended bool
	for raw := range bytes.Lines(data) {
		number++
		end += len(raw)
		line := text.Trim(raw)
		if text.IsFiller(line) {
			continue
		}
		keyword, rest := splitKeyword(line)
		switch {
		case keyword == "EOF":
			ended = true
			continue
		case ended:
			return nil, text.Errorf(number, "%s follows EOF: a file holds one problem", text.Quote(line))
		case keyword == "" && section != "":
			f[section] = entry{f[section].line, data[start:end]}
			continue
		case keyword == "":
			return nil, text.Errorf(number, "%s has no keyword, and is not below one like NODE_COORD_SECTION", text.Quote(line))
		case !slices.Contains(keywords, keyword) && !slices.Contains(unsupported, keyword):
			return nil, text.Errorf(number, "%s does not start with a TSPLIB keyword or a number", text.Quote(line))
		case f.has(keyword) && keyword != "COMMENT":
			return nil, text.Errorf(number, "%s is given twice, first on line %d", keyword, f[keyword].line)
		}
		f[keyword], section = entry{number, rest}, ""
		if strings.HasSuffix(keyword, "_SECTION") || keyword == "FIXED_EDGES" {
			section, start = keyword, end-len(raw)+bytes.LastIndex(raw, rest)
			if len(rest) == 0 {
				start = end - 1 // the line end, so that lines count from the keyword's
			}
		}
	}
	if len(f) == 0 {
		return nil, errors.New("the file is empty")
	}
	return f, nil
}

func (f file) checkSupported() error {
	for _, keyword := range unsupported {
		if f.has(keyword) {
			return text.Errorf(f[keyword].line, "%s is not supported: remove it to solve the problem without it", keyword)
		}
	}
	return nil
}

func (f file) dimension() (int, error) {
	if !f.has("DIMENSION") {
		return 0, errors.New("DIMENSION is missing: add a line that gives the number of stops")
	}
	e := f["DIMENSION"]
	n, err := new(text.Numbers).Int(bytes.TrimRight(e.value, ";,"))
	if err != nil {
		return 0, text.Errorf(e.line, "DIMENSION %w", err)
	}
	if err := route.CheckSize(n, 2); err != nil {
		return 0, text.Errorf(e.line, "DIMENSION: %w", err)
	}
	return n, nil
}
