package suite

// Random clusters and events. Names and amounts come from small sets, so that
// shares tie, quotas bind and roles nest.

import (
	"fmt"
	"slices"

	"pgregory.net/rapid"

	sdk "github.com/allot/allot/sdk/v1"
)

var (
	allocRoles    = []string{"a", "b", "c", "a/x", "a/y", "a/x/p", "b/x", "a-b", "*"}
	allocMinimums = []string{"cpus:0.01", "mem:32", "cpus:2", "cpus:1;mem:512", "disk:100", "ports:3", "slots:1"}
	allocExtras   = []string{
		"ports:[1-4]", "disk:300", "gpus:2", "slots:3", "zones:{x, y}", "cpus{REV}:2", "cpus(a){REV}:1",
		"disk[MOUNT:/m]:200", "disk[MOUNT:/m]:200;disk[PATH:/p]:150;disk[MOUNT:/n]:50",
		"cpus(a):2;mem(a):256", "cpus(b):1.5", "cpus(a/x):1", "disk(a):400", "disk(b):100;ports(b):[7-9]",
		"cpus(reservations: [(STATIC,a),(DYNAMIC,a/x,ops)]):3", "mem(reservations: [(DYNAMIC,c,ops)]):128",
		"disk(a)[v1:data]<SHARED>:64", "disk(b)[v2:data]<SHARED>:100", "disk[v3:data]<SHARED>:30", "disk(a):50;disk(a)[v4:data]:80",
	}
)

func allocPick[T any](t *rapid.T, label string, from ...T) T {
	return rapid.SampledFrom(from).Draw(t, label)
}

// allocOneIn is true about once in n draws. Rapid favours small numbers, and a
// remainder evens that out.
func allocOneIn(t *rapid.T, label string, n uint64) bool {
	return rapid.Uint64().Draw(t, label)*0x9e3779b97f4a7c15>>32%n == n-1
}

func allocSome[T comparable](t *rapid.T, label string, most int, from ...T) []T {
	if len(from) == 0 {
		return nil
	}
	return rapid.SliceOfNDistinct(rapid.SampledFrom(from), 0, most, rapid.ID).Draw(t, label)
}

func allocDrawMinimum(t *rapid.T) []sdk.ResourceQuantities {
	minimum := []sdk.ResourceQuantities{}
	for _, text := range allocSome(t, "minimum", 2, allocMinimums...) {
		minimum = append(minimum, sdk.MustParseQuantities(text))
	}
	return minimum
}

func allocDrawOptions(t *rapid.T) allocOptions {
	return allocOptions{
		Interval: allocPick(t, "interval", 1.0, 0, 10), FilterGPUs: !allocOneIn(t, "gpus for all", 4),
		Exclude: allocSome(t, "exclude", 1, "gpus", "mem"), Minimum: allocDrawMinimum(t), Region: allocPick(t, "region", "", "east"),
	}
}

func allocDrawTotal(t *rapid.T) *allocResources {
	total := sdk.MustParse(fmt.Sprintf("cpus:%v;mem:%v", allocPick(t, "cpus", 4, 8, 0.7, 0), allocPick(t, "mem", 1024, 2048, 20, 0)))
	for _, extra := range allocSome(t, "extras", 4, allocExtras...) {
		total = total.Add(sdk.MustParse(extra))
	}
	return &allocResources{total}
}

func allocDrawAgent(t *rapid.T, op, id string) *allocStep {
	s := &allocStep{Op: op, Agent: id, Capabilities: []string{"MULTI_ROLE", "HIERARCHICAL_ROLE"}}
	if allocOneIn(t, "odd agent", 5) {
		s.Capabilities, s.Region = allocSome(t, "capabilities", 2, s.Capabilities...), allocPick(t, "region", "", "east", "west")
	}
	s.Attributes = map[string]string{"os": "linux", "rack": allocPick(t, "rack", "1", "1", "2")}
	if op == "add_agent" || rapid.Bool().Draw(t, "new total") {
		s.Resources = allocDrawTotal(t)
	}
	return s
}

func allocDrawFramework(t *rapid.T, op, id string) *allocStep {
	s := &allocStep{Op: op, Framework: id, Roles: []string{allocPick(t, "role", allocRoles...)}}
	for _, name := range []string{"GPU_RESOURCES", "REGION_AWARE", "SHARED_RESOURCES", "REVOCABLE_RESOURCES", "RESERVATION_REFINEMENT"} {
		if !allocOneIn(t, name, 3) {
			s.Capabilities = append(s.Capabilities, name)
		}
	}
	if rapid.Bool().Draw(t, "multi-role") {
		more := slices.Concat(s.Roles, allocSome(t, "roles", 2, allocRoles...))
		s.Capabilities, s.Roles = append(s.Capabilities, "MULTI_ROLE"), slices.Compact(slices.Sorted(slices.Values(more)))
	}
	if allocOneIn(t, "suppress", 6) {
		s.Suppressed = allocSome(t, "suppressed", 2, append([]string{"c"}, s.Roles...)...)
	}
	if allocOneIn(t, "own minimum", 4) {
		s.Minimum = map[string][]sdk.ResourceQuantities{s.Roles[0]: allocDrawMinimum(t)}
	}
	return s
}

func allocDrawQuota(t *rapid.T) *allocStep {
	return &allocStep{
		Op: "set_quota", Role: allocPick(t, "role", "a", "b", "c", "a-b", "*", "idle", "a/x"),
		Guarantees: sdk.MustParseQuantities(allocPick(t, "guarantees",
			"", "", "cpus:2", "cpus:5;mem:1500", "mem:600", "disk:220", "cpus:40;mem:9000", "gpus:1;slots:2")),
		Limits: sdk.MustParseLimits(allocPick(t, "limits",
			"", "cpus:6;mem:1500", "cpus:2;mem:600", "cpus:0;mem:0;disk:0", "cpus:5", "disk:260", "slots:2;gpus:1")),
	}
}
