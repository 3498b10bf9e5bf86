package sdk

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/show/printable"
	"github.com/allot/allot/internal/syntax/text"
	"github.com/allot/allot/internal/value/attribute"
)

// ParseAttributes reads an agent's --attributes flag, such as
// "rack:r1;generation:3;vlans:[10-19]". Items end at a semicolon or at the end
// of a line, and each is split at its first colon and read by [ParseAttribute].
//
// As in Mesos, a name keeps its spaces, so "a:1; b:2" has an attribute named
// " b". Blank items and a byte-order mark mean nothing. The text may have up to
// 1 MiB. The error is a [*ParseError].
func ParseAttributes(input string) (Attributes, error) {
	items, err := attribute.Split(input)
	if err != nil {
		return Attributes{}, &ParseError{Err: err}
	}
	var list []Attribute
	for _, item := range items {
		name, value, _ := strings.Cut(item.Text, ":")
		parsed, err := parseAttribute(name, value)
		if err != nil {
			return Attributes{}, &ParseError{Input: fmt.Sprintf("%.80s", item.Text), Offset: item.Offset, Err: err}
		}
		list = append(list, parsed)
	}
	return Attributes{list}, nil
}

// MustParseAttributes is [ParseAttributes] for text known to be good. It panics on an error.
func MustParseAttributes(text string) Attributes { return must(ParseAttributes(text)) }

// AttributesFromMap reads each value as [ParseAttribute] does, and sorts by name.
func AttributesFromMap(values map[string]string) (Attributes, error) {
	var list []Attribute
	for _, name := range slices.Sorted(maps.Keys(values)) {
		parsed, err := ParseAttribute(name, values[name])
		if err != nil {
			return Attributes{}, err
		}
		list = append(list, parsed)
	}
	return Attributes{list}, nil
}

// ParseAttribute reads one value as an agent does, which first deletes its
// spaces. "[1-5,8-9]" is RANGES. A finite number that is not below zero is a
// SCALAR, as are "007", "1e3" and "0x10". Anything else is TEXT, as are "-1" and
// "1.2.3".
//
// It is an error if the name or the value is empty, or if the value is a set,
// has an unmatched bracket, or has "[" or "{" after its start. Mesos reads
// "[80,443]" as 80 to 443; here that is an error too.
func ParseAttribute(name, value string) (Attribute, error) {
	parsed, err := parseAttribute(name, value)
	if err != nil {
		return Attribute{}, fmt.Errorf("attribute %.80q with the value %.80q: %w", name, value, err)
	}
	return parsed, nil
}

func parseAttribute(name, written string) (Attribute, error) {
	parsed, err := attribute.Parse(name, written)
	if err != nil {
		return Attribute{}, err
	}
	name = strings.Clone(name)
	switch parsed.Type {
	case attribute.Scalar:
		scalar := &pb.Value_Scalar{Value: &parsed.Scalar}
		return newAttribute(&pb.Attribute{Name: &name, Type: pb.Value_SCALAR.Enum(), Scalar: scalar}), nil
	case attribute.Ranges:
		return newAttribute(&pb.Attribute{Name: &name, Type: pb.Value_RANGES.Enum(), Ranges: rangesProto(parsed.Ranges)}), nil
	}
	return TextAttribute(name, parsed.Text), nil
}

// String returns the likes of "rack:r1". A name or a value that holds a control
// character is quoted.
func (a Attribute) String() string { return string(appendAttribute(nil, a)) }

func appendAttribute(b []byte, a Attribute) []byte {
	b = append(b, printable.Name(a.name)...)
	b = append(b, ':')
	return append(b, printable.Name(a.text)...)
}

// String returns each [Attribute.String], joined by semicolons as in an agent's flag.
func (a Attributes) String() string {
	return string(text.AppendList(nil, a.list, ";", appendAttribute))
}

// MarshalText returns the text of [Attributes.String]. It is an error if
// [ParseAttributes] would not read that back as an equal value, as with a set or
// with text that holds a semicolon. Only messages and [TextAttribute] give those.
func (a Attributes) MarshalText() ([]byte, error) {
	flag := a.String()
	if again, err := ParseAttributes(flag); err != nil || !again.Equal(a) {
		return nil, fmt.Errorf("an agent's flag cannot express the attributes %.200q", flag)
	}
	return []byte(flag), nil
}

// UnmarshalText sets a as [ParseAttributes] would. On an error a is unchanged.
func (a *Attributes) UnmarshalText(text []byte) error {
	return assign(a)(ParseAttributes(string(text)))
}
