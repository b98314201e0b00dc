package fileio

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/linkedin/goavro/v2"

	"github.com/driftfront/driftfront/internal/sink"
	"github.com/driftfront/driftfront/internal/termplot"
	"github.com/driftfront/driftfront/schemas"
)

func init() { sink.Register(avroSink{}) }

// WriteAvro writes a PCollection<schemas.Result> to an Avro container file of
// AlgorithmData, a block for each result. It returns receipts for
// transforms.Fronts.CommitAfter.
func WriteAvro(s beam.Scope, cfg WriteConfig, results beam.PCollection) (beam.PCollection, error) {
	return write(s, cfg, avroSink{cfg.Path}, results)
}

type avroSink struct{ Path string }

func (a avroSink) existing() ([]string, error) { return existingFile(a.Path) }

func (a avroSink) Open(env sink.Env) (sink.Writer, error) {
	file, err := openAppender(a.Path, env)
	if err != nil {
		return nil, err
	}
	w := &avroWriter{appender: file}
	if w.codec, err = goavro.NewCodec(schemas.AlgorithmDataSchema); err == nil {
		err = w.mendLastBlock(env)
	}
	if err == nil {
		w.container, err = goavro.NewOCFWriter(goavro.OCFConfig{W: file.File, Codec: w.codec, CompressionName: goavro.CompressionDeflateLabel})
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot append to %s: %w", a.Path, err), file.Close())
	}
	return w, nil
}

type avroWriter struct {
	appender
	codec     *goavro.Codec
	container *goavro.OCFWriter
}

// mendLastBlock removes a block that a killed job left unfinished. The header
// and every whole block end with the file's sync marker.
func (w *avroWriter) mendLastBlock(env sink.Env) error {
	if info, err := w.Stat(); err != nil || info.Size() == 0 {
		return err
	}
	reader, err := goavro.NewOCFReader(w.File)
	if err != nil {
		return err
	}
	if reader.Codec().CanonicalSchema() != w.codec.CanonicalSchema() {
		return errors.New("it holds records of another schema than AlgorithmData")
	}
	headerEnd, err := w.Seek(0, io.SeekCurrent)
	if err != nil {
		return err
	}
	marker := make([]byte, 16)
	if _, err := w.ReadAt(marker, headerEnd-int64(len(marker))); err != nil {
		return err
	}
	end, size, err := w.lastEnd(marker)
	if err == nil && end < size {
		env.Warnf("removed a torn last block of %s from %s", termplot.Count(size-end, "byte"), w.Name())
		err = w.Truncate(end)
	}
	if err == nil {
		_, err = w.Seek(0, io.SeekStart)
	}
	return err
}

func (w *avroWriter) Write(_ context.Context, m sink.Message) error {
	if m.Result == nil {
		return errors.New("an Avro file takes results only")
	}
	native, _, err := w.codec.NativeFromBinary(m.Result.AppendAvro(nil))
	if err == nil {
		err = w.container.Append([]any{native})
	}
	return errors.Join(err, w.flush())
}
