package fileio

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/driftfront/driftfront/internal/sink"
)

func init() { sink.Register(funVarSink{}) }

// WriteFunVar writes each result of a PCollection<schemas.Result> as jMetal does:
// objectives to FUN<k>.tsv and variables to VAR<k>.tsv in the folder cfg.Path,
// with k counting from 0. A problem with a key has the subfolder key=KEY. It
// returns receipts for transforms.Fronts.CommitAfter.
func WriteFunVar(s beam.Scope, cfg WriteConfig, results beam.PCollection) (beam.PCollection, error) {
	return write(s, cfg, funVarSink{cfg.Path}, results)
}

var funVarName = regexp.MustCompile(`^(?:FUN|VAR)(\d{1,9})\.tsv$`)

type funVarSink struct{ Folder string }

func (f funVarSink) existing() ([]string, error) {
	var paths []string
	entries, _ := os.ReadDir(f.Folder) // writable reports what is wrong
	for _, e := range entries {
		path := filepath.Join(f.Folder, e.Name())
		if e.IsDir() && strings.HasPrefix(e.Name(), "key=") {
			inner, err := funVarSink{path}.existing()
			if err != nil {
				return nil, err
			}
			paths = append(paths, inner...)
		} else if funVarName.MatchString(e.Name()) {
			paths = append(paths, path)
		}
	}
	return paths, writable(f.Folder)
}

func (f funVarSink) Open(env sink.Env) (sink.Writer, error) {
	return &funVarWriter{folder: f.Folder, env: env, next: map[string]int{}}, nil
}

type funVarWriter struct {
	folder string
	env    sink.Env
	next   map[string]int // by folder
}

func (w *funVarWriter) Write(_ context.Context, m sink.Message) error {
	if m.Result == nil {
		return errors.New("FUN and VAR files take results only")
	}
	dir := w.folder
	if m.Result.Key != "" {
		dir = filepath.Join(dir, "key="+url.QueryEscape(m.Result.Key))
	}
	k, known := w.next[dir]
	if !known {
		entries, _ := os.ReadDir(dir) // it may not exist yet
		for _, e := range entries {
			if match := funVarName.FindStringSubmatch(e.Name()); match != nil {
				last, _ := strconv.Atoi(match[1])
				k = max(k, last+1)
			}
		}
	}
	w.next[dir] = k + 1

	variable := javaDouble
	if !slices.ContainsFunc(m.Result.Variables, func(row []float64) bool { return !isPermutation(row) }) {
		variable = func(v float64) string { return strconv.Itoa(int(v)) }
	}
	// Who waits for FUN finds its VAR in place.
	if err := w.writeRows(dir, fmt.Sprintf("VAR%d.tsv", k), m.Result.Variables, variable); err != nil {
		return err
	}
	return w.writeRows(dir, fmt.Sprintf("FUN%d.tsv", k), m.Result.Objectives, javaDouble)
}

// writeRows puts a space after every value, the last too, as jMetal does.
func (w *funVarWriter) writeRows(dir, name string, rows [][]float64, format func(float64) string) error {
	var text strings.Builder
	for _, row := range rows {
		for _, v := range row {
			text.WriteString(format(v) + " ")
		}
		text.WriteString("\n")
	}
	return replace(filepath.Join(dir, name), []byte(text.String()), w.env)
}

func (*funVarWriter) Close() error { return nil }

func isPermutation(row []float64) bool {
	for i, v := range slices.Sorted(slices.Values(row)) {
		if v != float64(i) {
			return false
		}
	}
	return true
}

// javaDouble writes a number as Java's Double.toString does: 67985.0, 1.0E-4.
func javaDouble(v float64) string {
	digits, exponent := strconv.FormatFloat(v, 'f', -1, 64), ""
	if size := math.Abs(v); size != 0 && (size < 1e-3 || size >= 1e7) {
		digits, exponent, _ = strings.Cut(strconv.FormatFloat(v, 'E', -1, 64), "E")
		power, _ := strconv.Atoi(exponent)
		exponent = "E" + strconv.Itoa(power)
	}
	if !strings.Contains(digits, ".") {
		digits += ".0"
	}
	return digits + exponent
}
