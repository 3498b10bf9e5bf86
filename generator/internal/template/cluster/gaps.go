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
	var gaps []Gap
	onAgents := func(topic Topic, agents int, format string) {
		if agents > 0 {
			gaps = append(gaps, Gap{topic, agents, "the dumps do not say " + fmt.Sprintf(format, counted(agents, "agent"))})
		}
	}
	unless := func(said bool, topic Topic, text string) {
		if !said {
			gaps = append(gaps, Gap{Topic: topic, Text: "the dumps do not say " + text})
		}
	}
	records := func(test func(*agentRecord) bool) int { return countOf(d.agents, test) }
	agents := func(test func(Agent) bool) int { return countOf(c.Agents, test) }

	onAgents(TopicUse, agents(func(a Agent) bool { return a.UseUnknown }),
		"what is used on %s, so nothing there counts as free; /state has it")
	onAgents(TopicUse, records(func(a *agentRecord) bool { return a.used == nil && d.says.has(saysTasks) }),
		"what is used on %s, so only the tasks and executors that are listed count")
	onAgents(TopicReservations, records(func(a *agentRecord) bool { return !a.total.isFull && a.parts == nil }),
		"what is reserved on %s, so all of it counts as unreserved; /slaves has it")
	onAgents(TopicReservations, agents(func(a Agent) bool { return a.ReservationsInUseUnknown }),
		"which reservations are in use on %s, so what is free for a role is known only within bounds; /slaves has it")
	onAgents(TopicDisks, records(func(a *agentRecord) bool { return !a.hasFullTotal() && a.total.quantities.Get("disk") > 0 }),
		"which disks and volumes there are on %s, so all disk counts as the root disk; /slaves has them")

	unless(d.says.has(saysFrameworks), TopicFrameworks, "which frameworks there are; /state has them")
	unless(!slices.ContainsFunc(d.frameworks, func(f *frameworkRecord) bool { return f.detail == fromSummary }), TopicFrameworks,
		"all of the frameworks' roles and tasks; /state has them")
	onAgents(TopicFrameworks, agents(func(a Agent) bool { return !a.Unattributed.IsEmpty() }),
		"which framework has all that is used on %s, so that counts toward no framework's share")
	unless(d.says.has(saysQuota), TopicQuota, "whether any role has quota, so none is applied; /quota has it")
	unless(d.says.has(saysWeights), TopicWeights, "whether any role has a weight, so each counts as 1; /weights has them")
	unless(d.says.has(saysMaintenance), TopicMaintenance, "what maintenance is planned; /maintenance/schedule has it")

	unless(d.settings.options != nil, TopicSettings, "which flags the master has, so its defaults apply; /flags has them")
	if c.Domain.IsZero() {
		onAgents(TopicSettings, agents(func(a Agent) bool { return !a.Domain.IsZero() }),
			"the master's region, so the domains of %s count as local; /state has it")
	}
	onAgents(TopicSettings, agents(func(a Agent) bool { return a.Capabilities == nil }),
		"which capabilities there are on %s, so none is taken to be lacking")
	unless(d.says.has(saysSuppression), TopicRefusals, "which roles frameworks have suppressed, so none counts as suppressed; /metrics/snapshot has them")
	unless(false, TopicRefusals, "which offers frameworks have declined, and for how long; no endpoint has that")
	return gaps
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
