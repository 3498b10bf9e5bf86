package suite

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/allot/allot/conformance/internal/model"
	"github.com/allot/allot/conformance/internal/recorded"
	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/sdk/v1"
)

// CheckRecordedParse replays flag and JSON text.
func CheckRecordedParse(t *testing.T) {
	recorded.Each(t, "resources/parse", func(t *testing.T, c struct {
		Text        string
		DefaultRole string `json:"default_role"`
		Want        struct {
			outcome
			AgentFlag bool `json:"agent_flag"`
		}
	}) {
		t.Logf("%q", c.Text)
		got, err := sdk.ParseWithRole(c.Text, c.DefaultRole)
		if c.Want.check(t, got, err); err == nil {
			wantSame(t, "passes as an agent's flag", c.Want.AgentFlag, got.CheckAgentFlag() == nil)
		}
	})
}

// CheckRecordedFormat replays log text, out and back in.
func CheckRecordedFormat(t *testing.T) {
	recorded.Each(t, "resources/format", func(t *testing.T, c struct {
		A    recordedResources
		Want struct{ Text string }
	}) {
		wantSame(t, "text", c.Want.Text, c.A.value(t).String())
		wantBag(t, "parsed", model.Of(c.A...), ok(sdk.Parse(c.Want.Text))(t))
	})
}

// CheckRecordedWire replays messages as bytes and as the JSON of both versions.
func CheckRecordedWire(t *testing.T) {
	types := map[string]proto.Message{
		"Resource": &pb.Resource{}, "Offer": &pb.Offer{}, "Offer.Operation": &pb.Offer_Operation{},
		"FrameworkInfo": &pb.FrameworkInfo{}, "AgentInfo": &pb.AgentInfo{}, "MasterInfo": &pb.MasterInfo{},
	}
	recorded.Each(t, "resources/wire", func(t *testing.T, c struct {
		Message string
		Bytes   []byte
		V0, V1  json.RawMessage
	}) {
		if types[c.Message] == nil {
			t.Fatalf("unknown message %q", c.Message)
		}
		fresh := func() proto.Message { return proto.Clone(types[c.Message]) }
		binary := fresh()
		ok(binary, proto.Unmarshal(c.Bytes, binary))(t)
		wantSame(t, "bytes written back", c.Bytes, ok(proto.Marshal(binary))(t))

		written, skipped, err := sdk.EncodeJSON(binary)
		wantSame(t, "fields not written", nil, ok(skipped, err)(t))
		plain := fresh()
		wantSame(t, "written JSON, read by protojson", binary, ok(plain, decodeMessage(written, plain))(t))

		for name, data := range map[string][]byte{"v0": c.V0, "v1": c.V1} {
			got := fresh()
			skipped := ok(sdk.DecodeJSON(data, got))(t)
			if name != sdk.Protocol { // v0 has one field that v1 lacks
				skipped = slices.DeleteFunc(skipped, func(path string) bool { return path == "checkpoint" })
			}
			wantSame(t, name+" fields not read", "", strings.Join(skipped, " "))
			wantSame(t, name+" JSON", withoutDefaults(binary), withoutDefaults(got))
		}
	})
}

// withoutDefaults returns m without the scalar fields that hold their defaults.
func withoutDefaults(m proto.Message) proto.Message {
	m = proto.Clone(m)
	_ = protorange.Range(m.ProtoReflect(), func(p protopath.Values) error {
		if inner, isMessage := p.Index(-1).Value.Interface().(protoreflect.Message); isMessage {
			for field, value := range inner.Range {
				if field.Message() == nil && !field.IsList() && value.Equal(field.Default()) {
					inner.Clear(field)
				}
			}
		}
		return nil
	})
	return m
}
