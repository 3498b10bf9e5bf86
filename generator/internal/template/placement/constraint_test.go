package placement_test

import (
	"encoding/json"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/placement"
)

// agentWith returns an agent whose field has a value. "-" is none, quotes make
// text of a number, and braces make a set.
func agentWith(t *testing.T, field, value string) placement.Agent {
	t.Helper()
	switch {
	case value == "-":
		return placement.Agent{}
	case field == "hostname":
		return placement.Agent{Hostname: value}
	case field == "@zone":
		return placement.Agent{Domain: sdk.Domain{Region: "home", Zone: value}}
	case value[0] == '"':
		return placement.Agent{Attributes: sdk.NewAttributes(sdk.TextAttribute(field, strings.Trim(value, `"`)))}
	case value[0] == '{':
		items := &pb.Value_Set{Item: strings.Split(strings.Trim(value, "{}"), ",")}
		attributes, err := sdk.AttributesFromProto(&pb.Attribute{Name: proto.String(field), Type: pb.Value_SET.Enum(), Set: items})
		if err != nil {
			t.Fatal(err)
		}
		return placement.Agent{Attributes: attributes}
	}
	return placement.Agent{Attributes: sdk.MustParseAttributes(field + ":" + value)}
}

// The first 25 rows are the answers of Marathon 1.10.26's own checker.
var constraintCases = []struct{ constraint, placed, accepts, refuses string }{
	{"hostname:UNIQUE", "a b", "c", "a"},
	{"r:UNIQUE", "", "a", "-"},
	{"r:CLUSTER:a", "b", "a", "b -"},
	{"r:CLUSTER", "", "a", "-"},
	{"r:CLUSTER", "a b", "a", "b"},
	{"r:CLUSTER:1.0", "", "", "1 1.0"},
	{"r:GROUP_BY", "a", "a b", "-"},
	{"r:GROUP_BY", "a a b", "b c", "a"},
	{"r:GROUP_BY", "a a -", "b", "a"},
	{"r:GROUP_BY:3", "a b", "c", "a"},
	{"r:GROUP_BY:3", "a b c", "a d", ""},
	{"r:GROUP_BY:2", "a a b b c", "c d", "a"},
	{"@zone:GROUP_BY:2", "a", "b", "a -"},
	{"r:MAX_PER:2", "a a b", "b c", "a -"},
	{"r:MAX_PER:0", "a", "b", "a"},
	{"r:LIKE:a[1-3]", "", "a2", "a22 A2 -"},
	{"r:LIKE:1", "", "1.0 1.0005", "1.00051"},
	{"r:LIKE:a", "", "a", "{a} {a,b}"},
	{"r:UNLIKE:a[1-3]", "", "a22 -", "a2"},
	{"r:UNLIKE:.*", "", "-", "a"},
	{"r:IS:a.c", "", "a.c", "abc -"},
	{"r:IS:0.80", "", "0.8 0.8004", `0.801 "0.80"`},
	{"r:IS:5", "", "5", "[1-9]"},
	{"r:CLUSTER:{a,b}", "", "{b,a}", "{a}"},
	{"r:CLUSTER:[1-2,5-9]", "", "[5-9,1-2]", "[1-9]"},

	{"r:LIKE:a|ab", "", "a ab", "abc b"},
	{"r:MAX_SKEW:1", "a a b b c", "c", "a b -"},
	{"r:MAX_SKEW:2", "a a b b c", "a b c", ""},
	{"r:MAX_SKEW:1:3", "a b", "c", "a b"},
}

func TestConstraintCases(t *testing.T) {
	for _, c := range constraintCases {
		parsed, err := placement.ParseConstraint(c.constraint)
		if err != nil {
			t.Fatal(err)
		}
		var placed []placement.Agent
		for value := range strings.FieldsSeq(c.placed) {
			placed = append(placed, agentWith(t, parsed.Field(), value))
		}
		for want, values := range map[bool]string{true: c.accepts, false: c.refuses} {
			for value := range strings.FieldsSeq(values) {
				if parsed.Allows(agentWith(t, parsed.Field(), value), placed...) != want {
					t.Errorf("%s after %q: Allows(%s) is not %v", c.constraint, c.placed, value, want)
				}
			}
		}
	}
}

func TestConstraintsInEveryForm(t *testing.T) {
	const want = "rack:MAX_PER:2, hostname:UNIQUE"
	for _, document := range []string{
		`"rack : MAX_PER : 2,hostname:UNIQUE"`,
		`["rack:MAX_PER:2", "hostname:UNIQUE"]`,
		`[["rack","MAX_PER","2"],["hostname","UNIQUE"]]`,
		`[{"fieldName":"rack","operator":"MAX_PER","value":"2"},{"fieldName":"hostname","operator":"UNIQUE"}]`,
	} {
		var list placement.Constraints
		if err := json.Unmarshal([]byte(document), &list); err != nil || list.String() != want {
			t.Errorf("%s: got %q and the error %v", document, list, err)
		}
	}
	data, err := json.Marshal(placement.MustParseConstraints(want))
	if string(data) != `[["rack","MAX_PER","2"],["hostname","UNIQUE"]]` {
		t.Errorf("got %s and the error %v", data, err)
	}
}

func TestOneConstraintSurvivesTextAndJSON(t *testing.T) {
	made, err := placement.NewConstraint("a:b", "LIKE", "(x,y)")
	if err != nil {
		t.Fatal(err)
	}
	var fromText, fromJSON placement.Constraint
	text, _ := made.MarshalText()
	data, _ := json.Marshal(made)
	if fromText.UnmarshalText(text) != nil || json.Unmarshal(data, &fromJSON) != nil || !fromText.Equal(made) || !fromJSON.Equal(made) {
		t.Errorf("%v came back as %v and %v", made, fromText, fromJSON)
	}
	if fromText.UnmarshalText([]byte("rack:NEAR")) == nil || !fromText.Equal(made) {
		t.Errorf("bad text changed the constraint to %v", fromText)
	}
	if zero := (placement.Constraint{}); !zero.Allows(placement.Agent{}) || zero.Counts() || !zero.IsZero() {
		t.Error("the zero Constraint has an effect")
	}
}

func TestDistributeNamesWhatStopsAnAgent(t *testing.T) {
	agents := []placement.Agent{agentWith(t, "r", "a"), agentWith(t, "r", "b"), agentWith(t, "r", "-")}
	list := placement.MustParseConstraints("r:MAX_PER:2")
	shares, err := list.Distribute(agents, []int{5, 1, 5})
	if err != nil || shares[0].Count != 2 || !shares[0].StoppedBy.Equal(list[0]) || shares[1] != (placement.Share{Count: 1}) || shares[2].Count != 0 {
		t.Errorf("got %v and the error %v", shares, err)
	}
	if _, err := list.Distribute(agents, nil); err == nil {
		t.Error("lists of two lengths are accepted")
	}
}
