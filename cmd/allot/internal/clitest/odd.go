package clitest

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/allot/allot/cmd/allot/internal/cli"
	"github.com/allot/allot/internal/show/printable"
)

// IsSane checks what holds for any input: all output is printable, a refusal
// Prints only its reason, and --json prints JSON with the same exit code.
func (p Program) IsSane(t *testing.T, stdin string, args ...string) Outcome {
	plain, asJSON := p.Run(t, stdin, args...), p.Run(t, stdin, append([]string{"--json"}, args...)...)
	for _, o := range []Outcome{plain, asJSON} {
		text := o.Stdout + o.Stderr
		if !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && printable.IsUnsafe(r) }) {
			t.Errorf("printed %q", text)
		}
		if o.Code == cli.ExitBad {
			o.Refuses("allot ")
		}
	}
	if asJSON.Code != cli.ExitBad && (asJSON.Code != plain.Code || !json.Valid([]byte(asJSON.Stdout))) {
		t.Errorf("exit code %d, but %d with the JSON %s", plain.Code, asJSON.Code, asJSON.Stdout)
	}
	return plain
}

// TryOddParts runs a command on JSON with each part in turn replaced by an odd value.
// Random bytes seldom stay JSON, so this reaches further than a fuzzer does.
func (p Program) TryOddParts(t *testing.T, text string, args ...string) {
	eachChange(Decoded[any](Outcome{T: t, Stdout: text}), func(changed any) {
		data, _ := json.Marshal(changed)
		p.IsSane(t, string(data), args...)
	})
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
