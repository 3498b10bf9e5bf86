package sdk

import (
	"fmt"
	"iter"

	pb "github.com/allot/allot/gen/v1"
)

// maxCopies is where a count of copies stops. Each copy is one message, so
// without a bound a few doublings would make a value too large to send.
const maxCopies = 1_000_000

// Resources is a collection of resources, like Mesos's class of that name.
//
// Resources of one kind merge. Two are of one kind when they agree in name,
// type, allocation role, reservations, disk source, persistence id, provider,
// and in being revocable or shared. What is not divisible (see
// [Resource.IsDivisible]) never merges into a larger one: its size is part of
// its kind, and Resources counts copies of it.
//
// The zero Resources is empty. Values are immutable and safe to share between
// goroutines.
//
// Compare with [Resources.Equal], which go-cmp also uses. Do not use
// [reflect.DeepEqual], or a test helper that calls it: it looks at storage, which
// can differ between equal values.
type Resources struct {
	// base is sorted by kind, with no kind twice and no empty value. Both arrays
	// may be shared, and are never written.
	base []entry
	// numbers, unless nil, stands in for the n of each entry of base. So a result
	// that differs from an operand only in its numbers copies no pointer, and
	// gives the collector nothing to scan. Read a number only through the methods.
	numbers []int64
}

// Of returns the sum of the given resources.
func Of(resources ...Resource) Resources {
	entries := make([]entry, len(resources))
	for i, r := range resources {
		entries[i] = r.entry()
	}
	return collect(entries)
}

// FromProto returns the sum of the given messages, which may be in any
// reservation format. Mesos drops an invalid resource in silence; here it is an
// error, which wraps [ErrInvalid].
func FromProto(messages ...*pb.Resource) (Resources, error) {
	entries := make([]entry, len(messages))
	for i, m := range messages {
		r, err := ResourceFromProto(m)
		if err != nil {
			return Resources{}, fmt.Errorf("resources[%d]: %w", i, err)
		}
		entries[i] = r.entry()
	}
	return collect(entries), nil
}

// Proto returns r as new messages in the current reservation format, one for
// each copy. See [Resource.Proto] on very large scalars.
func (r Resources) Proto() []*pb.Resource {
	messages := make([]*pb.Resource, 0, len(r.base))
	for resource := range r.All() {
		messages = append(messages, resource.Proto())
	}
	return messages
}

// IsEmpty reports whether r holds nothing.
func (r Resources) IsEmpty() bool { return len(r.base) == 0 }

// Len returns how many kinds r holds. Further copies do not count.
func (r Resources) Len() int { return len(r.base) }

// All yields each resource, once for each copy. The order is fixed: by name,
// and within a name, what is unreserved first.
func (r Resources) All() iter.Seq[Resource] {
	return func(yield func(Resource) bool) {
		for _, e := range r.entries() {
			for range e.copies() {
				if !yield(e.resource()) {
					return
				}
			}
		}
	}
}

// Counts yields each resource once, in the order of [Resources.All], with its
// number of copies. That is 1 for anything divisible.
func (r Resources) Counts() iter.Seq2[Resource, int] {
	return func(yield func(Resource, int) bool) {
		for _, e := range r.entries() {
			if !yield(e.resource(), e.copies()) {
				return
			}
		}
	}
}

// Count returns how many copies of one resource r holds. For a divisible
// resource it is 1 if r holds exactly that amount of it, and otherwise 0.
func (r Resources) Count(one Resource) int {
	if i, found := seek(r.base, one.meta()); found && r.at(i).resource().Equal(one) {
		return r.at(i).copies()
	}
	return 0
}
