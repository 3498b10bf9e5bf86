package cluster

import (
	"cmp"
	"errors"
	"math"
	"math/bits"
	"slices"
	"strings"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/allocator"
)

// A roomFinder gives a unit the first host that has room for it. The hosts that will
// not go down again come first, and then the others, starting with the last to go down.
// So few tasks move twice.
//
// Each of the two sorts has a row of slots, and what is free in a slot only ever falls:
// a host that comes back takes a new one. So a kind of unit never looks again at a
// slot that had no room for it.
type roomFinder struct {
	cluster *Cluster
	// slots has the settled hosts in its first half, and the waiting ones in its second.
	slots   []*host
	settled int
	tree    amountTree

	frameworks map[string]Framework
	accesses   map[[2]string]*access
	kinds      map[kindKey]*unitKind
	// moved has the searches that have gone on since begin, each with its place before.
	moved map[*unitKind][2]int
}

// A unitKind is units that fit the same hosts.
type unitKind struct {
	*demand
	access *access
	// next has the first slot of each row that may still have room for it.
	next [2]int
}

type kindKey struct {
	framework, role, request string
	// reservedOnly has the names that quota lets it take only from reservations.
	reservedOnly string
}

func newRoomFinder(c *Cluster, staying, waiting []*host) *roomFinder {
	size := len(c.Agents)
	f := &roomFinder{
		cluster: c, slots: make([]*host, 2*size), tree: newAmountTree(2 * size),
		frameworks: map[string]Framework{}, accesses: map[[2]string]*access{}, kinds: map[kindKey]*unitKind{},
	}
	for _, framework := range c.Frameworks {
		f.frameworks[framework.ID] = framework
	}
	for _, h := range staying {
		f.settle(h)
	}
	for i, h := range waiting {
		h.slot = size + len(waiting) - 1 - i
		f.show(h)
	}
	return f
}

// settle gives a host that will not go down again its slot.
func (f *roomFinder) settle(h *host) {
	h.slot = f.settled
	f.settled++
	f.show(h)
}

// show lets searches find what is free on a host.
func (f *roomFinder) show(h *host) {
	if h.IsActive() {
		f.slots[h.slot] = h
		f.tree.set(h.slot, amountsIn(h.free.Quantities()))
	}
}

// begin hides a host that is to be emptied.
func (f *roomFinder) begin(h *host) {
	f.slots[h.slot] = nil
	f.tree.set(h.slot, noHost)
	f.moved = map[*unitKind][2]int{}
}

// undo takes back all since begin. The searches go back to the first slot that gains by that.
func (f *roomFinder) undo(h *host, landings []landing) {
	first := [2]int{math.MaxInt, h.slot}
	f.show(h)
	for _, l := range landings {
		l.to.free = l.to.free.Add(l.taken)
		f.show(l.to)
		row := l.to.slot / len(f.cluster.Agents)
		first[row] = min(first[row], l.to.slot)
	}
	for kind, before := range f.moved {
		for row := range kind.next {
			kind.next[row] = max(before[row], min(kind.next[row], first[row]))
		}
	}
}

// find takes room for a unit within an allowance. The landing has no host if there is none.
func (f *roomFinder) find(u *unit, budget allowance) (landing, error) {
	var reservedOnly []string
	for name, amount := range budget.fullCost(u.request).All() {
		if left, _ := budget.next.Get(name); left < amount {
			reservedOnly = append(reservedOnly, name)
		}
	}
	kind, err := f.kindOf(u, reservedOnly)
	if err != nil {
		return landing{}, err
	}
	if _, noted := f.moved[kind]; !noted {
		f.moved[kind] = kind.next
	}
	need := amountsIn(kind.amounts)
	for row, end := range [2]int{f.settled, len(f.slots)} {
		next := &kind.next[row]
		for *next = f.tree.first(*next, end, need); *next < end; *next = f.tree.first(*next+1, end, need) {
			h := f.slots[*next]
			taken, fits, err := kind.takeFrom(h, func(r sdk.Resource) bool { return !slices.Contains(reservedOnly, r.Name()) || !budget.bounds(r) })
			if err != nil {
				return landing{}, err
			}
			if fits && budget.tasks(budget.costOf(taken)) > 0 {
				h.free = h.free.Sub(taken)
				f.show(h)
				return landing{u, h, taken}, nil
			}
		}
	}
	return landing{}, nil
}

func (f *roomFinder) kindOf(u *unit, reservedOnly []string) (*unitKind, error) {
	role := cmp.Or(u.role, "*")
	key := kindKey{u.framework, role, u.request.String(), strings.Join(reservedOnly, ";")}
	if kind := f.kinds[key]; kind != nil {
		return kind, nil
	}
	demand, err := newDemand(u.request, role)
	if err != nil {
		return nil, err
	}
	kind := &unitKind{demand: demand, next: [2]int{0, len(f.cluster.Agents)}}
	f.kinds[key] = kind

	framework, isKnown := f.frameworks[u.framework]
	if !isKnown {
		kind.access, err = f.cluster.accessFor(frameworkFor(u.request), role)
		return kind, err
	}
	subscription := [2]string{framework.ID, role}
	if f.accesses[subscription] == nil {
		f.accesses[subscription], err = f.cluster.accessFor(framework, role)
	}
	kind.access = f.accesses[subscription]
	return kind, err
}

// takeFrom returns what a unit would take of what is offered from a host, and allowed.
func (k *unitKind) takeFrom(h *host, isAllowed func(sdk.Resource) bool) (taken sdk.Resources, fits bool, err error) {
	free := newRoom(h.free)
	if !k.mayFit(&free) {
		return taken, false, nil
	}
	e, err := k.access.preview(&h.Agent, h.free)
	if err != nil || e.Rule != allocator.Eligible {
		return taken, false, err
	}
	fit, err := sdk.Offer{}.WithResources(k.usable(e.Resources).Filter(isAllowed)).Fit(k.task)
	if errors.As(err, new(*sdk.FitError)) {
		return taken, false, nil
	}
	return fit.Taken, err == nil, err
}

// amounts has the thousandths of the resources that usually decide whether a task fits.
type amounts [4]int64

// noHost is less than any need, even one for nothing.
var noHost = amounts{-1, -1, -1, -1}

func amountsIn(q sdk.ResourceQuantities) amounts {
	return amounts{q.Thousandths("cpus"), q.Thousandths("mem"), q.Thousandths("disk"), q.Thousandths("gpus")}
}

// An amountTree knows the most of each amount in every half, quarter and so on of some
// slots, so that a search passes over a stretch of full hosts at once. The root is at 1.
type amountTree []amounts

func newAmountTree(slots int) amountTree {
	return slices.Repeat(amountTree{noHost}, 2<<bits.Len(uint(slots)))
}

func (t amountTree) set(slot int, free amounts) {
	node := len(t)/2 + slot
	t[node] = free
	for node /= 2; node > 0; node /= 2 {
		for i := range free {
			t[node][i] = max(t[2*node][i], t[2*node+1][i])
		}
	}
}

// first returns the first slot from start on that has the amounts, or end if none before that has.
func (t amountTree) first(start, end int, need amounts) int {
	var search func(node, low, high int) int
	search = func(node, low, high int) int {
		if high <= start || low >= end {
			return end
		}
		for i := range need {
			if t[node][i] < need[i] {
				return end
			}
		}
		if high-low == 1 {
			return low
		}
		middle := (low + high) / 2
		if found := search(2*node, low, middle); found < end {
			return found
		}
		return search(2*node+1, middle, high)
	}
	return search(1, 0, len(t)/2)
}
