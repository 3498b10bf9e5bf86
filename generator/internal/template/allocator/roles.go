package allocator

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/fixed"
	"github.com/allot/allot/internal/quantity"
	roles "github.com/allot/allot/internal/role"
)

// An account is a top-level role's quota, and what the role and those below it
// consume of it. It lasts while it has quota, reservations or seats.
type account struct {
	role       string
	guarantees quantity.Vector
	limits     quantity.Limits
	reserved   quantity.Vector // on any agent, held or not
	heldPlain  quantity.Vector
	seats      int
	running    quantity.Vector // what is consumed, as the running cycle counts it
	stopped    bool            // one of its seats is
}

func (acc *account) hasQuota() bool { return !acc.guarantees.IsEmpty() || !acc.limits.IsEmpty() }

func (acc *account) consumed() quantity.Vector {
	sum := acc.heldPlain
	sum.Add(&acc.reserved)
	return sum
}

func topLevel(role string) string {
	top, _, _ := strings.Cut(role, "/")
	return top
}

// account returns the one that a role belongs to, which it opens if need be.
func (a *Allocator) account(role string) *account {
	top := topLevel(role)
	acc := a.accounts[top]
	if acc == nil {
		acc = &account{role: top}
		put(&a.accounts, top, acc)
	}
	return acc
}

func (a *Allocator) closeIfIdle(acc *account) {
	if acc.seats == 0 && !acc.hasQuota() && acc.reserved.IsEmpty() {
		delete(a.accounts, acc.role)
	}
}

// SetWeight sets a role's claim to the cluster, relative to its siblings'. A
// weight is positive and finite, and the default is 1. The role need not have
// any framework.
func (a *Allocator) SetWeight(role string, weight float64) error {
	err := roles.Validate(role)
	if err == nil {
		err = a.tree.SetWeight(role, weight)
	}
	return failed("set weight of role", role, err)
}

// SetQuota replaces a role's guarantees and limits; with neither, it has no
// quota. The role need not have any framework, and nothing held is taken back.
//
// Resources are held back from other roles until the guarantees are met, even
// if all guarantees add up to more than the cluster has. It is an error if a
// guarantee is above its limit, or if the role is not a top-level one.
//
// As in Mesos, quota is not inherited. What a framework in eng/ci holds counts
// as consumed by eng, but it is neither bound by eng's limits nor served from
// eng's guarantees.
func (a *Allocator) SetQuota(config *pb.QuotaConfig) error {
	guarantees, limits, err := readQuota(config)
	if err != nil {
		return failed("set quota of role", config.GetRole(), err)
	}
	acc := a.account(config.GetRole())
	had := acc.hasQuota()
	acc.guarantees, acc.limits = guarantees, limits
	if acc.hasQuota() && !had {
		a.quotas = append(a.quotas, acc)
	} else if had && !acc.hasQuota() {
		a.quotas = slices.DeleteFunc(a.quotas, func(other *account) bool { return other == acc })
	}
	a.stopped.reset()
	a.closeIfIdle(acc)
	return nil
}

func readQuota(config *pb.QuotaConfig) (guarantees quantity.Vector, limits quantity.Limits, err error) {
	if config.GetRole() == "" {
		return guarantees, limits, errors.New("the quota names no role")
	} else if err := roles.Validate(config.GetRole()); err != nil {
		return guarantees, limits, err
	} else if top := topLevel(config.GetRole()); top != config.GetRole() {
		return guarantees, limits, fmt.Errorf("only a top-level role, such as %q, can have quota", top)
	}
	g, err := sdk.QuantitiesFromProto(config.Guarantees)
	if err != nil {
		return guarantees, limits, fmt.Errorf("guarantees: %w", err)
	}
	l, err := sdk.LimitsFromProto(config.Limits)
	if err != nil {
		return guarantees, limits, fmt.Errorf("limits: %w", err)
	}
	guarantees, limits = quantity.Vector(g), quantity.Limits(l)
	for name, limit := range limits.All() {
		if guaranteed := guarantees.Get(name); guaranteed > limit {
			return guarantees, limits, fmt.Errorf("the guarantee of %s %.80q is above the limit of %s", fixed.String(guaranteed), name, fixed.String(limit))
		}
	}
	return guarantees, limits, nil
}

// headroom is what a cycle holds back for guarantees.
type headroom struct {
	need quantity.Vector // the guarantees that are not met
	room quantity.Vector // about the plain resources that are free
}

func (a *Allocator) headroom() headroom {
	var h headroom
	for _, acc := range a.quotas {
		unmet, consumed := acc.guarantees, acc.consumed()
		unmet.Sub(&consumed)
		h.need.Add(&unmet)
	}
	held, idleReserved := a.tree.Root().Charged(), a.books.reserved
	idleReserved.Sub(&a.books.heldReserved)
	h.room = a.tree.Total()
	h.room.Sub(&held)
	h.room.Sub(&idleReserved)
	h.room.Sub(&a.books.freeRevocable)
	return h
}

// spare returns what may be granted beyond guarantees, and whether that is bounded at all.
func (h *headroom) spare() (spare quantity.Vector, bounded bool) {
	spare = h.room
	spare.Sub(&h.need)
	return spare, !h.need.IsEmpty()
}
