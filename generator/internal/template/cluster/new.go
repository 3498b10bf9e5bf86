package cluster

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/proto"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/allocator"
	"github.com/allot/allot/internal/wire/flat"
)

// New combines dumps of one cluster, of which at least one must list agents.
// Their order does not matter unless they disagree, which earns a warning. Of an
// agent that several describe, the fullest description counts, and what is free in
// that but not in another is in doubt. It is an error if they give a host two IDs.
func New(dumps ...*Dump) (*Cluster, error) {
	d := combine(dumps)
	if !d.says.has(saysAgents) {
		return nil, ErrNoAgents
	}
	if d.conflict != nil {
		return nil, fmt.Errorf("%w; fetch them together", d.conflict)
	}
	d.checkAgents("only what every row leaves free counts as free")
	b := &builder{Dump: d}
	c := &Cluster{Frameworks: b.buildFrameworks(), Roles: b.buildRoles(), Domain: d.settings.domain, Options: allocator.MesosDefaults()}
	if options := d.settings.options; options != nil {
		c.Options = *options
		c.Options.Minimum = slices.Clone(options.Minimum)
		c.Options.FairnessExclude = slices.Clone(options.FairnessExclude)
	}
	c.Agents = b.buildAgents()
	if b.err != nil {
		return nil, b.err
	}
	c.roleUse = d.roleUse()
	local := c.localDomain().Region
	c.regionUnknown = c.Domain.IsZero() && slices.ContainsFunc(c.Agents, func(a Agent) bool { return a.Domain.Region != "" && a.Domain.Region != local })
	if err := b.checkChanges(c); err != nil {
		return nil, err
	}
	c.Gaps = append(d.gaps(c), d.changeGaps(c)...)
	c.Warnings = d.warnings.list()
	return c, nil
}

// A builder turns the records of a combined dump into a Cluster.
type builder struct {
	*Dump
	// err is the first fault. What is built after it does not matter.
	err error
	// agent is the one that is being built, for errors.
	agent *agentRecord

	flatListings memo[*listing, sdk.Resources]
	flatItems    memo[reservedItem, sdk.Resource]
}

type reservedItem struct {
	flat.Item
	role string
}

func (b *builder) check(err error) {
	if err != nil && b.err == nil {
		b.err = fmt.Errorf("%s: %w", b.agent.label(), err)
	}
}

func (b *builder) buildFrameworks() []Framework {
	// A summary does not give a framework's roles, but a list of roles gives their frameworks.
	listedUnder := map[string][]string{}
	for _, role := range b.roles {
		for _, id := range role.frameworks {
			listedUnder[id] = append(listedUnder[id], role.name)
		}
	}
	var frameworks []Framework
	built := map[string]bool{}
	for _, record := range b.frameworks {
		f := record.Framework
		if built[f.ID] {
			b.warnings.add("framework %.80s is listed again; only its first row counts", f.ID)
			continue
		}
		built[f.ID] = true
		if len(f.Roles) == 0 {
			f.Roles = listedUnder[f.ID]
		}
		f.Roles = slices.Compact(slices.Sorted(slices.Values(f.Roles)))
		for _, role := range f.Roles {
			if slices.Contains(b.suppressed[f.ID], role) {
				f.Suppressed = append(f.Suppressed, role)
			}
		}
		f.OfferFilters = f.Info().OfferFilters
		f.OfferConstraints = proto.CloneOf(f.OfferConstraints)
		frameworks = append(frameworks, f)
	}
	slices.SortFunc(frameworks, func(x, y Framework) int { return cmp.Or(cmp.Compare(x.Name, y.Name), cmp.Compare(x.ID, y.ID)) })
	return frameworks
}

func (b *builder) buildRoles() []Role {
	byName := map[string]Role{}
	for _, record := range b.roles {
		role := Role{Name: record.name, Weight: 1}
		if record.weight != nil {
			role.Weight = *record.weight
		}
		if record.quota != nil {
			role.Guarantees, role.Limits = record.quota.guarantees, record.quota.limits
		}
		if role.HasQuota() && isNested(role.Name) {
			b.warnings.add("Mesos enforces quota only on top-level roles, so that of %.80s counts only with nested quota", role.Name)
		}
		byName[role.Name] = role
	}
	return sortedRoles(byName)
}

func sortedRoles(byName map[string]Role) []Role {
	return slices.SortedFunc(maps.Values(byName), func(x, y Role) int { return cmp.Compare(x.Name, y.Name) })
}

func isNested(role string) bool { return strings.Contains(role, "/") }

func (b *builder) buildAgents() []Agent {
	holders := map[string][]*holderRecord{}
	for _, holder := range b.holders {
		holders[holder.agent] = append(holders[holder.agent], holder)
	}
	records := b.distinctAgents()
	agents := make([]Agent, len(records))
	for i, record := range records {
		b.agent = record
		agents[i] = Agent{
			ID: cmp.Or(record.key(), "agent-"+strconv.Itoa(i+1)), Hostname: record.hostname, Attributes: record.attributes, Domain: record.domain,
			Unavailability: record.window, Scheduled: record.scheduled, Status: record.state,
			Total: b.total(record), DetailsUnknown: !record.hasFullTotal(), mayBeGone: record.mayBeGone && record.used != nil,
		}
		if record.capabilities != nil {
			agents[i].Capabilities = pointer(*record.capabilities)
		}
		b.attribute(&agents[i], record, holders[record.id])
		delete(holders, record.id)
	}
	b.doubtUnseenUse(agents, records)
	if len(holders) > 0 {
		b.warnings.add("left out the tasks, executors and offers on %s that the dumps do not list", counted(len(holders), "agent"))
	}
	slices.SortFunc(agents, func(x, y Agent) int { return cmp.Or(cmp.Compare(x.Hostname, y.Hostname), cmp.Compare(x.ID, y.ID)) })
	return agents
}

// distinctAgents merges the rows that are about one agent. Those have one ID, or are
// both active at one address, where only one agent can listen.
func (b *builder) distinctAgents() []*agentRecord {
	var distinct []*agentRecord
	byKey := make(map[string]int, len(b.agents))
	byAddress := make(map[[3]string]int, len(b.agents))
	for _, record := range b.agents {
		address := [3]string{record.hostname, record.pid, record.port}
		listens := record.hostname != "" && record.state == Active
		at, isRepeated := byKey[record.key()]
		if !isRepeated && listens {
			at, isRepeated = byAddress[address]
		}
		if isRepeated && record.key() != "" {
			if record.id == "" || record.id != distinct[at].id {
				b.warnings.add("the host %.80s is listed again; only what every row leaves free counts as free", record.hostname)
			}
			distinct[at].absorb(record)
			continue
		}
		byKey[record.key()] = len(distinct)
		if listens {
			byAddress[address] = len(distinct)
		}
		distinct = append(distinct, record)
	}
	return distinct
}

// total returns all that an agent has. Its stated total counts. What its parts leave
// of that is hidden, or unreserved if the dump does not say what is.
func (b *builder) total(record *agentRecord) sdk.Resources {
	parts := record.parts
	if record.total.isFull || parts == nil {
		return b.resources(record.total, "")
	}
	var all sum
	for _, part := range parts.reserved {
		all.add(b.resources(part.listing, part.role))
	}
	reserved := all.total()
	stated := parts.sum()
	if stated != nil && stated.quantities.Equal(record.total.quantities) {
		return reserved.Add(b.resources(parts.unreserved, ""))
	}
	rest := b.resources(record.total, "").Sub(flatten(reserved))
	if stated == nil {
		return reserved.Add(rest)
	}
	unreserved := b.resources(parts.unreserved, "")
	if !rest.Contains(flatten(unreserved)) {
		unreserved = within(flatten(unreserved), rest)
	}
	hidden, err := rest.Sub(flatten(unreserved)).PushReservation(sdk.StaticReservation(HiddenRole))
	b.check(err)
	return reserved.Add(unreserved).Add(hidden)
}

// resources returns what a listing stands for. A flat one is reserved for role, unless that is empty.
func (b *builder) resources(l *listing, role string) sdk.Resources {
	if l.isFull {
		return l.full
	}
	if known, found := b.flatListings[l]; found && role == "" {
		return known
	}
	list := make([]sdk.Resource, 0, len(l.items))
	for _, item := range l.items {
		if item.Amount > 0 {
			list = append(list, b.resource(reservedItem{item, role}))
		}
	}
	resources := sdk.Of(list...)
	if role == "" {
		b.flatListings.remember(l, resources)
	}
	return resources
}

func (b *builder) resource(item reservedItem) sdk.Resource {
	resource, found := b.flatItems[item]
	if !found {
		var err error
		resource, err = itemResource(item.Item, item.role)
		b.check(err)
		b.flatItems.remember(item, resource)
	}
	return resource
}
