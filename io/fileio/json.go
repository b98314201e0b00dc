package fileio

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"sync"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/driftfront/driftfront/internal/record"
	"github.com/driftfront/driftfront/internal/sink"
	"github.com/driftfront/driftfront/internal/termplot"
)

func init() { sink.Register(jsonSink{}) }

// WriteJSON writes a PCollection of schemas.Result or schemas.Rejections, or the
// general records of transforms.Forward, as JSON Lines, each key's results in
// sequence order. The path "-" is standard output. It returns
// receipts for transforms.Fronts.CommitAfter.
func WriteJSON(s beam.Scope, cfg WriteConfig, col beam.PCollection) (beam.PCollection, error) {
	return write(s, cfg, jsonSink{cfg.Path}, col)
}

// lines keeps sinks that share a file, as those of rejected records may, from
// taking each other's line in progress for a torn one.
var lines sync.RWMutex

type jsonSink struct{ Path string }

// TakesRecords implements sink.RecordSink.
func (jsonSink) TakesRecords() {}

func (j jsonSink) existing() ([]string, error) {
	if j.Path == "-" {
		return nil, nil
	}
	return existingFile(j.Path)
}

func (j jsonSink) Open(env sink.Env) (sink.Writer, error) {
	if j.Path == "-" {
		return &jsonWriter{appender: appender{File: os.Stdout}}, nil
	}
	a, err := openAppender(j.Path, env)
	if err != nil {
		return nil, err
	}
	if err := mendLastLine(a, env); err != nil {
		return nil, errors.Join(err, a.Close())
	}
	return &jsonWriter{appender: a}, nil
}

// mendLastLine removes a line of ours that a killed job left unfinished. Any
// other last line is kept, and ended.
func mendLastLine(a appender, env sink.Env) error {
	lines.Lock()
	defer lines.Unlock()
	end, size, err := a.lastEnd([]byte("\n"))
	if err != nil || end == size {
		return err
	}
	last := make([]byte, size-end)
	if _, err := a.ReadAt(last, end); err != nil {
		return err
	}
	if last[0] == '{' && !json.Valid(last) {
		env.Warnf("removed a torn last line of %s from %s", termplot.Count(len(last), "byte"), a.Name())
		return a.Truncate(end)
	}
	_, err = a.WriteString("\n")
	return err
}

type jsonWriter struct {
	appender
	buffer bytes.Buffer
}

func (w *jsonWriter) Write(_ context.Context, m sink.Message) error {
	w.buffer.Reset()
	encoder := json.NewEncoder(&w.buffer)
	encoder.SetEscapeHTML(false)
	var err error
	if m.Result != nil {
		err = encoder.Encode(m.Result)
	}
	for _, r := range m.Rejections {
		err = errors.Join(err, encoder.Encode(r))
	}
	for _, r := range m.Changes {
		_, object, fault := record.Unpack(r.Payload)
		w.buffer.Write(object)
		w.buffer.WriteByte('\n')
		err = cmp.Or(err, fault)
	}
	if err == nil {
		lines.RLock()
		_, err = w.File.Write(w.buffer.Bytes())
		lines.RUnlock()
	}
	return errors.Join(err, w.flush())
}
