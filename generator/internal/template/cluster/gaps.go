package cluster

import (
	"fmt"
	"slices"
)

// A Gap is something that the dumps do not say.
type Gap struct {
	Topic Topic `json:"topic"`
	// Agents is how many agents it concerns, or zero if it is about the whole cluster.
	Agents int `json:"agents,omitempty"`
	// Text is a sentence that says what is missing, how the answers treat it,
	// and which dump has it.
	Text string `json:"text"`
}

// String returns g.Text.
func (g Gap) String() string { return g.Text }

// A Topic is what a [Gap] is about.
type Topic string

// The topics.
const (
	// TopicUse is how much of an agent is used.
	TopicUse Topic = "use"
	// TopicReservations is what is reserved, and which reservations are in use.
	TopicReservations Topic = "reservations"
	// TopicDisks is volumes, kinds of disk, and the labels and principals of reservations.
	TopicDisks Topic = "disks"
	// TopicFrameworks is which frameworks there are, their roles, and what each holds.
	TopicFrameworks Topic = "frameworks"
	// TopicQuota is guarantees and limits.
	TopicQuota Topic = "quota"
	// TopicWeights is the weights of roles.
	TopicWeights Topic = "weights"
	// TopicMaintenance is the maintenance schedule.
	TopicMaintenance Topic = "maintenance"
	// TopicSettings is the master's flags and region, and the capabilities of agents.
	TopicSettings Topic = "settings"
	// TopicRefusals is which roles frameworks have suppressed, and which offers they have declined.
	TopicRefusals Topic = "refusals"
	// TopicUnmodelled is flags of the master that the answers take no account of.
	TopicUnmodelled Topic = "unmodelled"
	// TopicRole is a role that a question names, and nothing in the dumps does.
	TopicRole Topic = "role"
)

// GapsAbout returns the gaps that have one of the topics. The result is never nil.
func (c *Cluster) GapsAbout(topics ...Topic) []Gap {
	gaps := []Gap{}
	for _, gap := range c.Gaps {
		if slices.Contains(topics, gap.Topic) {
			gaps = append(gaps, gap)
		}
	}
	return gaps
}

// gaps lists what d, of which c was built, does not say.
func (d *Dump) gaps(c *Cluster) []Gap {
	list := gapList{given: d.given}
	records := func(test func(*agentRecord) bool) int { return countOf(d.agents, test) }
	agents := func(test func(Agent) bool) int { return countOf(c.Agents, test) }

	list.onAgents(TopicUse, agents(func(a Agent) bool { return a.UseUnknown }), MasterState,
		"what is used on %s, so nothing there counts as free")
	list.onAgents(TopicUse, agents(func(a Agent) bool { return !a.UseUnknown && !a.InDoubt.IsEmpty() }), "",
		"for sure what is free on %s, so what is in doubt there does not count as free")
	list.onAgents(TopicUse, records(func(a *agentRecord) bool { return a.used == nil && !a.useIsNull && d.says.has(saysTasks) }), "",
		"what is used on %s, so only the tasks and executors that are listed count")
	list.unless(records(func(a *agentRecord) bool { return a.isReply && !a.hasWitness() }) == 0, TopicUse, AgentList,
		"whether an access list hides the use of some roles, as it does in replies of the operator API")
	list.unless(!d.given[EventStream], TopicUse, "", "which idle agents have become unreachable since the snapshot, or what has been reserved; no event has that")
	list.unless(!c.regionUnknown, TopicUse, MasterState, "which of the agents' regions is the master's, so each may be remote")
	list.onAgents(TopicReservations, records(func(a *agentRecord) bool { return !a.total.isFull && a.parts == nil }), AgentList,
		"what is reserved on %s, so all of it counts as unreserved")
	list.onAgents(TopicReservations, agents(func(a Agent) bool { return !a.Total.ReservedTo(HiddenRole).IsEmpty() }), "",
		"for whom a part of %s is reserved, so no role counts on that part")
	list.onAgents(TopicReservations, agents(func(a Agent) bool { return a.ReservationsInUseUnknown }), AgentList,
		"which reservations are in use on %s, so what is free for a role is known only within bounds")
	list.onAgents(TopicDisks, records(func(a *agentRecord) bool { return !a.hasFullTotal() && a.total.quantities.Get("disk") > 0 }), AgentList,
		"which disks and volumes there are on %s, so all disk counts as the root disk")

	list.unless(d.says.has(saysFrameworks), TopicFrameworks, MasterState, "which frameworks there are")
	list.unless(!slices.ContainsFunc(d.frameworks, func(f *frameworkRecord) bool { return f.detail == fromSummary }), TopicFrameworks, "",
		"all of the frameworks' roles and tasks; /state has them")
	list.onAgents(TopicFrameworks, agents(func(a Agent) bool { return !a.Unattributed.IsEmpty() }), "",
		"which framework has all that is used on %s, so that counts toward no framework's share")
	hasQuota := slices.ContainsFunc(c.Roles, Role.HasQuota)
	list.unless(d.says.has(saysQuota) || hasQuota, TopicQuota, "", "whether any role has quota, so none is applied; /quota has it")
	list.unless(d.says.has(saysQuota) || !hasQuota, TopicQuota, "", "whether other roles have quota; /quota has it")
	if hasQuota && d.roleUse() == nil {
		list.onAgents(TopicQuota, agents(func(a Agent) bool { return !a.Unattributed.ByAllocationRole()[""].IsEmpty() }), RoleList,
			"under which roles all is used on %s, so that may count against any role's quota")
	}
	list.unless(d.says.has(saysWeights), TopicWeights, "", "whether any role has a weight, so each counts as 1; /weights has them")
	list.unless(d.says.has(saysMaintenance), TopicMaintenance, Schedule, "what maintenance is planned")

	list.unless(d.settings.options != nil, TopicSettings, Settings, "which flags the master has, so its defaults apply")
	if c.Domain.IsZero() && !c.regionUnknown {
		list.onAgents(TopicSettings, agents(func(a Agent) bool { return !a.Domain.IsZero() }), MasterState,
			"the master's region, so the domains of %s count as local")
	}
	list.onAgents(TopicSettings, agents(func(a Agent) bool { return a.Capabilities == nil }), "",
		"which capabilities there are on %s, so none is taken to be lacking")
	list.unless(d.says.has(saysSuppression), TopicRefusals, Metrics, "which roles frameworks have suppressed, so none counts as suppressed")
	list.unless(false, TopicRefusals, "", "which offers frameworks have declined, and for how long; no endpoint has that")
	for _, flag := range d.settings.unmodelled {
		list.gaps = append(list.gaps, Gap{Topic: TopicUnmodelled, Text: flag})
	}
	return list.gaps
}

// endpoints says where to get each kind of dump that a gap may ask for.
var endpoints = map[Kind]string{
	MasterState: "/state", AgentList: "/slaves", RoleList: "/roles", Schedule: "/maintenance/schedule", Settings: "/flags", Metrics: "/metrics/snapshot",
}

// A gapList words gaps. None asks for a kind of dump that was given.
type gapList struct {
	gaps  []Gap
	given map[Kind]bool
}

// unless adds a gap about the whole cluster, which a dump of the source's kind would close.
func (l *gapList) unless(said bool, topic Topic, source Kind, text string) {
	if said {
		return
	}
	if source != "" && !l.given[source] {
		text += "; " + endpoints[source] + " has it"
	}
	l.gaps = append(l.gaps, Gap{Topic: topic, Text: "the dumps do not say " + text})
}

// onAgents adds a gap about some agents, if there are any.
func (l *gapList) onAgents(topic Topic, agents int, source Kind, format string) {
	if agents > 0 {
		l.unless(false, topic, source, fmt.Sprintf(format, counted(agents, "agent")))
		l.gaps[len(l.gaps)-1].Agents = agents
	}
}

func countOf[T any](items []T, test func(T) bool) int {
	count := 0
	for _, item := range items {
		if test(item) {
			count++
		}
	}
	return count
}
