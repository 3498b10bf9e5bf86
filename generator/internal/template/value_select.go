package sdk

import (
	"slices"
	"strings"

	pb "github.com/allot/allot/gen/v1"
	roles "github.com/allot/allot/internal/value/role"
)

// Filter returns the resources for which keep is true, with all their copies.
// It calls keep once for each kind. A nil keep keeps everything.
func (r Resources) Filter(keep func(Resource) bool) Resources {
	if keep == nil {
		return r
	}
	firstDropped := 0
	for firstDropped < len(r.base) && keep(r.at(firstDropped).resource()) {
		firstDropped++
	}
	if firstDropped == len(r.base) {
		return r
	}
	// The result shares r's arrays until something more is kept.
	kept := r.slice(0, firstDropped)
	shared := true
	for i := firstDropped + 1; i < len(r.base); i++ {
		e := r.at(i)
		if !keep(e.resource()) {
			continue
		}
		if shared {
			room := firstDropped + min(len(r.base)-i, scanLimit)
			kept = Resources{base: r.appendTo(make([]entry, 0, room), 0, firstDropped)}
			shared = false
		}
		kept.base = append(kept.base, e)
	}
	return kept
}

// Named returns the resources with the given name. Case matters.
func (r Resources) Named(name string) Resources {
	begin, _ := slices.BinarySearchFunc(r.base, name, func(e entry, name string) int { return strings.Compare(e.kind.name, name) })
	end := begin
	for end < len(r.base) && r.base[end].kind.name == name {
		end++
	}
	return r.slice(begin, end)
}

// Scalars returns the resources that are neither ranges nor sets.
func (r Resources) Scalars() Resources {
	return r.Filter(func(r Resource) bool { return r.Type() == pb.Value_SCALAR })
}

// Reserved returns what is reserved for any role.
func (r Resources) Reserved() Resources { return r.Filter(Resource.IsReserved) }

// Unreserved returns what has no reservation.
func (r Resources) Unreserved() Resources {
	return r.Filter(func(r Resource) bool { return !r.IsReserved() })
}

// ReservedTo returns what has its last reservation for role.
func (r Resources) ReservedTo(role string) Resources {
	return r.Filter(func(r Resource) bool { return r.IsReserved() && r.ReservationRole() == role })
}

// ReservedToSubtree returns what has its last reservation for role or a role below it.
func (r Resources) ReservedToSubtree(role string) Resources {
	return r.Filter(func(r Resource) bool { return r.IsReserved() && roles.Within(r.ReservationRole(), role) })
}

// AllocatableTo returns what may be offered to role: whatever is unreserved, or
// reserved for role or an ancestor of it.
func (r Resources) AllocatableTo(role string) Resources {
	return r.Filter(func(r Resource) bool { return r.IsAllocatableTo(role) })
}

// AllocatedToSubtree returns what is allocated to role or a role below it.
func (r Resources) AllocatedToSubtree(role string) Resources {
	return r.Filter(func(r Resource) bool { return r.kind.allocation != nil && roles.Within(r.AllocationRole(), role) })
}

// Shared returns the shared volumes.
func (r Resources) Shared() Resources { return r.Filter(Resource.IsShared) }

// NonShared returns all but the shared volumes.
func (r Resources) NonShared() Resources {
	return r.Filter(func(r Resource) bool { return !r.IsShared() })
}

// Revocable returns what may be taken back while in use.
func (r Resources) Revocable() Resources { return r.Filter(Resource.IsRevocable) }

// NonRevocable returns what may not be taken back while in use.
func (r Resources) NonRevocable() Resources {
	return r.Filter(func(r Resource) bool { return !r.IsRevocable() })
}

// PersistentVolumes returns the persistent volumes, shared or not.
func (r Resources) PersistentVolumes() Resources { return r.Filter(Resource.IsPersistentVolume) }

// ByReservationRole splits r by [Resource.ReservationRole]. What is unreserved
// is under "*"; Mesos leaves it out.
func (r Resources) ByReservationRole() map[string]Resources { return r.group(Resource.ReservationRole) }

// ByAllocationRole splits r by [Resource.AllocationRole]. What is not allocated is under "".
func (r Resources) ByAllocationRole() map[string]Resources { return r.group(Resource.AllocationRole) }

func (r Resources) group(by func(Resource) string) map[string]Resources {
	groups := map[string]Resources{}
	for _, e := range r.entries() {
		name := by(e.resource())
		groups[name] = Resources{base: append(groups[name].base, e)}
	}
	return groups
}

// Spans returns all the ranges with the given name as one, whatever their
// metadata. For a total of any type, see [Resources.Quantities].
func (r Resources) Spans(name string) []Span { return r.united(name, pb.Value_RANGES).Spans() }

// Items returns all the sets with the given name as one, whatever their metadata.
func (r Resources) Items(name string) []string { return r.united(name, pb.Value_SET).Items() }

// united returns the sum of the values that have one name and type, without a kind.
func (r Resources) united(name string, valueType pb.Value_Type) Resource {
	var run []entry
	named := r.Named(name)
	for _, e := range named.entries() {
		if e.kind.valueType == valueType {
			run = append(run, entry{e.kind, e.resource().size})
		}
	}
	if len(run) == 0 {
		return Resource{}
	}
	return Resource{size: sum(run).value}
}
