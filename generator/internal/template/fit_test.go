package sdk_test

import (
	"errors"
	"strings"
	"testing"
	"unicode"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
)

func variedOffer(tb testing.TB) sdk.Offer {
	offer, err := sdk.NewOffer(sdk.MustParse(`cpus:8; cpus(a):1.5; cpus{REV}:2; mem:4096; ports:[31000-32000]; ports(a):[80-90];
		zones:{a, b}; disk:100; disk(a, ops):100; disk[PATH:/p]:50; disk[MOUNT(,,fast):/m]:500; disk(a)[v:d]:8; disk(a)[s:d]<SHARED>:8`))
	if err != nil {
		tb.Fatal(err)
	}
	return offer
}

func TestFitAllocations(t *testing.T) {
	offer, request := variedOffer(t), sdk.MustParseRequest("cpus:2; mem:1024; ports:3")
	allocations := testing.AllocsPerRun(100, func() {
		if _, err := offer.Fit(request); err != nil {
			t.Fatal(err)
		}
	})
	if allocations > 2 {
		t.Errorf("a plain fit allocates %v times, want at most 2", allocations)
	}
}

func FuzzParseRequest(f *testing.F) {
	for _, seed := range []string{
		"cpus:2;ports:3", "ports(a):[80-81]; ports:1; zones:{a}; zones:1", "cpus(*){REV}:1e0", "{}",
		"disk(profile: fast)[MOUNT:/m]:300; disk[ROOT]:60; disk(a):50; disk(volume: s); disk(volume:v):8", `"a;\n"("volume:x"):{"}"}`,
	} {
		f.Add(seed)
	}
	offer := variedOffer(f)
	f.Fuzz(func(t *testing.T, text string) {
		request, err := sdk.ParseRequest(text)
		if err != nil {
			if !errors.As(err, new(*sdk.ParseError)) || strings.ContainsFunc(err.Error(), unicode.IsControl) {
				t.Fatalf("the error is the %T %q", err, err)
			}
			return
		}
		if again, err := sdk.ParseRequest(request.String()); err != nil || !again.Equal(request) {
			t.Fatalf("%q reads back as %q, with the error %v", request, again, err)
		}
		fit, err := offer.Fit(request)
		if err != nil && strings.ContainsFunc(err.Error(), unicode.IsControl) {
			t.Fatalf("the error is %q", err)
		}
		if all := offer.Resources(); !all.Contains(fit.Taken) || !fit.Taken.NonShared().Add(fit.Remaining.Resources()).Equal(all) {
			t.Fatalf("%v took %v and left %v", request, fit.Taken, fit.Remaining)
		}
	})
}

// FuzzChecker wants every conversion that the checker passes to apply.
func FuzzChecker(f *testing.F) {
	volume := sdk.Scalar("disk", 8).ReserveStatic("a").Volume("v", "d").MustBuild()
	task := &pb.TaskInfo{Resources: sdk.MustParse("cpus:1").Proto(), Executor: &pb.ExecutorInfo{Resources: sdk.Of(volume).Proto()}}
	for _, op := range []*pb.Offer_Operation{
		sdk.ReserveOp(sdk.MustParse("cpus(a, ops):1")), sdk.UnreserveOp(sdk.MustParse("disk(a, ops):1")),
		sdk.CreateOp(sdk.Scalar("disk", 8).Reserve("a", "ops").Volume("w", "d").MustBuild()), sdk.DestroyOp(volume),
		sdk.GrowVolumeOp(volume, 1), sdk.ShrinkVolumeOp(volume, 1), sdk.LaunchOp(task), sdk.LaunchGroupOp(task.Executor, task),
	} {
		data, err := proto.MarshalOptions{AllowPartial: true}.Marshal(op)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(data)
	}
	offer, checker := variedOffer(f), sdk.Checker{Principal: "ops", Agent: sdk.AgentCapabilities{ResizeVolume: true}}
	f.Fuzz(func(t *testing.T, data []byte) {
		op := &pb.Offer_Operation{}
		if (proto.UnmarshalOptions{AllowPartial: true}).Unmarshal(data, op) != nil || checker.Check(offer, op) != nil {
			return
		}
		if _, err := offer.Apply(op); err != nil && !strings.HasPrefix(op.GetType().String(), "LAUNCH") {
			t.Fatalf("%v passes, but: %v", op, err)
		}
	})
}

// offerOf reads text as an offer to role, or as an old master's if role is empty.
func offerOf(tb testing.TB, role, text string) sdk.Offer {
	tb.Helper()
	offer, err := sdk.OfferFromProto(&pb.Offer{
		Resources:      sdk.MustParse(text).Proto(),
		AllocationInfo: &pb.Resource_AllocationInfo{Role: &role},
	})
	if err != nil {
		tb.Fatal(err)
	}
	return offer
}

func mustFit(t *testing.T, offer sdk.Offer, request string) sdk.Fit {
	t.Helper()
	fit, err := offer.Fit(sdk.MustParseRequest(request))
	if err != nil {
		t.Fatal(err)
	}
	return fit
}
