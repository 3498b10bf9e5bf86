package sdk

import (
	"fmt"
	"iter"
	"slices"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/set"
	"github.com/allot/allot/internal/spans"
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
// goroutines. Compare with [Resources.Equal].
type Resources struct {
	// entries is sorted by kind, with no kind twice and no empty value. Its
	// array may be shared and is never written.
	entries []entry
}

// An entry is how much there is of one kind, or how many copies.
type entry struct {
	kind *kind
	value
}

// resource returns e, or one copy of it if it is indivisible.
func (e entry) resource() Resource {
	if e.kind.indivisible {
		return Resource{kind: e.kind, size: e.kind.size}
	}
	return Resource{kind: e.kind, size: e.value}
}

func (e entry) copies() int {
	if e.kind.indivisible {
		return int(e.n)
	}
	return 1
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

// collect sums entries that come in any order. It takes over their array.
func collect(entries []entry) Resources {
	entries = slices.DeleteFunc(entries, func(e entry) bool { return e.isEmpty() })
	slices.SortFunc(entries, func(a, b entry) int { return a.kind.compare(b.kind) })
	return coalesce(entries)
}

// coalesce sums entries that are sorted and not empty. It takes over their array.
func coalesce(entries []entry) Resources {
	out := entries[:0]
	for rest := entries; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].kind.same(rest[0].kind) {
			n++
		}
		out, rest = append(out, sum(rest[:n])), rest[n:]
	}
	if len(out) < cap(out)/2 {
		out = slices.Clone(out) // do not pin a long input
	}
	return Resources{out}
}

// sum adds up entries of one kind. Members are merged all at once, since
// merging them in turn would be quadratic.
func sum(run []entry) entry {
	total := run[0]
	switch {
	case len(run) == 1:
	case total.members == nil:
		for _, e := range run[1:] {
			total.value = total.plus(e.value, total.kind.most)
		}
	default:
		var all members
		for _, e := range run {
			all.spans, all.items = append(all.spans, e.spans()...), append(all.items, e.items()...)
		}
		total.members = &members{spans.Merge(all.spans), set.Merge(all.items)}
	}
	return total
}

// Proto returns r as new messages in the current reservation format, one for
// each copy. See [Resource.Proto] on very large scalars.
func (r Resources) Proto() []*pb.Resource {
	messages := make([]*pb.Resource, 0, len(r.entries))
	for resource := range r.All() {
		messages = append(messages, resource.Proto())
	}
	return messages
}

// IsEmpty reports whether r holds nothing.
func (r Resources) IsEmpty() bool { return len(r.entries) == 0 }

// Len returns how many kinds r holds. Further copies do not count.
func (r Resources) Len() int { return len(r.entries) }

// All yields each resource, once for each copy. The order is fixed: by name,
// and within a name, what is unreserved first.
func (r Resources) All() iter.Seq[Resource] {
	return func(yield func(Resource) bool) {
		for _, e := range r.entries {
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
		for _, e := range r.entries {
			if !yield(e.resource(), e.copies()) {
				return
			}
		}
	}
}

// Count returns how many copies of one resource r holds. For a divisible
// resource it is 1 if r holds exactly that amount of it, and otherwise 0.
func (r Resources) Count(one Resource) int {
	if i, found := seek(r.entries, one.meta()); found && r.entries[i].resource().Equal(one) {
		return r.entries[i].copies()
	}
	return 0
}
