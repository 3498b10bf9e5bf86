package suite

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/allocator"
	"github.com/allot/allot/sdk/v1/sdktest"
)

// An allocMachine sends the same events, valid or not, to both allocators.
type allocMachine struct {
	fast    *allocFast
	literal *allocLiteral
	// agents and frameworks are the IDs to draw, not all of which are in use.
	agents, frameworks []string
	// shrunk has the agents whose total was replaced, so that more may be held than it has.
	shrunk map[string]bool
}

// CheckAllocatorStateMachine holds the allocator to the literal one, and to its
// invariants, through random histories.
func CheckAllocatorStateMachine(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := allocNewMachine(t, allocPick(t, "agents", 1, 3, 6, 16), allocPick(t, "frameworks", 3, 6, 12))
		t.Repeat(map[string]func(*rapid.T){
			"allocate": m.allocate, "allocate and decline": m.allocateAndDecline, "decline": m.decline, "use": m.use,
			"apply": m.apply, "apply to free": m.applyToFree, "advance": m.advance,
			"agent": m.changeAgent, "framework": m.changeFramework, "role": m.changeRole, "": m.agree,
		})
		m.allocate(t)
	})
}

func allocNewMachine(t *rapid.T, agents, frameworks int) *allocMachine {
	options, seed := allocDrawOptions(t), rapid.Uint64().Draw(t, "seed")
	shuffle := func() allocShuffle { return rand.New(rand.NewPCG(seed, 0)).Shuffle }
	m := &allocMachine{fast: allocNewFast(t, options, shuffle()), literal: allocNewLiteral(options, shuffle()), shrunk: map[string]bool{}}
	for i := range frameworks + 1 {
		m.frameworks = append(m.frameworks, fmt.Sprint("f", i))
		if i > 0 {
			m.do(t, allocDrawFramework(t, "add_framework", m.frameworks[i]))
		}
	}
	for i := range agents + 1 {
		m.agents = append(m.agents, fmt.Sprint("n", i))
		if i > 0 {
			m.addAgent(t, m.agents[i])
		}
	}
	for range rapid.IntRange(0, 4).Draw(t, "quotas") {
		m.do(t, allocDrawQuota(t))
	}
	return m
}

func (m *allocMachine) do(t *rapid.T, s *allocStep) []allocator.Offer {
	want, wantErr := m.literal.run(s)
	got, err := m.fast.run(s)
	if (err == nil) != (wantErr == nil) {
		t.Fatalf("%+v: error %v, want %v", *s, err, wantErr)
	}
	if !slices.EqualFunc(want, got, func(a, b allocator.Offer) bool {
		return a.Framework == b.Framework && a.Role == b.Role && a.Agent == b.Agent && a.Resources.Equal(b.Resources)
	}) {
		t.Fatalf("offers are\n%v\nwant\n%v", got, want)
	}
	return got
}

func (m *allocMachine) allocate(t *rapid.T) {
	for range 4 {
		m.explain(t, allocPick(t, "framework", m.frameworks...), allocPick(t, "agent", m.agents...))
	}
	s := &allocStep{Op: "allocate"}
	if allocOneIn(t, "some agents", 4) {
		s.Agents = allocSome(t, "agents", 3, m.agents...)
	}
	m.do(t, s)
}

func allocDrawRefusal(t *rapid.T) float64 { return allocPick(t, "refuse", 0, 30, 0.5, -1, 1e9) }

func (m *allocMachine) allocateAndDecline(t *rapid.T) {
	refuse := allocDrawRefusal(t)
	for range rapid.IntRange(1, 3).Draw(t, "cycles") {
		for _, o := range m.do(t, &allocStep{Op: "allocate"}) {
			m.do(t, &allocStep{Op: "recover", Framework: o.Framework, Agent: o.Agent, Resources: &allocResources{o.Resources}, Refuse: refuse})
		}
	}
}

// onHolding returns a step about some holding, and that holding.
func (m *allocMachine) onHolding(t *rapid.T, op string) (*allocStep, allocator.Holding) {
	var all []allocator.Holding
	for _, id := range allocKeys(m.literal.agents) {
		all = append(all, ok(m.fast.Agent(id))(t).Holdings...)
	}
	if len(all) == 0 {
		t.Skip("nothing is held")
	}
	h := allocPick(t, "holding", all...)
	s := &allocStep{Op: op, Framework: h.Framework, Agent: h.Agent}
	if allocOneIn(t, "wrong framework", 12) {
		s.Framework = allocPick(t, "framework", m.frameworks...)
	}
	return s, h
}

func (m *allocMachine) decline(t *rapid.T) {
	s, h := m.onHolding(t, "recover")
	r := h.Offered
	s.Allocated = h.Offered.IsEmpty() || allocOneIn(t, "release", 4)
	if s.Allocated {
		r = h.Launched
	} else if m.literal.frameworks[s.Framework] != nil {
		s.Refuse = allocDrawRefusal(t)
	}
	s.Resources = &allocResources{r}
	if rapid.Bool().Draw(t, "in part") {
		s.Resources.Resources = sdktest.PartOf(r.Add(h.Launched)).Draw(t, "part")
	}
	m.do(t, s)
}

func (m *allocMachine) use(t *rapid.T) {
	s, h := m.onHolding(t, "launch")
	s.Resources = &allocResources{sdktest.PartOf(h.Offered).Draw(t, "part")}
	if volumes := h.Offered.Add(h.Launched).PersistentVolumes(); !volumes.IsEmpty() && rapid.Bool().Draw(t, "copy") {
		s.Op, s.Resources.Resources = "add_shared", volumes
	}
	m.do(t, s)
}

// allocDrawOperations favours those on volumes.
func allocDrawOperations(t *rapid.T, r sdk.Resources) (ops allocOperations) {
	for range rapid.IntRange(1, 2).Draw(t, "operations") {
		about := r
		if disks := r.Named("disk"); !disks.IsEmpty() && !allocOneIn(t, "any", 4) {
			about = disks
		}
		ops = append(ops, sdktest.Operation(about).Draw(t, "operation"))
		r, _ = r.Apply(ops[len(ops)-1])
	}
	return ops
}

func (m *allocMachine) apply(t *rapid.T) {
	s, h := m.onHolding(t, "apply")
	s.Resources, s.Operations = &allocResources{h.Offered}, allocDrawOperations(t, h.Offered)
	m.do(t, s)
}

func (m *allocMachine) applyToFree(t *rapid.T) {
	id := allocPick(t, "agent", m.agents...)
	status, _ := m.fast.Agent(id)
	m.do(t, &allocStep{Op: "apply_available", Agent: id, Operations: allocDrawOperations(t, allocPick(t, "about", status.Free, status.Total))})
}

func (m *allocMachine) advance(t *rapid.T) {
	m.do(t, &allocStep{Op: "advance", Seconds: allocPick(t, "seconds", 0.5, 1, 5, 10, 30, 365*24*3600)})
}

func (m *allocMachine) addAgent(t *rapid.T, id string) {
	s := allocDrawAgent(t, "add_agent", id)
	for left := s.Resources.value(); len(s.Used) < 3 && allocOneIn(t, "used", 4); {
		part := sdktest.PartOf(left).Draw(t, "part")
		left = left.Sub(part.NonShared())
		used := ok(part.Allocate(allocPick(t, "role", allocRoles...)))(t)
		s.Used = append(s.Used, allocOffer{Framework: allocPick(t, "framework", "f0", "f1", "f2"), Resources: allocResources{used}})
	}
	m.do(t, s)
}

func (m *allocMachine) changeAgent(t *rapid.T) {
	id := allocPick(t, "agent", m.agents...)
	switch op := allocPick(t, "op", "update_agent", "add_agent", "remove_agent", "activate_agent", "deactivate_agent"); {
	case op == "add_agent" || m.literal.agents[id] == nil && !allocOneIn(t, "unknown", 4):
		m.addAgent(t, id)
	case op == "update_agent":
		s := allocDrawAgent(t, op, id)
		m.shrunk[id] = m.shrunk[id] || s.Resources != nil
		m.do(t, s)
	default:
		m.do(t, &allocStep{Op: op, Agent: id})
	}
}

func (m *allocMachine) changeFramework(t *rapid.T) {
	id := allocPick(t, "framework", m.frameworks...)
	op := allocPick(t, "op", "update_framework", "revive", "suppress", "remove_framework", "activate_framework", "deactivate_framework", "add_framework")
	if m.literal.frameworks[id] == nil && !allocOneIn(t, "unknown", 4) {
		op = "add_framework"
	}
	if op == "add_framework" || op == "update_framework" {
		m.do(t, allocDrawFramework(t, op, id))
	} else {
		m.do(t, &allocStep{Op: op, Framework: id, Roles: allocSome(t, "roles", 1, allocRoles...)})
	}
}

func (m *allocMachine) changeRole(t *rapid.T) {
	if rapid.Bool().Draw(t, "quota") {
		m.do(t, allocDrawQuota(t))
	} else {
		m.do(t, &allocStep{Op: "set_weight", Role: allocPick(t, "role", allocRoles...), Weight: allocPick(t, "weight", 2, 0.5, 1, 3, 0)})
	}
}
