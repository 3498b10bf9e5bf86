package testee

import (
	"encoding/json"
	"errors"
	"slices"
	"testing"

	"github.com/allot/allot/conformance/internal/cases"
	"github.com/allot/allot/conformance/internal/draw"
)

func suitesWithModels() []*cases.Suite {
	return slices.DeleteFunc(slices.Clone(cases.Suites), func(suite *cases.Suite) bool { return !suite.HasModel() })
}

func TestEverySuiteIsAnswered(t *testing.T) {
	for _, suite := range suitesWithModels() {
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
	for _, suite := range suitesWithModels() {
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

// The runner lets a reply leave out the cause and the accounts, so this shows that they are there to be judged.
func TestAcceptIsAnsweredInFull(t *testing.T) {
	const cpus = `[{"name":"cpus","type":"SCALAR","scalar":{"value":1}}]`
	const task = `{"name":"t","task_id":{"value":"t"},"agent_id":{"value":"a"},"command":{"value":"true"},"resources":` + cpus + `}`
	const request = `{"framework":{"user":"u","name":"f"},"agent":{"resources":` + cpus + `,"tasks":[{"task_id":{"value":"old"}}]},
		"offers":[{"id":{"value":"o"},"framework_id":{"value":"f"},"agent_id":{"value":"a"},"hostname":"h","resources":` + cpus + `}],
		"offer_ids":[{"value":"o"}],"operations":[{"type":"RESERVE"},{"type":"LAUNCH","launch":{"task_infos":[` + task + `,` + task + `]}}]}`
	const want = `{"results":[{"outcome":"refused","cause":"missing-body"},{"tasks":[{"outcome":"launched"},` +
		`{"outcome":"TASK_ERROR","reason":"REASON_TASK_INVALID","cause":"task-id-taken"}]}],"total":` + cpus + `,` +
		`"used":[{"name":"cpus","type":"SCALAR","scalar":{"value":1},"allocation_info":{"role":"*"}}],"rescinded":[]}`
	if got, err := Answer("accept", []byte(request)); string(got) != want || err != nil {
		t.Errorf("got %s and %v, want %s", got, err, want)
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
