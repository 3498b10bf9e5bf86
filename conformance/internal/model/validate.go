package model

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
)

// Validate returns the first rule that a resource breaks, or nil.
func Validate(resource *pb.Resource) error {
	if resource.GetName() == "" {
		return errors.New("it has no name")
	}
	return cmp.Or(validateValue(resource), validateDisk(resource), validateLegacy(resource), validateStack(resource.Reservations))
}

func validateValue(resource *pb.Resource) error {
	switch {
	case resource.Type == nil:
		return errors.New("it has no type")
	case !valueMatchesType(resource):
		return errors.New("its value does not match its type")
	case resource.Scalar != nil:
		return validateScalar(resource.Scalar.GetValue())
	case resource.Ranges != nil:
		return validateSpans(resource.Ranges.Range)
	case len(valueOf(resource).items) < len(resource.Set.Item):
		return errors.New("an item repeats")
	default:
		return nil
	}
}

// valueMatchesType reports whether the value field that the type names is set, and no other.
func valueMatchesType(resource *pb.Resource) bool {
	valueType := resource.GetType()
	return (resource.Scalar != nil || resource.Ranges != nil || resource.Set != nil) &&
		(resource.Scalar != nil) == (valueType == pb.Value_SCALAR) &&
		(resource.Ranges != nil) == (valueType == pb.Value_RANGES) &&
		(resource.Set != nil) == (valueType == pb.Value_SET)
}

func validateScalar(amount float64) error {
	thousandths := math.Round(amount * 1000)
	if amount == 0 || thousandths > 0 && thousandths < math.MaxInt64 {
		return nil
	}
	return fmt.Errorf("the amount %v is negative, rounds to nothing or is too large", amount)
}

func validateSpans(spans []*pb.Value_Range) error {
	for i, one := range spans {
		if one.GetBegin() > one.GetEnd() {
			return errors.New("a range begins after its end")
		}
		for _, earlier := range spans[:i] {
			if one.GetBegin() <= earlier.GetEnd() && earlier.GetBegin() <= one.GetEnd() {
				return errors.New("two ranges overlap")
			}
		}
	}
	return nil
}

func validateDisk(resource *pb.Resource) error {
	if resource.Disk != nil && resource.GetName() != "disk" {
		return errors.New("it has disk information but is not disk")
	}
	if resource.Shared != nil && resource.GetDisk().GetPersistence() == nil {
		return errors.New("it is shared but is not a persistent volume")
	}
	source := resource.GetDisk().GetSource()
	if source == nil {
		return nil
	}
	switch source.GetType() {
	case pb.Resource_DiskInfo_Source_PATH, pb.Resource_DiskInfo_Source_MOUNT:
		return nil
	case pb.Resource_DiskInfo_Source_BLOCK, pb.Resource_DiskInfo_Source_RAW:
		if source.Path != nil || source.Mount != nil {
			return errors.New("a BLOCK or RAW disk has a root")
		}
		return nil
	default:
		return errors.New("its disk source has no known type")
	}
}

// validateLegacy checks the fields role and reservation, alone or beside a stack.
func validateLegacy(resource *pb.Resource) error {
	legacy := resource.Reservation
	if len(resource.Reservations) > 0 {
		if !legacyMatchesStack(resource) {
			return errors.New("its legacy reservation does not match its stack")
		}
		return nil
	}
	switch {
	case !ValidRole(resource.GetRole()):
		return fmt.Errorf("%q is not a role", resource.GetRole())
	case legacy != nil && (legacy.Type != nil || legacy.Role != nil):
		return errors.New("its legacy reservation has a type or a role")
	case legacy != nil && resource.GetRole() == "*":
		return errors.New("it is dynamically reserved to no role")
	default:
		return nil
	}
}

func legacyMatchesStack(resource *pb.Resource) bool {
	legacy, last := resource.Reservation, lastReservation(resource)
	switch {
	case resource.Role == nil:
		return legacy == nil
	case len(resource.Reservations) > 1 || resource.GetRole() != last.GetRole():
		return false
	case last.GetType() != dynamic:
		return legacy == nil
	default:
		return legacy != nil && legacy.GetPrincipal() == last.GetPrincipal() && sameLabels(legacy.Labels, last.Labels)
	}
}

// sameLabels counts absent labels as empty ones.
func sameLabels(a, b *pb.Labels) bool {
	a, b = proto.CloneOf(a), proto.CloneOf(b)
	sortLabels(a)
	sortLabels(b)
	return slices.EqualFunc(a.GetLabels(), b.GetLabels(), func(x, y *pb.Label) bool { return proto.Equal(x, y) })
}

func validateStack(stack []*pb.Resource_ReservationInfo) error {
	for i, reservation := range stack {
		role := reservation.GetRole()
		switch {
		case reservation.GetType() != static && reservation.GetType() != dynamic:
			return errors.New("a reservation has no known type")
		case role == "*" || !ValidRole(role):
			return fmt.Errorf("nothing can be reserved to %q", role)
		case i > 0 && reservation.GetType() != dynamic:
			return errors.New("a reservation after the first is static")
		case i > 0 && !strings.HasPrefix(role, stack[i-1].GetRole()+"/"):
			return fmt.Errorf("%q is not below the role before it", role)
		}
	}
	return nil
}

// ValidRole reports whether role is "*" or a well-formed path of names.
func ValidRole(role string) bool {
	if role == "*" {
		return true
	}
	for part := range strings.SplitSeq(role, "/") {
		reservedWord := slices.Contains([]string{"", ".", "..", "*"}, part)
		if reservedWord || strings.HasPrefix(part, "-") || strings.ContainsAny(part, " \t\n\v\f\r\x7f") {
			return false
		}
	}
	return true
}

// IsAgentFlag reports whether an agent could be started with these resources.
func (b Bag) IsAgentFlag() bool {
	types := map[string]pb.Value_Type{}
	for _, held := range b.byKind {
		resource := held.example
		if resource.GetDisk().GetPersistence() != nil || resource.Revocable != nil || lastReservation(resource).GetType() == dynamic {
			return false
		}
		if earlier, seen := types[resource.GetName()]; seen && earlier != resource.GetType() {
			return false
		}
		types[resource.GetName()] = resource.GetType()
	}
	return true
}
