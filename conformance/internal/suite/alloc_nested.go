package suite

import (
	"fmt"
	"maps"
	"path"
	"testing"

	"pgregory.net/rapid"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/allocator"
)

var (
	nestedRoles = []string{"eng", "eng/a", "eng/b", "eng/a/ci", "eng/a/web", "ops", "ops/db"}
	nestedNames = []string{"cpus", "mem"}
)

// A nestedModel has the laws of nested quota for one resource, in whole units. It
// finds what a role may be granted by trying one unit after another.
type nestedModel struct {
	// guarantees and limits are by role. A role that is not in limits has none.
	guarantees, limits map[string]int
	// own is what a role holds or has reserved, without the roles below it.
	own  map[string]int
	free int
}

func (m nestedModel) consumed(role string) int {
	sum := 0
	for other, amount := range m.own {
		if allocWithin(other, role) {
			sum += amount
		}
	}
	return sum
}

// nestedSumBelow adds up a figure over the children of a role, or of "." for the cluster.
func nestedSumBelow(parent string, figure func(role string) int) int {
	sum := 0
	for _, role := range nestedRoles {
		if path.Dir(role) == parent {
			sum += figure(role)
		}
	}
	return sum
}

func (m nestedModel) need(role string) int {
	return max(0, m.guarantees[role]-m.consumed(role), nestedSumBelow(role, m.need))
}

func (m nestedModel) isValid() bool {
	for _, role := range nestedRoles {
		if nestedSumBelow(role, func(child string) int { return m.guarantees[child] }) > m.guarantees[role] {
			return false
		}
		limit, limited := m.limits[role]
		if limited && m.guarantees[role] > limit {
			return false
		}
		for above, outer := range m.limits {
			if limited && allocWithin(role, above) && limit > outer {
				return false
			}
		}
	}
	return true
}

func (m nestedModel) after(role string, granted int) nestedModel {
	m.own = maps.Clone(m.own)
	m.own[role] += granted
	m.free -= granted
	return m
}

// mayBecome reports whether grants that lead to another state pass no limit, and put
// no guarantee further out of reach.
func (m nestedModel) mayBecome(next nestedModel) bool {
	for role, limit := range m.limits {
		if next.consumed(role) > max(limit, m.consumed(role)) {
			return false
		}
		if next.need(role)+next.consumed(role) > max(limit, m.need(role)+m.consumed(role)) {
			return false
		}
	}
	return nestedSumBelow(".", next.need)-next.free <= max(0, nestedSumBelow(".", m.need)-m.free)
}

// most returns the largest grant that the laws allow a role.
func (m nestedModel) most(role string) int {
	granted := 0
	for granted < m.free && m.mayBecome(m.after(role, granted+1)) {
		granted++
	}
	return granted
}

// A nestedMachine has one framework in each role, named as the role is.
type nestedMachine struct {
	allocator *allocator.Allocator
	models    map[string]nestedModel
	agents    int
	held      []allocator.Offer
}

// CheckNestedQuotaStateMachine holds nested quota to its laws through random histories.
func CheckNestedQuotaStateMachine(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := &nestedMachine{allocator: ok(allocator.New(allocator.Options{NestedQuota: true}))(t), models: map[string]nestedModel{}}
		for _, name := range nestedNames {
			m.models[name] = nestedModel{guarantees: map[string]int{}, limits: map[string]int{}, own: map[string]int{}}
		}
		for _, role := range nestedRoles {
			step := allocStep{Framework: role, Roles: []string{role}, Capabilities: []string{"MULTI_ROLE"}}
			ok(0, m.allocator.AddFramework(step.frameworkInfo(), role))(t)
		}
		m.addAgent(t)
		m.setQuotaTree(t)
		t.Repeat(map[string]func(*rapid.T){
			"add agent": m.addAgent, "set one quota": m.setOneQuota, "set all quota": m.setQuotaTree,
			"allocate": m.allocate, "recover": m.recover, "": m.agree,
		})
	})
}

func (m *nestedMachine) addAgent(t *rapid.T) {
	if m.agents == 4 {
		t.Skip("a larger cluster would leave nothing to hold back")
	}
	m.agents++
	var total sdk.Resources
	for _, name := range nestedNames {
		model := m.models[name]
		plain := rapid.IntRange(1, 8).Draw(t, name)
		model.free += plain
		total = total.Add(sdk.MustParse(fmt.Sprintf("%s:%d", name, plain)))
		if allocOneIn(t, "reserved", 4) {
			owner := allocPick(t, "owner", nestedRoles...)
			model.own[owner] += 2
			total = total.Add(sdk.MustParse(fmt.Sprintf("%s(%s):2", name, owner)))
		}
		m.models[name] = model
	}
	step := allocStep{Agent: fmt.Sprint("n", m.agents), Resources: &allocResources{total}, Capabilities: []string{"MULTI_ROLE", "HIERARCHICAL_ROLE"}}
	info, capabilities := step.agentInfo()
	ok(0, m.allocator.AddAgent(info, capabilities, nil))(t)
}

// setOneQuota proposes any quota at all for one role.
func (m *nestedMachine) setOneQuota(t *rapid.T) {
	role := allocPick(t, "role", nestedRoles...)
	m.propose(t, []string{role}, func(model nestedModel) {
		model.guarantees[role] = allocPick(t, "guarantee", 0, 1, 3, 6)
		delete(model.limits, role)
		if rapid.Bool().Draw(t, "limited") {
			model.limits[role] = allocPick(t, "limit", 0, 2, 6, 9)
		}
	})
}

// setQuotaTree proposes quota for all roles that is built to be valid.
func (m *nestedMachine) setQuotaTree(t *rapid.T) {
	m.propose(t, nestedRoles, func(model nestedModel) {
		clear(model.limits)
		unpromised, ceiling := map[string]int{}, map[string]int{".": 14}
		for _, role := range nestedRoles {
			parent := path.Dir(role)
			unpromised["."] = 10
			guarantee := rapid.IntRange(0, unpromised[parent]).Draw(t, "guarantee")
			model.guarantees[role] = guarantee
			unpromised[parent] -= guarantee
			unpromised[role] = guarantee
			ceiling[role] = ceiling[parent]
			if rapid.Bool().Draw(t, "limited") {
				ceiling[role] = rapid.IntRange(guarantee, ceiling[parent]).Draw(t, "limit")
				model.limits[role] = ceiling[role]
			}
		}
	})
}

// propose edits the quota of some roles, and wants the allocator to take it just if it is valid.
func (m *nestedMachine) propose(t *rapid.T, roles []string, edit func(nestedModel)) {
	proposed, valid := map[string]nestedModel{}, true
	for _, name := range nestedNames {
		model := m.models[name]
		model.guarantees, model.limits = maps.Clone(model.guarantees), maps.Clone(model.limits)
		edit(model)
		proposed[name] = model
		valid = valid && model.isValid()
	}
	var configs []*pb.QuotaConfig
	for _, role := range rapid.Permutation(roles).Draw(t, "order") {
		var guarantees, limits string
		for _, name := range nestedNames {
			guarantees += fmt.Sprintf("%s:%d;", name, proposed[name].guarantees[role])
			if limit, limited := proposed[name].limits[role]; limited {
				limits += fmt.Sprintf("%s:%d;", name, limit)
			}
		}
		configs = append(configs, &pb.QuotaConfig{
			Role: &role, Guarantees: sdk.MustParseQuantities(guarantees).Proto(), Limits: sdk.MustParseLimits(limits).Proto(),
		})
	}
	if err := m.allocator.SetQuotas(configs...); (err == nil) != valid {
		t.Fatalf("%v: the error is %v, and the model says valid: %v", configs, err, valid)
	}
	if valid {
		m.models = proposed
	}
}

// allocate runs a cycle for some roles. Each offer must be lawful, and afterwards
// none of those roles may be able to take any more.
func (m *nestedMachine) allocate(t *rapid.T) {
	asking := allocSome(t, "asking", 3, nestedRoles...)
	for _, role := range asking {
		ok(0, m.allocator.Revive(role))(t)
	}
	before := maps.Clone(m.models)
	for _, offer := range m.allocator.Allocate() {
		m.record(offer, +1)
		m.held = append(m.held, offer)
	}
	for _, name := range nestedNames {
		if !before[name].mayBecome(m.models[name]) {
			t.Fatalf("%s went from %+v to %+v", name, before[name], m.models[name])
		}
		for _, role := range asking {
			if more := m.models[name].most(role); more > 0 {
				t.Fatalf("%s could have had %d more %s in %+v", role, more, name, m.models[name])
			}
		}
	}
	for _, role := range asking {
		ok(0, m.allocator.Suppress(role))(t)
	}
}

func (m *nestedMachine) record(offer allocator.Offer, sign int) {
	plain := offer.Resources.Unreserved().Quantities()
	for _, name := range nestedNames {
		m.models[name] = m.models[name].after(offer.Role, sign*int(plain.Get(name)))
	}
}

func (m *nestedMachine) recover(t *rapid.T) {
	if len(m.held) == 0 {
		t.Skip("nothing is held")
	}
	offer := m.held[0]
	m.held = m.held[1:]
	ok(0, m.allocator.Decline(offer.Framework, offer.Agent, offer.Resources, 0))(t)
	m.record(offer, -1)
}

func (m *nestedMachine) agree(t *rapid.T) {
	for _, name := range nestedNames {
		model := m.models[name]
		for _, role := range nestedRoles {
			status := ok(m.allocator.Role(role))(t)
			got := [3]int{int(status.Guarantees.Get(name)), int(status.Consumed.Get(name)), int(status.Unmet.Get(name))}
			if want := [3]int{model.guarantees[role], model.consumed(role), model.need(role)}; got != want {
				t.Fatalf("the guarantee, consumption and need of %s in %s are %v, want %v", name, role, got, want)
			}
		}
		headroom := m.allocator.Headroom()
		got := [2]int{int(headroom.Unmet.Get(name)), int(headroom.Free.Get(name))}
		if want := [2]int{nestedSumBelow(".", model.need), model.free}; got != want {
			t.Fatalf("the cluster's need and free %s are %v, want %v", name, got, want)
		}
	}
}
