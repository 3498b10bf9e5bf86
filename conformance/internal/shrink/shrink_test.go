package shrink

import (
	"encoding/json"
	"strings"
	"testing"
)

// smallest takes the first candidate that still fails, until none does.
func smallest(document string, fails func(string) bool) string {
	for candidate := range Candidates(json.RawMessage(document)) {
		if fails(string(candidate)) {
			return smallest(string(candidate), fails)
		}
	}
	return document
}

func holds(part string) func(string) bool {
	return func(document string) bool { return strings.Contains(document, part) }
}

func TestShrinking(t *testing.T) {
	twins := func(document string) bool {
		var pair struct{ A, B map[string]json.RawMessage }
		if json.Unmarshal([]byte(document), &pair) != nil {
			return false
		}
		return pair.A["size"] != nil && string(pair.A["size"]) == string(pair.B["size"]) && len(pair.A) == len(pair.B)
	}
	for name, test := range map[string]struct {
		document string
		fails    func(string) bool
		want     string
	}{
		"lists and objects lose parts": {`{"a":[1,2,{"x":true,"y":2},4,5],"b":[1]}`, holds("true"), `{"a":[{"x":true}],"b":[]}`},
		"numbers become one":           {`{"a":18446744073709551615,"b":0.25,"c":0,"d":-3}`, holds(""), `{"a":1,"b":1,"c":0,"d":-3}`},
		"equal values shrink together": {`{"a":{"role":"x","size":64},"b":{"role":"y","size":64}}`, twins, `{"a":{"size":1},"b":{"size":1}}`},
		"text loses entries":           {`{"a":"cpus:2; mem:64; disk:9","b":"name"}`, holds("mem"), `{"a":"mem:1","b":"name"}`},
		"JSON in a text loses entries": {`{"a":"[7,8,9]"}`, holds("8"), `{"a":"[8]"}`},
		"only an object shrinks":       {`[1,2]`, holds(""), `[1,2]`},
	} {
		if got := smallest(test.document, test.fails); got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}
