package allocator

import (
	"errors"
	"fmt"
	"slices"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	roles "github.com/allot/allot/internal/value/role"
)

// A registration is what a FrameworkInfo asks for, by role, once it has been checked.
type registration map[string]*terms

// terms are what a framework asks for in one role.
type terms struct {
	suppressed bool
	barriers   barriers
	hidden     features
	minimum    minimum
}

func (a *Allocator) readRegistration(info *pb.FrameworkInfo, suppressed []string) (registration, error) {
	capabilities := sdk.FrameworkCapabilitiesFromProto(info.Capabilities...)
	names, err := rolesOf(info, capabilities)
	if err != nil {
		return nil, err
	}
	asked := registration{}
	for _, role := range names {
		if err := roles.Validate(role); err != nil {
			return nil, err
		}
		if asked[role] != nil {
			return nil, fmt.Errorf("role %q is listed twice", role)
		}
		asked[role] = &terms{barriers: frameworkBarriers(capabilities, role), hidden: hiddenFrom(capabilities), minimum: a.minimum}
	}
	for _, role := range suppressed {
		if asked[role] == nil {
			return nil, notSubscribed(role)
		}
		asked[role].suppressed = true
	}
	return asked, asked.readMinimums(info.OfferFilters)
}

func notSubscribed(role string) error { return fmt.Errorf("it does not subscribe to role %.80q", role) }

func rolesOf(info *pb.FrameworkInfo, capabilities sdk.FrameworkCapabilities) ([]string, error) {
	single := info.GetRole()
	switch {
	case !capabilities.MultiRole && len(info.Roles) > 0:
		return nil, errors.New("it lists roles, which takes the MULTI_ROLE capability; without that, set role")
	case !capabilities.MultiRole:
		return []string{single}, nil
	case single != roles.Any && !slices.Contains(info.Roles, single):
		// The default role is let through, because Mesos's JSON spells it out.
		return nil, fmt.Errorf("it has the MULTI_ROLE capability, so role %.80q belongs in roles", single)
	}
	return info.Roles, nil
}

func (r registration) readMinimums(filters map[string]*pb.OfferFilters) error {
	for _, role := range sortedKeys(filters) {
		own := filters[role].GetMinAllocatableResources()
		var alternatives []sdk.ResourceQuantities
		for _, message := range own.GetQuantities() {
			alternative, err := sdk.QuantitiesFromProto(message.GetQuantities())
			if err != nil {
				return fmt.Errorf("offer_filters[%.80q]: %w", role, err)
			}
			alternatives = append(alternatives, alternative)
		}
		if r[role] != nil && own != nil {
			r[role].minimum = minimumOf(alternatives)
		}
	}
	return nil
}
