package draw

import (
	"bytes"
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/allot/allot/conformance/internal/cases"
	"github.com/allot/allot/conformance/internal/messages"
)

// A testee that always gives one verdict must fail, so each suite has to draw
// both sides of every decision.
func TestCasesTakeBothSides(t *testing.T) {
	shows := map[string][]string{
		"algebra":          {`"contains":true`, `"contains":false`, `"equal":true`, `"shared"`, `"ranges"`, `"set"`},
		"validate":         {`"valid":true`, `"valid":false`},
		"parse":            {`"error"`, `"agent_flag":true`, `"agent_flag":false`},
		"format":           {"<SHARED>", "),(DYNAMIC"},
		"select":           {`"result":[]`, `"result":[{`},
		"push_reservation": {`"error"`, `"result":[{`},
		"apply":            {`"error"`, `"result"`, `"RESERVE"`, "UNRESERVE", "CREATE", "DESTROY", "GROW_VOLUME", "SHRINK_VOLUME"},
		"shrink":           {`"error"`, `"result"`},
		"convert":          {`"legacy":null`, `"legacy":{`},
		"find":             {`"found":true`, `"found":false`},
		"quantities_of":    {`"contains":true`, `"contains":false`},
		"quantities":       {`"error"`, `"contains":true`, `"contains":false`},
		"limits":           {`"error"`, `"allows":true`, `"allows":false`},
		"wire":             {"slave_id", "agent_id", "Offer.Operation", "master."},
		"capabilities":     {"UNKNOWN", "MULTI_ROLE", "AGENT_UPDATE"},
	}
	for _, suite := range cases.Suites {
		if !suite.HasModel() {
			continue
		}
		var all []byte
		for number := range 60 {
			drawn := mustDraw(t, suite, 1, number)
			all = append(all, drawn.Request()...)
			all = append(all, cases.Encode(drawn.Want)...)
		}
		if len(shows[suite.Name]) == 0 {
			t.Errorf("%s: the test does not say what it must draw", suite.Name)
		}
		for _, part := range shows[suite.Name] {
			if !bytes.Contains(all, []byte(part)) {
				t.Errorf("%s: no case has %s", suite.Name, part)
			}
		}
	}
}

// An id must fit a line of known failures, and repeat its case alone.
func TestSystematicCasesHaveIDsOfTheirOwn(t *testing.T) {
	word := regexp.MustCompile(`^[A-Za-z][\w.-]*$`)
	for suite, list := range systematic {
		names := map[string]bool{}
		for _, one := range list() {
			if names[one.name] || !word.MatchString(one.name) {
				t.Errorf("%s: the name %q is taken, or is no plain word", suite, one.name)
			}
			names[one.name] = true
		}
		last := list()[len(names)-1]
		id := IDPrefix(suite) + last.name
		var found []string
		for one, err := range Systematic(cases.Named(suite), id) {
			if err != nil || !reflect.DeepEqual(one.Input, last.input) {
				t.Errorf("%s: got %s and %v", id, one.Request(), err)
			}
			found = append(found, one.ID)
		}
		if !slices.Equal(found, []string{id}) {
			t.Errorf("%s gives %q", id, found)
		}
	}
}

// A program that loses any one field or enum value of Mesos's must fail some systematic case.
func TestWireHasEveryFieldAndValue(t *testing.T) {
	seen := map[protoreflect.FullName]bool{}
	for _, one := range systematic["wire"]() {
		var input struct {
			Message string
			Bytes   []byte
		}
		if err := json.Unmarshal(cases.Encode(one.input), &input); err != nil {
			t.Fatal(err)
		}
		message := messages.New("v1", input.Message)
		if err := proto.Unmarshal(input.Bytes, message); err != nil {
			t.Fatal(err)
		}
		for field, value := range message.ProtoReflect().Range {
			if field.IsList() {
				value = value.List().Get(0)
			}
			// A default that is lost would not show.
			seen[field.FullName()] = seen[field.FullName()] || field.IsList() || field.Message() != nil || !value.Equal(field.Default())
			if field.Enum() != nil {
				seen[field.Enum().Values().ByNumber(value.Enum()).FullName()] = true
			}
		}
	}
	for _, name := range messages.Names("v1") {
		fields := messages.New("v1", name).ProtoReflect().Descriptor().Fields()
		for i := range fields.Len() {
			parts := []protoreflect.Descriptor{fields.Get(i)}
			for j := 0; fields.Get(i).Enum() != nil && j < fields.Get(i).Enum().Values().Len(); j++ {
				parts = append(parts, fields.Get(i).Enum().Values().Get(j))
			}
			for _, part := range parts {
				if messages.InMesos(part) && !seen[part.FullName()] {
					t.Errorf("no case has %s", part.FullName())
				}
			}
		}
	}
}

func mustDraw(t *testing.T, suite *cases.Suite, seed uint64, number int) cases.Case {
	t.Helper()
	drawn, err := Case(suite, seed, number)
	if err != nil {
		t.Fatal(err)
	}
	return drawn
}

func TestSeedDecidesTheCase(t *testing.T) {
	request := func(seed uint64) string { return string(mustDraw(t, cases.Named("apply"), seed, 1).Request()) }
	first, again, other := request(1), request(1), request(2)
	if first != again || first == other {
		t.Errorf("seed 1 gives\n%s\n%s\nand seed 2 gives\n%s", first, again, other)
	}
}
