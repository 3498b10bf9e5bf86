package scenario

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
)

type kind uint8

const (
	null kind = iota
	boolean
	number
	text
	list
	mapping
)

// A node is a value of either syntax, with aliases and merges resolved.
type node struct {
	kind  kind
	line  int
	key   string  // It is the node's name, if it lies in a mapping.
	text  string  // It is the content of a scalar.
	items []*node // They are the content of a list or a mapping.
}

func (n *node) isScalar() bool { return n.kind != list && n.kind != mapping }

func (n *node) isTrue() bool { return strings.EqualFold(n.text, "true") }

// String says what n is, for an error.
func (n *node) String() string {
	switch n.kind {
	case boolean:
		return n.text
	case number:
		return fmt.Sprintf("the number %.40s", n.text)
	case text:
		return fmt.Sprintf("the text %.40q", n.text)
	case list:
		return "a list"
	case mapping:
		return "a mapping"
	}
	return "nothing"
}

// checkKeys refuses a mapping that has a key twice.
func (n *node) checkKeys() error {
	lines := make(map[string]int, len(n.items))
	for _, item := range n.items {
		if line, twice := lines[item.key]; twice {
			return fmt.Errorf("line %d: the key %.80q is already on line %d", item.line, item.key, line)
		}
		lines[item.key] = item.line
	}
	return nil
}

func (n *node) appendJSON(b []byte) []byte {
	switch n.kind {
	case null:
		return append(b, "null"...)
	case boolean:
		return strconv.AppendBool(b, n.isTrue())
	case number:
		return append(b, n.decimal()...)
	case text:
		return appendString(b, n.text)
	}
	opening, closing := byte('['), byte(']')
	if n.kind == mapping {
		opening, closing = '{', '}'
	}
	b = append(b, opening)
	for i, item := range n.items {
		if i > 0 {
			b = append(b, ',')
		}
		if n.kind == mapping {
			b = appendString(b, item.key)
			b = append(b, ':')
		}
		b = item.appendJSON(b)
	}
	return append(b, closing)
}

func appendString(b []byte, s string) []byte {
	quoted, _ := json.Marshal(s) // A string always marshals.
	return append(b, quoted...)
}

func tooDeep(line int) error {
	return fmt.Errorf("line %d: values nest past the limit of %d levels", line, MaxDepth)
}
