package text

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func zipped(s string) string {
	var b bytes.Buffer
	z := gzip.NewWriter(&b)
	must(io.WriteString(z, s))
	must(0, z.Close())
	return b.String()
}

func TestEncodings(t *testing.T) {
	want := strings.Repeat("Köln;5 €\nnext\n", 1000) // longer than any buffer
	in := func(e encoding.Encoding) string { return must(e.NewEncoder().String(want)) }
	for name, file := range map[string]string{
		"plain":            want,
		"BOM":              utf8BOM + want,
		"joined files":     strings.ReplaceAll(want, "next", utf8BOM+"next"),
		"CRLF":             strings.ReplaceAll(want, "\n", "\r\n"),
		"CR":               strings.ReplaceAll(want, "\n", "\r"),
		"Windows-1252":     in(charmap.Windows1252),
		"UTF-16LE":         in(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)),
		"UTF-16BE":         in(unicode.UTF16(unicode.BigEndian, unicode.UseBOM)),
		"UTF-32":           in(utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)),
		"UTF-16LE, no BOM": in(unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)),
		"UTF-16BE, no BOM": in(unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)),
		"gzip":             zipped(in(charmap.Windows1252)),
	} {
		if got, err := Decode([]byte(file)); string(got) != want {
			t.Errorf("%s: Decode gives %.30q, %v", name, got, err)
		}
		s := must(NewScanner(iotest.OneByteReader(strings.NewReader(file))))
		if got, err := io.ReadAll(s); string(got) != want {
			t.Errorf("%s: a scanner gives %.30q, %v", name, got, err)
		}
	}
}

func TestFilesThatAreNotText(t *testing.T) {
	whole := zipped(strings.Repeat("some text\n", 100))
	for file, want := range map[string]string{
		"PK\x03\x04rest":       "Excel workbook",
		"\x89PNG\x00\x00\x00":  "binary data",
		zipped(whole):          "compressed twice",
		whole[:len(whole)-12]:  "incomplete gzip",
		gzipMagic + "not gzip": "damaged gzip",
	} {
		if _, err := Decode([]byte(file)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAFailedReadNeverGivesHalfARow(t *testing.T) {
	for file, want := range map[string]string{
		"a,b\n1,2\n3,4":               "2:1|2 error: line 3: reset",
		`{"a":1,"b":2}` + "\n{\"a\":": "1:1|2 error: line 2: reset",
		"":                            "error: line 1: reset",
	} {
		r := io.MultiReader(strings.NewReader(file), iotest.ErrReader(errors.New("reset")))
		if got := show(r); got != want {
			t.Errorf("%q gives %s, want %s", file, got, want)
		}
	}
}
