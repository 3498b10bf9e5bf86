package mastertest

import (
	"slices"
	"strings"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
)

// SetQuota replaces the guarantees and limits of some roles, as
// [allocator.Allocator.SetQuotas] does. It rescinds offers until each role is within
// its limits, and other roles' offers until its guarantees can be met.
// [Operator.UpdateQuota] also refuses what a master does unless it is forced.
func (m *Master) SetQuota(configs ...*pb.QuotaConfig) error {
	m.setUpIfZero()
	if err := m.allocator.SetQuotas(configs...); err != nil {
		return err
	}
	for _, config := range configs {
		m.rescindForQuota(config.GetRole())
	}
	return nil
}

// SetWeight sets a role's weight, as [allocator.Allocator.SetWeight] does. If a
// framework has that role, it rescinds every offer.
func (m *Master) SetWeight(role string, weight float64) error {
	m.setUpIfZero()
	if err := m.allocator.SetWeight(role, weight); err != nil {
		return err
	}
	for _, f := range m.frameworks {
		if f.info != nil && !f.removed && slices.Contains(rolesOf(f.info), role) {
			m.rescindAll(m.offers)
		}
	}
	return nil
}

func (m *Master) rescindForQuota(role string) {
	status, err := m.allocator.Role(role)
	m.expect(err)
	offers := oldestFirst(m.offers)
	held := m.consumedBy(role)
	for _, o := range offers {
		if o.isWithin(role) {
			held = held.Add(o.resources.Quantities())
		}
	}
	for _, o := range offers {
		if o.isWithin(role) && !status.Limits.Allows(held) {
			held = held.Sub(o.resources.Quantities())
			m.rescind(o)
		}
	}
	for _, o := range offers {
		if !o.isWithin(role) && !held.Contains(status.Guarantees) {
			held = held.Add(o.resources.Quantities())
			m.rescind(o)
		}
	}
}

// consumedBy returns what counts against a role's quota, apart from its offers.
func (m *Master) consumedBy(role string) sdk.ResourceQuantities {
	// A role that is not valid consumes nothing.
	status, _ := m.allocator.Role(role)
	consumed := status.Consumed
	for _, o := range m.offers {
		if o.isWithin(role) {
			consumed = consumed.Sub(o.resources.Unreserved().NonRevocable().ScalarQuantities())
		}
	}
	return consumed
}

// isWithin reports whether the offer is for a role or one below it.
func (o *offer) isWithin(role string) bool {
	return o.role == role || strings.HasPrefix(o.role, role+"/")
}
