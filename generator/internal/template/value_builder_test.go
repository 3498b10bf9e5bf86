package sdk_test

import (
	"errors"
	"fmt"
	"math"
	"testing"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
)

func TestBuilderBuildsWhatTheTextSays(t *testing.T) {
	disk := sdk.Scalar("disk", 64)
	for want, builder := range map[string]sdk.Builder{
		"cpus(allocated: a){REV}:0.333":       sdk.Scalar("cpus", 1.0/3).Revocable().Allocate("a"),
		"cpus(a, ops, {id: x}):2":             sdk.Scalar("cpus", 1).Reserve("a", "ops", sdk.Label("id", "x")).Amount(2),
		"mem:9007199254740.993":               sdk.Scalar("mem", 0).Thousandths(9007199254740993),
		"ports:[1-4]":                         sdk.Ranges("ports", sdk.Span{Begin: 3, End: 4}, sdk.Span{Begin: 1, End: 2}),
		"zones:{a, b}":                        sdk.Set("zones", "b", "a"),
		"disk(provider: p1)[PATH:/p]:64":      disk.Path("/p").Provider("p1"),
		"disk(a)[MOUNT:/m,v:data]<SHARED>:64": disk.ReserveStatic("a").Mount("/m").Volume("v", "data").Shared(),
	} {
		built, err := builder.Build()
		if err != nil {
			t.Fatalf("%s: %v", want, err)
		}
		wantValue(t, "what is built", sdk.Of(built), want)
		if again := built.Edit().MustBuild(); !again.Equal(built) {
			t.Errorf("%v becomes %v with no edit", built, again)
		}
	}
}

func TestBuilderRefusesWhatMesosDoes(t *testing.T) {
	cpus, disk := sdk.Scalar("cpus", 1), sdk.Scalar("disk", 64)
	for want, builder := range map[string]sdk.Builder{
		"nil":                       {},
		"no name":                   sdk.Scalar("", 1),
		"not finite":                sdk.Scalar("cpus", math.NaN()),
		"negative":                  cpus.Thousandths(-1),
		"just that one":             sdk.Set("zones", "a").Thousandths(1),
		"repeated":                  sdk.Set("zones", "a", "a"),
		"overlap":                   sdk.Ranges("ports", sdk.Span{Begin: 5, End: 9}, sdk.Span{Begin: 1, End: 6}),
		`only "disk"`:               cpus.Mount("/m"),
		"only a persistent volume":  disk.Shared(),
		`reserved for the role "*"`: cpus.ReserveStatic("*"),
		"must be DYNAMIC":           cpus.ReserveStatic("a").ReserveStatic("a/b"),
		"white space":               cpus.Allocate("a b"),
		"not PATH, MOUNT":           disk.Source(&pb.Resource_DiskInfo_Source{}),
		"Persistence.id":            disk.Creator("ops"),
		"container_path":            disk.ReadOnly(),
	} {
		_, err := builder.Build()
		wantErrorWith(t, err, want)
		if !errors.Is(err, sdk.ErrInvalid) {
			t.Errorf("%v does not wrap ErrInvalid", err)
		}
	}
}

func TestLegacyFieldsMustAgreeWithTheStack(t *testing.T) {
	type stack = []*pb.Resource_ReservationInfo
	byOps := &pb.Resource_ReservationInfo{Principal: proto.String("ops")}
	static, dynamic := sdk.StaticReservation("a"), sdk.DynamicReservation("a", "ops")
	for _, c := range []struct {
		role      string
		legacy    *pb.Resource_ReservationInfo
		stack     stack
		want, err string
	}{
		{role: "*", want: "cpus:1"},
		{role: "a", legacy: byOps, want: "cpus(a, ops):1"},
		{role: "a", legacy: byOps, stack: stack{dynamic}, want: "cpus(a, ops):1"},
		{role: "a", stack: stack{static}, want: "cpus(a):1"},
		{role: "*", legacy: byOps, err: "needs a role"},
		{role: "a", legacy: dynamic, err: "only a principal and labels"},
		{role: "b", stack: stack{static}, err: `role is "b"`},
		{role: "a", legacy: byOps, stack: stack{static}, err: "beside a STATIC"},
		{role: "a", stack: stack{dynamic}, err: "both or neither"},
		{role: "a", legacy: byOps, stack: stack{sdk.DynamicReservation("a", "dev")}, err: "differ in principal"},
		{role: "a", stack: stack{static, sdk.DynamicReservation("a/b", "")}, err: "beside a stack"},
	} {
		message := sdk.Scalar("cpus", 1).MustBuild().Proto()
		message.Role, message.Reservation, message.Reservations = &c.role, c.legacy, c.stack
		got, err := sdk.FromProto(message)
		wantValue(t, fmt.Sprint(message), got, c.want)
		if c.err != "" {
			wantErrorWith(t, err, "resources[0]", c.err)
		}
	}
}

func TestResourceReadsItsLastReservationAndVolume(t *testing.T) {
	describe := func(r sdk.Resource) string {
		label, found := r.Label("id")
		return fmt.Sprintf("%q %t %v %t %q %t | %q %q %t | %d", label, found, r.Labels(), r.IsLabelled(), r.Principal(),
			r.IsDynamicallyReserved(), r.VolumeID(), r.ContainerPath(), r.IsReadOnly(), r.Thousandths())
	}
	reserved := sdk.Scalar("disk", 1.5).Reserve("a", "ops", sdk.Label("id", "y"), sdk.Label("id", "x"), sdk.Label("pinned", ""))
	for want, r := range map[string]sdk.Resource{
		`"" false map[] false "" false | "" "" false | 0`:                     {},
		`"x" true map[id:x pinned:] true "ops" true | "" "" false | 1500`:     reserved.MustBuild(),
		`"" false map[] false "dev" true | "" "" false | 1500`:                reserved.Reserve("a/b", "dev").MustBuild(),
		`"x" true map[id:x pinned:] true "ops" true | "v" "data" true | 1500`: reserved.Volume("v", "data").ReadOnly().MustBuild(),
	} {
		if got := describe(r); got != want {
			t.Errorf("%v reads as %s, want %s", r, got, want)
		}
	}
}

func TestShrinkCutsOnlyWhatIsDivisible(t *testing.T) {
	disk := sdk.Scalar("disk", 64)
	for target, want := range map[float64]float64{10: 10, 100: 64} {
		if got, err := disk.MustBuild().Shrink(target); err != nil || got.Amount() != want {
			t.Errorf("shrinking to %v gives %v, with the error %v", target, got, err)
		}
	}
	_, err := disk.Mount("/m").MustBuild().Shrink(10)
	wantErrorWith(t, err, "cannot be divided")
	_, err = sdk.Set("zones", "a").MustBuild().Shrink(1)
	wantErrorWith(t, err, "not a scalar")
}

func TestCheckAgentFlag(t *testing.T) {
	if err := sdk.MustParse("cpus:1; cpus(a):1; disk[MOUNT:/m]:1").CheckAgentFlag(); err != nil {
		t.Error(err)
	}
	for flag, want := range map[string]string{
		"disk(a)[v:d]:1":     "persistent volume",
		"cpus{REV}:1":        "revocable",
		"cpus(a, ops):1":     "dynamically reserved",
		"slots:1; slots:{a}": "another type",
	} {
		wantErrorWith(t, sdk.MustParse(flag).CheckAgentFlag(), want)
	}
}
