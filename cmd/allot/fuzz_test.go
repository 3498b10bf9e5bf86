package main

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	sdk "github.com/allot/allot/sdk/v1"
)

// isSane checks what holds for any input: all output is printable, a refusal
// prints only its reason, and --json prints JSON with the same exit code.
func isSane(t *testing.T, stdin string, args ...string) outcome {
	plain, asJSON := allot(t, stdin, args...), allot(t, stdin, append([]string{"--json"}, args...)...)
	for _, o := range []outcome{plain, asJSON} {
		text := o.stdout + o.stderr
		if !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && !strconv.IsGraphic(r) }) {
			t.Errorf("printed %q", text)
		}
		if o.code == exitBad {
			o.refuses("allot ")
		}
	}
	if asJSON.code != exitBad && (asJSON.code != plain.code || !json.Valid([]byte(asJSON.stdout))) {
		t.Errorf("exit code %d, but %d with the JSON %s", plain.code, asJSON.code, asJSON.stdout)
	}
	return plain
}

// eachChange calls use with v after each way of putting an odd value in place of one part.
func eachChange(v any, use func(any)) {
	for _, odd := range []any{nil, -1, "\x1b", []any{nil}, map[string]any{}} {
		use(odd)
	}
	switch v := v.(type) {
	case map[string]any:
		for key, part := range v {
			eachChange(part, func(changed any) { v[key] = changed; use(v) })
			v[key] = part
		}
	case []any:
		for i, part := range v {
			eachChange(part, func(changed any) { v[i] = changed; use(v) })
			v[i] = part
		}
	}
}

// Random bytes seldom stay JSON, so this reaches further than the fuzzers do.
func TestAnyPartOfAFileMayBeOdd(t *testing.T) {
	try := func(text string, args ...string) {
		eachChange(decoded[any](outcome{t: t, stdout: text}), func(changed any) {
			data, _ := json.Marshal(changed)
			isSane(t, string(data), args...)
		})
	}
	paths, _ := filepath.Glob("testdata/dumps/*.json")
	for _, path := range paths {
		try(contentOf(t, path), "usage", "-")
	}
	event := `{"type":"OFFERS","offers":{"offers":[` + plainOffer + `]}}`
	try(snapshot, "usage", "-")
	try(event, "fit", "-", "ports:2")
	try(event, "convert", "-", "--reservations", "endpoint")
	try(currentCPU, "calc", "-")
	try(smallPlacement, "place", "-")
	try(smallState, "fit", "-", "cpus:1", "--role", "web")
	try(smallState, "why", "-", "shop")
}

func FuzzUsage(f *testing.F) {
	paths, _ := filepath.Glob("testdata/dumps/*.json")
	for _, path := range paths {
		f.Add(strings.Join(strings.Fields(contentOf(f, path)), ""))
	}
	f.Add("9\n" + snapshot + `{"type":"A"}{"b`)
	f.Fuzz(func(t *testing.T, text string) { isSane(t, text, "usage", "-") })
}

func FuzzFit(f *testing.F) {
	f.Add(plainOffer, "ports:2")
	f.Add(`{"type":"OFFERS","offers":[`+plainOffer+`]}{"type":"A"}`, "ports:[1-9];disk[MOUNT]:1")
	f.Fuzz(func(t *testing.T, offers, need string) { isSane(t, offers, "fit", "--", "-", need) })
}

const (
	smallPlacement = `{"agents":[{"name":"a","count":2,"resources":"cpus:4","attributes":{"rack":"r1"},"domain":{"region":"eu","zone":"a"}}],
		"tasks":[{"name":"web","need":"cpus:1","count":3,"constraints":["rack:MAX_PER:2"],"gang":true,"priority":1}],"strategy":"spread"}`
	smallState = `{"slaves":[{"id":"S1","hostname":"a1","active":true,"attributes":{"rack":"r1"},"resources":{"cpus":8,"ports":"[1-9]"},
		"used_resources":{"cpus":1},"reserved_resources":{"web":{"cpus":2}}}],"frameworks":[{"id":"F1","name":"shop","role":"web","active":true,
		"tasks":[{"id":"t","slave_id":"S1","state":"TASK_RUNNING","resources":{"cpus":1}}],"offers":[{"id":"o","slave_id":"S1","resources":{"cpus":1}}]}]}`
)

func FuzzPlace(f *testing.F) {
	f.Add(smallPlacement)
	f.Add(contentOf(f, placeExample))
	f.Fuzz(func(t *testing.T, text string) {
		if largeCount.MatchString(text) {
			t.Skip("it would take long")
		}
		isSane(t, text, "place", "-")
	})
}

var largeCount = regexp.MustCompile(`count\W*(\w{4}|\d\w*[a-zA-Z])`)

func FuzzCluster(f *testing.F) {
	f.Add(smallState, "hostname:UNIQUE")
	f.Add(smallState, `[["rack","GROUP_BY","2"]]`)
	f.Fuzz(func(t *testing.T, dump, constraint string) {
		isSane(t, dump, "fit", "-", "cpus:1", "--role", "web", "--where="+constraint)
		isSane(t, dump, "why", "-", "shop")
	})
}

func FuzzCalc(f *testing.F) {
	f.Add(logStart+"with cpus(a, b):1; ports:[1-2, 4-5] (x)", `cpus:1 - "a b":{c} == z:1`)
	f.Add(`{"cpus":1,"p_revocable":"[1-2]"}`, currentCPU)
	f.Fuzz(func(t *testing.T, stdin, expression string) {
		if strings.Contains(expression, "@") || len(stdin+expression) > 2000 {
			t.Skip("it would read this machine's files, or take long")
		}
		isSane(t, stdin, "calc", "--", "-", "+", expression)
		if o := allot(t, stdin, "calc", "-"); o.code == exitYes {
			if _, err := sdk.Parse(o.stdout); err != nil {
				t.Errorf("the answer cannot be read back: %v", err)
			}
		}
	})
}

func FuzzConvert(f *testing.F) {
	f.Add(v0Task)
	f.Add(`{"type":"OFFERS","offers":[` + plainOffer + `]}`)
	f.Add(convert(f, v1Task, "--out binary").stdout)
	f.Fuzz(func(t *testing.T, text string) {
		isSane(t, text, "convert", "-", "--in", "binary", "--type", "TaskInfo", "--reservations", "legacy")
		if once := isSane(t, text, "convert", "-"); once.code == exitYes {
			// Without the keys that were lost, the type may be in doubt.
			if twice := convert(t, once.stdout, ""); once.stderr == "" && twice.code == exitYes && twice.stdout != once.stdout {
				t.Errorf("converting again changed\n%s\nto\n%s", once.stdout, twice.stdout)
			}
		}
	})
}
