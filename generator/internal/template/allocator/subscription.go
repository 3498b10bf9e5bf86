package allocator

import (
	"errors"
	"fmt"
	"slices"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/role"
)

// A subscription is what a FrameworkInfo asks for, once it has been checked.
type subscription struct {
	capabilities sdk.FrameworkCapabilities
	roles        map[string]terms
}

// terms are those of a framework in one role.
type terms struct {
	suppressed bool
	minimum    minimum
}

func (a *Allocator) subscriptionOf(info *pb.FrameworkInfo, suppressed []string) (subscription, error) {
	sub := subscription{sdk.FrameworkCapabilitiesFromProto(info.Capabilities...), map[string]terms{}}
	roles, err := rolesOf(info, sub.capabilities)
	if err != nil {
		return sub, err
	}
	for _, name := range roles {
		if err := role.Validate(name); err != nil {
			return sub, err
		} else if _, repeated := sub.roles[name]; repeated {
			return sub, fmt.Errorf("role %q is listed twice", name)
		}
		sub.roles[name] = terms{minimum: a.minimum}
	}
	for _, name := range suppressed {
		t, subscribed := sub.roles[name]
		if !subscribed {
			return sub, notSubscribed(name)
		}
		sub.roles[name] = terms{true, t.minimum}
	}
	return sub, sub.readMinimums(info.OfferFilters)
}

func notSubscribed(role string) error { return fmt.Errorf("it does not subscribe to role %.80q", role) }

func rolesOf(info *pb.FrameworkInfo, capabilities sdk.FrameworkCapabilities) ([]string, error) {
	switch one := info.GetRole(); {
	case !capabilities.MultiRole && len(info.Roles) > 0:
		return nil, errors.New("it lists roles, which takes the MULTI_ROLE capability; without that, set role")
	case !capabilities.MultiRole:
		return []string{one}, nil
	case one != role.Any && !slices.Contains(info.Roles, one): // Mesos's JSON spells out the default
		return nil, fmt.Errorf("it has the MULTI_ROLE capability, so role %.80q belongs in roles", one)
	}
	return info.Roles, nil
}

func (sub subscription) readMinimums(filters map[string]*pb.OfferFilters) error {
	for _, name := range sortedKeys(filters) {
		own := filters[name].GetMinAllocatableResources()
		alternatives := make([]sdk.ResourceQuantities, len(own.GetQuantities()))
		for i, q := range own.GetQuantities() {
			var err error
			if alternatives[i], err = sdk.QuantitiesFromProto(q.GetQuantities()); err != nil {
				return fmt.Errorf("offer_filters[%.80q]: %w", name, err)
			}
		}
		if t, subscribed := sub.roles[name]; subscribed && own != nil {
			sub.roles[name] = terms{t.suppressed, minimumOf(alternatives)}
		}
	}
	return nil
}
