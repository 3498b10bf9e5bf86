package allocator

import (
	"fmt"
	"time"

	sdk "github.com/allot/allot/generator/internal/template"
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
	// Maintenance follows [Allocator.StartMaintenance].
	Maintenance Rule = "maintenance"
	// AgentInactive follows [Allocator.DeactivateAgent].
	AgentInactive Rule = "agent-inactive"
	// Capability says that the framework or the agent lacks one.
	Capability Rule = "capability"
	// RegionUnset says that the agent has a region while [Options].Region is
	// empty, so that it counts as remote, and the framework lacks REGION_AWARE.
	RegionUnset Rule = "region-unset"
	// OfferConstraint says that the framework's own [OfferConstraints] leave the agent out.
	OfferConstraint Rule = "offer-constraint"
	// NothingFree says that all of the agent is held.
	NothingFree Rule = "nothing-free"
	// Minimum says that what is free is too little for an offer.
	Minimum Rule = "minimum"
	// Reserved says that enough is free, but it is reserved for other roles.
	Reserved Rule = "reserved"
	// Limit says that quota limits leave too little for an offer.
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
	// framework for Capability, RegionUnset, OfferConstraint, Reserved, Limit and
	// Headroom, and what it would be offered for Filter and Eligible. It names no role.
	Resources sdk.Resources

	// Region is the agent's, if REGION_AWARE is the capability that is lacking.
	Region string
	// Constraint says in words what the agent would have to meet, for
	// OfferConstraint: the first constraint that it fails in each group.
	Constraint string
	// Unavailability is the agent's maintenance window, for Maintenance and Eligible.
	Unavailability sdk.Unavailability
	// TooSmall says, for NothingFree and Minimum, that even the agent's
	// whole total is below the minimum, so that waiting will not help.
	TooSmall bool

	// QuotaRole is the role whose limit binds, for Limit. For Headroom it is the
	// role for which most of the lacking resource is held back.
	QuotaRole string
	// Unmet is what is held back for QuotaRole, for Headroom. For Limit it is what
	// QuotaRole's limits would allow, were it not kept for guarantees below that role.
	Unmet sdk.ResourceQuantities
	// Excess is by how much all guarantees exceed the cluster's total, for
	// Headroom. While they do, those resources go only toward guarantees.
	Excess sdk.ResourceQuantities
	// Stranded says, for Headroom, that QuotaRole has frameworks, but that none of
	// them can use this agent, for lack of a capability or by its offer constraints.
	// Headroom is a sum over the cluster, and takes no account of that.
	Stranded bool
}

// String returns the explanation as a sentence, without a capital or a full stop.
func (e Explanation) String() string {
	if e.TooSmall {
		return "even the agent's whole total is below the minimum for an offer"
	}
	switch e.Rule {
	case NotSubscribed:
		return "the framework does not subscribe to the role"
	case FrameworkInactive:
		return "the framework is inactive"
	case Suppressed:
		return "the framework has suppressed offers for the role"
	case Maintenance:
		return "the agent is down for maintenance" + windowText(", which is planned", e.Unavailability)
	case AgentInactive:
		return "the agent is inactive"
	case Capability:
		return e.capabilityText()
	case RegionUnset:
		return fmt.Sprintf("Options.Region is not set, so the agent's region %.80q counts as remote; set it to the local region", e.Region)
	case OfferConstraint:
		return "the framework's offer constraints ask for an agent whose " + e.Constraint
	case NothingFree:
		return "nothing is free on the agent"
	case Minimum:
		return fmt.Sprintf("what is free is below the minimum for an offer (%v)", e.Resources)
	case Reserved:
		return fmt.Sprintf("what is free is reserved for other roles (%v)", e.Resources)
	case Limit:
		return e.limitText()
	case Headroom:
		return e.headroomText()
	case Filter:
		return "the framework has declined these resources until " + e.Until.Format(time.RFC3339Nano)
	case Eligible:
		text := fmt.Sprintf("no rule stops an offer (%v), unless another framework's turn comes first", e.Resources)
		return text + windowText("; maintenance is planned", e.Unavailability)
	}
	return "no explanation"
}

func (e Explanation) capabilityText() string {
	if e.Capability == barrierCapabilities[multiRoleBarrier] || e.Capability == barrierCapabilities[hierarchyBarrier] {
		return "the agent lacks the capability " + e.Capability
	}
	text := "the framework lacks the capability " + e.Capability
	if e.Region != "" {
		text += fmt.Sprintf(", and the agent is in the remote region %.80q", e.Region)
	}
	return text
}

func (e Explanation) limitText() string {
	text := "the role's quota limits leave too little for an offer"
	if e.QuotaRole != "" {
		text += fmt.Sprintf(" (set on %.80q)", e.QuotaRole)
	}
	if !e.Unmet.IsEmpty() {
		text += fmt.Sprintf(", since %v of them is kept for the guarantees of other roles", e.Unmet)
	}
	return text
}

func (e Explanation) headroomText() string {
	text := "what is free is held back for quota guarantees that are not met"
	if !e.Excess.IsEmpty() {
		text += fmt.Sprintf(", and that exceed the cluster's total by %v", e.Excess)
	}
	if e.Stranded {
		text += fmt.Sprintf(", though no framework of %.80q can use this agent", e.QuotaRole)
	}
	return text
}

// windowText returns a lead-in and the times of a window, or "" if there is none.
func windowText(leadIn string, window sdk.Unavailability) string {
	if window.IsZero() {
		return ""
	}
	text := leadIn + " from " + window.Start.Format(time.RFC3339Nano)
	if window.End.IsZero() {
		return text + " with no end"
	}
	return text + " until " + window.End.Format(time.RFC3339Nano)
}
