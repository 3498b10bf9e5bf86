package allocator

import (
	"fmt"
	"time"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/quantity"
	roles "github.com/allot/allot/internal/role"
)

// A Rule is what keeps a framework from an offer. Its value is a word that
// suits a log or a metric's label.
type Rule string

// The rules, in the order in which [Allocator.Explain] looks at them.
const (
	// NotSubscribed is for a role that is not one of the framework's.
	NotSubscribed Rule = "not-subscribed"
	// FrameworkInactive follows [Allocator.DeactivateFramework].
	FrameworkInactive Rule = "framework-inactive"
	// Suppressed follows [Allocator.Suppress].
	Suppressed Rule = "suppressed"
	// AgentInactive follows [Allocator.DeactivateAgent].
	AgentInactive Rule = "agent-inactive"
	// Capability says that the framework or the agent lacks one.
	Capability Rule = "capability"
	// NothingFree says that all of the agent is held.
	NothingFree Rule = "nothing-free"
	// Minimum says that what is free is too little for an offer.
	Minimum Rule = "minimum"
	// Reserved says that enough is free, but it is reserved for other roles.
	Reserved Rule = "reserved"
	// Limit says that the role's quota limits leave too little for an offer.
	Limit Rule = "limit"
	// Headroom says that what is free is held back for guarantees that are not met.
	Headroom Rule = "headroom"
	// Filter says that the framework has declined what it would be offered.
	Filter Rule = "filter"
	// Eligible says that no rule stops an offer. A framework that comes earlier
	// in the fair order may still take the resources first.
	Eligible Rule = "eligible"
)

// An Explanation says why a framework gets no offer from an agent. Fields that
// have no bearing on the Rule are zero.
type Explanation struct {
	Rule Rule
	// Capability is the name of the one that is lacking, such as GPU_RESOURCES.
	// MULTI_ROLE and HIERARCHICAL_ROLE are the agent's, the rest the framework's.
	Capability string
	// Until is when a Filter expires; if several apply, when the last does.
	Until time.Time
	// Resources is what is too little for Minimum, what is kept from the
	// framework for Capability, Reserved, Limit and Headroom, and what it would
	// be offered for Filter and Eligible. It names no role.
	Resources sdk.Resources
}

// String returns the explanation as a sentence, without a capital or a full stop.
func (e Explanation) String() string {
	switch e.Rule {
	case NotSubscribed:
		return "the framework does not subscribe to the role"
	case FrameworkInactive:
		return "the framework is inactive"
	case Suppressed:
		return "the framework has suppressed offers for the role"
	case AgentInactive:
		return "the agent is inactive"
	case Capability:
		if e.Capability == multiRoleBarrier.capability() || e.Capability == hierarchyBarrier.capability() {
			return "the agent lacks the capability " + e.Capability
		}
		return "the framework lacks the capability " + e.Capability
	case NothingFree:
		return "nothing is free on the agent"
	case Minimum:
		return fmt.Sprintf("what is free is below the minimum for an offer (%v)", e.Resources)
	case Reserved:
		return fmt.Sprintf("what is free is reserved for other roles (%v)", e.Resources)
	case Limit:
		return "the role's quota limits leave too little for an offer"
	case Headroom:
		return "what is free is held back for quota guarantees that are not met"
	case Filter:
		return "the framework has declined these resources until " + e.Until.Format(time.RFC3339Nano)
	case Eligible:
		return fmt.Sprintf("no rule stops an offer (%v), unless another framework's turn comes first", e.Resources)
	}
	return "no explanation"
}

// Explain says what would stop an offer from an agent to a framework, for one
// role, if a cycle began now and tried that pair first. It changes nothing.
func (a *Allocator) Explain(framework, role, agent string) (Explanation, error) {
	f, err := a.framework(framework)
	if err != nil {
		return Explanation{}, err
	}
	g, err := a.agent(agent)
	if err != nil {
		return Explanation{}, err
	}
	switch s := f.seats[role]; {
	case s == nil || !s.subscribed:
		if err := roles.Validate(role); err != nil {
			return Explanation{}, fmt.Errorf("explain: %w", err)
		}
		return Explanation{Rule: NotSubscribed}, nil
	case f.inactive:
		return Explanation{Rule: FrameworkInactive}, nil
	case s.suppressed:
		return Explanation{Rule: Suppressed}, nil
	case g.inactive:
		return Explanation{Rule: AgentInactive}, nil
	case s.barriers&g.barriers != 0:
		return Explanation{Rule: Capability, Capability: (s.barriers & g.barriers).capability(), Resources: g.free}, nil
	case !s.accepts(g.visibleTo(s)):
		return explainShortage(s, g), nil
	default:
		return a.explainQuota(s, g), nil
	}
}

func (s *seat) accepts(r sdk.Resources) bool {
	amounts := quantity.Vector(r.Quantities())
	return s.minimum.accepts(&amounts)
}

// explainShortage finds the step after which too little is left, quota aside.
func explainShortage(s *seat, g *agent) Explanation {
	if g.free.IsEmpty() {
		return Explanation{Rule: NothingFree}
	} else if !s.accepts(g.free) {
		return Explanation{Rule: Minimum, Resources: g.free}
	}
	left := g.free.AllocatableTo(s.role)
	e := Explanation{Rule: Reserved, Resources: g.free.Sub(left)}
	for feature := features(1); feature < featureSets && s.accepts(left); feature <<= 1 {
		kept := g.without(s.hidden&feature, left)
		e, left = Explanation{Rule: Capability, Capability: feature.capability(), Resources: left.Sub(kept)}, kept
	}
	return e
}

// explainQuota tries both stages for a seat that can see enough of an agent.
func (a *Allocator) explainQuota(s *seat, g *agent) Explanation {
	var (
		v     view
		c     candidate
		found Explanation
	)
	v.set(g.visibleTo(s))
	room, consumed, now := a.headroom(), s.account.consumed(), a.now()
	for _, forGuarantees := range [...]bool{true, false} {
		b := budgetOf(s, &room, &consumed, forGuarantees)
		offer, rule := c.judge(&v, s, &b)
		if forGuarantees && (rule != Eligible || c.core.IsEmpty()) {
			continue
		}
		switch until, refused := g.holdings.find(s).refuses(offer, now); {
		case rule == Eligible && !refused:
			return Explanation{Rule: Eligible, Resources: offer}
		case rule == Eligible && (found.Rule == "" || until.Before(found.Until)):
			found = Explanation{Rule: Filter, Until: until, Resources: offer}
		case found.Rule == "":
			found = Explanation{Rule: rule, Resources: v.resources.Sub(c.resources(&v))}
		}
	}
	return found
}
