// Package recordio reads and writes RecordIO, the framing of Mesos's event streams.
// A record is its length in decimal, a line feed, and that many bytes.
package recordio

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
)

var (
	// ErrMalformed is wrapped by the error for a length that is not a number.
	ErrMalformed = errors.New("not RecordIO")
	// ErrTooLarge is wrapped by the error for a record that is past the limit.
	ErrTooLarge = errors.New("a record is too large")
)

// Append appends one record to b.
func Append(b, record []byte) []byte {
	b = strconv.AppendInt(b, int64(len(record)), 10)
	b = append(b, '\n')
	return append(b, record...)
}

// maxDigits is the most that an int64 always holds.
const maxDigits = 18

// Header reads the line at the start of data that gives a record's length. It
// returns that length, and the size of the line itself. The error is
// [io.ErrUnexpectedEOF] if data ends within the line.
func Header(data []byte) (length int64, size int, err error) {
	for i, b := range data {
		switch {
		case b == '\n' && i > 0:
			return length, i + 1, nil
		case b < '0' || b > '9' || i == maxDigits:
			return 0, 0, fmt.Errorf("%w: expected a record's length, found %q", ErrMalformed, data[:i+1])
		}
		length = length*10 + int64(b-'0')
	}
	return 0, 0, io.ErrUnexpectedEOF
}

// bufferBytes is how much a Reader asks of its source at a time.
const bufferBytes = 64 << 10

// A Reader takes records from a stream, however that is cut into pieces.
type Reader struct {
	source *bufio.Reader
	limit  int64
}

// NewReader returns a reader that refuses a record of more than limit bytes.
func NewReader(source io.Reader, limit int) *Reader {
	return &Reader{source: bufio.NewReaderSize(source, bufferBytes), limit: int64(limit)}
}

// Next returns the next record, which is valid until the next call. It waits for
// no byte past that record. The error is [io.EOF] if the stream ends between two
// records, and [io.ErrUnexpectedEOF] if it ends within one. After an error the
// reader is of no more use.
func (r *Reader) Next() ([]byte, error) {
	length, err := r.readHeader()
	if err != nil {
		return nil, err
	}
	if length > r.limit {
		return nil, fmt.Errorf("%w: it has %d bytes, and the limit is %d", ErrTooLarge, length, r.limit)
	}
	if length > bufferBytes {
		return r.readLarge(int(length))
	}
	record, err := r.source.Peek(int(length))
	if err != nil {
		return nil, withinRecord(err)
	}
	_, err = r.source.Discard(len(record))
	return record, err
}

// HasNext reports whether the whole of the next record has come, so that [Reader.Next]
// will not wait. The last record stays valid.
func (r *Reader) HasNext() bool {
	data, _ := r.source.Peek(r.source.Buffered())
	length, size, err := Header(data)
	return err == nil && length <= int64(len(data)-size)
}

func (r *Reader) readHeader() (int64, error) {
	seen := 0
	for {
		// This looks at all that has come, and waits only if it has seen it all before.
		data, err := r.source.Peek(max(r.source.Buffered(), seen+1))
		if err != nil && seen == 0 {
			return 0, err
		}
		if err != nil {
			return 0, withinRecord(err)
		}
		length, size, err := Header(data)
		if err == nil {
			_, err = r.source.Discard(size)
		}
		if !errors.Is(err, io.ErrUnexpectedEOF) {
			return length, err
		}
		seen = len(data)
	}
}

// readLarge grows the record as its bytes come, so that a length which is only
// declared costs no memory.
func (r *Reader) readLarge(length int) ([]byte, error) {
	var record []byte
	for len(record) < length {
		start := len(record)
		more := min(length-start, max(start, bufferBytes))
		record = slices.Grow(record, more)[:start+more]
		if _, err := io.ReadFull(r.source, record[start:]); err != nil {
			return nil, withinRecord(err)
		}
	}
	return record, nil
}

func withinRecord(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}
