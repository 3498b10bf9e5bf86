package cluster

import (
	"fmt"
	"slices"

	"github.com/allot/allot/generator/internal/template/placement"
)

// Matching returns a test that is true of an agent that meets every constraint
// in any one of the lists. Pass it [Agent.Fields] or [AgentUsage.Fields].
//
// It is an error if a constraint counts tasks, as UNIQUE does, since that picks
// no agents by itself.
func Matching(lists ...placement.Constraints) (func(placement.Agent) bool, error) {
	for _, constraint := range slices.Concat(lists...) {
		if constraint.Counts() {
			return nil, fmt.Errorf("%v limits a number of tasks, and picks no agents; use IS, LIKE, UNLIKE or CLUSTER with a value", constraint)
		}
	}
	lists = slices.Clone(lists)
	return func(agent placement.Agent) bool {
		return slices.ContainsFunc(lists, func(list placement.Constraints) bool { return list.Allow(agent) })
	}, nil
}
