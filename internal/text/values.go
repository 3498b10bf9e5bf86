package text

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/allot/allot/internal/fixed"
	"github.com/allot/allot/internal/set"
	"github.com/allot/allot/internal/spans"
)

// NameStops ends a resource's name.
const NameStops = "()[]{}<>:"

// Entries calls entry for each item of a list joined by semicolons, to the end
// of the input. Empty items, and a list that is only "{}", mean nothing.
func (s *Scanner) Entries(entry func()) {
	if empty := *s; empty.Take("{") && empty.Take("}") && empty.Rest() == "" {
		return
	}
	for s.Rest() != "" {
		if s.Take(";") {
			continue
		}
		if entry(); s.Rest() != "" && !s.Take(";") {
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
		if c := s.Peek(); c != ',' && c != closing[0] {
			s.Unexpected(`"," or "` + closing + `"`)
		}
	}
}

// Scalar reads a decimal number, as thousandths.
func (s *Scanner) Scalar() int64 {
	rest := s.Rest()
	n := 0
	for n < len(rest) && ' ' < rest[n] && rest[n] < 0x7f && rest[n] != ';' && rest[n] != '<' {
		n++
	}
	if n == 0 {
		s.Unexpected("a number")
		return 0
	}
	amount, err := fixed.Parse(rest[:n])
	if err != nil {
		s.Fail(s.pos, fmt.Errorf("%.40q %w", rest[:n], err))
		return 0
	}
	s.pos += n
	return amount
}

// Uint reads a whole number.
func (s *Scanner) Uint() uint64 {
	rest := s.Rest()
	n := 0
	for n < len(rest) && '0' <= rest[n] && rest[n] <= '9' {
		n++
	}
	value, err := strconv.ParseUint(rest[:n], 10, 64)
	switch {
	case n == 0:
		s.Unexpected("a whole number")
	case err != nil:
		s.Fail(s.pos, fmt.Errorf("%.40q does not fit in 64 bits", rest[:n]))
	default:
		s.pos += n
	}
	return value
}

// Spans reads the likes of "[1-5, 9-9]". The spans may overlap.
func (s *Scanner) Spans() spans.Set {
	var list []spans.Span
	lone := -1 // where the first number without an end stands
	s.Expect("[")
	s.List("]", func() {
		at := s.Offset()
		span := spans.Span{Begin: s.Uint()}
		if span.End = span.Begin; s.Take("-") {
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
		s.Fail(lone, errors.New("a range needs both ends; write it like "+string(AppendSpans(nil, list[:min(len(list), 8)]))))
	}
	return spans.Merge(list)
}

// Set reads the likes of "{a, b}".
func (s *Scanner) Set() set.Set {
	var list []string
	at := s.Offset()
	s.Expect("{")
	s.List("}", func() { list = append(list, strings.Clone(s.Required(",{}", "a set item"))) })
	items, err := set.Distinct(list)
	s.Fail(at, err)
	return items
}
