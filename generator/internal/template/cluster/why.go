package cluster

import (
	"cmp"
	"fmt"
	"slices"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/allocator"
)

// A Diagnosis says what keeps offers from one framework. Its JSON is the output of "allot why --json".
type Diagnosis struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Active bool   `json:"active"`
	// Agents counts all of the cluster's.
	Agents int `json:"agents"`
	// Roles has an item for each role that the framework subscribes to.
	Roles []RoleDiagnosis `json:"roles"`
	// Gaps has those of the cluster that bear on the answer, and Warnings has the cluster's.
	Gaps     []Gap    `json:"gaps"`
	Warnings []string `json:"warnings"`
}

// A RoleDiagnosis says what keeps offers from a framework under one of its roles.
type RoleDiagnosis struct {
	Role string `json:"role"`
	// Eligible counts the agents that the framework has an offer from, or that no rule keeps from it.
	Eligible int `json:"eligible"`
	// Reasons has each agent once, and starts with what holds on the most.
	Reasons []Reason `json:"reasons"`
	// IfRevived is what Reasons would be if the framework were active and had not
	// suppressed the role. It is nil if that is so already.
	IfRevived []Reason `json:"if_revived,omitempty"`

	// Held is what the role and those below it use or are offered.
	Held sdk.ResourceQuantities `json:"held"`
	// Share is the largest fraction of any resource in Held, divided by Weight.
	// Of two roles with one parent, that with the lower share is offered first.
	Share  float64 `json:"share"`
	Weight float64 `json:"weight"`
}

// Why says, for each role of a framework, which rule keeps offers from it on how
// many agents, and what would lift that rule. The framework goes by its ID or
// name. The rules are those of [allocator.Allocator.Explain], with [HoldsOffer]
// and [OfferedToOthers] where only outstanding offers are in the way.
//
// No dump says which offers a framework has declined, so an agent may be
// eligible and still not be offered.
func (c *Cluster) Why(framework string) (*Diagnosis, error) {
	f, err := c.Framework(framework)
	if err != nil {
		return nil, err
	}
	if len(f.Roles) == 0 {
		return nil, fmt.Errorf("the dumps list no role for the framework %.80q, and offers go to roles; give the master's /state or /roles", framework)
	}
	diagnosis, err := c.diagnose(f)
	if err != nil || f.Active && len(f.Suppressed) == 0 {
		return diagnosis, err
	}
	revived := f
	revived.Active, revived.Suppressed = true, nil
	changed := *c
	changed.Frameworks = slices.Clone(c.Frameworks)
	changed.Frameworks[slices.IndexFunc(c.Frameworks, func(other Framework) bool { return other.ID == f.ID })] = revived
	then, err := changed.diagnose(revived)
	if err != nil {
		return nil, err
	}
	isSuppressed := setOf(f.Suppressed)
	for i, role := range f.Roles {
		if !f.Active || isSuppressed[role] {
			diagnosis.Roles[i].IfRevived = then.Roles[i].Reasons
		}
	}
	return diagnosis, nil
}

func (c *Cluster) diagnose(f Framework) (*Diagnosis, error) {
	a, err := c.allocatorWithoutOffers(c.Options)
	if err != nil {
		return nil, err
	}
	// A rule that would hold even if every offer were declined comes first.
	findings := make([]*finding, len(f.Roles))
	byLikeness := map[string]*finding{}
	likeness := c.roleLikeness(&f)
	x := &explainer{cluster: c, allocator: a}
	for i, role := range f.Roles {
		key := likeness(role)
		if byLikeness[key] == nil {
			byLikeness[key] = &finding{framework: &f, role: role}
			if err := byLikeness[key].findLastingRules(x); err != nil {
				return nil, err
			}
		}
		findings[i] = byLikeness[key]
	}
	if err := c.addOffers(a); err != nil {
		return nil, err
	}
	x = &explainer{cluster: c, allocator: a}
	diagnosis := &Diagnosis{
		ID: f.ID, Name: f.Name, Active: f.Active, Agents: len(c.Agents), Warnings: append([]string{}, c.Warnings...),
		Gaps: c.GapsAbout(TopicUse, TopicReservations, TopicFrameworks, TopicQuota, TopicSettings, TopicRefusals, TopicUnmodelled),
	}
	for i, found := range findings {
		if found.role == f.Roles[i] {
			if err := found.finish(x); err != nil {
				return nil, err
			}
		}
		status, err := a.Role(f.Roles[i])
		if err != nil {
			return nil, err
		}
		diagnosis.Roles = append(diagnosis.Roles, RoleDiagnosis{
			Role: status.Role, Eligible: found.eligible, Reasons: slices.Clone(found.sorted), Held: status.Held, Share: status.Share, Weight: status.Weight,
		})
	}
	return diagnosis, nil
}

// roleLikeness returns a function that gives the same key to those of a framework's roles
// that no rule tells apart. Beyond being nested or suppressed, only quota, a reservation, an
// offer, or the framework's own filters and constraints for a role make it differ from its parent.
func (c *Cluster) roleLikeness(f *Framework) func(role string) string {
	isSpecial := setOf(slices.Concat(sortedKeys(f.OfferFilters), sortedKeys(f.OfferConstraints.GetRoleConstraints())))
	for _, role := range c.Roles {
		isSpecial[role.Name] = isSpecial[role.Name] || role.HasQuota()
	}
	for i := range c.Agents {
		for resource := range c.Agents[i].Total.Reserved().All() {
			isSpecial[resource.ReservationRole()] = true
		}
		for _, offer := range c.Agents[i].Offers {
			isSpecial[offer.Role] = true
		}
	}
	isSuppressed := setOf(f.Suppressed)
	return func(role string) string {
		nearest := ""
		for name := range lineage(role) {
			if nearest == "" && isSpecial[name] {
				nearest = name
			}
		}
		return fmt.Sprint(nearest == role, isNested(role), isSuppressed[role], " ", nearest)
	}
}

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}

// A finding is what keeps offers from one role, and from those that are like it.
type finding struct {
	framework *Framework
	role      string
	reasons   reasonCounter
	// open has the agents that no lasting rule keeps from the framework.
	open []*Agent
	// eligible and sorted are the result.
	eligible int
	sorted   []Reason
}

func (f *finding) findLastingRules(x *explainer) error {
	for i := range x.cluster.Agents {
		agent := &x.cluster.Agents[i]
		e, err := x.allocator.Explain(f.framework.ID, f.role, agent.ID)
		switch {
		case err != nil:
			return err
		case e.Rule == allocator.Eligible:
			f.open = append(f.open, agent)
		case e.Rule == allocator.NothingFree && agent.UseUnknown:
			f.reasons.add(useUnknown, agent.Name(), 1)
		default:
			f.reasons.add(x.describe(e, f.framework, f.role, agent), agent.Name(), 1)
		}
	}
	return nil
}

// finish looks at the open agents again, now that the allocator has the outstanding offers.
func (f *finding) finish(x *explainer) error {
	rivals := map[string]bool{}
	for _, agent := range f.open {
		e, err := x.allocator.Explain(f.framework.ID, f.role, agent.ID)
		if err != nil {
			return err
		}
		reason := x.describe(e, f.framework, f.role, agent)
		switch {
		case slices.ContainsFunc(agent.Offers, f.isOwn):
			f.eligible++
			reason = Reason{Rule: HoldsOffer, Text: "the framework holds an offer from the agent", Remedy: "have its scheduler accept or decline the offer"}
		case e.Rule == allocator.Eligible:
			f.eligible++
		case e.Rule == allocator.Limit || e.Rule == allocator.Headroom:
			reason.Text += ", counting offers that are not answered yet"
		default:
			reason = Reason{Rule: OfferedToOthers, Text: "what is free is on offer to another framework or role"}
			for _, offer := range agent.Offers {
				rivals[offer.Framework] = true
			}
		}
		f.reasons.add(reason, agent.Name(), 1)
	}
	f.sorted = f.reasons.sorted()
	if at := slices.IndexFunc(f.sorted, func(r Reason) bool { return r.Rule == OfferedToOthers }); at >= 0 {
		f.sorted[at].Remedy = fmt.Sprintf("have %s answer, or start the master with --offer_timeout", x.cluster.namesOfFrameworks(rivals))
	}
	return nil
}

func (f *finding) isOwn(offer Holder) bool {
	return offer.Framework == f.framework.ID && cmp.Or(offer.Role, f.role) == f.role
}

func (c *Cluster) namesOfFrameworks(ids map[string]bool) string {
	var names []string
	for _, f := range c.Frameworks {
		if ids[f.ID] {
			names = append(names, cmp.Or(f.Name, f.ID))
		}
	}
	return cmp.Or(someOf(names), "the others")
}
