package allocator_test

import (
	"fmt"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/generator/internal/template/allocator"
)

// These open a constraint in JSON. The predicate and two braces follow.
const (
	rack     = `{"selector": {"attribute_name": "rack"}, "predicate": {`
	hostname = `{"selector": {"pseudoattribute_type": "HOSTNAME"}, "predicate": {`
	region   = `{"selector": {"pseudoattribute_type": "REGION"}, "predicate": {`
	zone     = `{"selector": {"pseudoattribute_type": "ZONE"}, "predicate": {`
)

func group(constraints ...string) string {
	return `{"attribute_constraints": [` + strings.Join(constraints, ", ") + `]}`
}

func constraintsMessage(t *testing.T, role string, groups ...string) *pb.OfferConstraints {
	t.Helper()
	message := &pb.OfferConstraints{}
	text := fmt.Sprintf(`{"role_constraints": {%q: {"groups": [%s]}}}`, role, strings.Join(groups, ", "))
	ok(0, protojson.UnmarshalOptions{AllowPartial: true}.Unmarshal([]byte(text), message))(t)
	return message
}

func constraintsOf(t *testing.T, role string, groups ...string) allocator.OfferConstraints {
	t.Helper()
	return ok(allocator.NewOfferConstraints(constraintsMessage(t, role, groups...)))(t)
}

func TestOfferConstraintsChooseAgents(t *testing.T) {
	numbered := agentInfo("number", "cpus:1")
	numbered.Attributes = []*pb.Attribute{{Name: proto.String("rack"), Type: pb.Value_SCALAR.Enum(), Scalar: &pb.Value_Scalar{Value: proto.Float64(7)}}}

	for _, test := range []struct {
		groups []string
		want   string
	}{
		{[]string{group(rack + `"exists": {}}}`)}, "number one two"},
		{[]string{group(rack + `"not_exists": {}}}`)}, "bare"},
		{[]string{group(rack + `"text_equals": {"value": "r1"}}}`)}, "number one"},
		{[]string{group(rack + `"text_not_equals": {"value": "r1"}}}`)}, "bare number two"},
		{[]string{group(rack + `"text_matches": {"regex": "r"}}}`)}, "number"},
		{[]string{group(rack + `"text_not_matches": {"regex": "r[12]"}}}`)}, "bare number"},
		{[]string{group(hostname + `"text_matches": {"regex": ".*e"}}}`)}, "bare one"},
		{[]string{group(region + `"text_equals": {"value": "east"}}}`)}, "two"},
		{[]string{group(zone + `"not_exists": {}}}`)}, "bare number one"},
		{[]string{group(rack+`"exists": {}}}`, zone+`"exists": {}}}`)}, "two"},
		{[]string{group(rack + `"not_exists": {}}}`), group(zone + `"exists": {}}}`)}, "bare two"},
	} {
		c := newClusterWith(t, allocator.Options{Region: "east"})
		c.agent("bare", "cpus:1")
		c.must(c.AddAgent(numbered, modernAgent, nil))
		c.must(c.AddAgent(onRack(agentInfo("one", "cpus:1"), "r1"), modernAgent, nil))
		c.must(c.AddAgent(inRegion(onRack(agentInfo("two", "cpus:1"), "r2"), "east"), modernAgent, nil))
		c.framework("f1", "a")
		c.must(c.SetOfferConstraints("f1", constraintsOf(t, "a", test.groups...)))

		var agents []string
		for _, offer := range c.Allocate() {
			agents = append(agents, offer.Agent)
		}
		wantSame(t, fmt.Sprint(test.groups), test.want, strings.Join(agents, " "))
	}
}

func TestBadOfferConstraintsAreRefused(t *testing.T) {
	for text, cause := range map[string]string{
		"":                                     "no groups",
		group():                                "groups[0] is empty",
		group(`{"predicate": {"exists": {}}}`): "selector",
		group(rack + `}}`):                     "no predicate",
		group(rack + `"text_equals": {}}}`):    "no value",
		group(rack + `"text_matches": {}}}`):   "no regex",
		group(rack + `"text_matches": {"regex": "("}}}`): "invalid",
	} {
		wantError(t, text, errorOf(allocator.NewOfferConstraints(constraintsMessage(t, "a", text))), `role "a"`, cause)
	}

	c := newCluster(t)
	c.framework("f1", "a")
	wantError(t, "another role", c.SetOfferConstraints("f1", constraintsOf(t, "b", group(rack+`"exists": {}}}`))), `role "b"`)
}
