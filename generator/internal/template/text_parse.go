package sdk

import (
	"errors"
	"fmt"
	"strings"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/syntax/text"
	roles "github.com/allot/allot/internal/value/role"
	"github.com/allot/allot/internal/wire/jsondoc"
)

// Limits on one text.
const (
	maxTextBytes = jsondoc.MaxMessageMiB << 20
	maxResources = 1_000_000 // Every copy counts.
)

var errTooManyResources = fmt.Errorf("the text is past the limit of %d resources, copies included", maxResources)

// Parse reads resources in any of three forms:
//
//	cpus:2; mem(db):512; ports:[31000-32000]; zones:{a, b}     an agent's --resources flag
//	cpus(allocated: db)(reservations: [(DYNAMIC,db,ops)]):2    Mesos's log, of any release
//	[{"name":"cpus","type":"SCALAR","scalar":{"value":2}}]     JSON, as [DecodeJSON] reads it
//
// White space around a token means nothing, and repeats add up. A number with
// at most three decimals is read exactly. Parse is stricter than Mesos, which
// reads "cpus:1 0" as 10 and "ports:[80,443]" as 364 ports. It refuses text of
// more than 128 MiB or 1,000,000 resources. The error is a [*ParseError].
func Parse(text string) (Resources, error) { return ParseWithRole(text, roles.Any) }

// MustParse is [Parse] for text known to be good. It panics on an error.
func MustParse(text string) Resources { return must(Parse(text)) }

// ParseWithRole is [Parse] with a default role, like an agent's --default_role:
// whatever names no role and no reservation is statically reserved for it.
func ParseWithRole(input, defaultRole string) (Resources, error) {
	return parseResources(input, defaultRole, mesosGrammar)
}

func parseResources(input, defaultRole string, grammar grammar) (Resources, error) {
	if err := roles.Validate(defaultRole); err != nil {
		return Resources{}, &ParseError{Err: fmt.Errorf("default %w", err)}
	}
	if startsLikeJSON(input) {
		document, err := jsondoc.Parse([]byte(input))
		if err != nil {
			return Resources{}, jsonError(err)
		}
		return parseJSON(document, defaultRole)
	}
	p := parser{defaultRole: defaultRole, entries: make([]entry, 0, min(strings.Count(input, ";")+1, 256))}
	if err := scanEntries(input, grammar, p.entry); err != nil {
		return Resources{}, err
	}
	return collect(p.entries), nil
}

func startsLikeJSON(input string) bool {
	s := text.NewScanner(input)
	return s.Take("[") || s.Take("{") && s.Take(`"`)
}

// UnmarshalText sets r as [Parse] would. On an error r is unchanged.
func (r *Resources) UnmarshalText(text []byte) error { return assign(r)(Parse(string(text))) }

// scanEntries calls read for each entry of input. read returns how many resources
// the entry holds.
func scanEntries(input string, grammar grammar, read func(*text.Scanner) int) error {
	if len(input) > maxTextBytes {
		return &ParseError{Err: fmt.Errorf("text of %d bytes is past the limit of %d MiB", len(input), maxTextBytes>>20)}
	}
	s := text.NewScanner(input)
	s.AllowsUnits = grammar == withUnits
	start, count := 0, 0
	s.Entries(func() {
		start = s.Offset()
		count += read(&s)
		if count > maxResources {
			s.Fail(start, errTooManyResources)
		}
	})
	offset, err := s.Failure()
	if err == nil {
		return nil
	}
	const context = 120 // So many bytes are quoted on either side of the fault.
	after, _, _ := strings.Cut(input[offset:min(len(input), offset+context)], ";")
	entry := input[max(start, offset-context):offset] + after
	return &ParseError{Input: strings.Clone(strings.TrimSpace(entry)), Offset: offset, Err: err}
}

// A parser gathers the entries of one text.
type parser struct {
	defaultRole string
	entries     []entry
	// The entry being read. Reusing them makes a plain entry cost no allocation.
	msg       pb.Resource
	name      string
	valueType pb.Value_Type
}

// add appends copies of a resource with m's metadata and the value v.
func (p *parser) add(m *pb.Resource, v value, copies int) error {
	if m.Role == nil && len(m.Reservations) == 0 && p.defaultRole != roles.Any {
		m.Role = &p.defaultRole
	}
	r, err := newResource(m, v)
	if err != nil {
		return err
	}
	e := r.entry()
	if copies > 1 && r.IsDivisible() {
		return errors.New("only a volume or a whole disk has a count of copies")
	}
	e.n *= int64(copies)
	p.entries = append(p.entries, e)
	return nil
}

// entry reads one resource in flag or log form, and returns its number of copies.
func (p *parser) entry(s *text.Scanner) int {
	start := s.Offset()
	p.name = s.Required(text.NameStops, "a name")
	p.msg = pb.Resource{Name: &p.name, Type: &p.valueType}
	if !s.Take(":") {
		parseMetadata(s, &p.msg)
		s.Expect(":")
	}

	var v value
	switch s.Peek() {
	case '[':
		p.valueType, v = pb.Value_RANGES, spansValue(s.Spans())
	case '{':
		p.valueType, v = pb.Value_SET, itemsValue(s.Set())
	default:
		p.valueType, v = pb.Value_SCALAR, value{n: s.Scalar(p.name)}
	}
	copies := parseCopies(s)
	if s.OK() {
		s.Fail(start, p.add(&p.msg, v, copies))
	}
	return copies
}

func parseCopies(s *text.Scanner) int {
	at := s.Offset()
	if !s.Take("<") {
		return 1
	}
	n := s.Uint()
	s.Expect(">")
	if n < 1 || n > maxCopies {
		s.Fail(at, fmt.Errorf("a count of copies is from 1 to %d, not %d", maxCopies, n))
		return 0
	}
	return int(n)
}
