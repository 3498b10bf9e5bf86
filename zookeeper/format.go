package zookeeper

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"

	"github.com/allot/allot/internal/wire/recordio"
)

// format is the version of the layout that the package comment describes.
const format = 1

// A head says which nodes are the log: those from First up to, and without, Next.
type head struct {
	Format int   `json:"format"`
	First  int64 `json:"first"`
	Next   int64 `json:"next"`
}

func (h head) encode() []byte {
	return fmt.Appendf(nil, `{"format":%d,"first":%d,"next":%d}`, h.Format, h.First, h.Next)
}

func decodeHead(data []byte) (head, error) {
	var h head
	err := json.Unmarshal(data, &h)
	switch {
	case h.Format > format:
		return h, fmt.Errorf("the store has format %d, and this release reads only format %d", h.Format, format)
	case err != nil || h.Format < 1 || h.First < 0 || h.Next < h.First:
		return h, errors.New(`its node "store" is not a scheduler's store; give a path that nothing else uses`)
	}
	return h, nil
}

func (h head) nodes() []int64 {
	var numbers []int64
	for number := h.First; number < h.Next; number++ {
		numbers = append(numbers, number)
	}
	return numbers
}

const (
	setMark    = '+'
	deleteMark = '-'
)

// An encoder keeps its compressor, which is costly to make, from one save to the next.
type encoder struct{ compressor *gzip.Writer }

// encode returns one gzip member, or nothing for no changes. The records of tasks are
// much alike, and ZooKeeper holds all its data in memory.
func (e *encoder) encode(changes map[string][]byte) []byte {
	if len(changes) == 0 {
		return nil
	}
	// Neither this level nor a write to a buffer can fail.
	var member bytes.Buffer
	if e.compressor == nil {
		e.compressor, _ = gzip.NewWriterLevel(&member, gzip.BestSpeed)
	}
	e.compressor.Reset(&member)
	var change []byte
	for _, key := range slices.Sorted(maps.Keys(changes)) {
		if value := changes[key]; value == nil {
			change = recordio.Append(change[:0], []byte(string(deleteMark)+key))
		} else {
			change = recordio.Append(change[:0], []byte(string(setMark)+key))
			change = recordio.Append(change, value)
		}
		_, _ = e.compressor.Write(change)
	}
	_ = e.compressor.Close()
	return member.Bytes()
}

// decodeChanges passes each change in a log to apply, with a nil value for a deletion.
func decodeChanges(log []byte, apply func(key string, value []byte)) error {
	if len(log) == 0 {
		return nil
	}
	members, err := gzip.NewReader(bytes.NewReader(log))
	if err != nil {
		return err
	}
	records := recordio.NewReader(members, math.MaxInt)
	for {
		record, err := records.Next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case len(record) == 0 || record[0] != setMark && record[0] != deleteMark:
			return errors.New("a change is neither a value nor a deletion")
		}
		key := string(record[1:])
		if record[0] == deleteMark {
			apply(key, nil)
			continue
		}
		value, err := records.Next()
		if err != nil {
			return fmt.Errorf("the value of %.80q: %w", key, err)
		}
		apply(key, append([]byte{}, value...))
	}
}
