package suite

import (
	"reflect"
	"slices"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"pgregory.net/rapid"

	"github.com/allot/allot/conformance/internal/model"
	"github.com/allot/allot/conformance/internal/suite/testee"
	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/sdktest"
)

// inExecutor puts resources where conversions of format tend to miss them.
func inExecutor(resources []*pb.Resource) *pb.Offer_Operation {
	return &pb.Offer_Operation{LaunchGroup: &pb.Offer_Operation_LaunchGroup{Executor: &pb.ExecutorInfo{Resources: resources}}}
}

// CheckFormats converts the reservation formats across whole messages.
func CheckFormats(t *testing.T) {
	law(t, "every format means the same", func(t *rapid.T) {
		messages := sdktest.Messages().Draw(t, "messages")
		stacked := slices.ContainsFunc(messages, func(message *pb.Resource) bool { return len(message.Reservations) > 1 })
		for _, format := range []sdk.Format{sdk.CurrentFormat, sdk.LegacyFormat, sdk.EndpointFormat} {
			op, err := sdk.ConvertFormat(inExecutor(messages), format)
			if stacked && format == sdk.LegacyFormat {
				wantError(t, "a stack", err, "launch_group.executor.resources[", "stack of reservations")
				continue
			}
			got := ok(op, err)(t).LaunchGroup.Executor.Resources
			wantBag(t, "converted", model.Of(messages...), ok(sdk.FromProto(got...))(t))
			for _, message := range got {
				wantSame(t, "has role", format != sdk.CurrentFormat && len(message.Reservations) < 2, message.Role != nil)
				wantSame(t, "has reservations", format != sdk.LegacyFormat && ok(sdk.ResourceFromProto(message))(t).IsReserved(), len(message.Reservations) > 0)
			}
		}
	})
	t.Run("three spellings are one resource", func(t *testing.T) {
		const start, stack = `{"name":"cpus","type":"SCALAR","scalar":{"value":1},`, `"reservations":[{"type":"STATIC","role":"db"}]`
		got := sdk.MustParse("[" + start + `"role":"db"},` + start + stack + "}," + start + `"role":"db",` + stack + "}]")
		wantText(t, "cpus(reservations: [(STATIC,db)]):3", got)
	})
}

// CheckWhatTravels follows the fields that are carried but are not identity.
func CheckWhatTravels(t *testing.T) {
	volume := sdk.Scalar("disk", 64).Reserve("db", "ops").Volume("v1", "data").Shared()
	cases(t, map[string]func(*testing.T){
		"how a volume is used": func(t *testing.T) {
			rw, ro := volume.MustBuild(), volume.Creator("other").ReadOnly().MustBuild()
			wantSame(t, "copies", 2, sdk.Of(rw, ro).Count(rw))
			wantSame(t, "modes", []pb.Volume_Mode{pb.Volume_RW, pb.Volume_RO}, []pb.Volume_Mode{rw.Disk().Volume.GetMode(), ro.Disk().Volume.GetMode()})
			wantSame(t, "creators", []string{"ops", "other"}, []string{rw.Disk().Persistence.GetPrincipal(), ro.Disk().Persistence.GetPrincipal()})
		},
		"unknown fields": func(t *testing.T) {
			plain := one("cpus(allocated: db)(db):1")
			message := plain.Proto()
			unknown := protowire.AppendVarint(protowire.AppendTag(nil, 999, protowire.VarintType), 1)
			for _, part := range []proto.Message{message, message.Reservations[0], message.AllocationInfo} {
				part.ProtoReflect().SetUnknown(unknown)
			}
			got := ok(sdk.ResourceFromProto(message))(t)
			wantSame(t, "message", message, got.Proto())
			wantSame(t, "equal without them", true, got.Equal(plain))
			_, skipped, err := sdk.EncodeJSON(message)
			wantSame(t, "left out of JSON", []string{"#999", "allocation_info.#999", "reservations[0].#999"}, slices.Sorted(slices.Values(ok(skipped, err)(t))))
		},
		"a secret, which is never printed": func(t *testing.T) {
			message := volume.MustBuild().Proto()
			ok(message, decodeMessage([]byte(`{"mode":"RW","container_path":"data","source":{"type":"SECRET",
				"secret":{"type":"VALUE","value":{"data":"aHVudGVyMg=="}}}}`), message.Disk.Volume))(t)
			held := ok(sdk.FromProto(message))(t)
			wantSame(t, "message", message, held.Proto()[0])
			wantText(t, sdk.Of(volume.MustBuild()).String(), held)
		},
	})
}

// CheckCapabilities shows that each struct has one field for each enum value.
func CheckCapabilities(t *testing.T) {
	checkCapabilities(t, sdk.FrameworkCapabilitiesFromProto, sdk.FrameworkCapabilities.Proto)
	checkCapabilities(t, sdk.AgentCapabilitiesFromProto, sdk.AgentCapabilities.Proto)
	checkCapabilities(t, sdk.MasterCapabilitiesFromProto, sdk.MasterCapabilities.Proto)
}

func checkCapabilities[C comparable, M proto.Message](t *testing.T, from func(...M) C, to func(C) []M) {
	var none M
	field := none.ProtoReflect().Descriptor().Fields().ByName("type")
	message := func(number protoreflect.EnumNumber) M {
		m := none.ProtoReflect().New()
		m.Set(field, protoreflect.ValueOfEnum(number))
		return m.Interface().(M)
	}
	values := field.Enum().Values()
	wantSame(t, "fields", values.Len()-1, reflect.TypeFor[C]().NumField())
	for i := 1; i < values.Len(); i++ {
		capability := message(values.Get(i).Number())
		set := from(capability, message(0), none, message(999), capability)
		wantSame(t, "messages", []M{capability}, to(set))
		name := string(values.Get(i).Name())
		wantSame(t, name, true, testee.HasCapability(set, name))
	}
}

// CheckBuilders holds builders and operations against the text they should match.
func CheckBuilders(t *testing.T) {
	disk := sdk.Scalar("disk", 64)
	for want, builder := range map[string]sdk.Builder{
		"ports(allocated: db):[1-4]":     sdk.Ranges("ports", sdk.Span{Begin: 3, End: 4}, sdk.Span{Begin: 1, End: 2}).Allocate("db"),
		"zones{REV}:{a, b}":              sdk.Set("zones", "b", "a").Revocable(),
		"disk[PATH:/p]:64":               disk.Path("/p"),
		"disk(provider: p)[MOUNT:/m]:32": disk.Mount("/m").Provider("p").Amount(32),
		"disk(reservations: [(STATIC,a),(DYNAMIC,a/b,ops,{k: v})])[v1:data]<SHARED>:64": disk.ReserveStatic("a").
			Reserve("a/b", "ops", sdk.Label("k", "v")).Volume("v1", "data").Shared(),
	} {
		wantText(t, want, ok(builder.Build())(t))
	}
	wantText(t, "disk:64", disk.MustBuild())

	stack := func(roles string) sdk.Resource { return one("cpus(reservations: [(STATIC,a)," + roles + "]):1") }
	common := sdk.CommonReservations(stack("(DYNAMIC,a/b,ops),(DYNAMIC,a/b/c)"), stack("(DYNAMIC,a/b,dev),(DYNAMIC,a/b/c)"))
	wantSame(t, "common reservations", []*pb.Resource_ReservationInfo{sdk.StaticReservation("a")}, common)

	moved := ok(sdk.MustParse("cpus(a, ops):3").Apply(sdk.ReserveFromOp(sdk.MustParse("cpus(a, ops):1"), sdk.MustParse("cpus(b, ops):1"))))(t)
	wantResources(t, "moved reservation", sdk.MustParse("cpus(a, ops):2; cpus(b, ops):1"), moved)
	_, err := moved.Apply(sdk.ReserveFromOp(sdk.MustParse("cpus(a, ops):1"), sdk.MustParse("cpus(b, ops):2")))
	wantError(t, "a move that grows", err, "change the quantities")
}
