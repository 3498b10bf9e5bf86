package testee

import (
	"encoding/json"
	"errors"
	"testing"

	"github.com/allot/allot/conformance/internal/cases"
	"github.com/allot/allot/conformance/internal/draw"
)

func TestEverySuiteIsAnswered(t *testing.T) {
	for _, suite := range cases.Suites {
		for number := range 10 {
			question, err := draw.Case(suite, 2, number)
			if err != nil {
				t.Fatal(err)
			}
			wantRight(t, question)
		}
	}
}

// Shrinking must not stray to a request that a right implementation answers otherwise.
func TestSmallerCasesAreAnsweredToo(t *testing.T) {
	for _, suite := range cases.Suites {
		question, err := draw.Case(suite, 5, 1)
		if err != nil {
			t.Fatal(err)
		}
		for smaller := range question.Smaller() {
			wantRight(t, smaller)
		}
	}
}

func wantRight(t *testing.T, question cases.Case) {
	t.Helper()
	data, err := Answer(question.Suite.Name, question.Request())
	var reply cases.Object
	if err != nil || json.Unmarshal(data, &reply) != nil {
		t.Fatalf("%s: got %q and %v", question.Request(), data, err)
	}
	if wrong := question.Judge(reply); wrong != nil {
		t.Errorf("%s: %v", question.Request(), wrong)
	}
}

func TestWhatANewerRunnerAsksIsUnsupported(t *testing.T) {
	for suite, request := range map[string]string{
		"sums": `{}`, "select": `{"a":[],"which":"newest"}`, "wire": `{"message":"Newest"}`, "capabilities": `{"of":"newest"}`,
	} {
		if _, err := Answer(suite, []byte(request)); !errors.Is(err, errors.ErrUnsupported) {
			t.Errorf("%s: got %v", suite, err)
		}
	}
}

// The reply {"error": true} would pass a case that wants an error, for the wrong reason.
func TestUnreadableRequestGetsNoReply(t *testing.T) {
	if reply, err := Answer("quantities", []byte(`{"a":7}`)); err == nil {
		t.Errorf("got the reply %s", reply)
	}
}
