package scenario

import (
	"encoding/json"
	"fmt"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	sdk "github.com/allot/allot/sdk/v1"
)

type group struct {
	Name   string                 `json:"name" scenario:"required"`
	Count  uint8                  `json:"count"`
	Weight *float64               `json:"weight"`
	Size   sdk.ResourceQuantities `json:"size"`
}

type example struct {
	Groups []group          `json:"groups"`
	Rounds int64            `json:"rounds"`
	Quiet  bool             `json:"quiet"`
	Every  time.Duration    `json:"every"`
	Host   netip.Addr       `json:"host"`
	Tags   map[string]int   `json:"tags"`
	Raw    *json.RawMessage `json:"raw"`
}

func TestBothSyntaxesGiveOneValue(t *testing.T) {
	half, raw := 0.5, json.RawMessage(`{"a":[10,0.5,-2,1e3,true,null,"0x10","2026-01-02T03:04:05Z"]}`)
	size := sdk.MustParseQuantities("cpus:2;mem:1024")
	want := example{
		Groups: []group{{"7", 3, &half, size}, {"b😀", 3, &half, size}},
		Rounds: 1000, Quiet: true, Every: 90 * time.Minute, Tags: map[string]int{"x": 1}, Raw: &raw,
	}
	for _, text := range []string{
		`---
groups:
  - &first {name: 7, count: 3, weight: .5, size: "cpus:2;mem:1024"}
  - <<: *first
    name: b😀
    size: {cpus: 2, mem: 1_024}
quiet: True
rounds:
every: 90m
tags: {x: 1.0}
raw: {a: [010, +.5, -2., 1e3, TRUE, ~, 0x10, 2026-01-02T03:04:05Z]}
---
`,
		`{"groups": [{"name": "7", "count": "3", "weight": 0.5, "size": {"cpus": 2, "mem": 1024}},
	{"name": "b\ud83d\ude00", "count": 3, "weight": 5e-1, "size": "cpus:2;mem:1024"}],
	"quiet": true, "every": "1h30m", "tags": {"x": 1}, "raw": ` + string(raw) + `}`,
	} {
		got := example{Rounds: 1000}
		if err := Decode([]byte(strings.ReplaceAll(text, "\n", "\r\n")), &got); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, got, cmp.Comparer(func(a, b netip.Addr) bool { return a == b })); diff != "" {
			t.Errorf("(-want +got)\n%s", diff)
		}
	}
}

func manyAliases() string {
	text := "raw:\n- &a0 [x, x, x, x, x, x, x, x, x, x]\n"
	for i := range 12 {
		text += fmt.Sprintf("- &a%d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d,", i), 10))
	}
	return text
}

var refusals = map[string]string{
	"# nothing\n":                       "found nothing",
	"[1]":                               "line 1: expected a mapping with the keys groups, rounds",
	"groups:\n- name: a\n  cuont: 2":    `line 3: groups[0]: unknown key "cuont"; expected one of name, count, weight, size`,
	"groups:\n- count: 2":               `line 2: groups[0]: the key "name" is required`,
	"groups:\n-\n":                      "groups[0]: the item is empty",
	"groups: {name: a}":                 "expected a list, found a mapping",
	"groups: [{name: a, count: 256}]":   "groups[0].count: the number 256 is out of range",
	"groups: [{name: a, count: -1}]":    "the number -1 is out of range",
	"groups: [{name: a, weight: .inf}]": `expected a number, found the text ".inf"`,
	"groups: [{size: {cpus:2}}]":        "YAML needs a space after a colon",
	"groups: [{size: {cpus: -2}}]":      "line 1: groups[0].size: ",
	"rounds: 1.5":                       "expected a whole number, found the number 1.5",
	"rounds: 1e30":                      "out of range",
	"rounds: 1\nrounds: 2":              `line 2: the key "rounds" is already on line 1`,
	"{\"rounds\": 1,\n\"rounds\": 2}":   `line 2: the key "rounds" is already on line 1`,
	"quiet: yes":                        `expected true or false, found the text "yes"`,
	"every: 5":                          "expected a duration such as 90m or 2d, found the number 5",
	"host: [1]":                         "host: expected text, found a list",
	"host: nowhere":                     "host: ParseAddr",
	"tags: {a: x}":                      "tags.a: expected a whole number",
	"tags: {<<: 3}":                     "expected a mapping after <<",
	"rounds: 1\n---\nrounds: 2":         "line 3: expected one document, found a second",
	"```yaml\nrounds: 1\n```":           "line 1 is a Markdown fence",
	"a:\n\tb: 1":                        "line 2 is indented with a tab",
	"a: 1\nb:\u00a02\nc: 3":             "line 2 has a no-break space",
	"a: 1\rb:\u00a02\rc: 3":             "line 2 has a no-break space",
	"a: 1\r\nb:\u00a02\r\nc: 3":         "line 2 has a no-break space",
	"rounds: [":                         "neither YAML nor JSON: line 1",
	"raw: &a [*a]":                      "nest past the limit of 64",

	strings.Repeat("[", 65) + strings.Repeat("]", 65): "nest past the limit of 64",
}

func TestRefusals(t *testing.T) {
	check := func(text, want string) {
		if err := Decode([]byte(text), new(example)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: got %v, want %s", text, err, want)
		}
	}
	for text, want := range refusals {
		check(text, want)
	}
	check(manyAliases(), "aliases expand past the limit")
	check("raw: ["+strings.Repeat("1,\n", maxSeparators/2)+"1,1]", "lines and commas")
	for _, value := range []string{"a:\r", "a:\u2028", "- ", "? ", "[", "{"} {
		check(strings.Repeat(value, maxSeparators+1), "lines and commas")
	}
}

func FuzzDecode(f *testing.F) {
	for text := range refusals {
		f.Add([]byte(text))
	}
	f.Add([]byte("raw: {a: [010, +.5, !!int 1_0, !!bool true, &x {b: ~}, {<<: [*x]}]}"))
	f.Fuzz(func(t *testing.T, data []byte) {
		_ = Decode(data, new(example))
		var raw json.RawMessage
		if err := Decode(data, &raw); err == nil && !json.Valid(raw) {
			t.Errorf("an Unmarshaler was given %q", raw)
		}
	})
}
