package sdk_test

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	sdk "github.com/allot/allot/generator/internal/template"
)

func TestRequestRefusesBadText(t *testing.T) {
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
		wantErrorWith(t, err, want)
		if !errors.As(err, new(*sdk.ParseError)) || kept.String() != "cpus:1" {
			t.Errorf("%.80q gave a %T and left %v", text, err, kept)
		}
	}
}

func TestRequestRefusesBadNeeds(t *testing.T) {
	for want, need := range map[string]sdk.Need{
		"not finite":    {Name: "cpus", Amount: math.NaN()},
		"only one of":   {Name: "ports", Amount: 1, Spans: []sdk.Span{{}}},
		"after its end": {Name: "ports", Spans: []sdk.Span{{Begin: 2, End: 1}}},
		`"ssd", not`:    {Name: "disk", Amount: 1, Disk: "ssd"},
	} {
		_, err := sdk.NewRequest(sdk.Need{Name: "mem", Amount: 1}, need)
		wantErrorWith(t, err, "needs[1]", want)
	}
	_, err := sdk.NewRequest(make([]sdk.Need, 1001)...)
	wantErrorWith(t, err, "limit of 1000")
}

func TestRequestsAreEqualHoweverTheyAreSpelled(t *testing.T) {
	clean := sdk.MustParseRequest("cpus:2; disk(db)(profile: p)[MOUNT:/a]:3; ports:[1-3]")
	for text, want := range map[string]bool{
		"\ufeff ports : [1-2] ;\r\n\r\ncpus:1;;cpus:1;ports:[2-3];disk (profile:p) (db) [ MOUNT : /a ]:3\r\n": true,

		"cpus:2; disk(db)(profile: p)[MOUNT:/a]:3; ports:3":     false,
		"cpus:2; disk(db)(profile: q)[MOUNT:/a]:3; ports:[1-3]": false,
		"cpus:2; disk(db)(profile: p)[MOUNT:/a]:3; ports:[1-4]": false,
		"{}": false,
	} {
		if got := sdk.MustParseRequest(text).Equal(clean); got != want {
			t.Errorf("whether %q equals %v is %t", text, clean, got)
		}
	}
	again, err := sdk.NewRequest(clean.Needs()...)
	if err != nil || !again.Equal(clean) {
		t.Errorf("the needs of %v give %v, with the error %v", clean, again, err)
	}
}

func TestRequestQuantities(t *testing.T) {
	for _, c := range []struct {
		request, want string
		amountsOnly   bool
	}{
		{"cpus:0.1; cpus:0.2; ports:2", "cpus:0.3; ports:2", true},
		{"mem:9007199254740.993", "mem:9007199254740.993", true},
		{"cpus:1; cpus(a):2", "cpus:3", false},
		{"ports:[1-3]; ports:1; zones:{a, b}", "ports:4; zones:2", false},
		{"disk:1; disk[MOUNT]:10; disk(volume: v)", "disk:11", false},
	} {
		request := sdk.MustParseRequest(c.request)
		if request.Quantities().String() != c.want || request.IsAmountsOnly() != c.amountsOnly {
			t.Errorf("%v has the quantities %v, and IsAmountsOnly is %t", request, request.Quantities(), request.IsAmountsOnly())
		}
	}
}

func TestRequestAdd(t *testing.T) {
	first := sdk.MustParseRequest("cpus:1; disk[PATH]:5; disk(volume: v)")
	total, err := first.Add(sdk.MustParseRequest("cpus:0.5; disk[PATH]:1; mem:8"))
	if want := "cpus:1.5; disk[PATH]:5; disk(volume: v); disk[PATH]:1; mem:8"; err != nil || total.String() != want {
		t.Errorf("the total is %v with the error %v, want %s", total, err, want)
	}
	_, err = first.Add(first)
	wantErrorWith(t, err, "asked for twice")
}
