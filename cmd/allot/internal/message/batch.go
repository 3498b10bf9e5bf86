// Package message reads and writes messages of any type, in either protocol
// version, and keeps a list of the fields that were lost on the way.
package message

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"

	"google.golang.org/protobuf/proto"

	v0 "github.com/allot/allot/sdk/v0"
	v1 "github.com/allot/allot/sdk/v1"
)

// A wrapper is what surrounds the messages in JSON.
type wrapper int

const (
	single wrapper = iota
	array
	offerList
	offersEvent
)

var wrappers = [...]struct{ open, close, path string }{
	array:       {"[", "]", ""},
	offerList:   {`{"offers":[`, "]}", "offers"},
	offersEvent: {`{"type":"OFFERS","offers":{"offers":[`, "]}}", "offers"},
}

// A Batch is the messages of one file, all of one type and version.
type Batch struct {
	protocol string
	wrapper  wrapper
	messages []proto.Message
	lost     []string // paths
}

// Formats names the reservation formats.
var Formats = []string{v1.CurrentFormat: "current", v1.LegacyFormat: "legacy", v1.EndpointFormat: "endpoint"}

// Reformat puts every resource in one of Formats.
func (b *Batch) Reformat(name string) error {
	format := slices.Index(Formats, name)
	for i, m := range b.messages {
		var err error
		if b.protocol == v0.Protocol {
			b.messages[i], err = v0.ConvertFormat(m, v0.Format(format))
		} else {
			b.messages[i], err = v1.ConvertFormat(m, v1.Format(format))
		}
		if err != nil {
			return b.faultIn(i, err)
		}
	}
	return nil
}

// JSON returns the messages as Mesos spells them, in the shape they came in.
func (b *Batch) JSON() (json.RawMessage, error) {
	items := make([][]byte, len(b.messages))
	for i, m := range b.messages {
		data, skipped, err := v1.EncodeJSON(m) // it writes any version's message
		if err != nil {
			return nil, b.faultIn(i, err)
		}
		items[i] = data
		b.loseIn(i, skipped)
	}
	around := wrappers[b.wrapper]
	return slices.Concat([]byte(around.open), bytes.Join(items, []byte(",")), []byte(around.close)), nil
}

// Binary returns the wire form of the only message.
func (b *Batch) Binary() ([]byte, error) {
	if len(b.messages) != 1 {
		return nil, fmt.Errorf("binary holds one message, and there are %d", len(b.messages))
	}
	return proto.MarshalOptions{Deterministic: true}.Marshal(b.messages[0])
}

func (b *Batch) pathOf(i int) string { return fmt.Sprintf("%s[%d]", wrappers[b.wrapper].path, i) }

func (b *Batch) faultIn(i int, err error) error {
	if b.wrapper == single {
		return err
	}
	return fmt.Errorf("%s: %w", b.pathOf(i), err)
}

func (b *Batch) lose(path string) { b.lost = append(b.lost, path) }

func (b *Batch) loseIn(i int, paths []string) {
	for _, path := range paths {
		if b.wrapper != single {
			path = b.pathOf(i) + "." + path
		}
		b.lose(path)
	}
}

var index = regexp.MustCompile(`\[\d+\]`)

// Losses returns the paths of the fields that were left behind. One that recurs
// in the items of a list is named once, with a count.
func (b *Batch) Losses() []string {
	var firsts []string
	counts := map[string]int{}
	for _, path := range b.lost {
		pattern := index.ReplaceAllString(path, "[]")
		if counts[pattern]++; counts[pattern] == 1 {
			firsts = append(firsts, path)
		}
	}
	for i, path := range firsts {
		if more := counts[index.ReplaceAllString(path, "[]")] - 1; more > 0 {
			firsts[i] += fmt.Sprintf(" and %d more like it", more)
		}
	}
	return firsts
}
