package simulation

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	sdk "github.com/allot/allot/sdk/v1"
)

// Warnings lists what is allowed but looks like a slip.
func (s *Simulation) Warnings() (warnings []string) {
	used := map[string]bool{}
	for _, p := range s.players {
		for role := p.role; role != "."; role = path.Dir(role) {
			used[role] = true
		}
	}
	for _, r := range s.scenario.Roles {
		if !used[r.Name] {
			warnings = append(warnings, fmt.Sprintf("no framework is in the role %q or below it", r.Name))
		}
	}
	for _, f := range s.scenario.Frameworks {
		top, _, nested := strings.Cut(f.Role, "/")
		if status, _ := s.allocator.Role(top); nested && (!status.Guarantees.IsEmpty() || !status.Limits.IsUnlimited()) {
			warnings = append(warnings, fmt.Sprintf("as in Mesos, the quota of %q neither serves nor limits %s in %q", top, f.Name, f.Role))
		}
	}
	return append(warnings, s.unknownNames()...)
}

// unknownNames warns of resources that are named, but that no agent has.
func (s *Simulation) unknownNames() (warnings []string) {
	names := slices.Clone(s.scenario.FairnessExclude)
	for _, f := range s.scenario.Frameworks {
		for _, need := range f.Task.Needs() {
			names = append(names, need.Name)
		}
	}
	for _, r := range s.scenario.Roles {
		names = slices.AppendSeq(slices.AppendSeq(names, maps.Keys(r.Guarantees.Proto())), maps.Keys(r.Limits.Proto()))
	}
	var all sdk.ResourceQuantities
	for _, g := range s.scenario.Agents {
		all = all.Add(g.Resources.Quantities())
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if all.Get(name) == 0 {
			warnings = append(warnings, fmt.Sprintf("no agent has %.80q", name))
		}
	}
	return warnings
}
