package allocator

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
)

// An agent starts with the fields that a cycle reads.
type agent struct {
	id string
	*inventory
	free sdk.Resources
	// quiet is 1 + the era in which a cycle found that no seat could take any
	// of free, whatever the quota. It is 0 once free or a filter has changed.
	quiet     uint64
	barriers  barriers
	inactive  bool
	removed   bool
	untouched bool // all of the total is free
	// overcommitted says that more is held than the total has, so that what is
	// given back is not always free again.
	overcommitted bool
	filtered      bool // it may have filters
	holdings      holdings
	expiry        time.Time // no filter expires before this
	// shared has, for each role, the copies of shared volumes that it pays for.
	shared map[string]sdk.Resources
	traits
}

// traits is what an agent says about itself, but for its resources.
type traits struct {
	capabilities sdk.AgentCapabilities
	remote       bool
	attributes   string // the same for the same attributes in any order
}

// AddAgent adds an active agent, whose total is the resources in info. It may
// have at most 10^12 of any scalar.
//
// used is what tasks there use already, by framework ID, and may be nil. A
// framework need not have been added: what it uses is then not free, and counts
// toward shares and quota once it is added.
func (a *Allocator) AddAgent(info *sdk.AgentInfo, capabilities sdk.AgentCapabilities, used map[string]sdk.Resources) error {
	id := info.GetId().GetValue()
	return failed("add agent", id, a.addAgent(id, info, capabilities, used))
}

func (a *Allocator) addAgent(id string, info *sdk.AgentInfo, capabilities sdk.AgentCapabilities, used map[string]sdk.Resources) error {
	if id == "" {
		return errNoID
	} else if a.agents[id] != nil {
		return ErrExists
	}
	total, err := sdk.FromProto(info.Resources...)
	if err != nil {
		return err
	}
	inv, err := a.inventoryOf(total)
	if err != nil {
		return err
	}
	traits, err := a.traitsOf(info, capabilities)
	if err = errors.Join(err, a.checkTotal(noInventory, inv), checkUsed(used)); err != nil {
		return err
	}

	g := &agent{id: id, inventory: noInventory, traits: traits}
	put(&a.agents, id, g)
	a.roster.add(g)
	for _, framework := range sortedKeys(used) {
		a.adopt(g, framework, used[framework])
	}
	a.restock(g, inv)
	return nil
}

func (a *Allocator) traitsOf(info *sdk.AgentInfo, capabilities sdk.AgentCapabilities) (traits, error) {
	region := info.GetDomain().GetFaultDomain().GetRegion().GetName()
	attributes, err := fingerprint(info.Attributes)
	return traits{capabilities, region != "" && region != a.options.Region, attributes}, err
}

func fingerprint(attributes []*pb.Attribute) (string, error) {
	parts := make([]string, len(attributes))
	for i, attribute := range attributes {
		data, err := proto.MarshalOptions{Deterministic: true}.Marshal(attribute)
		if err != nil {
			return "", fmt.Errorf("attributes[%d]: %w", i, err)
		}
		parts[i] = fmt.Sprintf("%d:%s", len(data), data)
	}
	slices.Sort(parts)
	return strings.Join(parts, ""), nil
}

// UpdateAgent replaces an agent's capabilities, region and attributes. If the
// attributes have changed, other than in order, every filter on it is dropped.
//
// The total stays, since the resources in info know nothing of reservations
// and volumes made since. [Allocator.SetAgentTotal] changes it.
func (a *Allocator) UpdateAgent(info *sdk.AgentInfo, capabilities sdk.AgentCapabilities) error {
	g, err := a.agent(info.GetId().GetValue())
	if err != nil {
		return err
	}
	traits, err := a.traitsOf(info, capabilities)
	if err != nil {
		return failed("update agent", g.id, err)
	}
	if traits.attributes != g.attributes {
		a.dropFilters(g.holdings.list)
	}
	g.traits, g.quiet = traits, 0
	g.barriers = a.barriersOf(g)
	return nil
}

// SetAgentTotal replaces an agent's total, as when its revocable resources
// change. What frameworks hold stays, even if that is more than the new total.
func (a *Allocator) SetAgentTotal(agent string, total sdk.Resources) error {
	g, err := a.agent(agent)
	if err != nil {
		return err
	}
	inv, err := a.inventoryOf(total)
	if err == nil {
		err = a.checkTotal(g.inventory, inv)
	}
	if err != nil {
		return failed("set total of agent", agent, err)
	}
	a.restock(g, inv)
	return nil
}

// RemoveAgent forgets an agent, with all holdings and filters on it.
func (a *Allocator) RemoveAgent(agent string) error {
	g, err := a.agent(agent)
	if err != nil {
		return err
	}
	for _, h := range slices.Clone(g.holdings.list) {
		a.discard(h)
	}
	a.restock(g, noInventory)
	delete(a.agents, agent)
	a.roster.remove(g)
	return nil
}

// DeactivateAgent stops offers from an agent. It still counts in the total.
func (a *Allocator) DeactivateAgent(agent string) error { return a.setAgentInactive(agent, true) }

// ActivateAgent resumes offers from an agent.
func (a *Allocator) ActivateAgent(agent string) error { return a.setAgentInactive(agent, false) }

func (a *Allocator) setAgentInactive(id string, inactive bool) error {
	g, err := a.agent(id)
	if err == nil {
		g.inactive = inactive
	}
	return err
}

func (a *Allocator) agent(id string) (*agent, error) {
	if g := a.agents[id]; g != nil {
		return g, nil
	}
	return nil, notFound("agent", id)
}
