package sdk_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	sdk "github.com/allot/allot/generator/internal/template"
)

const (
	labelledCPUs  = "cpus(db, ops, {id: a}):1; cpus(db, ops, {id: b}):1; cpus(db, ops, {id: c}):1"
	portsWithAGap = "ports:[100-101, 200-202]"
	everyPort     = "ports:[0-18446744073709551615]"
)

// The cases are faults that other systems' users met, and the edges of each rule.
func TestFitTakes(t *testing.T) {
	for _, c := range []struct{ name, role, offer, request, taken, remaining string }{
		{"one name several times", "db", "cpus(db):1.5; cpus:2", "cpus:3", "cpus(db):1.5; cpus:1.5", "cpus:0.5"},
		{"labelled reservations", "db", labelledCPUs, "cpus:3", labelledCPUs, ""},
		{"three roles of an old master", "", "cpus(a):1; cpus(b):1; cpus(c):1", "cpus:3", "cpus(a):1; cpus(b):1; cpus(c):1", ""},
		{"allocation role", "", "cpus(allocated: a):2", "cpus:1", "cpus(allocated: a):1", "cpus(allocated: a):1"},
		{"most specific first", "a/b", "mem:1; mem(a):1; mem(a/b):1", "mem:1.5", "mem(a/b):1; mem(a):0.5", "mem:1; mem(a):0.5"},
		{"role before any", "a", "cpus(a):1; cpus:1", "cpus:1; cpus(a):1", "cpus(a):1; cpus:1", ""},
		{"only unreserved", "a", "cpus(a):1; cpus:1", "cpus(*):1", "cpus:1", "cpus(a):1"},
		{"no drift", "", "cpus:0.3", "cpus:0.1; cpus:0.2", "cpus:0.3", ""},
		{"zero gpus", "", "mem:8", "gpus:0; mem:8; disk[MOUNT]:0; ports:[]", "mem:8", ""},
		{"nothing from nothing", "", "", "", "", ""},
		{"revocable on request", "", "cpus:4; cpus{REV}:2", "cpus{REV}:1", "cpus{REV}:1", "cpus:4; cpus{REV}:1"},
		{"a port of the second range", "", portsWithAGap, "ports:[201-201]", "ports:[201-201]", "ports:[100-101, 200-200, 202-202]"},
		{"ports of every range", "", portsWithAGap, "ports:5", portsWithAGap, ""},
		{"named port before any", "", portsWithAGap, "ports:1; ports:[100-100]", "ports:[100-101]", "ports:[200-202]"},
		{"a span across reservations", "a", "ports:[1-2]; ports(a):[3-4]", "ports:[2-3]", "ports:[2-2]; ports(a):[3-3]", "ports:[1-1]; ports(a):[4-4]"},
		{"a port offered twice", "a", "ports:[1-2]; ports(a):[1-1]", "ports:2", "ports:[2-2]; ports(a):[1-1]", "ports:[1-1]"},
		{"every number", "", everyPort, everyPort, everyPort, ""},
		{"one of every number", "", everyPort, "ports:1", "ports:[0-0]", "ports:[1-18446744073709551615]"},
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
		t.Run(c.name, func(t *testing.T) {
			offer := offerOf(t, c.role, c.offer)
			// A policy that allows everything sends the fit the general way.
			general := offer.WithPolicy(sdk.Policy{Allow: func(sdk.Resource) bool { return true }})
			for _, offer := range []sdk.Offer{offer, general} {
				fit := mustFit(t, offer, c.request)
				wantValue(t, "what is taken", fit.Taken, c.taken)
				wantValue(t, "what remains", fit.Remaining.Resources(), c.remaining)
			}
		})
	}
}

func TestFitSaysWhyNot(t *testing.T) {
	for _, c := range []struct{ role, offer, request, want string }{
		{"", "cpus:1; mem:8", "cpus:2; mem:8; gpus:1", "cpus: wanted 2, available 1; gpus: wanted 1, available 0"},
		{"", "cpus:1", "cpus:1; cpus(a):1", "cpus(a): wanted 1, available 0 (out of reach: 1 unreserved)"},
		{"a", "cpus:1; cpus(ab):2; cpus(a/b):4; cpus{REV}:8", "cpus:2", "cpus: wanted 2, available 1 (out of reach: 6 for another role, 8 revocable)"},
		{"a", "cpus(allocated: b):1", "cpus:1", "cpus: wanted 1, available 0 (out of reach: 1 for another role)"},
		{"", "cpus:1; cpus{REV}:1", "cpus{REV}:2", "cpus{REV}: wanted 2, available 1 (out of reach: 1 not revocable)"},
		{"", portsWithAGap, "ports:6", "ports: wanted 6, available 5"},
		{"", "ports(a):[1-2]; ports(b):[1-2]", "ports:3", "ports: wanted 3, available 2"},
		{"", "ports(a):[1-1]; ports(b):[1-1]", "ports:1; ports:[1-1]", "ports: wanted 1, available 0"},
		{"a", "ports:[1-1]; ports(b):[2-9]", "ports:[0-2]", "ports: wanted 3, available 1, missing [0-0, 2-2] (out of reach: 1 for another role)"},
		{"a", "ports(b):[2-9]", "ports:1", "ports: wanted 1, available 0 (out of reach: 8 for another role)"},
		{"a", "ports(b):[2-9]", everyPort, "ports: wanted 9223372036854774, available 0, missing [0-18446744073709551615] (out of reach: 8 for another role)"},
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
		{"a", "cpus:8; cpus(a):2; cpus(b):4", "cpus(*):9", "cpus(*): wanted 9, available 8 (out of reach: 4 for another role, 2 reserved)"},
		{"a/b", "cpus(a):1; cpus(a/b):2", "cpus(a):2", "cpus(a): wanted 2, available 1 (out of reach: 2 reserved for the offer's role)"},
		{"a/b", "cpus(a):1; cpus(a/b):2", "cpus(a/b):3", "cpus(a/b): wanted 3, available 2 (out of reach: 1 for another role)"},
		{"", "cpus:1", "cpu:1", `cpu: wanted 1, available 0 (did you mean "cpus"?)`},
		{"", "mem:1", "memory:1", `memory: wanted 1, available 0 (did you mean "mem"?)`},
		{"", "seats:1", "seat:1; tpus:1", `seat: wanted 1, available 0 (did you mean "seats"?); tpus: wanted 1, available 0`},
		{"", "cpu:1; cpus:4", "cpu:2", "cpu: wanted 2, available 1"},
	} {
		t.Run(c.request, func(t *testing.T) {
			fit, err := offerOf(t, c.role, c.offer).Fit(sdk.MustParseRequest(c.request))
			if !errors.As(err, new(*sdk.FitError)) || err.Error() != "does not fit: "+c.want {
				t.Errorf("the error is the %T %q, want %q", err, err, c.want)
			}
			wantValue(t, "what is taken", fit.Taken, "")
			wantValue(t, "what remains", fit.Remaining.Resources(), c.offer)
		})
	}
}

func TestFitRefusesBadInput(t *testing.T) {
	const held = "cpus:1; cpus{REV}:1; " + everyPort
	offer := offerOf(t, "", held)
	for _, c := range []struct{ request, executorID, want string }{
		{"cpus:1; ports:1.5", "e", "whole numbers"},
		{"ports:1000001", "e", "limit of 1000000"},
		{"cpus:0.5", "", "no ID"},
		{"cpus{REV}:1", "e", "both revocable and not"},
	} {
		executor := sdk.Executor{ID: c.executorID, Request: sdk.MustParseRequest("cpus:0.1")}
		fit, err := offer.FitWithExecutor(sdk.MustParseRequest(c.request), executor)
		wantErrorWith(t, err, c.want)
		if errors.As(err, new(*sdk.FitError)) {
			t.Errorf("%v is a shortfall", err)
		}
		wantValue(t, "what remains", fit.Remaining.Resources(), held)
	}
	_, err := sdk.Offer{}.Fit(sdk.MustParseRequest("cpus:1"))
	wantErrorWith(t, err, "available 0")
}

func TestFitChargesAnExecutorOnce(t *testing.T) {
	task := sdk.MustParseRequest("cpus:0.35")
	executor := sdk.Executor{ID: "e", Request: sdk.MustParseRequest("cpus:0.6")}
	for running, want := range map[string]string{
		"other": "true cpus:0.6, false cpus:0.6, false cpus:0.6, false cpus:0.6",
		"e":     "false {}, false {}, false {}, false {}, false {}",
	} {
		whole := sdk.OfferInfo{ExecutorIDs: []string{"z", "y", running, "a"}}.MustOffer(sdk.MustParse("cpus:2"))
		for range 2 { // The first round must leave no trace in whole.
			var fits []string
			fit, err := whole.FitWithExecutor(task, executor)
			for err == nil {
				fits = append(fits, fmt.Sprint(fit.NewExecutor, " ", fit.Executor))
				fit, err = fit.Remaining.FitWithExecutor(task, executor)
			}
			if got := strings.Join(fits, ", "); got != want {
				t.Errorf("beside %s the fits are %s, want %s", running, got, want)
			}
		}
	}
}

func TestFitCountsTaskAndExecutorTogether(t *testing.T) {
	offer := offerOf(t, "", "cpus:0.8; ports:[80-81]")
	fitBoth := func(task, executor string) (sdk.Fit, error) {
		return offer.FitWithExecutor(sdk.MustParseRequest(task), sdk.Executor{ID: "e", Request: sdk.MustParseRequest(executor)})
	}
	_, err := fitBoth("cpus:0.35", "cpus:0.6")
	wantErrorWith(t, err, "cpus: wanted 0.95, available 0.8")
	_, err = fitBoth("ports:[80-80]", "ports:[80-80]")
	wantErrorWith(t, err, "missing [80-80]")
	fit, err := fitBoth("ports:1", "ports:[80-80]")
	if err != nil {
		t.Fatal(err)
	}
	wantValue(t, "the task's port", fit.Taken, "ports:[81-81]")
}
