package yarn

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/allot/allot/internal/syntax/units"
	"github.com/allot/allot/internal/wire/jsondoc"
)

// The functions here fail the value that they cannot read, and then return zero.

// itemsOf yields the items of an array, or an object as the only item.
func itemsOf(value jsondoc.Value) iter.Seq[jsondoc.Value] {
	if value.IsObject() {
		return slices.Values([]jsondoc.Value{value})
	}
	return value.Items()
}

func readText(value jsondoc.Value) string {
	if !value.IsString() {
		value.Expected("a string")
		return ""
	}
	return value.Text()
}

// readTextOrInteger serves a string that YARN's older dialect leaves unquoted if
// it looks like a number.
func readTextOrInteger(value jsondoc.Value) string {
	if _, isInteger := value.Int(64); isInteger {
		return value.Text()
	}
	return readText(value)
}

func readInteger(value jsondoc.Value, bits int) int64 {
	integer, ok := value.Int(bits)
	if !ok {
		value.Expected(fmt.Sprintf("a whole number of %d bits", bits))
	}
	return integer
}

func readID(value jsondoc.Value, message protoreflect.Message) {
	cluster, sequence, err := ParseID(readText(value))
	if err != nil {
		value.Fail(err)
	}
	setInt(message, "cluster_timestamp", cluster)
	setInt(message, "id", sequence)
}

// Instant reads a time, as Unix milliseconds. If it cannot, it fails value.
func (r Reader) Instant(value jsondoc.Value) int64 {
	if _, isInteger := value.Int(64); isInteger || !r.Relaxed {
		return readInteger(value, 64)
	}
	if value.IsString() {
		standard := strings.ToUpper(strings.Replace(value.Text(), " ", "T", 1))
		if parsed, err := time.Parse(time.RFC3339, standard); err == nil {
			return parsed.UnixMilli()
		}
	}
	value.Expected("Unix milliseconds or a time with its zone, like 2027-01-15T08:00:00Z")
	return 0
}

// Length reads a length of time, as milliseconds. If it cannot, it fails value.
func (r Reader) Length(value jsondoc.Value) int64 {
	if _, isInteger := value.Int(64); isInteger || !r.Relaxed {
		return readInteger(value, 64)
	}
	if value.IsString() {
		parsed, err := units.ParseLength(value.Text())
		if err == nil && parsed%time.Millisecond == 0 {
			return parsed.Milliseconds()
		}
	}
	value.Expected("whole milliseconds or a duration in w, d, h, m, s and ms, like 90m or 2d")
	return 0
}
