package suite

import (
	"errors"
	"fmt"
	"math"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/allocator"
	"github.com/allot/allot/sdk/v1/sorter"
)

func allocErrorOf[T any](_ T, err error) error { return err }

// state is all that can be seen of a cluster with the agents and frameworks 1 and 2.
func (c allocCluster) state() string {
	state := fmt.Sprint(c.Total(), c.Roles())
	for _, n := range []string{"1", "2"} {
		state += fmt.Sprint(c.Agent("n"+n)) + fmt.Sprint(c.Holdings("f"+n)) + fmt.Sprint(c.Explain("f"+n, "a", "n1"))
	}
	return state
}

// CheckAllocatorRefuses wants a clear error for each invalid event, and no trace of it.
func CheckAllocatorRefuses(t *testing.T) {
	c := allocNewCluster(t)
	c.framework("f1", "a")
	c.agent("n1", "cpus:4;ports:[1-9]")
	c.must(c.SetQuota(allocQuota("a", "cpus:1", "cpus:3")))
	offer := c.offers("f1 n1 cpus:3;ports:[1-9]")[0].Resources
	before := c.state()
	refuses := func(err error, parts ...string) {
		t.Helper()
		wantError(t, "the event", err, parts...)
		wantSame(t, "the state after "+err.Error(), before, c.state())
	}
	allocRefusesAgents(c, refuses)
	allocRefusesFrameworks(c, refuses)

	refuses(c.SetQuota(nil), "no role")
	refuses(c.SetQuota(allocQuota("a b", "", "")), "white space")
	refuses(c.SetQuota(allocQuota("a", "cpus:2", "cpus:1.5")), `guarantee of 2 "cpus" is above the limit of 1.5`)
	refuses(c.SetQuota(&pb.QuotaConfig{Role: proto.String("a"), Guarantees: map[string]*pb.Value_Scalar{"cpus": nil}}), "guarantees", "cpus")
	refuses(c.SetQuota(&pb.QuotaConfig{Role: proto.String("a"), Limits: map[string]*pb.Value_Scalar{"cpus": {Value: proto.Float64(-1)}}}), "limits", "negative")
	for _, weight := range []float64{0, -1, math.NaN(), math.Inf(1)} {
		refuses(c.SetWeight("a", weight), "not positive and finite")
	}
	refuses(c.SetWeight("a/.", 2), `"."`)
	refuses(allocErrorOf(c.Role("")), "empty")
	refuses(allocErrorOf(c.Explain("f1", "/", "n1")), "empty")
	refuses(allocErrorOf(c.AllocateFrom("n1", "n1")), "twice")
	refuses(allocErrorOf(allocator.New(allocator.Options{Interval: -time.Second})), "negative")

	refuses(c.Launch("f1", "n1", offer.Unallocate()), "not allocated to a role")
	refuses(c.Launch("f1", "n1", offer.Add(c.under("b", "cpus:1"))), `both "a" and "b"`)
	refuses(c.Decline("f1", "n1", c.under("a", "cpus:4"), time.Hour), "not on offer", "missing cpus:1")
	refuses(c.Decline("f1", "n1", c.under("b", "cpus:1"), time.Hour), `under role "b"`)
	refuses(c.Release("f1", "n1", offer), "not launched")
	refuses(c.AddShared("f1", "n1", offer), "not a shared volume")
	refuses(allocErrorOf(c.Apply("f1", "n1", offer, nil)), "operations[0]")
	refuses(allocErrorOf(c.Apply("f1", "n1", offer, sdk.ReserveFromOp(c.under("a", "cpus:1"), c.under("b", "cpus(b):1")))), "only an operator")
	refuses(c.Convert("f1", "n1", c.under("a", "cpus:1"), c.under("b", "cpus(b):1")), "both")
	if err := c.Release("f1", "n1", offer); !errors.As(err, new(*sdk.MissingError)) {
		t.Errorf("%v is no MissingError", err)
	}
	if !errors.Is(c.Revive("f2"), allocator.ErrNotFound) || !errors.Is(c.AddFramework(allocFrameworkInfo("f1", "a")), allocator.ErrExists) {
		t.Error("the errors do not wrap ErrNotFound and ErrExists")
	}
}

func allocRefusesAgents(c allocCluster, refuses func(error, ...string)) {
	add := func(info *sdk.AgentInfo, used map[string]sdk.Resources) error {
		return c.AddAgent(info, allocModernAgent, used)
	}
	n2, port := allocAgentInfo("n2", "ports:[1-9]"), c.under("a", "ports:[2-2]")
	refuses(add(nil, nil), "no ID")
	refuses(add(allocAgentInfo("n1", "cpus:1"), nil), `"n1"`, "already exists")
	refuses(add(&sdk.AgentInfo{Id: n2.Id, Resources: []*pb.Resource{nil}}, nil), "resources[0]")
	refuses(add(&sdk.AgentInfo{Id: n2.Id, Attributes: []*pb.Attribute{{}}}, nil), "attributes[0]")
	refuses(add(allocAgentInfo("n2", "cpus:1000000000000.001"), nil), "limit of 10^12")
	refuses(add(allocAgentInfo("n2", allocShared+"<2>"), nil), "2 copies")
	refuses(add(n2, map[string]sdk.Resources{"f1": port, "f2": port}), `"f2"`, "ports:[2-2] is used twice")
	refuses(add(n2, map[string]sdk.Resources{"f1": port, "f2": sdk.MustParse("cpus:1")}), "not allocated")
	refuses(add(n2, map[string]sdk.Resources{"": port}), "no ID")
	refuses(c.UpdateAgent(nil, allocModernAgent), "not found")
	refuses(c.UpdateAgent(&sdk.AgentInfo{Id: allocAgentInfo("n1", "").Id, Attributes: []*pb.Attribute{{}}}, sdk.AgentCapabilities{}), "attributes[0]")
	refuses(c.SetAgentTotal("n1", port), "allocated to a role")
	refuses(c.SetAgentTotal("n2", sdk.Resources{}), `agent "n2": not found`)
}

func allocRefusesFrameworks(c allocCluster, refuses func(error, ...string)) {
	refuses(c.AddFramework(nil), "no ID")
	refuses(c.UpdateFramework(nil), "not found")
	for id, send := range map[string]func(*pb.FrameworkInfo, ...string) error{"f2": c.AddFramework, "f1": c.UpdateFramework} {
		edited := func(edit func(*pb.FrameworkInfo)) error {
			info := allocFrameworkInfo(id, "b")
			edit(info)
			return send(info)
		}
		refuses(send(allocFrameworkInfo(id, "b b")), `"b" is listed twice`)
		refuses(send(allocFrameworkInfo(id, "b c//d")), "empty part")
		refuses(send(allocFrameworkInfo(id, "b"), "c"), `does not subscribe to role "c"`)
		refuses(edited(func(info *pb.FrameworkInfo) { info.Capabilities = nil }), "MULTI_ROLE")
		refuses(edited(func(info *pb.FrameworkInfo) { info.Role = proto.String("c") }), "belongs in roles")
		refuses(edited(func(info *pb.FrameworkInfo) {
			bad := []*pb.OfferFilters_ResourceQuantities{{Quantities: map[string]*pb.Value_Scalar{"cpus": nil}}}
			info.OfferFilters["b"] = &pb.OfferFilters{MinAllocatableResources: &pb.OfferFilters_MinAllocatableResources{Quantities: bad}}
		}), `offer_filters["b"]`)
	}
	refuses(c.Suppress("f1", "a", "b"), `does not subscribe to role "b"`)
}

// CheckSorterRefuses covers the faults that the state machine does not draw.
func CheckSorterRefuses(t *testing.T) {
	var s sorter.Sorter
	huge := sdk.MustParse("mem:6e15")
	ok(0, errors.Join(s.AddClient("a"), s.AddAgent("n1", huge.Quantities()), s.Allocate("a", "n1", huge)))(t)
	wantError(t, "path", s.AddClient("a//b"), "empty part")
	wantError(t, "hidden child", s.SetWeight("a/.", 2), `"."`)
	wantError(t, "weight", s.SetWeight("a", math.NaN()), "not positive and finite")
	wantError(t, "total", s.AddAgent("n2", huge.Quantities()), "largest amount")
	wantError(t, "allocation", s.Allocate("a", "n1", huge), "largest amount")
	wantError(t, "update", s.Update("a", "n1", sdk.Resources{}, huge), "largest amount")
	for _, err := range []error{allocErrorOf(s.Share("b")), allocErrorOf(s.Allocated("b/.")), allocErrorOf(s.Held("b")), s.RemoveAgent("n2")} {
		if !errors.Is(err, sorter.ErrNotFound) {
			t.Errorf("%v is not ErrNotFound", err)
		}
	}
	if err := s.Release("a", "n1", sdk.MustParse("cpus:1")); !errors.As(err, new(*sdk.MissingError)) || !errors.Is(s.AddClient("a"), sorter.ErrExists) {
		t.Errorf("%v is no MissingError, or a repeated client no ErrExists", err)
	}
	wantSame(t, "share", 1, ok(s.Share("a"))(t))
	wantResources(t, "held", huge, ok(s.Held("a"))(t)["n1"])
}
