package suite

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	sdk "github.com/allot/allot/sdk/v1"
)

func allocWithin(role, top string) bool { return role == top || strings.HasPrefix(role, top+"/") }

// allocLineage returns a role and its ancestors.
func allocLineage(role string) []string {
	var lineage []string
	for ; role != "."; role = path.Dir(role) {
		lineage = append(lineage, role)
	}
	return lineage
}

// syncCounters starts the counters of what has appeared, and forgets those of what has gone.
func (l *allocLiteral) syncCounters() {
	want, hasMembers, hasChildren := map[string]bool{}, map[string]bool{}, map[string]bool{}
	member := func(framework, role string) {
		want[role+" "+framework], hasMembers[role] = true, true
		for _, node := range allocLineage(role) {
			want[node], hasChildren[path.Dir(node)] = true, true
		}
	}
	for id, f := range l.frameworks {
		for _, role := range f.Roles {
			member(id, role)
		}
	}
	for k := range l.holdings {
		if l.frameworks[k.framework] != nil {
			member(k.framework, k.role)
		}
	}
	for role := range hasMembers {
		if _, had := l.counters[role+"/."]; hasChildren[role] && !had && l.hadMembers(role) {
			l.counters[role+"/."] = l.counters[role]
		}
		want[role+"/."] = hasChildren[role]
	}
	maps.DeleteFunc(l.counters, func(name string, _ int) bool { return !want[name] })
	for name, wanted := range want {
		if wanted {
			l.counters[name] += 0
		}
	}
}

func (l *allocLiteral) hadMembers(role string) bool {
	for name := range l.counters {
		if strings.HasPrefix(name, role+" ") {
			return true
		}
	}
	return false
}

func (l *allocLiteral) count(k allocKey) {
	for _, name := range append(allocLineage(k.role), k.role+"/.", k.role+" "+k.framework) {
		if _, exists := l.counters[name]; exists {
			l.counters[name]++
		}
	}
}

// countHoldings counts the holdings that are charged for the first time.
func (l *allocLiteral) countHoldings(fresh func(allocKey) bool) {
	l.syncCounters()
	for k := range l.holdings {
		if fresh(k) && l.frameworks[k.framework] != nil {
			l.count(k)
		}
	}
}

func allocAll(r sdk.Resources) sdk.Resources   { return r }
func allocPlain(r sdk.Resources) sdk.Resources { return r.Scalars().Unreserved().NonRevocable() }

// charge sums a part of some holdings. Their resources name the role, so a
// shared volume counts once for each agent and role.
func (l *allocLiteral) charge(some func(allocKey) bool, part func(sdk.Resources) sdk.Resources) (sum sdk.ResourceQuantities) {
	byAgent := map[string]sdk.Resources{}
	for k, h := range l.holdings {
		if some(k) && l.frameworks[k.framework] != nil {
			byAgent[k.agent] = byAgent[k.agent].Add(part(h.all()))
		}
	}
	for _, r := range byAgent {
		sum = sum.Add(r.ScalarQuantities())
	}
	return sum
}

func (l *allocLiteral) totalOf(part func(sdk.Resources) sdk.Resources) (sum sdk.ResourceQuantities) {
	for _, g := range l.agents {
		sum = sum.Add(part(g.total).ScalarQuantities())
	}
	return sum
}

func allocShare(held, total sdk.ResourceQuantities, exclude []string, weight float64) float64 {
	share := 0.0
	for name, amount := range total.All() {
		if !slices.Contains(exclude, name) {
			share = max(share, held.Get(name)/amount)
		}
	}
	return share / cmp.Or(weight, 1)
}

// held returns the charge of a node, a self entry or a member.
func (l *allocLiteral) held(name string) sdk.ResourceQuantities {
	return l.charge(func(k allocKey) bool {
		return allocWithin(k.role, name) || name == k.role+"/." || name == k.role+" "+k.framework
	}, allocAll)
}

func (l *allocLiteral) share(name string) float64 {
	return allocShare(l.held(name), l.totalOf(allocAll), l.options.Exclude, l.weights[name])
}

// allocRank sorts siblings by share, counter and name.
func allocRank(names []string, share func(string) float64, counters map[string]int) []string {
	if len(names) < 2 {
		return names
	}
	shares := map[string]float64{}
	for _, name := range names {
		shares[name] = share(name)
	}
	slices.SortFunc(names, func(a, b string) int {
		return cmp.Or(cmp.Compare(shares[a], shares[b]), cmp.Compare(counters[a], counters[b]), strings.Compare(a, b))
	})
	return names
}

// allocWalk lists the paths that have no child, or a hidden one, depth first.
func allocWalk(parent string, share func(string) float64, counters map[string]int) (order []string) {
	var children []string
	for name := range counters {
		if name == parent+"/." || !strings.HasSuffix(name, "/.") && !strings.Contains(name, " ") && path.Dir(name) == parent {
			children = append(children, name)
		}
	}
	if len(children) == 0 && parent != "." {
		return []string{strings.TrimSuffix(parent, "/.")}
	}
	for _, child := range allocRank(children, share, counters) {
		order = append(order, allocWalk(child, share, counters)...)
	}
	return order
}

func (l *allocLiteral) frameworkOrder(role string) (order []string) {
	var members []string
	for id, f := range l.frameworks {
		if slices.Contains(f.Roles, role) && !f.inactive && !f.suppressed[role] {
			members = append(members, role+" "+id)
		}
	}
	for _, name := range allocRank(members, l.share, l.counters) {
		order = append(order, name[len(role)+1:])
	}
	return order
}
