package allocator

import (
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/quantity"
)

// A view is the free resources of an agent that some seat may have.
type view struct {
	resources sdk.Resources
	all       quantity.Vector // their quantities
	plain     quantity.Vector // the part of that which quota can cut
}

func (v *view) set(r sdk.Resources) {
	v.resources, v.all, v.plain = r, quantity.Vector(r.Quantities()), scalars(r.Filter(isCommon))
}

// rest returns the quantities that quota cannot cut.
func (v *view) rest() quantity.Vector {
	rest := v.all
	rest.Sub(&v.plain)
	return rest
}

// A shelf keeps the views of one agent that many seats share.
type shelf struct {
	agent *agent
	whole *view             // all that is free
	part  view              // storage for whole
	open  [featureSets]view // what is unreserved, by the features that are hidden
	known [featureSets]bool
	own   view // the last one for a seat that may use a reservation
}

func (sh *shelf) load(g *agent) {
	sh.agent, sh.known = g, [featureSets]bool{}
	if sh.whole = &g.all; !g.untouched {
		sh.whole = &sh.part
		sh.part.set(g.free)
	}
}

func (sh *shelf) unreserved(hidden features) *view {
	if !sh.known[hidden] {
		sh.open[hidden].set(sh.agent.without(hidden, sh.whole.resources.Unreserved()))
		sh.known[hidden] = true
	}
	return &sh.open[hidden]
}

// viewFor returns what a seat may have. It is good until the next call.
func (sh *shelf) viewFor(s *seat) *view {
	switch g := sh.agent; {
	case len(g.owners) == 0 && s.hidden&g.features == 0:
		return sh.whole
	case !g.reservesFor(s.role):
		return sh.unreserved(s.hidden & g.features)
	default:
		sh.own.set(g.visibleTo(s))
		return &sh.own
	}
}

func (g *agent) visibleTo(s *seat) sdk.Resources {
	return g.without(s.hidden, g.free.AllocatableTo(s.role))
}
