package cluster

import (
	"cmp"
	"fmt"

	"github.com/allot/allot/generator/internal/template/allocator"
	"github.com/allot/allot/internal/value/fixed"
)

// An explainer puts an allocator's explanations in an operator's terms, without
// the amounts that would tell agents apart. It holds while the allocator does not change.
type explainer struct {
	cluster   *Cluster
	allocator *allocator.Allocator
	// limits has the reasons about limits, which take long to word.
	limits memo[string, Reason]
}

// describe returns the reason for an explanation of the allocator's.
func (x *explainer) describe(e allocator.Explanation, f *Framework, role string, agent *Agent) Reason {
	reason := Reason{Rule: e.Rule, Text: e.String()}
	switch e.Rule {
	case allocator.FrameworkInactive:
		reason.Remedy = "have its scheduler subscribe again"
	case allocator.Suppressed:
		reason.Remedy = "have its scheduler send REVIVE"
	case allocator.AgentInactive:
		return inactiveReason(agent)
	case allocator.Capability:
		reason.Remedy = capabilityRemedy(e.Capability)
		if e.Capability == "GPU_RESOURCES" {
			reason.Text += ", and the agent has gpus"
		}
		if e.Region != "" && x.cluster.Domain.Region == unknownRegion {
			reason.Text = fmt.Sprintf("the framework lacks the capability %s, and the region %.80q may be remote", e.Capability, e.Region)
		}
	case allocator.OfferConstraint:
		reason.Remedy = "loosen its offer constraints with UPDATE_FRAMEWORK"
	case allocator.NothingFree:
		reason.Text, reason.Remedy = "nothing is free on the agent", "end tasks there, or add agents"
	case allocator.Minimum:
		minimum, lowering := x.minimum(f, role)
		reason.Text, reason.Remedy = "what is free is below "+minimum, "end tasks there, or "+lowering
		if e.TooSmall {
			reason.Text, reason.Remedy = "even the whole agent is below "+minimum, lowering
		}
	case allocator.Reserved:
		reason.Text = "what is free is reserved for other roles"
		reason.Remedy = "unreserve it, or subscribe the framework to a role that it is reserved for"
	case allocator.Limit:
		return x.limit(e, role)
	case allocator.Headroom:
		return x.headroom(e, agent)
	case allocator.Eligible:
		reason.Text = "no rule in the dumps stops an offer"
		reason.Remedy = "if none comes, it has declined the agent and must send REVIVE, or frameworks with lower shares take each offer first"
	}
	return reason
}

func capabilityRemedy(capability string) string {
	switch capability {
	case "MULTI_ROLE", "HIERARCHICAL_ROLE":
		return "upgrade the agent"
	case "GPU_RESOURCES":
		return "add GPU_RESOURCES to its FrameworkInfo, or start the master with --filter_gpu_resources=false"
	}
	return "add " + capability + " to its FrameworkInfo"
}

// minimum words the least that must be free for an offer, and how to lower it.
func (x *explainer) minimum(f *Framework, role string) (minimum, lowering string) {
	if f.OfferFilters[role].GetMinAllocatableResources() != nil {
		return "the minimum in the framework's offer filters", "lower that minimum"
	}
	var alternatives []string
	for _, amounts := range x.cluster.Options.Minimum {
		alternatives = append(alternatives, amounts.String())
	}
	return "the minimum for an offer (" + joined(alternatives, "or") + ")", "lower the master's --min_allocatable_resources"
}

// limit names the limits that leave too little.
func (x *explainer) limit(e allocator.Explanation, role string) Reason {
	role = cmp.Or(e.QuotaRole, role)
	reason, known := x.limits[role]
	if !known {
		// The role comes from the allocator, so it is a valid one.
		status, _ := x.allocator.Role(role)
		reason = Reason{
			Rule:   allocator.Limit,
			Text:   fmt.Sprintf("the limits of %s leave too little for an offer: it consumes %s", role, consumption(status)),
			Remedy: fmt.Sprintf("raise the limits of %s, or end some of its tasks", role),
		}
		x.limits.remember(role, reason)
	}
	if !e.Unmet.IsEmpty() {
		reason.Text += fmt.Sprintf(", and %v more is kept for the guarantees of other roles below it", e.Unmet)
	}
	return reason
}

// consumption returns the likes of "4 of 4 cpus and 512 of 8192 mem".
func consumption(status allocator.RoleStatus) string {
	var parts []string
	for name := range status.Limits.All() {
		limit, _ := status.Limits.Thousandths(name)
		parts = append(parts, fixed.String(status.Consumed.Thousandths(name))+" of "+fixed.String(limit)+" "+name)
	}
	return joined(parts, "and")
}

// headroom says whose guarantee keeps an agent from a role, and whether anything will come of that.
func (x *explainer) headroom(e allocator.Explanation, agent *Agent) Reason {
	if e.QuotaRole == "" {
		return Reason{Rule: e.Rule, Text: e.String(), Remedy: "lower the guarantees, or add agents"}
	}
	reason := Reason{
		Rule:   e.Rule,
		Text:   fmt.Sprintf("what is free is held back for the guarantee of %s, which lacks %v", e.QuotaRole, e.Unmet),
		Remedy: fmt.Sprintf("lower the guarantee of %s, give this role one of its own, or add agents", e.QuotaRole),
	}
	switch {
	case !e.Excess.IsEmpty():
		reason.Text += fmt.Sprintf("; the guarantees exceed the whole cluster by %v, so they will never be met", e.Excess)
		reason.Remedy = "lower the guarantees to what the cluster has, or add agents"
	case e.Stranded && agent.Total.Thousandths("gpus") > 0:
		reason.Text += ", though none of its frameworks can be offered this agent, which has gpus"
		reason.Remedy = fmt.Sprintf("add GPU_RESOURCES to the frameworks of %s, or %s", e.QuotaRole, reason.Remedy)
	case e.Stranded:
		reason.Text += ", though none of its frameworks can be offered this agent"
	}
	return reason
}
