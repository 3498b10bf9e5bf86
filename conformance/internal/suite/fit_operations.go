package suite

import (
	"errors"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/sdk/v1"
)

func fitExecutor(id string, r sdk.Resources) *pb.ExecutorInfo {
	return &pb.ExecutorInfo{ExecutorId: &pb.ExecutorID{Value: &id}, Resources: r.Proto()}
}

func fitTask(r sdk.Resources, executor *pb.ExecutorInfo) *pb.TaskInfo {
	return &pb.TaskInfo{TaskId: &pb.TaskID{Value: proto.String("t")}, Resources: r.Proto(), Executor: executor}
}

// fitOne reads one resource. A volume's creator is "ops".
func fitOne(text string) sdk.Resource {
	for r := range sdk.MustParse(text).All() {
		if r.IsPersistentVolume() {
			return r.Edit().Creator("ops").MustBuild()
		}
		return r
	}
	return sdk.Resource{}
}

// A fitVerdict is operations, and part of the master's reason to refuse the last, or "".
type fitVerdict struct {
	name, want string
	operations []*pb.Offer_Operation
	change     func(*sdk.Checker)
}

func fitCase(name, want string, operations ...*pb.Offer_Operation) fitVerdict {
	return fitVerdict{name: name, want: want, operations: operations}
}

func (v fitVerdict) with(change func(*sdk.Checker)) fitVerdict {
	v.change = change
	return v
}

// fitJudge checks each case against one offer to a/b, for a caller who can do anything.
func fitJudge(t *testing.T, cases ...fitVerdict) {
	held := ok(sdk.MustParse(`cpus:4; cpus{REV}:4; gpus:2; mem(a):8; mem(a/b, ops):8; disk:100; disk(a/b, ops):100;
		disk(a/b, ops)[v:d]:10; disk(a/b, ops)[s:d]<SHARED>:10; disk(a/b, ops)[MOUNT:/m,m:d]:10; disk(a):10;
		disk(provider: p)[RAW(,,fast)]:50; disk(a/b, ops)(provider: p)[PATH:/p,p:d]:10`).Allocate("a/b"))(t)
	running := []*pb.ExecutorID{{Value: proto.String("running")}}
	offer := ok(sdk.OfferFromProto(&pb.Offer{Resources: held.Proto(), ExecutorIds: running}))(t)
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			checker := sdk.Checker{
				Principal: "ops", Roles: []string{"c", "a/b"},
				Framework: sdk.FrameworkCapabilities{SharedResources: true},
				Agent:     sdk.AgentCapabilities{HierarchicalRole: true, ReservationRefinement: true, ResizeVolume: true},
			}
			if c.change != nil {
				c.change(&checker)
			}
			last := len(c.operations) - 1
			before := proto.CloneOf(c.operations[last])
			err := checker.Check(offer, c.operations...)
			wantSame(t, "the operation afterwards", before, c.operations[last])
			if c.want == "" {
				ok(0, err)(t)
				return
			}
			var refusal *sdk.OperationError
			if wantError(t, "check", err, c.want); !errors.As(err, &refusal) || refusal.Index != last || refusal.Type != before.GetType() {
				t.Fatalf("%#v does not name operation %d", err, last)
			}
			wantSame(t, "wraps a MissingError", strings.HasPrefix(c.want, "missing"), errors.As(err, new(*sdk.MissingError)))
		})
	}
}

// CheckCheckerReservations has the master's rules for RESERVE and UNRESERVE.
func CheckCheckerReservations(t *testing.T) {
	reserve := func(text string) *pb.Offer_Operation { return sdk.ReserveOp(sdk.MustParse(text)) }
	unreserve := func(text string) *pb.Offer_Operation { return sdk.UnreserveOp(sdk.MustParse(text)) }
	cpus, refined := reserve("cpus(a/b, ops):3"), reserve("mem(reservations: [(STATIC,a),(DYNAMIC,a/b,ops)]):1")
	fitJudge(t,
		fitCase("reserve and undo", "", cpus, unreserve("cpus(allocated: a/b)(a/b, ops):3"), cpus),
		fitCase("twice", "missing cpus(allocated: a/b):2", cpus, cpus),
		fitCase("nil", "nil", nil),
		fitCase("no type", "type is unknown", &pb.Offer_Operation{Reserve: cpus.Reserve}),
		fitCase("no field", "lacks the field", &pb.Offer_Operation{Type: pb.Offer_Operation_LAUNCH.Enum()}),
		fitCase("nil resource", "invalid resource", &pb.Offer_Operation{Type: cpus.Type, Reserve: &pb.Offer_Operation_Reserve{Resources: []*pb.Resource{nil}}}),
		fitCase("nothing", "no resources", reserve("")),
		fitCase("static", "only a dynamic", reserve("cpus(a/b):1")),
		fitCase("unreserved", "only a dynamic", reserve("cpus:1")),
		fitCase("part of a gpu", "whole number", reserve("gpus(a/b, ops):0.5")),
		fitCase("revocable", "cannot be dynamically reserved", reserve("cpus(a/b, ops){REV}:1")),
		fitCase("two providers", "different providers", reserve("cpus(a/b, ops):1; disk(a/b, ops)(provider: p)[RAW(,,fast)]:1")),
		fitCase("one provider", "", reserve("disk(a/b, ops)(provider: p)[RAW(,,fast)]:1")),
		fitCase("another role", `only for "a/b"`, reserve("cpus(c, ops):1")),
		fitCase("another allocation", `offer is to the role "a/b"`, reserve("cpus(allocated: c)(c, ops):1")),
		fitCase("not its role", "not one of the framework's", cpus).with(func(c *sdk.Checker) { c.Roles = []string{"a"} }),
		fitCase("roles not given", "", cpus).with(func(c *sdk.Checker) { c.Roles = nil }),
		fitCase("another principal", `principal is "eve"`, reserve("cpus(a/b, eve):1")),
		fitCase("no principal", `principal is ""`, reserve("cpus(reservations: [(DYNAMIC,a/b)]):1")),
		fitCase("not authenticated", "", reserve("cpus(a/b, eve):1")).with(func(c *sdk.Checker) { c.Principal = "" }),
		fitCase("flat agent", "HIERARCHICAL_ROLE", cpus).with(func(c *sdk.Checker) { c.Agent.HierarchicalRole = false }),
		fitCase("refine", "", refined),
		fitCase("old agent", "RESERVATION_REFINEMENT", cpus, refined).with(func(c *sdk.Checker) { c.Agent.ReservationRefinement = false }),
		fitCase("from a source", "", sdk.ReserveFromOp(sdk.MustParse("mem(a/b, ops):1"), sdk.MustParse("mem(a/b, ops, {k: v}):1"))),
		fitCase("undo static", "only a dynamic", unreserve("mem(a):1")),
		fitCase("undo a volume", "destroyed before", unreserve("disk(a/b, ops)[v:d]:10")),
	)
}

// CheckCheckerVolumes has the master's rules for making, resizing and destroying volumes.
func CheckCheckerVolumes(t *testing.T) {
	disk := sdk.Scalar("disk", 5).Reserve("a/b", "ops")
	create := func(b sdk.Builder) *pb.Offer_Operation { return sdk.CreateOp(b.MustBuild()) }
	named := func(id string) *pb.Offer_Operation { return create(disk.Volume(id, "d")) }
	edited := func(edit func(*pb.Resource_DiskInfo)) *pb.Offer_Operation {
		op := named("w")
		edit(op.Create.Volumes[0].Disk)
		return op
	}
	v, shared := fitOne("disk(a/b, ops)[v:d]:10"), fitOne("disk(a/b, ops)[s:d]<SHARED>:10")
	otherDisk := sdk.GrowVolumeOp(v, 1)
	otherDisk.GrowVolume.Addition = fitOne("disk:1").Proto()
	fitJudge(t,
		fitCase("create", "", named("w"), named(strings.Repeat("é", 127)+"x"), create(disk.Volume("x", "d").Shared())),
		fitCase("plain disk", "not a persistent volume", create(disk)),
		fitCase("too large", "missing disk", create(disk.Amount(101).Volume("w", "d"))),
		fitCase("unreserved", "must be reserved", create(sdk.Scalar("disk", 5).Volume("w", "d").Creator("ops"))),
		fitCase("revocable", "cannot be revocable", create(sdk.Scalar("disk", 5).ReserveStatic("a").Volume("w", "d").Revocable())),
		fitCase("not mounted", "needs disk.volume", edited(func(d *pb.Resource_DiskInfo) { d.Volume = nil })),
		fitCase("host path", "host_path", edited(func(d *pb.Resource_DiskInfo) { d.Volume.HostPath = proto.String("/h") })),
		fitCase("not persistent", "needs disk.persistence", edited(func(d *pb.Resource_DiskInfo) { d.Persistence = nil })),
		fitCase("empty disk", "set but empty", edited(func(d *pb.Resource_DiskInfo) { d.Reset() })),
		fitCase("empty id", "1 to 255", named("")),
		fitCase("long id", "1 to 255", named(strings.Repeat("é", 128))),
		fitCase("dot", `cannot be "."`, named(".")),
		fitCase("dots", `cannot be ".."`, named("..")),
		fitCase("slash", "slash", named("a/b")),
		fitCase("backslash", "slash", named(`a\b`)),
		fitCase("tab", "control", named("a\tb")),
		fitCase("delete", "control", named("a\x7f")),
		fitCase("id in the offer", "has a volume with that id", named("v")),
		fitCase("id just made", "has a volume with that id", named("w"), named("w")),
		fitCase("id on the agent", "has a volume with that id", named("w")).with(func(c *sdk.Checker) { c.Volumes = sdk.MustParse("disk(a/b)[w:e]:1") }),
		fitCase("id of another role", "", create(sdk.Scalar("disk", 5).ReserveStatic("a").Volume("v", "d").Creator("ops"))),
		fitCase("id freed", "", sdk.DestroyOp(v), named("v")),
		fitCase("read only", "mode RW", create(disk.Volume("w", "d").ReadOnly())),
		fitCase("another principal", `principal is "eve"`, create(disk.Volume("w", "d").Creator("eve"))),
		fitCase("cannot share", "SHARED_RESOURCES", named("x"), create(disk.Volume("w", "d").Shared())).with(func(c *sdk.Checker) { c.Framework.SharedResources = false }),
		fitCase("flat agent", "HIERARCHICAL_ROLE", named("w")).with(func(c *sdk.Checker) { c.Agent.HierarchicalRole = false }),
		fitCase("destroy shared", "", sdk.DestroyOp(shared)),
		fitCase("destroy in use", "another copy", sdk.LaunchOp(fitTask(sdk.Of(shared), nil)), sdk.DestroyOp(shared)),
		fitCase("grow", "", sdk.GrowVolumeOp(v, 100)),
		fitCase("shrink", "", sdk.ShrinkVolumeOp(v, 9.999)),
		fitCase("grow by nothing", "above zero", sdk.GrowVolumeOp(v, 0)),
		fitCase("shrink by nothing", "above zero", sdk.ShrinkVolumeOp(v, 0)),
		fitCase("shrink by less", "negative", sdk.ShrinkVolumeOp(v, -1)),
		fitCase("shrink to nothing", "leave nothing", sdk.ShrinkVolumeOp(v, 10)),
		fitCase("shrink a MOUNT", "MOUNT disk cannot", sdk.ShrinkVolumeOp(fitOne("disk(a/b, ops)[MOUNT:/m,m:d]:10"), 1)),
		fitCase("grow shared", "shared volume cannot", sdk.GrowVolumeOp(shared, 1)),
		fitCase("grow plain disk", "not a persistent volume", sdk.GrowVolumeOp(disk.MustBuild(), 1)),
		fitCase("a provider's", "resource provider cannot", sdk.ShrinkVolumeOp(fitOne("disk(a/b, ops)(provider: p)[PATH:/p,p:d]:10"), 1)),
		fitCase("from another disk", "volume's own disk", otherDisk),
		fitCase("old agent", "RESIZE_VOLUME", sdk.GrowVolumeOp(v, 1)).with(func(c *sdk.Checker) { c.Agent.ResizeVolume = false }),
	)
}

// CheckCheckerLaunches has the rules for tasks, executors and a provider's disks.
func CheckCheckerLaunches(t *testing.T) {
	executor := func(id, text string) *pb.ExecutorInfo { return fitExecutor(id, sdk.MustParse(text)) }
	task := func(text string, e *pb.ExecutorInfo) *pb.TaskInfo { return fitTask(sdk.MustParse(text), e) }
	createDisk := func(text string) *pb.Offer_Operation {
		return &pb.Offer_Operation{Type: pb.Offer_Operation_CREATE_DISK.Enum(), CreateDisk: &pb.Offer_Operation_CreateDisk{Source: fitOne(text).Proto()}}
	}
	e, cpu := executor("e", "cpus:2"), task("cpus:1", nil)
	onShared, onVolume := task("disk(a/b, ops)[s:d]<SHARED>:10<2>", nil), task("disk(a/b, ops)[v:d]:10", nil)
	pool := createDisk("disk(provider: p)[RAW(,,fast)]:30")
	fitJudge(t,
		fitCase("executor charged once", "", sdk.LaunchOp(task("cpus:1", e)), sdk.LaunchOp(task("cpus:1", e))),
		fitCase("executor charged", "missing cpus", sdk.LaunchOp(task("cpus:3", e))),
		fitCase("executor running", "", sdk.LaunchOp(task("cpus:4", executor("running", "cpus:2")))),
		fitCase("executor changed", "in an earlier task", sdk.LaunchOp(task("cpus:1", e), task("cpus:1", executor("e", "")))),
		fitCase("reservation forgotten", "missing mem", sdk.LaunchOp(task("mem:1", nil))),
		fitCase("reserved just now", "", sdk.ReserveOp(sdk.MustParse("cpus(a/b, ops):1")), sdk.LaunchOp(task("cpus(a/b, ops):1", nil))),
		fitCase("two providers", "", sdk.LaunchOp(task("cpus:1; disk(a/b, ops)(provider: p)[PATH:/p,p:d]:10", nil))),
		fitCase("nil task", "no resources", sdk.LaunchOp(nil)),
		fitCase("part of a gpu", "whole number", sdk.LaunchOp(task("gpus:1.5", nil))),
		fitCase("part revocable", "part revocable", sdk.LaunchOp(task("cpus{REV}:1", e))),
		fitCase("revocable apart", "", sdk.LaunchOp(task("cpus{REV}:1", nil), cpu)),
		fitCase("shared twice", "", sdk.LaunchOp(onShared, onShared)),
		fitCase("volume twice", "missing disk", sdk.LaunchOp(onVolume, onVolume)),
		fitCase("group", "", sdk.LaunchGroupOp(e, cpu, cpu)),
		fitCase("group too large", "missing cpus", sdk.LaunchGroupOp(e, cpu, cpu, cpu)),
		fitCase("group part revocable", "part revocable", sdk.LaunchGroupOp(executor("e", "gpus:1"), cpu, task("cpus{REV}:1", nil))),
		fitCase("group without executor", "needs an executor", sdk.LaunchGroupOp(nil, cpu)),
		fitCase("create disks", "missing disk", pool, pool),
		fitCase("disk of no provider", "not from a resource provider", createDisk("disk:1")),
	)
}
