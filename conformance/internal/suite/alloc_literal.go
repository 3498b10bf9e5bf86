package suite

// The literal allocator follows the rules word for word. It stores only what
// events say, and works out every sum and order afresh whenever it needs one.

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/allocator"
)

type allocLiteral struct {
	options    allocOptions
	shuffle    allocShuffle
	now        time.Duration
	agents     map[string]*allocAgent
	frameworks map[string]*allocFramework
	holdings   map[allocKey]allocHolding
	filters    []allocFilter
	quotas     map[string]*allocStep
	weights    map[string]float64
	counters   map[string]int // of nodes, self entries ("a/.") and members ("a f1")
}

type allocAgent struct {
	*allocStep // that added or last updated it
	total      sdk.Resources
	inactive   bool
}

type allocFramework struct {
	*allocStep // that added or last updated it
	suppressed map[string]bool
	inactive   bool
}

type allocKey struct{ framework, role, agent string }

// An allocHolding's resources are allocated to the role.
type allocHolding struct{ offered, launched sdk.Resources }

func (h allocHolding) all() sdk.Resources { return h.offered.Add(h.launched) }

type allocFilter struct {
	allocKey
	refused sdk.Resources
	until   time.Duration
}

var errAllocRefused = errors.New("the event is not valid")

func allocNewLiteral(o allocOptions, shuffle allocShuffle) *allocLiteral {
	return &allocLiteral{
		options: o, shuffle: shuffle, agents: map[string]*allocAgent{}, frameworks: map[string]*allocFramework{},
		holdings: map[allocKey]allocHolding{}, quotas: map[string]*allocStep{}, weights: map[string]float64{}, counters: map[string]int{},
	}
}

func (l *allocLiteral) run(s *allocStep) ([]allocator.Offer, error) {
	valid := true
	switch s.Op {
	case "allocate":
		if s.Agents == nil {
			return l.cycle(allocKeys(l.agents)), nil
		}
		valid = allocSubset(s.Agents, allocKeys(l.agents))
		if valid {
			return l.cycle(s.Agents), nil
		}
	case "advance":
		l.now += allocDuration(s.Seconds)
		l.dropFilters(func(f allocFilter) bool { return f.until <= l.now })
	case "set_weight":
		valid = s.Weight > 0
		if valid {
			l.weights[s.Role] = s.Weight
		}
	case "set_quota":
		valid = !strings.Contains(s.Role, "/") && s.Limits.Allows(s.Guarantees)
		if valid {
			l.quotas[s.Role] = s
		}
	case "launch", "add_shared", "recover", "apply":
		valid = l.holdingEvent(s)
	case "add_agent", "update_agent", "remove_agent", "activate_agent", "deactivate_agent", "apply_available":
		valid = l.agentEvent(s)
	default:
		valid = l.frameworkEvent(s)
	}
	l.syncCounters()
	if !valid {
		return nil, errAllocRefused
	}
	return nil, nil
}

func (l *allocLiteral) dropFilters(drop func(allocFilter) bool) {
	l.filters = slices.DeleteFunc(l.filters, drop)
}

func (l *allocLiteral) dropHoldings(drop func(allocKey) bool) {
	maps.DeleteFunc(l.holdings, func(k allocKey, _ allocHolding) bool { return drop(k) })
	l.dropFilters(func(f allocFilter) bool { return drop(f.allocKey) })
}

func (l *allocLiteral) agentEvent(s *allocStep) bool {
	g := l.agents[s.Agent]
	if (g == nil) != (s.Op == "add_agent") {
		return false
	}
	switch s.Op {
	case "add_agent":
		l.agents[s.Agent] = &allocAgent{allocStep: s, total: s.Resources.value()}
		for _, u := range s.Used {
			for role, r := range u.Resources.ByAllocationRole() {
				k := allocKey{u.Framework, role, s.Agent}
				l.holdings[k] = allocHolding{launched: l.holdings[k].launched.Add(r)}
			}
		}
		l.countHoldings(func(k allocKey) bool { return k.agent == s.Agent })
	case "update_agent":
		if !maps.Equal(g.Attributes, s.Attributes) {
			l.dropFilters(func(f allocFilter) bool { return f.agent == s.Agent })
		}
		g.allocStep = s
		if s.Resources != nil {
			g.total = s.Resources.value()
		}
	case "remove_agent":
		delete(l.agents, s.Agent)
		l.dropHoldings(func(k allocKey) bool { return k.agent == s.Agent })
	case "apply_available":
		free := l.free(s.Agent)
		after, err := free.Apply(s.Operations...)
		return err == nil && l.convert(s.Agent, free, after, sdk.Resources{})
	default:
		g.inactive = s.Op == "deactivate_agent"
	}
	return true
}

// convert changes an agent's total, unless a shared volume would go of which
// more than own is held.
func (l *allocLiteral) convert(agent string, before, after, own sdk.Resources) bool {
	var held sdk.Resources
	for k, h := range l.holdings {
		if k.agent == agent {
			held = held.Add(h.all().Shared().Unallocate())
		}
	}
	g, consumed := l.agents[agent], before.Sub(after)
	total := g.total.Sub(consumed).Add(after.Sub(before))
	for volume := range consumed.Shared().All() {
		if held.Count(volume) > own.Count(volume) {
			return false
		}
	}
	if !g.total.Contains(consumed) || !total.Quantities().Equal(g.total.Quantities()) {
		return false
	}
	g.total = total
	return true
}

// knows reports whether a framework has been added, or agents have reported it.
func (l *allocLiteral) knows(framework string) bool {
	for k := range l.holdings {
		if k.framework == framework {
			return true
		}
	}
	return l.frameworks[framework] != nil
}

func (l *allocLiteral) frameworkEvent(s *allocStep) bool {
	f, id := l.frameworks[s.Framework], s.Framework
	if s.Op == "remove_framework" && l.knows(id) {
		delete(l.frameworks, id)
		l.dropHoldings(func(k allocKey) bool { return k.framework == id })
		return true
	} else if (f == nil) != (s.Op == "add_framework") {
		return false
	}
	switch s.Op {
	case "add_framework", "update_framework":
		return l.subscribe(f, s)
	case "suppress", "revive":
		return l.suppress(f, s)
	}
	f.inactive = s.Op == "deactivate_framework"
	if f.inactive {
		l.dropFilters(func(x allocFilter) bool { return x.framework == id })
	}
	return true
}

func allocSubset(some, all []string) bool {
	return !slices.ContainsFunc(some, func(s string) bool { return !slices.Contains(all, s) })
}

func (l *allocLiteral) subscribe(old *allocFramework, s *allocStep) bool {
	if !allocSubset(s.Suppressed, s.Roles) || !s.has("MULTI_ROLE") && len(s.Roles) != 1 {
		return false
	}
	f := &allocFramework{s, map[string]bool{}, s.Active != nil && !*s.Active}
	for _, role := range s.Suppressed {
		f.suppressed[role] = true
	}
	if old == nil {
		l.frameworks[s.Framework] = f
		l.countHoldings(func(k allocKey) bool { return k.framework == s.Framework })
		return true
	}
	l.dropFilters(func(x allocFilter) bool {
		left := slices.Contains(old.Roles, x.role) && !slices.Contains(s.Roles, x.role)
		return x.framework == s.Framework && (left || old.suppressed[x.role] && !f.suppressed[x.role])
	})
	// For a moment it is in both the old roles and the new.
	old.allocStep = &allocStep{Roles: slices.Concat(old.Roles, s.Roles)}
	l.syncCounters()
	f.inactive, l.frameworks[s.Framework] = old.inactive, f
	return true
}

func (l *allocLiteral) suppress(f *allocFramework, s *allocStep) bool {
	roles := s.Roles
	if len(roles) == 0 {
		roles = f.Roles
	} else if !allocSubset(roles, f.Roles) {
		return false
	}
	for _, role := range roles {
		f.suppressed[role] = s.Op == "suppress"
		if s.Op == "revive" {
			l.dropFilters(func(x allocFilter) bool { return x.framework == s.Framework && x.role == role })
		}
	}
	return true
}

// applyAsMaster returns what a step's operations leave on offer and what they resize.
func (l *allocLiteral) applyAsMaster(s *allocStep) (after, resized sdk.Resources, accepted bool) {
	offer, err := sdk.NewOffer(s.Resources.value())
	if err != nil {
		return after, resized, false
	}
	checker := sdk.Checker{
		Volumes:   l.agents[s.Agent].total,
		Framework: sdk.FrameworkCapabilities{SharedResources: true},
		Agent:     sdk.AgentCapabilities{HierarchicalRole: true, ReservationRefinement: true, ResizeVolume: true},
	}
	converted, err := offer.Apply(s.Operations...)
	return converted.Resources(), converted.Resized(), err == nil && checker.Check(offer, s.Operations...) == nil
}

func (l *allocLiteral) holdingEvent(s *allocStep) bool {
	r := s.Resources.value()
	if l.agents[s.Agent] == nil || !l.knows(s.Framework) {
		return s.Op == "recover"
	}
	roles := allocKeys(r.ByAllocationRole())
	if len(roles) != 1 {
		_, _, accepted := l.applyAsMaster(s)
		return len(roles) == 0 && accepted
	}
	k := allocKey{s.Framework, roles[0], s.Agent}
	h := l.holdings[k]
	var valid bool
	switch {
	case s.Op == "launch":
		valid, h = h.offered.Contains(r), allocHolding{h.offered.Sub(r), h.launched.Add(r)}
	case s.Op == "add_shared":
		valid = r.Filter(func(v sdk.Resource) bool { return h.all().Shared().Count(v) == 0 }).IsEmpty()
		h.offered = h.offered.Add(r)
	case s.Op == "apply":
		after, resized, accepted := l.applyAsMaster(s)
		valid = accepted && h.offered.Contains(r) && l.convert(s.Agent, r.Unallocate(), after.Add(resized).Unallocate(), r.Unallocate())
		h.offered = h.offered.Sub(r).Add(after)
	case s.Allocated:
		valid, h.launched = h.launched.Contains(r), h.launched.Sub(r)
	default:
		valid, h.offered = h.offered.Contains(r), h.offered.Sub(r)
	}
	if !valid {
		return false
	}
	l.holdings[k] = h
	if h.all().IsEmpty() {
		delete(l.holdings, k)
	}
	if seconds := s.Refuse; seconds != 0 {
		if seconds < 0 {
			seconds = 5
		}
		seconds = max(min(seconds, 365*24*3600), l.options.Interval)
		l.filters = append(l.filters, allocFilter{k, r.Unallocate(), l.now + allocDuration(seconds)})
	}
	return true
}
