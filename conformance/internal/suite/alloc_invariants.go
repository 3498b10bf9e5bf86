package suite

import (
	"slices"
	"strings"

	"pgregory.net/rapid"

	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/allocator"
)

// agree compares all that the allocator reports with the literal one, which
// also shows that a refused event has changed nothing.
func (m *allocMachine) agree(t *rapid.T) {
	holdings := 0
	for id, g := range m.literal.agents {
		status := ok(m.fast.Agent(id))(t)
		if status.Active == g.inactive || !status.Total.Equal(g.total) || !status.Free.Equal(m.literal.free(id)) {
			t.Fatalf("%s is %+v, want total %v, free %v, inactive %v", id, status, g.total, m.literal.free(id), g.inactive)
		}
		for _, h := range status.Holdings {
			want := m.literal.holdings[allocKey{h.Framework, h.Role, h.Agent}]
			if !h.Offered.Equal(want.offered) || !h.Launched.Equal(want.launched) {
				t.Fatalf("the holding is %+v, want %+v", h, want)
			}
		}
		holdings += len(status.Holdings)
		if !m.shrunk[id] {
			allocWantConserved(t, status)
		}
	}
	if holdings != len(m.literal.holdings) || !m.fast.Total().Equal(m.literal.totalOf(allocAll)) {
		t.Fatalf("%d holdings of %v, want %d of %v", holdings, m.fast.Total(), len(m.literal.holdings), m.literal.totalOf(allocAll))
	}
	m.agreeOnRoles(t)
}

// allocWantConserved checks that nothing unshared is held twice, and that held
// plus free is the total.
func allocWantConserved(t *rapid.T, status allocator.AgentStatus) {
	left := status.Total
	for _, h := range status.Holdings {
		for _, part := range []sdk.Resources{h.Offered.Unallocate(), h.Launched.Unallocate()} {
			left = ok(left.SubChecked(part.NonShared()))(t)
			for volume := range part.Shared().Counts() {
				if status.Total.Count(volume) != 1 {
					t.Fatalf("%s holds %v, which is not in the total %v", h.Framework, volume, status.Total)
				}
			}
		}
	}
	if !left.Equal(status.Free) {
		t.Fatalf("%v is free, but the holdings leave %v", status.Free, left)
	}
}

func (m *allocMachine) agreeOnRoles(t *rapid.T) {
	l, total := m.literal, m.literal.totalOf(allocAll)
	listed := m.fast.Roles()
	for _, role := range append([]string{"idle"}, allocRoles...) {
		got, held := ok(m.fast.Role(role))(t), l.held(role)
		var consumed sdk.ResourceQuantities
		if !strings.Contains(role, "/") {
			consumed = l.consumed(role)
		}
		if share := allocShare(held, total, l.options.Exclude, l.weights[role]); got.Share != share || !got.Held.Equal(held) || !got.Consumed.Equal(consumed) {
			t.Fatalf("the role is %+v, want share %v, held %v, consumed %v", got, share, held, consumed)
		}
		_, inTree := l.counters[role]
		want := inTree || got.Weight != 1 || !consumed.IsEmpty() || !got.Guarantees.IsEmpty() || !got.Limits.IsUnlimited()
		if slices.ContainsFunc(listed, func(s allocator.RoleStatus) bool { return s.Role == role }) != want {
			t.Fatalf("Roles gives %+v, want %s in it to be %v", listed, role, want)
		}
	}
}

// explain checks that a pair is called eligible just when a literal try would succeed.
func (m *allocMachine) explain(t *rapid.T, framework, agent string) {
	l := m.literal
	f, g := l.frameworks[framework], l.agents[agent]
	if f == nil || g == nil {
		_, err := m.fast.Explain(framework, "a", agent)
		wantError(t, "explain", err, "not found")
		return
	}
	round := l.round()
	for _, role := range f.Roles {
		var want sdk.Resources
		for stage := 1; stage <= 2 && want.IsEmpty() && !f.inactive && !f.suppressed[role] && !g.inactive; stage++ {
			if stage == 2 || l.quotas[role] != nil {
				_, _, want = l.try(round, stage, allocKey{framework, role, agent})
			}
		}
		e := ok(m.fast.Explain(framework, role, agent))(t)
		if eligible := e.Rule == allocator.Eligible; eligible == want.IsEmpty() || eligible && !e.Resources.Equal(want) {
			t.Fatalf("%s as %s on %s: %v; want an offer of %v", framework, role, agent, e, want)
		}
		noQuota := e.Rule == allocator.Limit && l.quotas[role] == nil || e.Rule == allocator.Headroom && round.need.IsEmpty()
		if noQuota || e.Rule == allocator.Filter && !e.Until.After(m.fast.now) || e.Rule == "" {
			t.Fatalf("%s as %s on %s: the rule %q does not apply: %v", framework, role, agent, e.Rule, e)
		}
	}
}
