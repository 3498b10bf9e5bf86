package sdk_test

import (
	"fmt"
	"slices"
	"testing"

	sdk "github.com/allot/allot/generator/internal/template"
)

func TestSelections(t *testing.T) {
	const (
		free      = "cpus:1;"
		parent    = "cpus(a):2;"
		child     = "cpus(allocated: a/b)(reservations: [(DYNAMIC,a/b,ops,{job: x})]):3;"
		shared    = "disk(ab)[s:d]<SHARED>:4<2>;"
		volume    = "disk(ab)[v:d]:5;"
		revocable = "mem{REV}:6;"
		ports     = "ports:[7-8];"
		all       = free + parent + child + shared + volume + revocable + ports
	)
	// Adding and subtracting leaves a value whose numbers are stored apart from its entries.
	parsed := sdk.MustParse(all)
	computed := parsed.Add(sdk.MustParse(parent)).Sub(sdk.MustParse(free)).Add(sdk.MustParse(free)).Sub(sdk.MustParse(parent))
	for _, r := range []sdk.Resources{parsed, computed} {
		wantValue(t, "Filter(nil)", r.Filter(nil), all)
		wantValue(t, "Named", r.Named("disk"), shared+volume)
		wantValue(t, "Named in capitals", r.Named("CPUS"), "")
		wantValue(t, "Scalars", r.Scalars(), free+parent+child+shared+volume+revocable)
		wantValue(t, "Reserved", r.Reserved(), parent+child+shared+volume)
		wantValue(t, "Unreserved", r.Unreserved(), free+revocable+ports)
		wantValue(t, "ReservedTo", r.ReservedTo("a"), parent)
		wantValue(t, "ReservedToSubtree", r.ReservedToSubtree("a"), parent+child)
		wantValue(t, "AllocatableTo", r.AllocatableTo("a/c"), free+parent+revocable+ports)
		wantValue(t, "AllocatedToSubtree", r.AllocatedToSubtree("a"), child)
		wantValue(t, "Labelled", r.Labelled("job", "x"), child)
		wantValue(t, "Shared", r.Shared(), shared)
		wantValue(t, "NonShared", r.NonShared(), free+parent+child+volume+revocable+ports)
		wantValue(t, "Revocable", r.Revocable(), revocable)
		wantValue(t, "NonRevocable", r.NonRevocable(), free+parent+child+shared+volume+ports)
		wantValue(t, "PersistentVolumes", r.PersistentVolumes(), shared+volume)
		wantValue(t, "ByReservationRole", r.ByReservationRole()["*"], free+revocable+ports)
		wantValue(t, "ByAllocationRole", r.ByAllocationRole()["a/b"], child)
		wantValue(t, "Of All", sdk.Of(slices.Collect(r.All())...), all)
		wantValue(t, "the operand afterwards", r, all)
	}
}

func TestMembersAreUnitedAcrossReservations(t *testing.T) {
	r := sdk.MustParse("slots:[1-2]; slots(a):[3-4, 9-9]; slots:{x}; slots(a):{w, x}; slots:7")
	if got := fmt.Sprint(r.Spans("slots"), r.Items("slots"), r.Spans("ports")); got != "[{1 4} {9 9}] [w x] []" {
		t.Errorf("the members are %s", got)
	}
}

func TestReservationsArePushedAndPopped(t *testing.T) {
	static := sdk.MustParse("cpus(a):1")
	refined, err := static.PushReservation(sdk.DynamicReservation("a/b", "ops"))
	if err != nil {
		t.Fatal(err)
	}
	wantValue(t, "the refined", refined, "cpus(reservations: [(STATIC,a),(DYNAMIC,a/b,ops)]):1")
	wantValue(t, "the unreserved", refined.Add(static).ToUnreserved(), "cpus:2")
	popped, err := refined.PopReservation()
	if err != nil || !popped.Equal(static) {
		t.Errorf("popping gives %v, with the error %v", popped, err)
	}
	both := slices.Collect(refined.Add(static).All())
	if common := sdk.CommonReservations(both[0], both[1]); len(common) != 1 || common[0].GetRole() != "a" {
		t.Errorf("the common reservations are %v", common)
	}

	_, err = static.PushReservation(sdk.DynamicReservation("b", "ops"))
	wantErrorWith(t, err, `"b" is not below "a"`)
	_, err = static.PushReservation(nil)
	wantErrorWith(t, err, "push a reservation")
	_, err = sdk.MustParse("cpus:1").PopReservation()
	wantErrorWith(t, err, "not reserved")
}

func TestAllocatingMergesWhatOnlyTheRoleKeptApart(t *testing.T) {
	r := sdk.MustParse("cpus(allocated: a):1; cpus(allocated: b):2")
	wantValue(t, "the unallocated", r.Unallocate(), "cpus:3")
	allocated, err := r.Allocate("c")
	if err != nil {
		t.Fatal(err)
	}
	wantValue(t, "the allocated", allocated, "cpus(allocated: c):3")
	_, err = r.Allocate("a//b")
	wantErrorWith(t, err, "empty part")
}
