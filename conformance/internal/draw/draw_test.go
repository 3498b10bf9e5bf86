package draw

import (
	"bytes"
	"testing"

	"github.com/allot/allot/conformance/internal/cases"
)

// A testee that always gives one verdict must fail, so each suite has to draw
// both sides of every decision.
func TestCasesTakeBothSides(t *testing.T) {
	shows := map[string][]string{
		"algebra":          {`"contains":true`, `"contains":false`, `"equal":true`, `"shared"`, `"ranges"`, `"set"`},
		"validate":         {`"valid":true`, `"valid":false`},
		"parse":            {`"error"`, `"agent_flag":true`, `"agent_flag":false`},
		"format":           {"<SHARED>", "),(DYNAMIC"},
		"select":           {`"result":[]`, `"result":[{`},
		"push_reservation": {`"error"`, `"result":[{`},
		"apply":            {`"error"`, `"result"`, `"RESERVE"`, "UNRESERVE", "CREATE", "DESTROY", "GROW_VOLUME", "SHRINK_VOLUME"},
		"shrink":           {`"error"`, `"result"`},
		"convert":          {`"legacy":null`, `"legacy":{`},
		"find":             {`"found":true`, `"found":false`},
		"quantities_of":    {`"contains":true`, `"contains":false`},
		"quantities":       {`"error"`, `"contains":true`, `"contains":false`},
		"limits":           {`"error"`, `"allows":true`, `"allows":false`},
		"wire":             {"slave_id", "agent_id", "MasterInfo", "FrameworkInfo"},
		"capabilities":     {"UNKNOWN", "MULTI_ROLE", "AGENT_UPDATE"},
	}
	for _, suite := range cases.Suites {
		var all []byte
		for number := range 60 {
			drawn := mustDraw(t, suite, 1, number)
			all = append(all, drawn.Request()...)
			all = append(all, cases.Encode(drawn.Want)...)
		}
		if len(shows[suite.Name]) == 0 {
			t.Errorf("%s: the test does not say what it must draw", suite.Name)
		}
		for _, part := range shows[suite.Name] {
			if !bytes.Contains(all, []byte(part)) {
				t.Errorf("%s: no case has %s", suite.Name, part)
			}
		}
	}
}

func mustDraw(t *testing.T, suite *cases.Suite, seed uint64, number int) cases.Case {
	t.Helper()
	drawn, err := Case(suite, seed, number)
	if err != nil {
		t.Fatal(err)
	}
	return drawn
}

func TestSeedDecidesTheCase(t *testing.T) {
	request := func(seed uint64) string { return string(mustDraw(t, cases.Named("apply"), seed, 1).Request()) }
	first, again, other := request(1), request(1), request(2)
	if first != again || first == other {
		t.Errorf("seed 1 gives\n%s\n%s\nand seed 2 gives\n%s", first, again, other)
	}
}
