package allocator

import (
	"errors"
	"fmt"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/fair/quota"
	"github.com/allot/allot/internal/value/quantity"
	roles "github.com/allot/allot/internal/value/role"
)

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
// guarantee is above its limit.
//
// By default quota is as in Mesos. Only a top-level role can have it, and it is not
// inherited: what a framework in eng/ci holds counts as consumed by eng, but it is
// neither bound by eng's limits nor served from eng's guarantees.
//
// With [Options].NestedQuota any role can have quota. Its limits then bind all the
// roles below it together, and what it has not promised to its children of its
// guarantees is open to all of them. It is an error if the guarantees of a role's
// children would add up to more than its own, or a limit would be above an
// ancestor's. So set a parent's guarantees first and remove them last, or change
// both at once with [Allocator.SetQuotas].
func (a *Allocator) SetQuota(config *pb.QuotaConfig) error { return a.SetQuotas(config) }

// SetQuotas is [Allocator.SetQuota] for several roles, which may come in any order.
// It changes all of them or none. Other roles keep their quota.
func (a *Allocator) SetQuotas(configs ...*pb.QuotaConfig) error {
	const event = "set quota of role"
	list := make([]quota.Config, len(configs))
	for i, message := range configs {
		config, err := readQuota(message)
		if err != nil {
			return failed(event, message.GetRole(), err)
		}
		list[i] = config
	}
	if refusal := a.ledger.Set(list...); refusal != nil {
		return failed(event, refusal.Role, refusal.Err)
	}
	return nil
}

func readQuota(message *pb.QuotaConfig) (quota.Config, error) {
	if message.GetRole() == "" {
		return quota.Config{}, errors.New("the quota names no role")
	}
	if err := roles.Validate(message.GetRole()); err != nil {
		return quota.Config{}, err
	}
	guarantees, err := sdk.QuantitiesFromProto(message.Guarantees)
	if err != nil {
		return quota.Config{}, fmt.Errorf("guarantees: %w", err)
	}
	limits, err := sdk.LimitsFromProto(message.Limits)
	if err != nil {
		return quota.Config{}, fmt.Errorf("limits: %w", err)
	}
	return quota.Config{Role: message.GetRole(), Guarantees: quantity.Vector(guarantees), Limits: quantity.Limits(limits)}, nil
}

// beginQuota works out the headroom. It changes nothing.
func (a *Allocator) beginQuota() quota.Cycle {
	return a.ledger.Begin(a.tree.Total(), a.tree.Root().Charged())
}

// governedBy returns the node above the subscriptions that a role's quota binds and
// serves, or nil if there are none.
func (a *Allocator) governedBy(role string) *node {
	if a.ledger.Nested {
		return a.tree.Find(role)
	}
	return a.tree.Entry(role)
}
