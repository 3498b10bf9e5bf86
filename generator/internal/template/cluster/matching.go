package cluster

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/allot/allot/generator/internal/template/placement"
	"github.com/allot/allot/internal/syntax/suggest"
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

// Fields yields what constraints know of each agent.
func (c *Cluster) Fields() iter.Seq[placement.Agent] {
	return func(yield func(placement.Agent) bool) {
		for i := range c.Agents {
			if !yield(c.Agents[i].Fields()) {
				return
			}
		}
	}
}

// CheckFields returns an error if a constraint looks at a field that none of the
// agents has, and names the field that is likely meant. Such a constraint would
// admit every agent or none. Without agents there is no error.
func CheckFields(agents iter.Seq[placement.Agent], lists ...placement.Constraints) error {
	missing := map[string]bool{}
	for _, list := range lists {
		for _, constraint := range list {
			missing[constraint.Field()] = true
		}
	}
	// Every agent has a hostname, though an offer need not say it. The zero constraint has no field.
	for _, field := range [...]string{"", "hostname", "@hostname"} {
		delete(missing, field)
	}
	known := map[string]bool{}
	for agent := range agents {
		if len(missing) == 0 {
			return nil
		}
		known["hostname"] = true
		for field := range fieldsOf(agent) {
			known[field] = true
			delete(missing, field)
		}
	}
	for _, constraint := range slices.Concat(lists...) {
		if field := constraint.Field(); missing[field] && len(known) > 0 {
			return fmt.Errorf("%.200s: no agent has the field %.80q; %s", constraint, field, fieldHint(field, sortedKeys(known)))
		}
	}
	return nil
}

// fieldsOf yields the fields that an agent has beside its hostname.
func fieldsOf(agent placement.Agent) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, field := range [...]string{"@region", "@zone"} {
			if _, found := agent.Field(field); found && !yield(field) {
				return
			}
		}
		for attribute := range agent.Attributes.All() {
			if !yield(attribute.Name()) {
				return
			}
		}
	}
}

func fieldHint(field string, fields []string) string {
	bare := strings.ToLower(strings.TrimPrefix(field, "@"))
	likely := cmp.Or(suggest.Among(bare, fields), suggest.Among("@"+bare, fields))
	for _, name := range fields {
		// This finds the likes of hostname for host, and of rack for rack_id.
		const shortest = 3
		if likely == "" && min(len(name), len(bare)) >= shortest && (strings.HasPrefix(name, bare) || strings.HasPrefix(bare, name)) {
			likely = name
		}
	}
	if likely != "" {
		return fmt.Sprintf("did you mean %q?", likely)
	}
	return fmt.Sprintf("they have %.400s", joined(fields, "and"))
}
