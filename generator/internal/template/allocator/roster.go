package allocator

import (
	"cmp"
	"slices"
	"strings"
)

// A roster lists the agents for cycles. It sorts them only when asked.
type roster struct {
	agents   []*agent // some of which may be removed
	removed  int
	unsorted bool
}

func (r *roster) add(g *agent) {
	r.unsorted = r.unsorted || len(r.agents) > 0 && g.id < r.agents[len(r.agents)-1].id
	r.agents = append(r.agents, g)
}

func (r *roster) remove(g *agent) {
	g.removed = true
	if r.removed++; r.removed > len(r.agents)/2 {
		r.compact()
	}
}

func (r *roster) compact() {
	r.agents, r.removed = slices.DeleteFunc(r.agents, func(g *agent) bool { return g.removed }), 0
}

// sorted returns the agents by compare, which may be nil, and then by ID.
func (r *roster) sorted(compare func(a, b string) int) []*agent {
	if r.removed > 0 {
		r.compact()
	}
	if compare != nil {
		slices.SortFunc(r.agents, func(a, b *agent) int { return cmp.Or(compare(a.id, b.id), strings.Compare(a.id, b.id)) })
	} else if r.unsorted {
		slices.SortFunc(r.agents, func(a, b *agent) int { return strings.Compare(a.id, b.id) })
	}
	r.unsorted = false
	return r.agents
}
