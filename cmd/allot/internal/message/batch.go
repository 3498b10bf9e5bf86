package message

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/allot/allot/internal/wire/mesosjson"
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
	lost     []string // It has the paths of the fields that were left behind.
	// possibleTypes has the unions that the JSON may be. They give the same JSON,
	// but may number their fields differently.
	possibleTypes []string
}

// Formats names the reservation formats.
var Formats = []string{v1.CurrentFormat: "current", v1.LegacyFormat: "legacy", v1.EndpointFormat: "endpoint"}

// Reformat puts every resource in one of Formats.
func (b *Batch) Reformat(name string) error {
	format := slices.Index(Formats, name)
	for i, message := range b.messages {
		var err error
		if b.protocol == v0.Protocol {
			b.messages[i], err = v0.ConvertFormat(message, v0.Format(format))
		} else {
			b.messages[i], err = v1.ConvertFormat(message, v1.Format(format))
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
	for i, message := range b.messages {
		data, skipped, err := mesosjson.Append(nil, message)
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
		return nil, fmt.Errorf("binary holds one message, and there are %d%s", len(b.messages), b.eventHint())
	}
	if len(b.possibleTypes) > 1 {
		return nil, fmt.Errorf("the message may be any of %s, whose bytes differ; add --type", strings.Join(b.possibleTypes, ", "))
	}
	return proto.MarshalOptions{Deterministic: true}.Marshal(b.messages[0])
}

func (b *Batch) eventHint() string {
	if b.wrapper != offersEvent {
		return ""
	}
	return "; add --type Event to write the whole event"
}

func (b *Batch) pathOf(i int) string { return fmt.Sprintf("%s[%d]", wrappers[b.wrapper].path, i) }

func (b *Batch) faultIn(i int, err error) error {
	if b.wrapper == single {
		return err
	}
	return fmt.Errorf("%s: %w", b.pathOf(i), err)
}

func (b *Batch) loseIn(i int, paths []string) {
	for _, path := range paths {
		if b.wrapper != single {
			path = b.pathOf(i) + "." + path
		}
		b.lost = append(b.lost, path)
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
		counts[pattern]++
		if counts[pattern] == 1 {
			firsts = append(firsts, path)
		}
	}
	for i, path := range firsts {
		more := counts[index.ReplaceAllString(path, "[]")] - 1
		if more > 0 {
			firsts[i] += fmt.Sprintf(" and %d more like it", more)
		}
	}
	return firsts
}
