package main

import (
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/descriptorpb"
)

// addLine puts one more line in a list of differences.go, until the test ends.
func addLine[T any](t *testing.T, list *[]T, line T) {
	before := *list
	*list = append(slices.Clone(before), line)
	t.Cleanup(func() { *list = before })
}

// stringField returns an edit that adds an optional string to a message.
func stringField(name string, number int32) func(*descriptorpb.DescriptorProto) {
	return func(message *descriptorpb.DescriptorProto) {
		message.Field = append(message.Field, &descriptorpb.FieldDescriptorProto{
			Name:   &name,
			Number: &number,
			Label:  descriptorpb.FieldDescriptorProto_LABEL_OPTIONAL.Enum(),
			Type:   descriptorpb.FieldDescriptorProto_TYPE_STRING.Enum(),
		})
	}
}

// generated returns one file of what the generator would write in c.
func (c checkout) generated(path string) string {
	c.T.Helper()
	c.Must(c.regenerate())
	return c.Read(path)
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("the output lacks %q:\n%s", part, text)
		}
	}
}

func TestAFieldOfV1AloneTakesOneLine(t *testing.T) {
	c := protosOnly(t)
	c.editMessage("v1.Offer", func(offer *descriptorpb.DescriptorProto) {
		// The field brings in a message that v0 lacks too.
		forecast := &descriptorpb.DescriptorProto{Name: proto.String("Forecast")}
		stringField("text", 1)(forecast)
		offer.NestedType = append(offer.NestedType, forecast)

		stringField("forecast", 99)(offer)
		field := offer.Field[len(offer.Field)-1]
		field.Type = descriptorpb.FieldDescriptorProto_TYPE_MESSAGE.Enum()
		field.TypeName = proto.String(".allot.v1.Offer.Forecast")
	})
	wantFailure(t, c.regenerate(), "Offer.forecast = 99 is only in v1", "message Offer.Forecast is only in v1")

	addLine(t, &onlyInV1, "Offer.forecast")
	wantText(t, c.generated("docs/differences.md"), "| `Offer.forecast` | v1 |")
	if strings.Contains(c.Read("sdk/convert/convert_gen.go"), "Forecast") {
		t.Error("there is a converter for a message that v0 lacks")
	}
}

func TestFieldsOfOneVersionDoNotMeetUnderOneNumber(t *testing.T) {
	c := protosOnly(t)
	c.editMessage("v1.AgentInfo", stringField("rack", 7))
	addLine(t, &onlyInV1, "AgentInfo.rack")
	wantText(t, c.generated(differencesTablePath), `"AgentInfo": {`, "v0: 7, v1: 500000007", "v0: 500000007, v1: 7")
}

func TestAFieldOfResourceInOneVersionCannotBeIdentity(t *testing.T) {
	c := protosOnly(t)
	c.editMessage("v1.Resource", stringField("shade", 99))
	addLine(t, &onlyInV1, "Resource.shade")
	before := classes["Resource"]
	t.Cleanup(func() { classes["Resource"] = before })

	classes["Resource"] = append(slices.Clone(before), classedField{"shade", identity})
	wantFailure(t, c.regenerate(), "Resource.shade is in one version only")

	classes["Resource"] = append(slices.Clone(before), classedField{"shade", carried})
	wantText(t, c.generated("sdk/v1/key_gen.go"), "m.Shade")
	if strings.Contains(c.Read("sdk/v0/key_gen.go"), "Shade") {
		t.Error("v0's key reads a field that v0 lacks")
	}
}

func TestARenumberedFieldTakesOneLine(t *testing.T) {
	c := protosOnly(t)
	c.editMessage("v1.Call.Kill", stringField("note", 8))
	c.editMessage("v0.Call.Kill", stringField("note", 9))
	wantFailure(t, c.regenerate(), "Call.Kill.note = 8 is only in v1", "Call.Kill.note = 9 is only in v0")

	addLine(t, &renumberedFields, renumbering{field: "Call.Kill.note", v1: 8, v0: 9})
	wantText(t, c.generated(differencesTablePath), `{field: "note", v0: 9, v1: 8}`)
	wantText(t, c.Read("docs/differences.md"), "| `Call.Kill.note` | 8 | 9 |")
}

func TestARenamedValueTakesOneLine(t *testing.T) {
	c := protosOnly(t)
	c.editMessage("v1.TaskStatus", addEnumValue("SOURCE_AGENT_PLUGIN"))
	c.editMessage("v0.TaskStatus", addEnumValue("SOURCE_SLAVE_PLUGIN"))
	wantFailure(t, c.regenerate(), "SOURCE_AGENT_PLUGIN = 99 is named SOURCE_SLAVE_PLUGIN in v0")

	addLine(t, &renamedValues, rename{v1: "SOURCE_AGENT_PLUGIN", v0: "SOURCE_SLAVE_PLUGIN"})
	wantText(t, c.generated(differencesTablePath), `"SOURCE_SLAVE_PLUGIN":`)
	wantText(t, c.Read("sdk/v0/version_gen.go"), "SourceAgentPlugin", "pb.TaskStatus_SOURCE_SLAVE_PLUGIN")
}

func TestALineThatMatchesNothingStopsGeneration(t *testing.T) {
	addLine(t, &renamedValues, rename{v1: "SOURCE_AGENT_PLUGIN", v0: "SOURCE_SLAVE_PLUGIN"})
	addLine(t, &renumberedFields, renumbering{field: "Call.Kill.task_id", v1: 7, v0: 8})
	addLine(t, &onlyInV1, "Offer.hostname")
	wantFailure(t, protosOnly(t).regenerate(),
		"SOURCE_SLAVE_PLUGIN is listed as a difference but is none",
		"Call.Kill.task_id is listed as a difference but is none",
		"Offer.hostname is listed as a difference but is none")
}

func TestAFieldOfOneVersionCannotBeRequired(t *testing.T) {
	c := protosOnly(t)
	c.editMessage("v1.Offer", func(offer *descriptorpb.DescriptorProto) {
		stringField("shade", 99)(offer)
		offer.Field[len(offer.Field)-1].Label = descriptorpb.FieldDescriptorProto_LABEL_REQUIRED.Enum()
	})
	addLine(t, &onlyInV1, "Offer.shade")
	wantFailure(t, c.regenerate(), "Offer.shade is in one version only, so it cannot be required")
}
