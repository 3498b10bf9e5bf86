package cluster

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/allocator"
)

// New combines dumps of one cluster, of which at least one must list agents.
// Their order does not matter unless they disagree, which earns a warning. Of an
// agent that several describe, the fullest description counts.
func New(dumps ...*Dump) (*Cluster, error) {
	d := combine(dumps)
	if !d.says.has(saysAgents) {
		return nil, ErrNoAgents
	}
	d.checkAgents("only its first row counts")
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
	c.Gaps = d.gaps(c)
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
	flatItem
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
	windows := b.maintenanceWindows()
	agents := make([]Agent, 0, len(b.agents))
	built := make(map[string]bool, len(b.agents))
	for i, record := range b.agents {
		id := cmp.Or(record.key(), "agent-"+strconv.Itoa(i+1))
		if built[id] {
			if record.id == "" {
				b.warnings.add("%s is listed again; only its first row counts", record.label())
			}
			continue
		}
		built[id] = true
		b.agent = record
		agent := Agent{
			ID: id, Hostname: record.hostname, Attributes: record.attributes, Domain: record.domain,
			Unavailability: windows[record], Status: record.state, Total: b.total(record),
		}
		if record.capabilities != nil {
			agent.Capabilities = pointer(*record.capabilities)
		}
		b.attribute(&agent, record, holders[record.id])
		delete(holders, record.id)
		agents = append(agents, agent)
	}
	if len(holders) > 0 {
		b.warnings.add("left out the tasks, executors and offers on %s that the dumps do not list", counted(len(holders), "agent"))
	}
	slices.SortFunc(agents, func(x, y Agent) int { return cmp.Or(cmp.Compare(x.Hostname, y.Hostname), cmp.Compare(x.ID, y.ID)) })
	return agents
}

// total returns all that an agent has. Its stated total counts, and what the
// reservations leave of that is unreserved.
func (b *builder) total(record *agentRecord) sdk.Resources {
	parts := record.parts
	if record.total.isFull || parts == nil {
		return b.resources(record.total, "")
	}
	var reserved sdk.Resources
	for _, part := range parts.reserved {
		reserved = reserved.Add(b.resources(part.listing, part.role))
	}
	if sum := parts.sum(); sum != nil && sum.quantities.Equal(record.total.quantities) {
		return reserved.Add(b.resources(parts.unreserved, ""))
	}
	unreserved := b.resources(record.total, "")
	for resource := range reserved.All() {
		plain := sdk.Of(resource).ToUnreserved()
		if resource.Type() == pb.Value_SCALAR {
			// A flat total knows nothing of volumes or kinds of disk.
			plain = sdk.Of(b.resource(reservedItem{flatItem: flatItem{name: resource.Name(), amount: resource.Thousandths()}}))
		}
		unreserved = unreserved.Sub(plain)
	}
	return reserved.Add(unreserved)
}

// resources returns what a listing stands for. A flat one is reserved for role, unless that is empty.
func (b *builder) resources(l *listing, role string) sdk.Resources {
	if l.isFull {
		return l.full
	}
	if known, found := b.flatListings[l]; found && role == "" {
		return known
	}
	list := make([]sdk.Resource, 0, len(l.flat))
	for _, item := range l.flat {
		if item.amount > 0 {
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
		resource, err = item.resource(item.role)
		b.check(err)
		b.flatItems.remember(item, resource)
	}
	return resource
}
