package simulation

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/allocator"
)

// A Simulation is a cluster that is being played out.
type Simulation struct {
	scenario  *Scenario
	allocator *allocator.Allocator
	random    *rand.Rand // nil without a seed
	agents    []string
	players   []*player
	byName    map[string]*player

	round      int
	launched   int
	lastChange int // the last round in which anything happened
	progress   func(Progress)
	history    *history // nil unless it is wanted
}

// New checks a scenario and sets up its cluster.
func New(scenario *Scenario) (*Simulation, error) {
	if err := scenario.check(); err != nil {
		return nil, err
	}
	s := &Simulation{scenario: scenario, byName: map[string]*player{}}
	// The clock stands still, so an offer that is of no use is never made again.
	options := allocator.Options{Now: func() time.Time { return time.Time{} }, FairnessExclude: scenario.FairnessExclude}
	if scenario.Seed != nil {
		s.random = rand.New(rand.NewPCG(*scenario.Seed, 0))
	}
	var err error
	if s.allocator, err = allocator.New(options); err != nil {
		return nil, err
	}
	for _, add := range []func() error{s.addRoles, s.addFrameworks, s.addAgents} {
		if err := add(); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (s *Simulation) addAgents() error {
	capabilities := sdk.AgentCapabilities{MultiRole: true, HierarchicalRole: true, ReservationRefinement: true}
	for i, group := range s.scenario.Agents {
		if group.Resources.IsEmpty() {
			return within("agents", i, group.Name, errors.New("it has no resources"))
		}
		info := &sdk.AgentInfo{Resources: group.Resources.Proto()}
		for range or(group.Count, 1) {
			id := strconv.Itoa(len(s.agents) + 1)
			info.Id, s.agents = &sdk.AgentID{Value: &id}, append(s.agents, id)
			if err := s.allocator.AddAgent(info, capabilities, nil); err != nil {
				return within("agents", i, group.Name, errors.Unwrap(err))
			}
		}
	}
	return nil
}

func (s *Simulation) addRoles() error {
	listed := map[string]bool{}
	for i, r := range s.scenario.Roles {
		err := s.allocator.SetWeight(r.Name, or(r.Weight, 1))
		if err == nil && (!r.Guarantees.IsEmpty() || !r.Limits.IsUnlimited()) {
			err = s.allocator.SetQuota(&pb.QuotaConfig{Role: &r.Name, Guarantees: r.Guarantees.Proto(), Limits: r.Limits.Proto()})
		}
		if err = errors.Unwrap(err); listed[r.Name] {
			err = errors.New("the role is listed twice")
		}
		if err != nil {
			return within("roles", i, r.Name, err)
		}
		listed[r.Name] = true
	}
	return nil
}

func (s *Simulation) addFrameworks() error {
	for i := range s.scenario.Frameworks {
		f := &s.scenario.Frameworks[i]
		if err := s.addFramework(f); err != nil {
			return within("frameworks", i, f.Name, err)
		}
	}
	return nil
}

// addFramework adds the players of one item, suppressed until they start. A
// player's minimum is its task, so that it is not offered what is too small.
func (s *Simulation) addFramework(f *Framework) error {
	role := cmp.Or(f.Role, "*")
	size, err := sizeOf(f.Task.Request)
	if err != nil {
		return err
	}
	capabilities, err := f.capabilities()
	if err != nil {
		return err
	}
	minimum := &pb.OfferFilters_MinAllocatableResources{Quantities: []*pb.OfferFilters_ResourceQuantities{{Quantities: size.Proto()}}}
	info := &pb.FrameworkInfo{Role: &role, Capabilities: capabilities, OfferFilters: map[string]*pb.OfferFilters{role: {MinAllocatableResources: minimum}}}
	for i := range or(f.Count, 1) {
		p := &player{Framework: f, name: f.Name, role: role, size: size}
		if or(f.Count, 1) > 1 {
			p.name = fmt.Sprintf("%s-%d", f.Name, i+1)
		}
		if info.Id = (&pb.FrameworkID{Value: &p.name}); s.byName[p.name] != nil {
			return fmt.Errorf("another framework is named %.80q", p.name)
		} else if err := s.allocator.AddFramework(info, role); err != nil {
			return errors.Unwrap(err)
		}
		s.players, s.byName[p.name] = append(s.players, p), p
	}
	return nil
}

// sizeOf returns the least that an offer must have for a task to fit.
func sizeOf(task sdk.Request) (sdk.ResourceQuantities, error) {
	amounts := map[string]float64{}
	for _, need := range task.Needs() {
		amounts[need.Name] += need.Amount // named members are left to the fit
	}
	return sdk.QuantitiesFromMap(amounts)
}

// capabilities returns those that are listed, and those that the task needs.
func (f *Framework) capabilities() ([]*pb.FrameworkInfo_Capability, error) {
	needs := f.Task.Needs()
	list := sdk.FrameworkCapabilities{
		ReservationRefinement: true,
		GPUResources:          slices.ContainsFunc(needs, func(n sdk.Need) bool { return n.Name == "gpus" }),
		RevocableResources:    slices.ContainsFunc(needs, func(n sdk.Need) bool { return n.Revocable }),
	}.Proto()
	for _, name := range f.Capabilities {
		t := pb.FrameworkInfo_Capability_Type(pb.FrameworkInfo_Capability_Type_value[name])
		if t == pb.FrameworkInfo_Capability_UNKNOWN {
			return nil, fmt.Errorf("%.80q is not a capability, as GPU_RESOURCES is", name)
		} else if t != pb.FrameworkInfo_Capability_MULTI_ROLE { // a player has one role
			list = append(list, &pb.FrameworkInfo_Capability{Type: &t})
		}
	}
	return list, nil
}
