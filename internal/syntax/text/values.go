package text

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/allot/allot/internal/syntax/units"
	"github.com/allot/allot/internal/value/fixed"
	"github.com/allot/allot/internal/value/set"
	"github.com/allot/allot/internal/value/spans"
)

// NameStops ends a resource's name.
const NameStops = "()[]{}<>:"

// Entries calls entry for each item of a list joined by semicolons, to the end
// of the input. Empty items, and a list that is only "{}", mean nothing.
func (s *Scanner) Entries(entry func()) {
	ahead := *s
	isEmptyList := ahead.Take("{") && ahead.Take("}") && ahead.Rest() == ""
	if isEmptyList {
		return
	}
	for s.Rest() != "" {
		if s.Take(";") {
			continue
		}
		entry()
		if s.Rest() != "" && !s.Take(";") {
			s.Unexpected(`";" between resources`)
		}
	}
}

// List calls item for each item of a list joined by commas, and consumes the
// closing bracket. Empty items mean nothing.
func (s *Scanner) List(closing string, item func()) {
	for s.OK() && !s.Take(closing) {
		if s.Take(",") {
			continue
		}
		if s.Rest() != "" {
			item()
		}
		if next := s.Peek(); next != ',' && next != closing[0] {
			s.Unexpected(`"," or "` + closing + `"`)
		}
	}
}

// Scalar reads an amount of a resource, as thousandths. It is a decimal number,
// which may have a unit if s allows them.
func (s *Scanner) Scalar(resource string) int64 {
	rest := s.Rest()
	token := rest[:scalarLength(rest)]
	if token == "" {
		s.Unexpected("a number")
		return 0
	}
	var amount int64
	var err error
	if s.AllowsUnits {
		token = rest[:len(token)+spacedUnitLength(rest[len(token):])]
		amount, err = units.Amount(resource, token)
	} else {
		amount, err = fixed.Parse(token)
	}
	if err != nil {
		s.Fail(s.pos, fmt.Errorf("%.40q %w%s", token, err, unitHint(resource, token)))
		return 0
	}
	s.pos += len(token)
	return amount
}

func scalarLength(text string) int {
	length := 0
	for length < len(text) && ' ' < text[length] && text[length] < 0x7f && text[length] != ';' && text[length] != '<' {
		length++
	}
	return length
}

// spacedUnitLength returns the length of a unit that is set off by spaces, as
// in "16 GB", if text starts with one. Otherwise it returns 0.
func spacedUnitLength(text string) int {
	if !strings.HasPrefix(text, " ") {
		return 0
	}
	afterSpaces := strings.TrimLeft(text, " ")
	word := afterSpaces[:scalarLength(afterSpaces)]
	if word == "" || strings.TrimFunc(word, unicode.IsLetter) != "" {
		return 0
	}
	return len(text) - len(afterSpaces) + len(word)
}

// unitHint says how to write a refused amount, if its only fault is its unit.
func unitHint(resource, token string) string {
	amount, err := units.Amount(resource, token)
	if err != nil {
		return ""
	}
	return "; Mesos's grammar has no units, so write " + fixed.String(amount)
}

// Uint reads a whole number.
func (s *Scanner) Uint() uint64 {
	rest := s.Rest()
	length := 0
	for length < len(rest) && '0' <= rest[length] && rest[length] <= '9' {
		length++
	}
	value, err := strconv.ParseUint(rest[:length], 10, 64)
	switch {
	case length == 0:
		s.Unexpected("a whole number")
	case err != nil:
		s.Fail(s.pos, fmt.Errorf("%.40q does not fit in 64 bits", rest[:length]))
	default:
		s.pos += length
	}
	return value
}

// Spans reads the likes of "[1-5, 9-9]". The spans may overlap.
func (s *Scanner) Spans() spans.Set {
	var list []spans.Span
	lone := -1 // It is the offset of the first number that has no end.
	s.Expect("[")
	s.List("]", func() {
		at := s.Offset()
		begin := s.Uint()
		span := spans.Span{Begin: begin, End: begin}
		if s.Take("-") {
			span.End = s.Uint()
		} else if lone < 0 {
			lone = at
		}
		s.Fail(at, span.Check())
		list = append(list, span)
	})
	if !s.OK() {
		return nil
	}
	if lone >= 0 {
		// Mesos reads [80,443] as 80-443, so neither reading is safe.
		example := AppendSpans(nil, list[:min(len(list), 8)])
		s.Fail(lone, fmt.Errorf("a range needs both ends; write it like %s", example))
	}
	return spans.Merge(list)
}

// Set reads the likes of "{a, b}".
func (s *Scanner) Set() set.Set {
	var list []string
	at := s.Offset()
	s.Expect("{")
	s.List("}", func() {
		// A copy, so that the set does not keep the whole input alive.
		item := strings.Clone(s.Required(",{}", "a set item"))
		list = append(list, item)
	})
	items, err := set.Distinct(list)
	s.Fail(at, err)
	return items
}
