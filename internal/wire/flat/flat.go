// Package flat is the one reader of resources and offers as masters, agents and
// frameworks print them, which is not always as messages.
//
// An endpoint such as /state writes resources as a flat map, {"cpus": 4, "ports":
// "[1-9]"}, and an offer's ids as bare strings. Marathon writes each resource with
// a bare value and no type. This package knows no protocol version: it fills
// whichever message the caller names. Faults are reported to the JSON value.
package flat

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/allot/allot/internal/syntax/text"
	"github.com/allot/allot/internal/syntax/units"
	"github.com/allot/allot/internal/value/fixed"
	"github.com/allot/allot/internal/value/spans"
	"github.com/allot/allot/internal/wire/jsondoc"
)

// RevocableSuffix is how a flat map keeps revocable resources apart.
const RevocableSuffix = "_revocable"

// An Item is one key of a flat map. It is comparable.
type Item struct {
	// Name is the key, which may end in [RevocableSuffix].
	Name string
	// Amount is in thousandths. For ranges or a set it counts the members.
	Amount int64
	// members is ranges or a set as they were written, and is empty for a scalar.
	members string
}

// Items reads a flat map. It keeps the amounts that are zero. Those that are null
// are left out, and then isWhole is false.
func Items(v jsondoc.Value) (items []Item, isWhole bool) {
	if v.Exists() && !v.IsObject() {
		v.Expected(`amounts such as {"cpus": 4} or an array of resources`)
	}
	members := v.MaybeObject().Members
	items = make([]Item, 0, len(members))
	for _, member := range members {
		if item, isGiven := itemOf(member); isGiven {
			items = append(items, item)
		}
	}
	return items, len(items) == len(members)
}

// itemOf reads a number with or without a unit, "[1-5, 9-9]", "{a, b}" or a Value.Scalar message.
func itemOf(member jsondoc.Member) (item Item, isGiven bool) {
	value := member.Value
	switch {
	case member.Key == "":
		value.Failf("a resource has no name")
	case !utf8.ValidString(member.Key):
		value.Failf("the name of a resource is not UTF-8; save the file as UTF-8")
	}
	item.Name = member.Key
	if inner := value.MaybeObject().Get("value"); inner.Exists() || inner.IsNull() {
		value = inner
	}
	written := strings.TrimSpace(value.Text())
	switch {
	case written == "":
		// DC/OS writes an empty string for no ports.
		return item, value.Exists() && item.Name == "ports"
	case written[0] == '[' || written[0] == '{':
		ranges, set, err := parseMembers(written)
		if err != nil {
			value.Failf("%.80q: %w", written, err)
		}
		item.Amount = fixed.FromCount(ranges.Count() + uint64(len(set)))
		item.members = written
	default:
		item.Amount = amountOf(value, strings.TrimSuffix(item.Name, RevocableSuffix), written)
	}
	return item, true
}

func amountOf(value jsondoc.Value, name, written string) int64 {
	amount, err := units.Amount(name, written)
	if err == nil {
		return amount
	}
	if number, notNumber := strconv.ParseFloat(written, 64); notNumber != nil || !IsResidue(number) {
		value.Failf("%s %w", value.Describe(), err)
	}
	return 0
}

// IsResidue reports whether an amount stands for zero, to which Mesos would round
// it. Old releases summed doubles, which left the likes of -2.7e-17 where nothing remained.
func IsResidue(amount float64) bool { return math.Abs(amount) < 0.0005 }

func parseMembers(written string) (ranges spans.Set, set []string, err error) {
	scanner := text.NewScanner(written)
	if scanner.Peek() == '[' {
		ranges = scanner.Spans()
	} else {
		set = scanner.Set()
	}
	if scanner.Rest() != "" {
		scanner.Unexpected("the end")
	}
	_, err = scanner.Failure()
	return ranges, set, err
}
