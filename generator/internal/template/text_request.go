package sdk

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/allot/allot/internal/syntax/text"
	"github.com/allot/allot/internal/value/fixed"
)

// ParseRequest reads needs joined by ";", written like an agent's flag:
//
//	cpus:2                   2 cpus, from any reservations that the offer's role may use
//	ports:3                  any 3 ports; zones:2 is any 2 members of a set
//	ports:[8080-8080]        those very ports; zones:{a, b} is those very members
//	mem(db):512              only what is reserved for db; mem(*) is only unreserved
//	cpus{REV}:2              revocable cpus
//	disk:100                 room for the sandbox, on the root disk
//	disk[PATH]:40            40 in one piece on one PATH disk; also ROOT, MOUNT, BLOCK, RAW
//	disk[MOUNT:/mnt/a]:300   the whole MOUNT disk at that root, if it has at least 300
//	disk(profile: fast):300  300 on one disk that has the profile
//	disk(volume: v1)         the existing volume v1; with :64, only if it has at least 64
//	disk(volume: v1)(mode: ro)   that volume, mounted only to read
//	cpus(labels: {id: db0}):2    only from reservations that have those labels
//	mem:16Gi; cpus:500m      16384 megabytes and half a cpu; see [ParseWithUnits]
//
// The parts combine in this order, as in "disk(db)(profile: fast)[MOUNT]:300".
// Each is a field of [Need], and the rules are those of [NewRequest]. White
// space, quoting and the limit on size are as for [Parse]. The error is a
// [*ParseError].
func ParseRequest(input string) (Request, error) {
	var needs []need
	err := scanEntries(input, withUnits, func(s *text.Scanner) int {
		start := s.Offset()
		n := parseNeed(s)
		s.Fail(start, n.validate())
		needs = append(needs, n)
		if len(needs) > maxNeeds {
			s.Fail(start, errTooManyNeeds)
		}
		return 1
	})
	if err != nil {
		return Request{}, err
	}
	r, err := newRequest(needs)
	if err != nil {
		return Request{}, &ParseError{Err: err}
	}
	return r, nil
}

// MustParseRequest is [ParseRequest] for text known to be good. It panics on an error.
func MustParseRequest(text string) Request { return must(ParseRequest(text)) }

// UnmarshalText sets r as [ParseRequest] would. On an error r is unchanged.
func (r *Request) UnmarshalText(text []byte) error { return assign(r)(ParseRequest(string(text))) }

func parseNeed(s *text.Scanner) need {
	// Words are copied, so that the result does not pin the input.
	given := Need{Name: strings.Clone(s.Required(text.NameStops, "a name"))}
	for s.Take("(") {
		parseCondition(s, &given)
		s.Expect(")")
	}
	if s.Take("[") {
		parseDiskType(s, &given)
		s.Expect("]")
	}
	given.Revocable = s.Take("{REV}")

	n := need{selector: given.selector()}
	if given.Volume != "" && s.Peek() != ':' {
		return n
	}
	s.Expect(":")
	switch s.Peek() {
	case '[':
		n.value = spansValue(s.Spans())
	case '{':
		n.value = itemsValue(s.Set())
	default:
		n.n = s.Scalar(given.Name)
	}
	return n
}

// parseCondition reads what is in one pair of parentheses.
func parseCondition(s *text.Scanner, n *Need) {
	if parseLabelsOrMode(s, n) {
		return
	}
	at := s.Offset()
	var field *string
	var what, word string
	switch {
	case s.Take("profile:"):
		field, what, word = &n.Profile, "profile", s.Required(")", "a profile")
	case s.Take("volume:"):
		field, what, word = &n.Volume, "volume", s.Required(")", "a volume's id")
	case s.TakeSpaced("allocated:"), s.TakeSpaced("reservations:"), s.TakeSpaced("provider:"):
		s.Fail(at, errors.New("a need names no allocation, provider or stack of reservations; give a role, as in cpus(db):1"))
		return
	default:
		field, what, word = &n.Role, "role", s.Role()
	}
	if word == "" {
		s.Fail(at, fmt.Errorf("the %s is empty", what))
	} else if *field != "" {
		s.Fail(at, fmt.Errorf("a need has only one %s", what))
	}
	*field = strings.Clone(word)
}

func parseDiskType(s *text.Scanner, n *Need) {
	at := s.Offset()
	word, _ := s.Word("(:,]")
	i := slices.Index(diskTypes[:], DiskType(word))
	if i < 0 {
		s.Fail(at, fmt.Errorf("expected ROOT, PATH, MOUNT, BLOCK or RAW, found %.40q; ask for a volume as disk(volume: ID)", word))
		return
	}
	n.Disk = diskTypes[i]
	if s.Take(":") {
		n.Root = strings.Clone(s.Required(",]", "a path"))
		if n.Root == "" {
			s.Fail(at, errors.New("the path is empty"))
		}
	}
}

// String returns r as text that [ParseRequest] reads back as an equal value, or
// "{}" if r is empty. It never holds a control character.
func (r Request) String() string {
	if r.IsEmpty() {
		return "{}"
	}
	return string(text.AppendList(nil, r.needs, "; ", appendNeed))
}

// MarshalText returns the text of [Request.String].
func (r Request) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

func appendNeed(b []byte, n need) []byte {
	b = n.appendSelector(b)
	switch {
	case n.isEmpty():
		return b
	case n.members == nil:
		return fixed.Append(append(b, ':'), n.n)
	}
	return n.members.append(append(b, ':'))
}

func (m *members) append(b []byte) []byte {
	if m.spans != nil {
		return text.AppendSpans(b, m.spans)
	}
	return text.AppendSet(b, m.items)
}

func (s selector) appendSelector(b []byte) []byte {
	b = text.AppendWord(b, s.name)
	b = appendGroup(b, "", unlessEmpty(s.role))
	b = appendGroup(b, "profile: ", unlessEmpty(s.disk.profile))
	b = appendGroup(b, "volume: ", unlessEmpty(s.disk.volume))
	b = s.appendLabelsAndMode(b)
	if s.disk.diskType != "" {
		b = append(b, '[')
		b = text.AppendWord(b, string(s.disk.diskType))
		b = appendOptional(b, ":", unlessEmpty(s.disk.root))
		b = append(b, ']')
	}
	if s.revocable {
		b = append(b, "{REV}"...)
	}
	return b
}
