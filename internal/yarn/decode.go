package yarn

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/allot/allot/internal/mesosjson"
)

// A Reader reads bodies of the REST API. Numbers may be quoted, and a list of
// one may be a bare object, as in YARN's manual.
type Reader struct {
	// Relaxed also admits what people write by hand: RFC 3339 times, durations
	// like 90m, a period like that, and any resource by name in a capability.
	Relaxed bool
}

// Unmarshal sets m from data. On an error m is unchanged.
func (r Reader) Unmarshal(data []byte, m proto.Message) error {
	if m == nil || !m.ProtoReflect().IsValid() {
		return errNoMessage
	}
	doc, err := mesosjson.Parse(data)
	if err != nil {
		return err
	}
	read := m.ProtoReflect().New()
	if err := r.object(doc, read); err != nil {
		return err
	}
	proto.Reset(m)
	proto.Merge(m, read.Interface())
	return nil
}

func (r Reader) object(doc mesosjson.Document, m protoreflect.Message) error {
	members, err := membersOf(m)
	if err != nil || doc.IsNull() && answers[m.Descriptor().Name()] {
		return err
	}
	given, err := doc.Members()
	if err != nil {
		return err
	}
	var keys []string
	for _, member := range members {
		if keys = append(keys, member.key); member.form == period && r.Relaxed {
			keys = append(keys, "period")
			err = r.period(given, member, m)
		}
		if value, ok := given[member.key]; ok && err == nil {
			err = r.value(value, member, m)
		} else if member.form == number || member.form == length {
			setInt(m, member.field, 0)
		}
		if err != nil {
			return err
		}
	}
	if answers[m.Descriptor().Name()] && (len(given) == 0 || slices.ContainsFunc(keys, func(k string) bool { _, ok := given[k]; return ok })) {
		return nil
	}
	return unknownKey(given, keys)
}

// unknownKey returns an error if given has a key that is not listed.
func unknownKey(given map[string]mesosjson.Document, keys []string) error {
	for _, key := range slices.Sorted(maps.Keys(given)) {
		if !slices.Contains(keys, key) {
			return given[key].Errorf("unknown key; the keys here are %s", strings.Join(keys, ", "))
		}
	}
	return nil
}

// period reads the key that stands for a recurrence expression. The expression
// itself stays as strict as YARN's.
func (r Reader) period(given map[string]mesosjson.Document, member member, m protoreflect.Message) error {
	doc, ok := given["period"]
	if !ok {
		return nil
	}
	if _, both := given[member.key]; both {
		return doc.Errorf("give either this or %s", member.key)
	}
	ms, err := r.Length(doc)
	m.Set(field(m, member.field), protoreflect.ValueOfString(strconv.FormatInt(ms, 10)))
	return err
}

func (r Reader) value(doc mesosjson.Document, member member, m protoreflect.Message) error {
	f := field(m, member.field)
	switch member.form {
	case object:
		if !f.IsList() {
			return r.object(doc, m.Mutable(f).Message())
		}
		return each(doc, func(item mesosjson.Document) error {
			return r.object(item, m.Mutable(f).List().AppendMutable().Message())
		})
	case amounts:
		return r.resource(doc, m.Mutable(f).Message())
	case id:
		return readID(doc, m.Mutable(f).Message())
	case text, period:
		s, err := readText(doc)
		if _, isNumber := doc.Integer(64); err != nil && isNumber {
			s, err = doc.String(), nil
		}
		m.Set(f, protoreflect.ValueOfString(s))
		return err
	case instant, end:
		ms, err := r.Instant(doc)
		if ms != 0 {
			setInt(m, member.field, ms)
		}
		return err
	case length:
		ms, err := r.Length(doc)
		setInt(m, member.field, ms)
		return err
	case priority:
		m = m.Mutable(f).Message()
	}
	n, err := readInteger(doc, 32)
	setInt(m, member.field, n)
	return err
}

// each reads the items of an array, or an object as the only item.
func each(doc mesosjson.Document, read func(mesosjson.Document) error) error {
	if doc.IsObject() {
		return read(doc)
	}
	items, err := doc.Items()
	for i := 0; err == nil && i < len(items); i++ {
		err = read(items[i])
	}
	return err
}

func readText(doc mesosjson.Document) (string, error) {
	if s, ok := doc.Text(); ok {
		return s, nil
	}
	return "", doc.Errorf("expected a string, found %s", doc.Describe())
}

func readInteger(doc mesosjson.Document, bits int) (int64, error) {
	if n, ok := doc.Integer(bits); ok {
		return n, nil
	}
	return 0, doc.Errorf("expected a whole number of %d bits, found %s", bits, doc.Describe())
}

func readID(doc mesosjson.Document, m protoreflect.Message) error {
	s, err := readText(doc)
	if err != nil {
		return err
	}
	cluster, sequence, err := ParseID(s)
	if err != nil {
		return doc.Errorf("%w", err)
	}
	setInt(m, "cluster_timestamp", cluster)
	setInt(m, "id", sequence)
	return nil
}

// Instant reads a time, as Unix milliseconds.
func (r Reader) Instant(doc mesosjson.Document) (int64, error) {
	ms, err := readInteger(doc, 64)
	if err == nil || !r.Relaxed {
		return ms, err
	}
	s, _ := doc.Text()
	if t, err := time.Parse(time.RFC3339, strings.ToUpper(strings.Replace(s, " ", "T", 1))); err == nil {
		return t.UnixMilli(), nil
	}
	return 0, doc.Errorf("expected Unix milliseconds or a time with its zone, like 2027-01-15T08:00:00Z, found %s", doc.Describe())
}

// Length reads a length of time, as milliseconds.
func (r Reader) Length(doc mesosjson.Document) (int64, error) {
	ms, err := readInteger(doc, 64)
	if err == nil || !r.Relaxed {
		return ms, err
	}
	s, _ := doc.Text()
	if d, err := time.ParseDuration(s); err == nil && d%time.Millisecond == 0 {
		return d.Milliseconds(), nil
	}
	return 0, doc.Errorf("expected whole milliseconds or a duration in h, m, s and ms, like 90m, found %s", doc.Describe())
}
