package allocator_test

import (
	"testing"

	"google.golang.org/protobuf/encoding/protowire"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/allocator"
)

func withUnknownField(resources []*pb.Resource, value string) []*pb.Resource {
	if value != "" {
		field := protowire.AppendString(protowire.AppendTag(nil, 999, protowire.BytesType), value)
		for _, resource := range resources {
			resource.ProtoReflect().SetUnknown(field)
		}
	}
	return resources
}

// Resources that differ only in unknown fields are equal, so every cache that goes
// by equality could hand one agent's fields to another.
func TestUnknownFieldsStayWithTheirAgent(t *testing.T) {
	fields := map[string]string{"n1": "first", "n2": "", "n3": "third", "n4": "third"}
	c := newCluster(t)
	c.framework("f1", "a")
	for _, id := range []string{"n1", "n2", "n3", "n4"} {
		info := agentInfo(id, "cpus:4;mem:64")
		withUnknownField(info.Resources, fields[id])
		c.must(c.AddAgent(info, modernAgent, nil))
	}
	check := func(offers []allocator.Offer) {
		t.Helper()
		wantSame(t, "offers", len(fields), len(offers))
		for _, offer := range offers {
			want := withUnknownField([]*pb.Resource{{}}, fields[offer.Agent])[0].ProtoReflect().GetUnknown()
			for _, resource := range offer.Resources.Proto() {
				wantSame(t, offer.Agent, string(want), string(resource.ProtoReflect().GetUnknown()))
			}
		}
	}
	check(c.Allocate())

	// What a framework gives back may have fields of its own.
	foreign := ok(sdk.FromProto(withUnknownField(c.under("a", "cpus:4").Proto(), "foreign")...))(t)
	for id := range fields {
		c.must(c.Decline("f1", id, foreign, 0))
	}
	check(c.Allocate())
}
