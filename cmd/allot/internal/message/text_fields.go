package message

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// Protobuf's text format has no mark for where a message starts or ends, and in
// a log it lies among other words. This file only finds its fields. Package
// prototext reads them.

var (
	// linePrefix is what syslog, the journal or docker compose puts before every line.
	linePrefix = regexp.MustCompile(`(?m)^[ \t]*(?:(?:[A-Za-z]{3} +\d+ |\d{4}-\d\d-\d\d[T ])\d\d:\d\d:\d\d\S*(?: \S+){0,2}?: ?|[\w.-]+ +\| )`)

	fieldName   = regexp.MustCompile(`^(?:\s|#.*)*(\w+)\s*(:?)\s*`)
	scalarValue = regexp.MustCompile(`^(?:"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|[\w.+-]+)`)

	// plainSpaces also reads #012, which is how rsyslog writes a line end.
	plainSpaces = strings.NewReplacer("\u00a0", " ", "\r\n", "\n", "\r", "\n", "#012", "\n")

	// escapes undoes what a logger does to keep a message on one line.
	escapes = strings.NewReplacer(`\n`, "\n", `\"`, `"`, `\\`, `\`)
)

// withoutLogMarks removes what a log adds within a message. It keeps the numbers
// of the lines, unless the log had joined them.
func withoutLogMarks(log string) string {
	log = linePrefix.ReplaceAllString(plainSpaces.Replace(log), "")
	if strings.Contains(log, `{\n`) {
		return escapes.Replace(log)
	}
	return log
}

// A textField is one field, such as `port: 5051` or `id { value: "a" }`.
type textField struct {
	name string
	body string // It is what lies between a message's brackets.
	end  int    // It is the offset just past the field.
}

var errCutShort = errors.New("the protobuf text is cut short")

// fieldAt returns the field that is next from offset on. Its name is empty if
// something else is next.
func fieldAt(log string, offset int) (textField, error) {
	match := fieldName.FindStringSubmatch(log[offset:])
	if match == nil {
		return textField{}, nil
	}
	name, hasColon := match[1], match[2] != ""
	start := offset + len(match[0])
	if strings.HasPrefix(log[start:], "{") || strings.HasPrefix(log[start:], "<") {
		length := messageLength(log[start:])
		if length < 0 {
			return textField{}, atLine(log, start, errCutShort)
		}
		return textField{name: name, body: log[start+1 : start+length-1], end: start + length}, nil
	}
	value := scalarValue.FindString(log[start:])
	if !hasColon || value == "" {
		return textField{}, nil
	}
	return textField{name: name, end: start + len(value)}, nil
}

// messageLength returns the length of the bracketed message that text starts
// with, or -1 if it never ends.
func messageLength(text string) int {
	depth := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			i += max(len(scalarValue.FindString(text[i:]))-1, 0)
		case '{', '<':
			depth++
		case '}', '>':
			depth--
			if depth == 0 {
				return i + 1
			}
		}
	}
	return -1
}

func atLine(log string, offset int, err error) error {
	return fmt.Errorf("line %d: %w", 1+strings.Count(log[:offset], "\n"), err)
}
