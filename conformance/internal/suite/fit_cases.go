package suite

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/sdk/v1"
)

// fitOffer reads text as an offer to role, or as an old master's if role is empty.
func fitOffer(t tb, role, text string) sdk.Offer {
	t.Helper()
	message := &pb.Offer{Resources: ok(sdk.Parse(text))(t).Proto(), AllocationInfo: &pb.Resource_AllocationInfo{Role: &role}}
	return ok(sdk.OfferFromProto(message))(t)
}

const (
	fitLabelled = "cpus(db, ops, {id: a}):1; cpus(db, ops, {id: b}):1; cpus(db, ops, {id: c}):1"
	fitPorts    = "ports:[100-101, 200-202]"
	fitTop      = "ports:[0-18446744073709551615]"
)

// CheckFitTakes has faults that other systems' users met, and the edges of each rule.
func CheckFitTakes(t *testing.T) {
	for _, test := range []struct{ name, role, offer, request, taken, remaining string }{
		{"one name several times", "db", "cpus(db):1.5; cpus:2", "cpus:3", "cpus(db):1.5; cpus:1.5", "cpus:0.5"},
		{"labelled reservations", "db", fitLabelled, "cpus:3", fitLabelled, ""},
		{"three roles of an old master", "", "cpus(a):1; cpus(b):1; cpus(c):1", "cpus:3", "cpus(a):1; cpus(b):1; cpus(c):1", ""},
		{"allocation role", "", "cpus(allocated: a):2", "cpus:1", "cpus(allocated: a):1", "cpus(allocated: a):1"},
		{"most specific first", "a/b", "mem:1; mem(a):1; mem(a/b):1", "mem:1.5", "mem(a/b):1; mem(a):0.5", "mem:1; mem(a):0.5"},
		{"role before any", "a", "cpus(a):1; cpus:1", "cpus:1; cpus(a):1", "cpus(a):1; cpus:1", ""},
		{"only unreserved", "a", "cpus(a):1; cpus:1", "cpus(*):1", "cpus:1", "cpus(a):1"},
		{"no drift", "", "cpus:0.3", "cpus:0.1; cpus:0.2", "cpus:0.3", ""},
		{"zero gpus", "", "mem:8", "gpus:0; mem:8; disk[MOUNT]:0; ports:[]", "mem:8", ""},
		{"nothing from nothing", "", "", "", "", ""},
		{"revocable on request", "", "cpus:4; cpus{REV}:2", "cpus{REV}:1", "cpus{REV}:1", "cpus:4; cpus{REV}:1"},
		{"a port of the second range", "", fitPorts, "ports:[201-201]", "ports:[201-201]", "ports:[100-101, 200-200, 202-202]"},
		{"ports of every range", "", fitPorts, "ports:5", fitPorts, ""},
		{"named port before any", "", fitPorts, "ports:1; ports:[100-100]", "ports:[100-101]", "ports:[200-202]"},
		{"a span across reservations", "a", "ports:[1-2]; ports(a):[3-4]", "ports:[2-3]", "ports:[2-2]; ports(a):[3-3]", "ports:[1-1]; ports(a):[4-4]"},
		{"a port offered twice", "a", "ports:[1-2]; ports(a):[1-1]", "ports:2", "ports:[2-2]; ports(a):[1-1]", "ports:[1-1]"},
		{"every number", "", fitTop, fitTop, fitTop, ""},
		{"one of every number", "", fitTop, "ports:1", "ports:[0-0]", "ports:[1-18446744073709551615]"},
		{"members", "", "zones:{a, b, c, d}", "zones:2; zones:{b}", "zones:{a, b, c}", "zones:{d}"},
		{"the type with the most", "", "slots:1; slots:[1-5]", "slots:2", "slots:[1-2]", "slots:1; slots:[3-5]"},
		{"a MOUNT disk goes whole", "", "disk[MOUNT:/a]:500", "disk[MOUNT]:300", "disk[MOUNT:/a]:500", ""},
		{"the smallest disk", "", "disk[MOUNT:/a]:900; disk[MOUNT:/b]:500", "disk[MOUNT]:300", "disk[MOUNT:/b]:500", "disk[MOUNT:/a]:900"},
		{"a reserved disk before a smaller", "a", "disk(a)[MOUNT:/a]:9; disk[MOUNT:/b]:5", "disk[MOUNT]:3", "disk(a)[MOUNT:/a]:9", "disk[MOUNT:/b]:5"},
		{"by root", "", "disk[MOUNT:/a]:9; disk[MOUNT:/b]:5", "disk[MOUNT:/a]:3", "disk[MOUNT:/a]:9", "disk[MOUNT:/b]:5"},
		{"by profile", "", "disk[BLOCK(,1,fast)]:9; disk[BLOCK(,2,slow)]:5", "disk(profile: fast):3", "disk[BLOCK(,1,fast)]:9", "disk[BLOCK(,2,slow)]:5"},
		{"two copies of a disk", "", "disk[MOUNT]:5; disk[MOUNT]:5", "disk[MOUNT]:1; disk[MOUNT]:1", "disk[MOUNT]:5; disk[MOUNT]:5", ""},
		{"small beside large", "", "disk[PATH:/a]:100; disk[PATH:/b]:50", "disk[PATH]:40; disk[PATH]:90", "disk[PATH:/a]:90; disk[PATH:/b]:40", "disk[PATH:/a]:10; disk[PATH:/b]:10"},
		{"rearranged", "", "disk[PATH:/a]:6; disk[PATH:/b]:7", "disk[PATH]:4; disk[PATH]:3; disk[PATH]:3; disk[PATH]:3", "disk[PATH:/a]:6; disk[PATH:/b]:7", ""},
		{"room for the sandbox", "a", "disk(a):5; disk:5", "disk[ROOT]:4; disk(a):2", "disk(a):2; disk:4", "disk(a):3; disk:1"},
		{"a volume", "a", "disk(a)[v1:d]:64; disk(a)[v2:d]:8", "disk(volume: v1)", "disk(a)[v1:d]:64", "disk(a)[v2:d]:8"},
		{"a shared volume stays", "a", "disk(a)[v1:d]<SHARED>:64", "disk(volume: v1):10", "disk(a)[v1:d]<SHARED>:64", "disk(a)[v1:d]<SHARED>:64"},
	} {
		t.Run(test.name, func(t *testing.T) {
			fit := ok(fitOffer(t, test.role, test.offer).Fit(ok(sdk.ParseRequest(test.request))(t)))(t)
			wantResources(t, "taken", sdk.MustParse(test.taken), fit.Taken)
			wantResources(t, "remaining", sdk.MustParse(test.remaining), fit.Remaining.Resources())
		})
	}
}

// CheckFitSaysWhyNot has each obstacle.
func CheckFitSaysWhyNot(t *testing.T) {
	for _, test := range []struct{ role, offer, request, want string }{
		{"", "cpus:1; mem:8", "cpus:2; mem:8; gpus:1", "cpus: wanted 2, available 1; gpus: wanted 1, available 0"},
		{"", "cpus:1", "cpus:1; cpus(a):1", "cpus(a): wanted 1, available 0 (out of reach: 1 unreserved)"},
		{"a", "cpus:1; cpus(ab):2; cpus(a/b):4; cpus{REV}:8", "cpus:2", "cpus: wanted 2, available 1 (out of reach: 6 for another role, 8 revocable)"},
		{"a", "cpus(allocated: b):1", "cpus:1", "cpus: wanted 1, available 0 (out of reach: 1 for another role)"},
		{"", "cpus:1; cpus{REV}:1", "cpus{REV}:2", "cpus{REV}: wanted 2, available 1 (out of reach: 1 not revocable)"},
		{"", fitPorts, "ports:6", "ports: wanted 6, available 5"},
		{"", "ports(a):[1-2]; ports(b):[1-2]", "ports:3", "ports: wanted 3, available 2"},
		{"", "ports(a):[1-1]; ports(b):[1-1]", "ports:1; ports:[1-1]", "ports: wanted 1, available 0"},
		{"a", "ports:[1-1]; ports(b):[2-9]", "ports:[0-2]", "ports: wanted 3, available 1, missing [0-0, 2-2] (out of reach: 1 for another role)"},
		{"a", "ports(b):[2-9]", "ports:1", "ports: wanted 1, available 0 (out of reach: 8 for another role)"},
		{"a", "ports(b):[2-9]", fitTop, "ports: wanted 9223372036854774, available 0, missing [0-18446744073709551615] (out of reach: 8 for another role)"},
		{"", "zones:{a}", "zones:{a, b}", "zones: wanted 2, available 1, missing {b}"},
		{"", "ports:3", "ports:[1-1]", "ports: wanted 1, available 0, missing [1-1] (out of reach: 3 of another type)"},
		{"", "disk[MOUNT]:500; disk[PATH:/a]:7; disk(a)[v:d]:64", "disk:300", "disk: wanted 300, available 0 (out of reach: 64 in volumes, 500 indivisible, 7 on other disks)"},
		{"", "disk[PATH:/a]:50; disk[PATH:/b]:60", "disk[PATH]:90", "disk[PATH]: wanted 90, available 60 (out of reach: 50 in smaller pieces)"},
		{"", "disk[MOUNT]:500", "disk[MOUNT]:1; disk[MOUNT]:2", "disk[MOUNT]: wanted 1, available 0"},
		{"", "disk:10", "disk[ROOT]:8; disk:4", "disk[ROOT]: wanted 8, available 6"},
		{"", "disk(a)[v:d]:64; disk:100", "disk(volume: w)", "disk(volume: w): not available"},
		{"", "disk(a)[v:d]:64", "disk(volume: v):65", "disk(volume: v): wanted 65, available 64"},
		{"b", "disk(a)[v:d]:64", "disk(volume: v)", "disk(volume: v): not available (out of reach: 64 for another role)"},
		{"", "", `"\x1b[2J":{"\n"}`, `"\x1b[2J": wanted 1, available 0, missing {"\n"}`},
	} {
		t.Run(test.request, func(t *testing.T) {
			offer := fitOffer(t, test.role, test.offer)
			fit, err := offer.Fit(sdk.MustParseRequest(test.request))
			fitShortfalls(t, err)
			wantSame(t, "error", "does not fit: "+test.want, err.Error())
			wantResources(t, "taken", sdk.Resources{}, fit.Taken)
			wantResources(t, "remaining", offer.Resources(), fit.Remaining.Resources())
		})
	}
}

// CheckFitPolicy restricts and reorders, for the next task too.
func CheckFitPolicy(t *testing.T) {
	label := func(r sdk.Resource) string { return r.Reservations()[0].GetLabels().GetLabels()[0].GetValue() }
	offer := fitOffer(t, "db", fitLabelled).WithPolicy(sdk.Policy{
		Allow:  func(r sdk.Resource) bool { return label(r) != "b" },
		Prefer: func(a, b sdk.Resource) int { return strings.Compare(label(b), label(a)) },
	})
	one := sdk.MustParseRequest("cpus:1")
	for _, id := range []string{"c", "a"} {
		fit := ok(offer.Fit(one))(t)
		wantResources(t, "taken", sdk.MustParse("cpus(db, ops, {id: "+id+"}):1"), fit.Taken)
		offer = fit.Remaining
	}
	_, err := offer.Fit(one)
	want := sdk.Shortfall{Need: sdk.Need{Name: "cpus", Amount: 1}, Wanted: 1, OutOfReach: map[sdk.Obstacle]float64{sdk.ObstaclePolicy: 1}}
	wantSame(t, "shortfalls", []sdk.Shortfall{want}, fitShortfalls(t, err))
	ok(offer.WithPolicy(sdk.Policy{}).Fit(one))(t)
}

// CheckFitPicks covers the numbers that come back, lowest or at random.
func CheckFitPicks(t *testing.T) {
	offer := fitOffer(t, "a", "ports:[1-2, 7-10]; ports(a):[50-50]; cpus:3")
	request := sdk.MustParseRequest("ports:3; ports:[1-1]; cpus:1")
	fit := ok(offer.Fit(request))(t)
	wantSame(t, "picked", []uint64{2, 7, 50}, fit.Picked("ports"))
	wantSame(t, "picked cpus", nil, fit.Picked("cpus"))
	wantSame(t, "picked of a named span", nil, ok(fitOffer(t, "", fitTop).Fit(sdk.MustParseRequest(fitTop)))(t).Picked("ports"))

	// The reserved port always goes, with one of the 10 pairs of the 5 others.
	const draws = 3000
	seen := map[string]int{}
	random := offer.WithPolicy(sdk.Policy{Rand: rand.NewPCG(1, 2)})
	for range draws {
		picked := ok(random.Fit(request))(t).Picked("ports")
		seen[fmt.Sprint(picked)]++
		if len(picked) != 3 || picked[2] != 50 {
			t.Fatalf("picked %v", picked)
		}
	}
	for picked, n := range seen {
		if len(seen) != 10 || n < draws/10-75 || n > draws/10+75 {
			t.Fatalf("%s is one of %d picks, and came %d times in %d", picked, len(seen), n, draws)
		}
	}

	pick := func(seed uint64) []uint64 {
		return ok(fitOffer(t, "", fitTop).WithPolicy(sdk.Policy{Rand: rand.NewPCG(seed, 0)}).Fit(sdk.MustParseRequest("ports:3")))(t).Picked("ports")
	}
	if !slices.Equal(pick(1), pick(1)) || slices.Equal(pick(1), pick(2)) || slices.Max(pick(1)) < math.MaxUint32 {
		t.Fatalf("seed 1 picks %v and %v, and seed 2 picks %v", pick(1), pick(1), pick(2))
	}
}

// CheckFitChargesExecutorOnce counts the tasks that fit beside a new and a running executor.
func CheckFitChargesExecutorOnce(t *testing.T) {
	task, executor := sdk.MustParseRequest("cpus:0.35"), sdk.Executor{ID: "e", Request: sdk.MustParseRequest("cpus:0.6")}
	for running, want := range map[string][]string{
		"other": {"true cpus:0.6", "false cpus:0.6", "false cpus:0.6", "false cpus:0.6"},
		"e":     {"false {}", "false {}", "false {}", "false {}", "false {}"},
	} {
		message := &pb.Offer{Resources: sdk.MustParse("cpus:2").Proto()}
		for _, id := range []string{"z", "y", running, "a"} {
			message.ExecutorIds = append(message.ExecutorIds, &pb.ExecutorID{Value: &id})
		}
		whole := ok(sdk.OfferFromProto(message))(t)
		for range 2 { // the first round leaves no trace in whole
			var got []string
			for fit, err := whole.FitWithExecutor(task, executor); err == nil; fit, err = fit.Remaining.FitWithExecutor(task, executor) {
				got = append(got, fmt.Sprint(fit.NewExecutor, " ", fit.Executor))
			}
			wantSame(t, "fits beside "+running, want, got)
		}
	}

	small := fitOffer(t, "", "cpus:0.8; ports:[80-81]")
	_, err := small.FitWithExecutor(task, executor)
	wantError(t, "too small for both", err, "cpus: wanted 0.95, available 0.8")
	port := sdk.MustParseRequest("ports:[80-80]")
	_, err = small.FitWithExecutor(port, sdk.Executor{ID: "e", Request: port})
	wantError(t, "one port for both", err, "missing [80-80]")
	fit := ok(small.FitWithExecutor(sdk.MustParseRequest("ports:1"), sdk.Executor{ID: "e", Request: port}))(t)
	wantSame(t, "the task's port", []uint64{81}, fit.Picked("ports"))
}

// CheckFitRefusesBadInput wants errors that are not shortfalls.
func CheckFitRefusesBadInput(t *testing.T) {
	offer := fitOffer(t, "", "cpus:1; cpus{REV}:1; "+fitTop)
	refused := func(want string) func(sdk.Fit, error) {
		return func(fit sdk.Fit, err error) {
			t.Helper()
			wantError(t, "fit", err, want)
			if errors.As(err, new(*sdk.FitError)) {
				t.Fatalf("%v is a shortfall", err)
			}
			wantResources(t, "remaining", offer.Resources(), fit.Remaining.Resources())
		}
	}
	cpu := sdk.MustParseRequest("cpus:1")
	refused("whole numbers")(offer.Fit(sdk.MustParseRequest("cpus:1; ports:1.5")))
	refused("limit of 1000000")(offer.Fit(sdk.MustParseRequest("ports:1000001")))
	refused("no ID")(offer.FitWithExecutor(cpu, sdk.Executor{}))
	refused("both revocable and not")(offer.FitWithExecutor(sdk.MustParseRequest("cpus{REV}:1"), sdk.Executor{ID: "e", Request: cpu}))

	_, err := sdk.NewOffer(sdk.MustParse("cpus(allocated: a):1; disk:1; mem(allocated: b):1"))
	wantError(t, "two roles", err, `both "a" and "b"`)
	_, err = sdk.OfferFromProto(nil)
	wantError(t, "no message", err, "nil")
	_, err = sdk.OfferFromProto(&pb.Offer{Resources: []*pb.Resource{nil}})
	if !errors.Is(err, sdk.ErrInvalid) {
		t.Fatalf("an invalid resource gave %v", err)
	}
	_, err = sdk.Offer{}.FitWithExecutor(sdk.Request{}, sdk.Executor{ID: "e", Request: cpu})
	wantError(t, "the zero offer", err, "available 0")
}

// CheckRequestRefusals has what a request cannot be, as text and as needs.
func CheckRequestRefusals(t *testing.T) {
	var many strings.Builder
	for i := range 1001 {
		fmt.Fprintf(&many, "r%d:1;", i)
	}
	for text, want := range map[string]string{
		"cpus":                               `expected ":"`,
		"cpus:-1":                            "negative",
		`"":1`:                               "no name",
		"ports:[80,443]":                     "[80-80, 443-443]",
		"gpus:0.5":                           "whole number",
		"cpus():1":                           "role is empty",
		"cpus(a)(b):1":                       "only one role",
		"cpus(a//b):1":                       "empty part",
		"cpus(allocated: a):1":               "give a role",
		"cpus[MOUNT]:1":                      `only "disk"`,
		"disk[MOUNT]:[1-2]":                  "is a number",
		"disk[v1:data]:64":                   "disk(volume: ID)",
		"disk[BLOCK:/a]:1":                   "has a root",
		`disk[PATH:""]:1`:                    "path is empty",
		"disk(profile: a)[ROOT]:1":           "no profile",
		"disk(volume: v){REV}":               "never revocable",
		"disk(volume: v); disk(a)(volume:v)": "twice",
		"cpus:1; mem:1; cpus(a){REV}:1":      "both revocable and not",
		"z:[1-1]; z:2; z:{a}":                "both as RANGES and as SET",
		many.String():                        "limit of 1000",
	} {
		kept := sdk.MustParseRequest("cpus:1")
		err := kept.UnmarshalText([]byte(text))
		wantError(t, text, err, want)
		if !errors.As(err, new(*sdk.ParseError)) || kept.String() != "cpus:1" {
			t.Fatalf("%q gave a %T and left %v", text, err, kept)
		}
	}
	for want, need := range map[string]sdk.Need{
		"not finite":    {Name: "cpus", Amount: math.NaN()},
		"only one of":   {Name: "ports", Amount: 1, Spans: []sdk.Span{{}}},
		"after its end": {Name: "ports", Spans: []sdk.Span{{Begin: 2, End: 1}}},
		`"ssd", not`:    {Name: "disk", Amount: 1, Disk: "ssd"},
	} {
		_, err := sdk.NewRequest(sdk.Need{Name: "mem", Amount: 1}, need)
		wantError(t, want, err, "needs[1]", want)
	}
	_, err := sdk.NewRequest(make([]sdk.Need, 1001)...)
	wantError(t, "too many needs", err, "limit of 1000")
}

// CheckRequestText has the spellings that mean the same, and those that do not.
func CheckRequestText(t *testing.T) {
	clean := sdk.MustParseRequest("cpus:2; disk(db)(profile: p)[MOUNT:/a]:3; ports:[1-3]")
	for text, want := range map[string]bool{
		"\ufeff ports : [1-2] ;\r\n\r\ncpus:1;;cpus:1;ports:[2-3];disk (profile:p) (db) [ MOUNT : /a ]:3\r\n": true,

		"cpus:2; disk(db)(profile: p)[MOUNT:/a]:3; ports:3":     false,
		"cpus:2; disk(db)(profile: q)[MOUNT:/a]:3; ports:[1-3]": false,
		"cpus:2; disk(db)(profile: p)[MOUNT:/a]:3; ports:[1-4]": false,
		"{}": false,
	} {
		wantSame(t, text, want, ok(sdk.ParseRequest(text))(t).Equal(clean))
	}
}
