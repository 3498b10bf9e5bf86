package recordio

import (
	"bytes"
	"errors"
	"io"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"
)

func TestRecordsSurviveAnySplit(t *testing.T) {
	records := []string{"{}", "", "12\n34", strings.Repeat("a", bufferBytes), strings.Repeat("bc", 2*bufferBytes+1), "last"}
	var stream []byte
	for _, record := range records {
		stream = Append(stream, []byte(record))
	}
	for name, split := range map[string]func(io.Reader) io.Reader{
		"bytes": iotest.OneByteReader, "halves": iotest.HalfReader, "end with the data": iotest.DataErrReader,
	} {
		reader := NewReader(split(bytes.NewReader(stream)), 1<<20)
		for i, want := range records {
			if got, err := reader.Next(); err != nil || string(got) != want {
				t.Fatalf("%s: record %d is %.20q, %v", name, i, got, err)
			}
		}
		if _, err := reader.Next(); !errors.Is(err, io.EOF) {
			t.Errorf("%s: the end is %v", name, err)
		}
	}
}

func TestBadStreams(t *testing.T) {
	for stream, want := range map[string]error{
		"12":                     io.ErrUnexpectedEOF,
		"3\n":                    io.ErrUnexpectedEOF,
		"3\nab":                  io.ErrUnexpectedEOF,
		"100000\nab":             io.ErrUnexpectedEOF,
		"100001\nab":             ErrTooLarge,
		"999999999999999999\n":   ErrTooLarge,
		"\n":                     ErrMalformed,
		"-1\n":                   ErrMalformed,
		"<html>":                 ErrMalformed,
		strings.Repeat("0", 100): ErrMalformed,
	} {
		if _, err := NewReader(strings.NewReader(stream), 100_000).Next(); !errors.Is(err, want) {
			t.Errorf("%.20q: got %v, want %v", stream, err, want)
		}
	}
}

func TestNextReadsNothingPastItsRecord(t *testing.T) {
	stream := strings.NewReader("1\na1\nb")
	record, err := NewReader(iotest.OneByteReader(stream), 10).Next()
	if string(record) != "a" || err != nil || stream.Len() != 3 {
		t.Errorf("got %q and %v, with %d bytes left", record, err, stream.Len())
	}
}

func TestHasNext(t *testing.T) {
	for rest, want := range map[string]bool{"": false, "2": false, "2\nb": false, "2\nbc": true, "0\n": true} {
		reader := NewReader(strings.NewReader("1\na"+rest), 10)
		if _, err := reader.Next(); err != nil || reader.HasNext() != want {
			t.Errorf("%q: got %v, after the error %v", rest, !want, err)
		}
	}
}

func TestADeclaredLengthCostsNothing(t *testing.T) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := NewReader(strings.NewReader("1000000000\nab"), 1<<30).Next()
	runtime.ReadMemStats(&after)
	if spent := after.TotalAlloc - before.TotalAlloc; spent > 1<<20 || err == nil {
		t.Errorf("it took %d bytes, and the error is %v", spent, err)
	}
}
