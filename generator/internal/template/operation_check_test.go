package sdk_test

import (
	"errors"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
)

// oneResource reads one resource. A volume's creator is "ops".
func oneResource(text string) sdk.Resource {
	for r := range sdk.MustParse(text).All() {
		if r.IsPersistentVolume() {
			return r.Edit().Creator("ops").MustBuild()
		}
		return r
	}
	return sdk.Resource{}
}

// A checkCase is operations, and part of the master's reason to refuse the last, or "".
type checkCase struct {
	name, want string
	operations []*pb.Offer_Operation
	change     func(*sdk.Checker)
}

func newCase(name, want string, operations ...*pb.Offer_Operation) checkCase {
	return checkCase{name: name, want: want, operations: operations}
}

func (c checkCase) with(change func(*sdk.Checker)) checkCase {
	c.change = change
	return c
}

// offerToCheck has something of everything, for the role a/b.
func offerToCheck() sdk.Offer {
	held := sdk.MustParse(`cpus:4; cpus{REV}:4; gpus:2; mem:256; mem(a):8; mem(a/b, ops):8; ports:[1-9];
		disk:100; disk(a):10; disk(a/b, ops):100;
		disk(a/b, ops)[v:d]:10; disk(a/b, ops)[s:d]<SHARED>:10; disk(a/b, ops)[MOUNT:/m,m:d]:10;
		disk(provider: p)[RAW(,,fast)]:50; disk(provider: p)[BLOCK(,b1,)]:50; disk(a/b, ops)(provider: p)[PATH:/p,p:d]:10`)
	info := sdk.OfferInfo{ID: "o1", FrameworkID: "f", AgentID: "a1", Role: "a/b", ExecutorIDs: []string{"running"}}
	return info.MustOffer(held)
}

// capableChecker is for a framework and an agent that can do anything.
func capableChecker() sdk.Checker {
	return sdk.Checker{
		Principal: "ops",
		Roles:     []string{"c", "a/b"},
		Framework: sdk.FrameworkCapabilities{SharedResources: true},
		Agent: sdk.AgentCapabilities{
			HierarchicalRole:       true,
			ReservationRefinement:  true,
			ResizeVolume:           true,
			ResourceProvider:       true,
			AgentOperationFeedback: true,
			TaskResourceLimits:     true,
		},
	}
}

func judgeCases(t *testing.T, cases ...checkCase) {
	offer := offerToCheck()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			checker := capableChecker()
			if c.change != nil {
				c.change(&checker)
			}
			last := len(c.operations) - 1
			before := proto.CloneOf(c.operations[last])
			err := checker.Check(offer, c.operations...)
			if !proto.Equal(before, c.operations[last]) {
				t.Errorf("the operation became %v", c.operations[last])
			}
			if c.want == "" {
				if err != nil {
					t.Fatal(err)
				}
				return
			}
			var refusal *sdk.OperationError
			if !errors.As(err, &refusal) || !strings.Contains(err.Error(), c.want) {
				t.Fatalf("got %v, want a refusal that says %q", err, c.want)
			}
			if refusal.Index != last || refusal.Type != before.GetType() || refusal.Cause == "" {
				t.Errorf("%#v does not name operation %d and a cause", refusal, last)
			}
			if isMissing := errors.As(err, new(*sdk.MissingError)); isMissing != strings.HasPrefix(c.want, "missing") {
				t.Errorf("%v wraps a MissingError: %v", err, isMissing)
			}
		})
	}
}

func TestCheckReservations(t *testing.T) {
	reserve := func(text string) *pb.Offer_Operation { return sdk.ReserveOp(sdk.MustParse(text)) }
	unreserve := func(text string) *pb.Offer_Operation { return sdk.UnreserveOp(sdk.MustParse(text)) }
	cpus, refined := reserve("cpus(a/b, ops):3"), reserve("mem(reservations: [(STATIC,a),(DYNAMIC,a/b,ops)]):1")
	judgeCases(t,
		newCase("reserve and undo", "", cpus, unreserve("cpus(allocated: a/b)(a/b, ops):3"), cpus),
		newCase("twice", "missing cpus(allocated: a/b):2", cpus, cpus),
		newCase("nil", "nil", nil),
		newCase("no type", "type is unknown", &pb.Offer_Operation{Reserve: cpus.Reserve}),
		newCase("no field", "lacks the field", &pb.Offer_Operation{Type: pb.Offer_Operation_LAUNCH.Enum()}),
		newCase("nil resource", "invalid resource", &pb.Offer_Operation{Type: cpus.Type, Reserve: &pb.Offer_Operation_Reserve{Resources: []*pb.Resource{nil}}}),
		newCase("nothing", "no resources", reserve("")),
		newCase("static", "only a dynamic", reserve("cpus(a/b):1")),
		newCase("unreserved", "only a dynamic", reserve("cpus:1")),
		newCase("part of a gpu", "whole number", reserve("gpus(a/b, ops):0.5")),
		newCase("revocable", "cannot be dynamically reserved", reserve("cpus(a/b, ops){REV}:1")),
		newCase("two providers", "different providers", reserve("cpus(a/b, ops):1; disk(a/b, ops)(provider: p)[RAW(,,fast)]:1")),
		newCase("one provider", "", reserve("disk(a/b, ops)(provider: p)[RAW(,,fast)]:1")),
		newCase("another role", `only for "a/b"`, reserve("cpus(c, ops):1")),
		newCase("another allocation", "missing cpus(allocated: c)", reserve("cpus(allocated: c)(c, ops):1")),
		newCase("not its role", "not one of the framework's", cpus).with(func(c *sdk.Checker) { c.Roles = []string{"a"} }),
		newCase("roles not given", "", cpus).with(func(c *sdk.Checker) { c.Roles = nil }),
		newCase("another principal", `principal is "eve"`, reserve("cpus(a/b, eve):1")),
		newCase("no principal", `principal is ""`, reserve("cpus(reservations: [(DYNAMIC,a/b)]):1")),
		newCase("not authenticated", "", reserve("cpus(a/b, eve):1")).with(func(c *sdk.Checker) { c.Principal = "" }),
		newCase("flat agent", "HIERARCHICAL_ROLE", cpus).with(func(c *sdk.Checker) { c.Agent.HierarchicalRole = false }),
		newCase("refine", "", refined),
		newCase("old agent", "RESERVATION_REFINEMENT", cpus, refined).with(func(c *sdk.Checker) { c.Agent.ReservationRefinement = false }),
		newCase("from a source", "only an operator", sdk.ReserveFromOp(sdk.MustParse("mem(a/b, ops):1"), sdk.MustParse("mem(a/b, ops, {k: v}):1"))),
		newCase("undo static", "only a dynamic", unreserve("mem(a):1")),
		newCase("undo a volume", "destroyed before", unreserve("disk(a/b, ops)[v:d]:10")),
	)
}

func TestCheckVolumes(t *testing.T) {
	disk := sdk.Scalar("disk", 5).Reserve("a/b", "ops")
	create := func(b sdk.Builder) *pb.Offer_Operation { return sdk.CreateOp(b.MustBuild()) }
	named := func(id string) *pb.Offer_Operation { return create(disk.Volume(id, "d")) }
	edited := func(edit func(*pb.Resource_DiskInfo)) *pb.Offer_Operation {
		op := named("w")
		edit(op.Create.Volumes[0].Disk)
		return op
	}
	v, shared := oneResource("disk(a/b, ops)[v:d]:10"), oneResource("disk(a/b, ops)[s:d]<SHARED>:10")
	otherDisk := sdk.GrowVolumeOp(v, 1)
	otherDisk.GrowVolume.Addition = oneResource("disk:1").Proto()
	judgeCases(t,
		newCase("create", "", named("w"), named(strings.Repeat("é", 127)+"x"), create(disk.Volume("x", "d").Shared())),
		newCase("plain disk", "not a persistent volume", create(disk)),
		newCase("too large", "missing disk", create(disk.Amount(101).Volume("w", "d"))),
		newCase("unreserved", "must be reserved", create(sdk.Scalar("disk", 5).Volume("w", "d").Creator("ops"))),
		newCase("revocable", "cannot be revocable", create(sdk.Scalar("disk", 5).ReserveStatic("a").Volume("w", "d").Revocable())),
		newCase("not mounted", "needs disk.volume", edited(func(d *pb.Resource_DiskInfo) { d.Volume = nil })),
		newCase("host path", "host_path", edited(func(d *pb.Resource_DiskInfo) { d.Volume.HostPath = proto.String("/h") })),
		newCase("not persistent", "needs disk.persistence", edited(func(d *pb.Resource_DiskInfo) { d.Persistence = nil })),
		newCase("empty disk", "set but empty", edited(func(d *pb.Resource_DiskInfo) { d.Reset() })),
		newCase("empty id", "1 to 255", named("")),
		newCase("long id", "1 to 255", named(strings.Repeat("é", 128))),
		newCase("dot", `cannot be "."`, named(".")),
		newCase("dots", `cannot be ".."`, named("..")),
		newCase("slash", "slash", named("a/b")),
		newCase("backslash", "slash", named(`a\b`)),
		newCase("tab", "control", named("a\tb")),
		newCase("delete", "control", named("a\x7f")),
		newCase("id in the offer", "has a volume with that id", named("v")),
		newCase("id just made", "has a volume with that id", named("w"), named("w")),
		newCase("id on the agent", "has a volume with that id", named("w")).with(func(c *sdk.Checker) { c.Volumes = sdk.MustParse("disk(a/b)[w:e]:1") }),
		newCase("id of another role", "", create(sdk.Scalar("disk", 5).ReserveStatic("a").Volume("v", "d").Creator("ops"))),
		newCase("id freed", "", sdk.DestroyOp(v), named("v")),
		newCase("read only", "mode RW", create(disk.Volume("w", "d").ReadOnly())),
		newCase("another principal", `principal is "eve"`, create(disk.Volume("w", "d").Creator("eve"))),
		newCase("cannot share", "SHARED_RESOURCES", named("x"), create(disk.Volume("w", "d").Shared())).with(func(c *sdk.Checker) { c.Framework.SharedResources = false }),
		newCase("flat agent", "HIERARCHICAL_ROLE", named("w")).with(func(c *sdk.Checker) { c.Agent.HierarchicalRole = false }),
		newCase("destroy shared", "", sdk.DestroyOp(shared)),
		newCase("destroy in use", "another copy", sdk.LaunchOp(draftTask(sdk.Of(shared), nil)), sdk.DestroyOp(shared)),
		newCase("destroy read-only", "mode RW", sdk.DestroyOp(v.Edit().ReadOnly().MustBuild())),
		newCase("destroy unknown", "missing disk", sdk.DestroyOp(disk.Volume("w", "d").MustBuild())),
		newCase("destroy held by another framework", "another copy", sdk.DestroyOp(shared)).with(func(c *sdk.Checker) {
			c.FrameworkID = "f"
			c.Tasks = []sdk.RunningTask{{FrameworkID: "other", ID: "t", Resources: sdk.Of(shared)}}
		}),
		newCase("create nothing", "would abort", create(disk.Amount(0).Volume("w", "d"))),
		newCase("two with one id on the agent", `has two with the id "x"`, named("w")).with(func(c *sdk.Checker) {
			c.Volumes = sdk.MustParse("disk(a)[x:e]:1; disk(a)[x:e]:2")
		}),
		newCase("resized twice", "missing disk", sdk.GrowVolumeOp(v, 1), sdk.GrowVolumeOp(v.Edit().Amount(11).MustBuild(), 1)),
		newCase("grow a MOUNT", "disk to itself", sdk.GrowVolumeOp(oneResource("disk(a/b, ops)[MOUNT:/m,m:d]:10"), 10)),
		newCase("shrink by too much to count", "leave nothing", sdk.ShrinkVolumeOp(v, 1e300)),
		newCase("grow", "", sdk.GrowVolumeOp(v, 100)),
		newCase("shrink", "", sdk.ShrinkVolumeOp(v, 9.999)),
		newCase("grow by nothing", "above zero", sdk.GrowVolumeOp(v, 0)),
		newCase("shrink by nothing", "above zero", sdk.ShrinkVolumeOp(v, 0)),
		newCase("shrink by less", "negative", sdk.ShrinkVolumeOp(v, -1)),
		newCase("shrink to nothing", "leave nothing", sdk.ShrinkVolumeOp(v, 10)),
		newCase("shrink a MOUNT", "MOUNT disk cannot", sdk.ShrinkVolumeOp(oneResource("disk(a/b, ops)[MOUNT:/m,m:d]:10"), 1)),
		newCase("grow shared", "shared volume cannot", sdk.GrowVolumeOp(shared, 1)),
		newCase("grow plain disk", "not a persistent volume", sdk.GrowVolumeOp(disk.MustBuild(), 1)),
		newCase("a provider's", "resource provider cannot", sdk.ShrinkVolumeOp(oneResource("disk(a/b, ops)(provider: p)[PATH:/p,p:d]:10"), 1)),
		newCase("from another disk", "volume's own disk", otherDisk),
		newCase("old agent", "RESIZE_VOLUME", sdk.GrowVolumeOp(v, 1)).with(func(c *sdk.Checker) { c.Agent.ResizeVolume = false }),
	)
}

func TestCheckOperationIDs(t *testing.T) {
	withID := func(op *pb.Offer_Operation) *pb.Offer_Operation {
		op.Id = &pb.OperationID{Value: proto.String("op")}
		return op
	}
	reserve := withID(sdk.ReserveOp(sdk.MustParse("cpus(a/b, ops):1")))
	reserveProvided := withID(sdk.ReserveOp(sdk.MustParse("disk(a/b, ops)(provider: p)[RAW(,,fast)]:1")))
	noFeedback := func(c *sdk.Checker) { c.Agent.AgentOperationFeedback = false }
	judgeCases(t,
		newCase("conversion", "", reserve),
		newCase("no feedback", "AGENT_OPERATION_FEEDBACK", reserve).with(noFeedback),
		newCase("the provider gives feedback", "", reserveProvided).with(noFeedback),
		newCase("no providers", "RESOURCE_PROVIDER", reserve).with(func(c *sdk.Checker) { c.Agent.ResourceProvider = false }),
		newCase("agent not described", "", withID(sdk.UnreserveOp(sdk.MustParse("mem(a/b, ops):1")))).with(func(c *sdk.Checker) { *c = sdk.Checker{} }),
		newCase("launch", "cannot have an operation id", withID(sdk.LaunchOp())),
	)
}

func TestCheckProvidersDisks(t *testing.T) {
	create := func(text string, target pb.Resource_DiskInfo_Source_Type, profile *string) *pb.Offer_Operation {
		body := &pb.Offer_Operation_CreateDisk{Source: oneResource(text).Proto(), TargetType: &target, TargetProfile: profile}
		return &pb.Offer_Operation{Type: pb.Offer_Operation_CREATE_DISK.Enum(), CreateDisk: body}
	}
	destroy := func(text string) *pb.Offer_Operation {
		body := &pb.Offer_Operation_DestroyDisk{Source: oneResource(text).Proto()}
		return &pb.Offer_Operation{Type: pb.Offer_Operation_DESTROY_DISK.Enum(), DestroyDisk: body}
	}
	const (
		pool  = "disk(provider: p)[RAW(,,fast)]:30"
		block = "disk(provider: p)[BLOCK(,b1,)]:50"
		mount = pb.Resource_DiskInfo_Source_MOUNT
	)
	judgeCases(t,
		newCase("more than the pool", "missing disk", create(pool, mount, nil), create(pool, mount, nil)),
		newCase("no provider", "not from a resource provider", create("disk:1", mount, nil)),
		newCase("not raw", "from a RAW one", create(block, mount, nil)),
		newCase("to a path", "not MOUNT or BLOCK", create(pool, pb.Resource_DiskInfo_Source_PATH, nil)),
		newCase("two profiles", "just one of its profile", create(pool, mount, proto.String("slow"))),
		newCase("destroy", "", destroy(block)),
		newCase("destroy a pool", "has no id", destroy(pool)),
		newCase("destroy a path", "only a MOUNT", destroy("disk(a/b, ops)(provider: p)[PATH:/p,p:d]:10")),
		newCase("destroy under a volume", "before its disk", destroy("disk(a/b, ops)(provider: p)[MOUNT(,m1,):/m,p:d]:10")),
	)
}
