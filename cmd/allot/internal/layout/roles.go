package layout

import (
	"errors"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/sdk/v1"
)

// A Role is one item of a scenario's roles. What it leaves out is nil.
type Role struct {
	Name       string                  `json:"name" scenario:"required"`
	Weight     *float64                `json:"weight"`
	Guarantees *sdk.ResourceQuantities `json:"guarantees"`
	Limits     *sdk.ResourceLimits     `json:"limits"`
}

// Quota returns the role's quota, or nil if it gives neither guarantees nor limits.
func (r Role) Quota() *pb.QuotaConfig {
	if r.Guarantees == nil && r.Limits == nil {
		return nil
	}
	return &pb.QuotaConfig{
		Role:       &r.Name,
		Guarantees: Or(r.Guarantees, sdk.ResourceQuantities{}).Proto(),
		Limits:     Or(r.Limits, sdk.ResourceLimits{}).Proto(),
	}
}

// CheckRoles refuses a role that is listed twice. Names, weights and quota are
// for the allocator to judge.
func CheckRoles(roles []Role) error {
	listed := map[string]bool{}
	for i, role := range roles {
		if listed[role.Name] {
			return Within("roles", i, role.Name, errors.New("the role is listed twice"))
		}
		listed[role.Name] = true
	}
	return nil
}
