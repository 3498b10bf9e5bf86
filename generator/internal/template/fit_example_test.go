package sdk_test

import (
	"errors"
	"fmt"

	sdk "github.com/allot/allot/generator/internal/template"
)

func ExampleOffer_Fit() {
	offer, _ := sdk.NewOffer(sdk.MustParse("cpus(db):1.5; cpus:2; ports:[100-101, 200-202]"))

	fit, err := offer.Fit(sdk.MustParseRequest("cpus:3; ports:2; ports:[100-100]"))
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(fit.Taken)
	fmt.Println(fit.Picked("ports"))
	fmt.Println(fit.Remaining)
	// Output:
	// cpus:1.5; cpus(reservations: [(STATIC,db)]):1.5; ports:[100-101, 200-200]
	// [101 200]
	// cpus:0.5; ports:[201-202]
}

func ExampleOffer_Fit_disks() {
	offer, _ := sdk.NewOffer(sdk.MustParse("disk[PATH:/a]:50; disk[PATH:/b]:100; disk[MOUNT:/c]:500"))

	fit, _ := offer.Fit(sdk.MustParseRequest("disk[PATH]:40; disk[PATH]:90; disk[MOUNT]:300"))
	for _, disk := range fit.Disks {
		fmt.Println(disk)
	}
	// Output:
	// disk[PATH:/a]:40
	// disk[PATH:/b]:90
	// disk[MOUNT:/c]:500
}

func ExampleOffer_FitWithExecutor() {
	offer, _ := sdk.NewOffer(sdk.MustParse("cpus:2"))
	task := sdk.MustParseRequest("cpus:0.35")
	executor := sdk.Executor{ID: "worker", Request: sdk.MustParseRequest("cpus:0.6")}

	for {
		fit, err := offer.FitWithExecutor(task, executor)
		if err != nil {
			fmt.Println(err)
			break
		}
		offer = fit.Remaining
		fmt.Println(fit.NewExecutor, offer)
	}
	// Output:
	// true cpus:1.05
	// false cpus:0.7
	// false cpus:0.35
	// false {}
	// does not fit: cpus: wanted 0.35, available 0
}

func ExampleFitError() {
	offer, _ := sdk.NewOffer(sdk.MustParse("cpus:1; cpus{REV}:8; disk[MOUNT:/a]:500; ports:[80-80]"))

	_, err := offer.Fit(sdk.MustParseRequest("cpus:4; disk:300; ports:[80-81]"))
	var short *sdk.FitError
	if errors.As(err, &short) {
		for _, s := range short.Shortfalls {
			fmt.Println(s)
		}
	}
	// Output:
	// cpus: wanted 4, available 1 (out of reach: 8 revocable)
	// disk: wanted 300, available 0 (out of reach: 500 indivisible)
	// ports: wanted 2, available 1, missing [81-81]
}

func ExamplePolicy() {
	offer, _ := sdk.NewOffer(sdk.MustParse("cpus(db):2; cpus(web):2; cpus:2"))
	offer = offer.WithPolicy(sdk.Policy{
		Allow: func(r sdk.Resource) bool { return r.ReservationRole() != "web" },
		// Unreserved first.
		Prefer: func(a, b sdk.Resource) int { return len(a.Reservations()) - len(b.Reservations()) },
	})

	fit, _ := offer.Fit(sdk.MustParseRequest("cpus:3"))
	fmt.Println(fit.Taken)
	// Output: cpus:2; cpus(reservations: [(STATIC,db)]):1
}

func ExampleNewRequest() {
	request, err := sdk.NewRequest(
		sdk.Need{Name: "cpus", Amount: 2},
		sdk.Need{Name: "gpus", Amount: 0},
		sdk.Need{Name: "ports", Spans: []sdk.Span{{Begin: 8080, End: 8080}}},
		sdk.Need{Name: "disk", Amount: 300, Disk: sdk.MountDisk, Profile: "fast"},
		sdk.Need{Name: "disk", Volume: "v1"},
	)
	fmt.Println(request, err)
	// Output: cpus:2; disk(profile: fast)[MOUNT]:300; disk(volume: v1); ports:[8080-8080] <nil>
}

func ExampleParseRequest() {
	fmt.Println(sdk.MustParseRequest("ports:3; cpus:1; cpus:0.5"))

	_, err := sdk.ParseRequest("cpus:1; cpus{REV}:1")
	fmt.Println(err)
	// Output:
	// cpus:1.5; ports:3
	// parse: "cpus" is asked for both revocable and not, which a master refuses
}

func ExampleChecker_Check() {
	offer, _ := sdk.NewOffer(sdk.MustParse("disk(allocated: db):100"))
	disk := sdk.Scalar("disk", 64).Reserve("db", "ops")
	reserve := sdk.ReserveOp(sdk.Of(disk.MustBuild()))
	create := sdk.CreateOp(disk.Volume("v1", "data").Shared().MustBuild())

	checker := sdk.Checker{Principal: "ops", Roles: []string{"db"}}
	var refusal *sdk.OperationError
	if errors.As(checker.Check(offer, reserve, create), &refusal) {
		fmt.Println(refusal.Index, refusal.Type, errors.Unwrap(refusal.Err))
	}

	checker.Framework.SharedResources = true
	fmt.Println(checker.Check(offer, reserve, create))
	// Output:
	// 1 CREATE a shared volume needs the framework's capability SHARED_RESOURCES
	// <nil>
}
