package sdk_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	sdk "github.com/allot/allot/generator/internal/template"
)

func ExampleRequest_WithLabels() {
	offer, _ := sdk.NewOffer(sdk.MustParse("cpus:8; cpus(db, ops, {task: db-0}):2; cpus(db, ops, {task: db-1}):2"))
	request, _ := sdk.MustParseRequest("cpus:2").WithLabels(map[string]string{"task": "db-1"})

	fit, _ := offer.Fit(request)
	for taken := range fit.Taken.All() {
		fmt.Println(taken.Amount(), taken.Labels())
	}
	_, err := fit.Remaining.Fit(request)
	fmt.Println(err)
	// Output:
	// 2 map[task:db-1]
	// does not fit: cpus(labels: {task: db-1}): wanted 2, available 0 (out of reach: 10 without those labels)
}

func TestFitByLabels(t *testing.T) {
	const x, y, both = "(db, ops, {x})", "(db, ops, {y})", "(db, ops, {x, y})"
	for name, c := range map[string]struct{ offer, request, taken string }{
		"other labels may be there": {"cpus:4; cpus" + both + ":1", "cpus(labels: {x}):1", "cpus" + both + ":1"},
		"labels before none":        {"cpus:1; cpus" + x + ":1", "cpus:1; cpus(labels: {x}):1", "cpus:1; cpus" + x + ":1"},
		"a role and labels overlap": {
			"cpus(db):1; cpus" + x + ":1; cpus(web, ops, {x}):1", "cpus(db):2; cpus(labels: {x}):1",
			"cpus(db):1; cpus" + x + ":1; cpus(web, ops, {x}):1",
		},
		"ports that two needs admit": {
			"ports" + both + ":[1-1]; ports" + x + ":[2-2]; ports" + y + ":[3-3]", "ports(labels: {x}):1; ports(labels: {y}):2",
			"ports" + both + ":[1-1]; ports" + x + ":[2-2]; ports" + y + ":[3-3]",
		},
		"a root disk leaves room for the sandbox": {
			"disk:20; disk" + x + ":10", "disk[ROOT]:10; disk(labels: {x}):10", "disk:10; disk" + x + ":10",
		},
	} {
		fit, err := offerOf(t, "", c.offer).Fit(sdk.MustParseRequest(c.request))
		if err != nil || !fit.Taken.Equal(sdk.MustParse(c.taken)) {
			t.Errorf("%s: took %v with the error %v, want %s", name, fit.Taken, err, c.taken)
		}
	}
}

// By Hall's theorem, two needs fit if each fits alone and their sum fits what either admits.
func TestTwoLabelledNeedsFitWheneverTheyCan(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		onlyX, onlyY, both := random.IntN(4), random.IntN(4), random.IntN(4)
		wantX, wantY := 1+random.IntN(5), 1+random.IntN(5)
		offer := offerOf(t, "", fmt.Sprintf("cpus(a, p, {x}):%d; cpus(a, p, {y}):%d; cpus(a, p, {x, y}):%d", onlyX, onlyY, both))
		request := sdk.MustParseRequest(fmt.Sprintf("cpus(labels: {x}):%d; cpus(labels: {y}):%d", wantX, wantY))
		want := wantX <= onlyX+both && wantY <= onlyY+both && wantX+wantY <= onlyX+onlyY+both
		if _, err := offer.Fit(request); want != (err == nil) {
			t.Fatalf("%v on %v: the error is %v", request, offer, err)
		}
	}
}

func TestReadOnlyMountLeavesTheOfferWritable(t *testing.T) {
	offer := offerOf(t, "db", "disk(db)[v1:data]<SHARED>:64")
	fit, err := offer.Fit(sdk.MustParseRequest("disk(volume: v1)(mode: ro)"))
	if err != nil {
		t.Fatal(err)
	}
	if !fit.Disks[0].IsReadOnly() || fit.Taken.Filter(sdk.Resource.IsReadOnly).Len() != 1 {
		t.Errorf("the task mounts %v", fit.Taken.Proto())
	}
	if !offer.Resources().Contains(fit.Taken) {
		t.Errorf("%v is not what was offered", fit.Taken)
	}
	writer, err := fit.Remaining.Fit(sdk.MustParseRequest("disk(volume: v1)"))
	if err != nil || writer.Disks[0].IsReadOnly() {
		t.Errorf("the next task mounts %v, with the error %v", writer.Taken.Proto(), err)
	}
}

func TestLabelsAndModeInText(t *testing.T) {
	request, err := sdk.NewRequest(
		sdk.Need{Name: "cpus", Amount: 1, Role: "db", Labels: map[string]string{"b": "", "a: }": "x, y", "": "\n"}},
		sdk.Need{Name: "disk", Volume: "v1", ReadOnly: true, Disk: sdk.MountDisk},
	)
	if err != nil {
		t.Fatal(err)
	}
	again, err := sdk.ParseRequest(request.String())
	if err != nil || !again.Equal(request) {
		t.Errorf("%v reads back as %v, with the error %v", request, again, err)
	}
	tight, spaced := "disk(volume:v)(labels:{a:b})(mode:ro)", "disk(volume: v)(labels: {a: b})(mode: ro)"
	if got := sdk.MustParseRequest(tight).String(); got != spaced {
		t.Errorf("%s reads as %s", tight, got)
	}
	for text, want := range map[string]string{
		"cpus(labels: {a: 1, a: 2}):1": "given twice",
		"cpus(*)(labels: {a}):1":       "unreserved has no labels",
		"disk(mode: ro):1":             "only a volume",
		"disk(volume: v)(mode: rw)":    "the only mode",
	} {
		if _, err := sdk.ParseRequest(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: the error is %v, want %q", text, err, want)
		}
	}
}
