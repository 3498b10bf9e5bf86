package cluster

import (
	"cmp"
	"slices"
	"time"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/value/quantity"
)

// A Usage is the figures of some dumps, added up. Throughout, nil means that the
// dumps do not say. Quantities are counted as by [Count]. Its JSON is the output
// of "allot usage --json".
type Usage struct {
	// Kind is that of the dump that says the most.
	Kind Kind `json:"kind"`
	// Agents counts the agents, active or not.
	Agents int `json:"agents"`
	// RecoveredAgents counts those that have not come back since the master
	// failed over. They add nothing to any figure.
	RecoveredAgents int `json:"recovered_agents"`
	// EventsLeft counts the events of a stream that are of no known type, and so were not applied.
	EventsLeft int `json:"events_left"`
	// Amounts is the sum over all agents.
	Amounts
	// ByAgent is in the order of the dumps.
	ByAgent []AgentUsage `json:"by_agent"`
	// ByRole is sorted by name.
	ByRole []RoleUsage `json:"by_role"`
	// ByFramework is sorted by name, and is nil if no dump lists frameworks.
	ByFramework []FrameworkUsage `json:"by_framework"`
	// Warnings has the first 20 things that look wrong, and then a count of the rest.
	Warnings []string `json:"warnings"`
}

// Amounts is the state of one agent, or the sum over several.
type Amounts struct {
	Total *sdk.ResourceQuantities `json:"total"`
	// Used is what tasks and executors hold.
	Used *sdk.ResourceQuantities `json:"used"`
	// Free is Total less Used, on each agent.
	Free *sdk.ResourceQuantities `json:"free"`
	// Offered is the part of Free that frameworks have been offered.
	Offered *sdk.ResourceQuantities `json:"offered"`
	// LiveTasks is the sum over the tasks that have not ended.
	LiveTasks *sdk.ResourceQuantities `json:"live_tasks"`
}

// An AgentUsage is the figures of one agent.
type AgentUsage struct {
	ID       string `json:"id"`
	Hostname string `json:"hostname"`
	// Active is true if Status is [Active].
	Active     bool           `json:"active"`
	Status     AgentStatus    `json:"status"`
	Region     string         `json:"region,omitempty"`
	Zone       string         `json:"zone,omitempty"`
	Attributes sdk.Attributes `json:"-"`
	// Maintenance is nil if none is known to be planned.
	Maintenance *Window `json:"maintenance,omitempty"`
	Amounts
}

// A Window is a time for which maintenance is planned.
type Window struct {
	// Start is the zero time if the dumps say only that maintenance is planned.
	Start time.Time `json:"start,omitzero"`
	// End is the zero time if no end is known.
	End time.Time `json:"end,omitzero"`
}

// String returns the likes of "from 2027-03-01 00:00 to 2027-03-01 02:00 UTC".
func (w Window) String() string {
	const layout = "2006-01-02 15:04"
	if w.Start.IsZero() {
		return "at a time that only the schedule gives"
	}
	if w.End.IsZero() {
		return "from " + w.Start.UTC().Format(layout) + " UTC, with no end"
	}
	return "from " + w.Start.UTC().Format(layout) + " to " + w.End.UTC().Format(layout) + " UTC"
}

// A FrameworkUsage is the figures of one framework.
type FrameworkUsage struct {
	ID     string   `json:"id"`
	Name   string   `json:"name"`
	Roles  []string `json:"roles"`
	Active bool     `json:"active"`
	// Tasks counts those that have not ended.
	Tasks   *int                    `json:"tasks"`
	Used    *sdk.ResourceQuantities `json:"used"`
	Offered *sdk.ResourceQuantities `json:"offered"`
}

// Summarize adds up what the dumps say. Unlike [New], it needs no agents, and it
// takes the figures as they stand: an agent that one dump lists twice earns a
// warning and counts twice. The same agent in several dumps counts once.
func Summarize(dumps ...*Dump) *Usage { return SummarizeAgents(nil, dumps...) }

// SummarizeAgents is [Summarize] for only the agents for which keep is true, or
// for all if keep is nil. Roles and frameworks then count only what they have on
// those agents, and figures that the dumps give only for the whole cluster are nil.
func SummarizeAgents(keep func(AgentUsage) bool, dumps ...*Dump) *Usage {
	d := combine(dumps)
	d.checkAgents("each row counts")
	u := &Usage{Kind: d.kind, RecoveredAgents: len(d.recovered), EventsLeft: d.eventsLeft, ByAgent: d.agentUsages()}
	if keep != nil {
		u.ByAgent = d.narrow(u.ByAgent, keep)
	}
	u.Agents = len(u.ByAgent)
	if d.says.has(saysAgents) {
		u.Amounts = d.clusterAmounts(u.ByAgent)
	}
	u.ByFramework = d.frameworkUsages()
	u.ByRole = d.roleUsages()
	u.Warnings = d.warnings.list()
	return u
}

func (d *Dump) agentUsages() []AgentUsage {
	tasks := d.taskLedger(func(task *holderRecord) string { return task.agent })
	rows := make([]AgentUsage, len(d.agents))
	for i, agent := range d.agents {
		row := &rows[i]
		*row = AgentUsage{
			ID: agent.id, Hostname: agent.hostname, Active: agent.state == Active, Status: agent.state,
			Region: agent.domain.Region, Zone: agent.domain.Zone, Attributes: agent.attributes,
			Amounts: Amounts{Total: agent.total.sums(), Used: agent.used.sums(), Offered: agent.offered.sums(), LiveTasks: tasks.get(agent.id)},
		}
		// If the ID is listed again, its tasks have been counted.
		delete(tasks, agent.id)
		if row.Used != nil {
			row.Free = pointer(row.Total.Sub(*row.Used))
		}
		if !agent.window.IsZero() || agent.scheduled {
			row.Maintenance = pointer(Window(agent.window))
		}
	}
	return rows
}

// narrow drops from d all that is not about the agents that are kept, and returns their rows.
func (d *Dump) narrow(rows []AgentUsage, keep func(AgentUsage) bool) []AgentUsage {
	keptRows := []AgentUsage{}
	var keptAgents []*agentRecord
	isKept := map[string]bool{}
	for i, row := range rows {
		if keep(row) {
			keptRows = append(keptRows, row)
			keptAgents = append(keptAgents, d.agents[i])
			isKept[row.ID] = true
		}
	}
	d.agents = keptAgents
	d.holders = slices.DeleteFunc(d.holders, func(h *holderRecord) bool { return !isKept[h.agent] })
	for i, framework := range d.frameworks {
		d.frameworks[i] = &frameworkRecord{Framework: framework.Framework, detail: framework.detail}
	}
	for i, role := range d.roles {
		d.roles[i] = roleRecord{name: role.name, weight: role.weight}
	}
	d.isNarrowed = true
	return keptRows
}

func (d *Dump) clusterAmounts(agents []AgentUsage) Amounts {
	silent := 0
	for i := range agents {
		if agents[i].Used == nil {
			silent++
		}
	}
	if 0 < silent && silent < len(agents) {
		d.warnings.add("%d of %d agents do not say what is used, so the cluster's use is unknown", silent, len(agents))
	}
	sum := sumOfAgents(agents)
	// This includes the tasks on agents that the dumps lack.
	sum.LiveTasks = d.taskLedger(func(*holderRecord) string { return "" }).get("")
	return sum
}

// taskLedger sums the live tasks by some key. It is nil if the dumps do not list tasks.
func (d *Dump) taskLedger(key func(*holderRecord) string) ledger {
	if !d.says.has(saysTasks) {
		return nil
	}
	sums := ledger{}
	for _, holder := range d.holders {
		if holder.kind == taskHolder {
			sums.add(key(holder), holder.resources.quantities)
		}
	}
	return sums
}

// sumOfAgents adds up some agents. A figure is nil if it is for any of them.
func sumOfAgents(agents []AgentUsage) Amounts {
	sumOf := func(figure func(*AgentUsage) *sdk.ResourceQuantities) *sdk.ResourceQuantities {
		var sum tally
		for i := range agents {
			amounts := figure(&agents[i])
			if amounts == nil {
				return nil
			}
			sum.add(*amounts)
		}
		return pointer(sum.total())
	}
	return Amounts{
		Total:     sumOf(func(a *AgentUsage) *sdk.ResourceQuantities { return a.Total }),
		Used:      sumOf(func(a *AgentUsage) *sdk.ResourceQuantities { return a.Used }),
		Free:      sumOf(func(a *AgentUsage) *sdk.ResourceQuantities { return a.Free }),
		Offered:   sumOf(func(a *AgentUsage) *sdk.ResourceQuantities { return a.Offered }),
		LiveTasks: sumOf(func(a *AgentUsage) *sdk.ResourceQuantities { return a.LiveTasks }),
	}
}

func (d *Dump) frameworkUsages() []FrameworkUsage {
	if !d.says.has(saysFrameworks) {
		return nil
	}
	held, offered, tasks := ledger{}, ledger{}, map[string]int{}
	for _, holder := range d.holders {
		if holder.kind == offerHolder {
			offered.add(holder.framework, holder.resources.quantities)
			continue
		}
		held.add(holder.framework, holder.resources.quantities)
		if holder.kind == taskHolder {
			tasks[holder.framework]++
		}
	}
	rows := make([]FrameworkUsage, len(d.frameworks))
	for i, f := range d.frameworks {
		row := FrameworkUsage{ID: f.ID, Name: f.Name, Roles: slices.Clone(f.Roles), Active: f.Active}
		row.Used = withEveryPort(f.used, *held.get(f.ID))
		row.Offered = withEveryPort(f.offered, *offered.get(f.ID))
		if d.says.has(saysTasks) {
			row.Tasks = pointer(tasks[f.ID])
			row.Offered = cmp.Or(row.Offered, offered.get(f.ID))
		}
		if d.says.has(saysTasks) || f.detail == fromAgent {
			row.Used = cmp.Or(row.Used, held.get(f.ID))
		}
		rows[i] = row
	}
	slices.SortStableFunc(rows, func(a, b FrameworkUsage) int { return cmp.Compare(a.Name, b.Name) })
	return rows
}

// withEveryPort corrects a framework's own figure, which has a port once however
// many agents it holds that port on. parts is the sum over its tasks or offers.
func withEveryPort(stated *listing, parts sdk.ResourceQuantities) *sdk.ResourceQuantities {
	if stated == nil {
		return nil
	}
	repeats := quantity.Item{Name: "ports", Amount: parts.Sub(stated.quantities).Thousandths("ports")}
	return pointer(stated.quantities.Add(sdk.ResourceQuantities(quantity.Of(repeats))))
}
