package allocator_test

import (
	"errors"
	"fmt"
	"math"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/allocator"
)

// state is all that can be seen of a cluster with the agents and frameworks 1 and 2.
func (c *cluster) state() string {
	state := fmt.Sprint(c.Total(), c.Roles())
	for _, n := range []string{"1", "2"} {
		state += fmt.Sprint(c.Agent("n"+n)) + fmt.Sprint(c.Holdings("f"+n)) + fmt.Sprint(c.Explain("f"+n, "a", "n1"))
	}
	return state
}

// TestRefuses wants a clear error for each invalid event, and no trace of it.
func TestRefuses(t *testing.T) {
	c := newCluster(t)
	c.framework("f1", "a")
	c.agent("n1", "cpus:4;ports:[1-9]")
	c.must(c.SetQuota(quota("a", "cpus:1", "cpus:3")))
	offer := c.offers("f1 n1 cpus:3;ports:[1-9]")[0].Resources
	before := c.state()
	refuses := func(err error, parts ...string) {
		t.Helper()
		wantError(t, "the event", err, parts...)
		wantSame(t, "the state after "+err.Error(), before, c.state())
	}
	refusesAgents(c, refuses)
	refusesFrameworks(c, refuses)

	refuses(c.SetQuota(nil), "no role")
	refuses(c.SetQuota(quota("a b", "", "")), "white space")
	refuses(c.SetQuota(quota("a", "cpus:2", "cpus:1.5")), `guarantee of 2 "cpus" is above the limit of 1.5`)
	refuses(c.SetQuota(&pb.QuotaConfig{Role: proto.String("a"), Guarantees: map[string]*pb.Value_Scalar{"cpus": nil}}), "guarantees", "cpus")
	refuses(c.SetQuota(&pb.QuotaConfig{Role: proto.String("a"), Limits: map[string]*pb.Value_Scalar{"cpus": {Value: proto.Float64(-1)}}}), "limits", "negative")
	for _, weight := range []float64{0, -1, math.NaN(), math.Inf(1)} {
		refuses(c.SetWeight("a", weight), "not positive and finite")
	}
	refuses(c.SetWeight("a/.", 2), `"."`)
	refuses(errorOf(c.Role("")), "empty")
	refuses(errorOf(c.Explain("f1", "/", "n1")), "empty")
	refuses(errorOf(c.AllocateFrom("n1", "n1")), "twice")
	refuses(errorOf(allocator.New(allocator.Options{Interval: -time.Second})), "negative")

	refuses(c.Launch("f1", "n1", offer.Unallocate()), "not allocated to a role")
	refuses(c.Launch("f1", "n1", offer.Add(c.under("b", "cpus:1"))), `both "a" and "b"`)
	refuses(c.Decline("f1", "n1", c.under("a", "cpus:4"), time.Hour), "not on offer", "missing cpus:1")
	refuses(c.Decline("f1", "n1", c.under("b", "cpus:1"), time.Hour), `under role "b"`)
	refuses(c.Release("f1", "n1", offer), "not launched")
	refuses(c.AddShared("f1", "n1", offer), "not a shared volume")
	refuses(errorOf(c.Apply("f1", "n1", offer, nil)), "operations[0]")
	refuses(errorOf(c.Apply("f1", "n1", offer, sdk.ReserveFromOp(c.under("a", "cpus:1"), c.under("b", "cpus(b):1")))), "only an operator")
	refuses(c.Convert("f1", "n1", c.under("a", "cpus:1"), c.under("b", "cpus(b):1")), "both")
	if err := c.Release("f1", "n1", offer); !errors.As(err, new(*sdk.MissingError)) {
		t.Errorf("%v is no MissingError", err)
	}
	if !errors.Is(c.Revive("f2"), allocator.ErrNotFound) || !errors.Is(c.AddFramework(frameworkInfo("f1", "a")), allocator.ErrExists) {
		t.Error("the errors do not wrap ErrNotFound and ErrExists")
	}
}

func refusesAgents(c *cluster, refuses func(error, ...string)) {
	add := func(info *sdk.AgentInfo, used map[string]sdk.Resources) error {
		return c.AddAgent(info, modernAgent, used)
	}
	n2, port := agentInfo("n2", "ports:[1-9]"), c.under("a", "ports:[2-2]")
	refuses(add(nil, nil), "no ID")
	refuses(add(agentInfo("n1", "cpus:1"), nil), `"n1"`, "already exists")
	refuses(add(&sdk.AgentInfo{Id: n2.Id, Resources: []*pb.Resource{nil}}, nil), "resources[0]")
	refuses(add(&sdk.AgentInfo{Id: n2.Id, Attributes: []*pb.Attribute{{}}}, nil), "attributes[0]")
	refuses(add(agentInfo("n2", "cpus:1000000000000.001"), nil), "limit of 10^12")
	refuses(add(agentInfo("n2", sharedVolume+"<2>"), nil), "2 copies")
	refuses(add(n2, map[string]sdk.Resources{"f1": port, "f2": port}), `"f2"`, "ports:[2-2] is used twice")
	refuses(add(n2, map[string]sdk.Resources{"f1": port, "f2": sdk.MustParse("cpus:1")}), "not allocated")
	refuses(add(n2, map[string]sdk.Resources{"": port}), "no ID")
	refuses(c.UpdateAgent(nil, modernAgent), "not found")
	refuses(c.UpdateAgent(&sdk.AgentInfo{Id: agentInfo("n1", "").Id, Attributes: []*pb.Attribute{{}}}, sdk.AgentCapabilities{}), "attributes[0]")
	refuses(c.SetAgentTotal("n1", port), "allocated to a role")
	refuses(c.SetAgentTotal("n2", sdk.Resources{}), `agent "n2": not found`)
}

func refusesFrameworks(c *cluster, refuses func(error, ...string)) {
	refuses(c.AddFramework(nil), "no ID")
	refuses(c.UpdateFramework(nil), "not found")
	for id, send := range map[string]func(*pb.FrameworkInfo, ...string) error{"f2": c.AddFramework, "f1": c.UpdateFramework} {
		edited := func(edit func(*pb.FrameworkInfo)) error {
			info := frameworkInfo(id, "b")
			edit(info)
			return send(info)
		}
		refuses(send(frameworkInfo(id, "b b")), `"b" is listed twice`)
		refuses(send(frameworkInfo(id, "b c//d")), "empty part")
		refuses(send(frameworkInfo(id, "b"), "c"), `does not subscribe to role "c"`)
		refuses(edited(func(info *pb.FrameworkInfo) { info.Capabilities = nil }), "MULTI_ROLE")
		refuses(edited(func(info *pb.FrameworkInfo) { info.Role = proto.String("c") }), "belongs in roles")
		refuses(edited(func(info *pb.FrameworkInfo) {
			bad := []*pb.OfferFilters_ResourceQuantities{{Quantities: map[string]*pb.Value_Scalar{"cpus": nil}}}
			info.OfferFilters["b"] = &pb.OfferFilters{MinAllocatableResources: &pb.OfferFilters_MinAllocatableResources{Quantities: bad}}
		}), `offer_filters["b"]`)
	}
	refuses(c.Suppress("f1", "a", "b"), `does not subscribe to role "b"`)
}

func TestAnOfferIsAnsweredOnce(t *testing.T) {
	c := newClusterWith(t, allocator.Options{})
	c.must(c.AddAgent(agentInfo("n", "cpus:4"), modernAgent, nil))
	c.must(c.AddFramework(frameworkInfo("f", "a")))
	offer := c.Allocate()[0].Resources
	task := c.under("a", "cpus:1")
	c.must(c.Launch("f", "n", task))
	if err := c.Decline("f", "n", offer, 0); err == nil {
		t.Error("the whole offer was declined after a launch on it")
	}
	c.must(c.Decline("f", "n", offer.Sub(task), 0))

	offer = c.Allocate()[0].Resources
	c.must(c.Decline("f", "n", task, 0))
	if err := c.Decline("f", "n", offer, 0); err == nil {
		t.Error("the whole offer was declined after a part of it")
	}
}
