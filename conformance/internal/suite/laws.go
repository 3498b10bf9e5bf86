package suite

import (
	"errors"
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/allot/allot/conformance/internal/model"
	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/sdktest"
)

// law runs a property as a named subtest.
func law(t *testing.T, name string, property func(*rapid.T)) {
	t.Helper()
	t.Run(name, rapid.MakeCheck(property))
}

// related draws two values that often overlap or contain each other.
func related(t *rapid.T) (a, b sdk.Resources) {
	a = sdktest.Resources().Draw(t, "a")
	return a, near(t, a)
}

func near(t *rapid.T, a sdk.Resources) sdk.Resources {
	b := sdktest.PartOf(a.Add(a)).Draw(t, "part")
	if rapid.Bool().Draw(t, "more") {
		b = b.Add(sdktest.Resources().Draw(t, "other"))
	}
	return b
}

// CheckAlgebraLaws holds sums, differences and containment to their laws.
func CheckAlgebraLaws(t *testing.T) {
	law(t, "messages sum as in the model", func(t *rapid.T) {
		messages := sdktest.Messages().Draw(t, "messages")
		wantBag(t, "sum", model.Of(messages...), ok(sdk.FromProto(messages...))(t))
	})
	law(t, "addition commutes and associates", func(t *rapid.T) {
		a, b := related(t)
		c := near(t, b)
		wantResources(t, "b+a", a.Add(b), b.Add(a))
		wantResources(t, "a+(b+c)", a.Add(b).Add(c), a.Add(b.Add(c)))
	})
	law(t, "a sum contains its operands, and an operand its difference", func(t *rapid.T) {
		a, b := related(t)
		wantSame(t, "contained", [3]bool{true, true, true}, [3]bool{a.Add(b).Contains(a), a.Add(b).Contains(b), a.Contains(a.Sub(b))})
	})
	// Not so for ranges and sets, whose sum forgets what was in both.
	law(t, "subtraction undoes addition of scalars", func(t *rapid.T) {
		a, b := related(t)
		wantResources(t, "a+b-b", a, a.Add(b.Scalars()).Sub(b.Scalars()))
	})
	law(t, "addition undoes subtraction of a part", func(t *rapid.T) {
		a := sdktest.Resources().Draw(t, "a")
		part := sdktest.PartOf(a).Draw(t, "part")
		wantResources(t, "a-part+part", a, ok(a.SubChecked(part))(t).Add(part))
	})
	law(t, "contains, equal and checked subtraction agree with the model", func(t *rapid.T) {
		a, b := related(t)
		contains := bagOf(a).Contains(bagOf(b))
		wantSame(t, "contains", contains, a.Contains(b))
		wantSame(t, "equal", contains && bagOf(b).Contains(bagOf(a)), a.Equal(b))
		got, err := a.SubChecked(b)
		var missing *sdk.MissingError
		wantSame(t, "fails", !contains, errors.As(err, &missing))
		if !contains {
			wantBag(t, "missing", bagOf(b).Sub(bagOf(a)), missing.Missing)
			wantResources(t, "result of a failure", a, got)
		}
	})
	law(t, "iteration gives the whole", func(t *rapid.T) {
		a := sdktest.Resources().Draw(t, "a")
		all := slices.Collect(a.All())
		wantResources(t, "all", a, sdk.Of(all...))
		copies := 0
		for r, n := range a.Counts() {
			wantSame(t, "count", n, a.Count(r))
			copies += n
		}
		wantSame(t, "copies", len(all), copies)
	})
}

// CheckSharedVolumeLaws holds counts of copies to their laws.
func CheckSharedVolumeLaws(t *testing.T) {
	law(t, "copies are counted", func(t *rapid.T) {
		volume := sdktest.SharedVolume().Draw(t, "volume")
		a, b := sdk.Of(volume), sdktest.Resources().Draw(t, "b")
		wantSame(t, "copies of A, A+A, A+B", []int{1, 2, b.Count(volume) + 1}, []int{a.Count(volume), a.Add(a).Count(volume), b.Add(a).Count(volume)})
		wantResources(t, "A+A-A", a, a.Add(a).Sub(a))
		wantResources(t, "B+A-A", b, b.Add(a).Sub(a))
		wantSame(t, "(A+A)-(A+A+A) is empty", true, a.Add(a).Sub(a.Add(a).Add(a)).IsEmpty())
		wantSame(t, "A contains A+A", false, a.Contains(a.Add(a)))
		wantSame(t, "disk in A+A+A", volume.Amount(), a.Add(a).Add(a).Quantities().Get("disk"))
	})
	law(t, "other forms and sizes stay apart", func(t *rapid.T) {
		volume := sdktest.SharedVolume().Draw(t, "volume")
		private := volume.Proto()
		private.Shared = nil
		others := sdk.Of(ok(sdk.ResourceFromProto(private))(t), ok(volume.Edit().Amount(volume.Amount()+1).Build())(t))
		wantSame(t, "kinds", 3, others.Add(sdk.Of(volume)).Len())
		wantSame(t, "contains", false, others.Contains(sdk.Of(volume)))
		wantResources(t, "difference", others, others.Sub(sdk.Of(volume)))
	})
}

// CheckSelectionLaws holds selections and changes of metadata to their laws.
func CheckSelectionLaws(t *testing.T) {
	law(t, "selections and groups split the whole", func(t *rapid.T) {
		a := sdktest.Resources().Draw(t, "a")
		for name, parts := range map[string][]sdk.Resources{
			"reserved": {a.Reserved(), a.Unreserved()}, "shared": {a.Shared(), a.NonShared()}, "revocable": {a.Revocable(), a.NonRevocable()},
			"reservation roles": slices.Collect(maps.Values(a.ByReservationRole())),
			"allocation roles":  slices.Collect(maps.Values(a.ByAllocationRole())),
		} {
			sum, kinds := sdk.Resources{}, 0
			for _, part := range parts {
				sum = sum.Add(part)
				kinds += part.Len()
			}
			wantResources(t, name, a, sum)
			wantSame(t, name+": kinds", a.Len(), kinds)
		}
		for role, group := range a.ByReservationRole() {
			wantResources(t, role, a.Filter(func(r sdk.Resource) bool { return r.ReservationRole() == role }), group)
		}
		for role, group := range a.ByAllocationRole() {
			wantResources(t, role, a.Filter(func(r sdk.Resource) bool { return r.AllocationRole() == role }), group)
		}
	})
	law(t, "a name selects its resources, and totals them", func(t *rapid.T) {
		a := sdktest.Resources().Draw(t, "a")
		for _, name := range []string{"cpus", "disk", "ports", "port", "zones"} {
			others := func(m *pb.Resource) bool { return m.GetName() != name }
			wantBag(t, name, model.Of(slices.DeleteFunc(a.Proto(), others)...), a.Named(name))
		}
		merged := a.Unallocate().ToUnreserved()
		members := sdk.Of(ok(sdk.Ranges("ports", a.Spans("ports")...).Build())(t), ok(sdk.Set("zones", a.Items("zones")...).Build())(t))
		want := model.Bag{}
		for _, m := range merged.Sub(merged.Scalars()).Proto() {
			m.Revocable = nil
			want = want.Add(model.Of(m))
		}
		wantBag(t, "spans and items", want, members)
	})
	law(t, "a pop undoes a push", func(t *rapid.T) {
		a := sdktest.Resources().Draw(t, "a").AllocatableTo("db/eu")
		pushed := ok(a.PushReservation(sdk.DynamicReservation("db/eu/x", "ops")))(t)
		wantResources(t, "popped", a, ok(pushed.PopReservation())(t))
	})
}

// CheckQuantityLaws holds quantities and limits against maps.
func CheckQuantityLaws(t *testing.T) {
	law(t, "quantities", func(t *rapid.T) {
		a, b := sdktest.Quantities().Draw(t, "a"), sdktest.Quantities().Draw(t, "b")
		sum, difference, contains := thousandths(a), map[string]int64{}, true
		for name, n := range thousandths(b) {
			contains = contains && sum[name] >= n
			sum[name] += n
		}
		for name, n := range thousandths(a) {
			if left := n - b.Thousandths(name); left > 0 {
				difference[name] = left
			}
		}
		wantSame(t, "sum", sum, thousandths(a.Add(b)))
		wantSame(t, "difference", difference, thousandths(a.Sub(b)))
		wantSame(t, "contains", contains, a.Contains(b))
		wantSame(t, "equal", contains && len(difference) == 0, a.Equal(b))
		wantSame(t, "empty", len(difference) == 0, a.Sub(b).IsEmpty())
	})
	law(t, "limits", func(t *rapid.T) {
		limits := sdktest.Limits().Draw(t, "limits")
		used, more := sdktest.Quantities().Draw(t, "used"), sdktest.Quantities().Draw(t, "more")
		allows := true
		for name, limit := range limits.All() {
			allows = allows && used.Get(name) <= limit
		}
		wantSame(t, "allows", allows, limits.Allows(used))
		wantSame(t, "contains what is left", true, limits.Contains(limits.Sub(used)))
		wantSame(t, "names still limited", len(limits.Proto()), len(limits.Sub(used).Proto()))
		wantSame(t, "room for more", limits.Allows(used.Add(more)), allows && limits.Sub(used).Allows(more))
	})
}

func thousandths(q sdk.ResourceQuantities) map[string]int64 {
	amounts := map[string]int64{}
	for name := range q.All() {
		amounts[name] = q.Thousandths(name)
	}
	return amounts
}
