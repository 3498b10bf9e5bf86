package conformance_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/allot/allot/conformance"
	"github.com/allot/allot/conformance/internal/cases"
	"github.com/allot/allot/conformance/internal/draw"
	"github.com/allot/allot/conformance/reference"
)

var wholeRuns = flag.Bool("whole-runs", false, "give each wrong program a whole default run of its suite; takes minutes")

// An object is a request, a reply or a part of one.
type object = map[string]any

// A wrongProgram is the reference with one fault that a port could have.
type wrongProgram struct {
	name, suite string
	// caughtBy is how the name of a systematic case begins, one of which must catch it.
	caughtBy string
	answer   func(request object) object
}

func (w wrongProgram) Answer(_ string, request []byte) ([]byte, error) {
	return json.Marshal(w.answer(decode(request)))
}

func decode(data []byte) object {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var decoded object
	err := decoder.Decode(&decoded)
	return must(decoded, err)
}

func right(request object) object {
	return decode(must(reference.V1().Answer(request["suite"].(string), must(json.Marshal(request)))))
}

// misreads returns a program that changes its request before it answers. If keys
// are given, the other keys of its reply are right.
func misreads(change func(request object), keys ...string) func(object) object {
	return func(request object) object {
		reply := right(request)
		change(request)
		wrong := right(request)
		if len(keys) == 0 {
			return wrong
		}
		for _, key := range keys {
			reply[key] = wrong[key]
		}
		return reply
	}
}

// miswrites returns a program that changes the right reply.
func miswrites(change func(reply object)) func(object) object {
	return func(request object) object {
		reply := right(request)
		change(reply)
		return reply
	}
}

// at calls change on each object that has the last key of a path such as "disk.source.id".
// The path may begin at any depth, and passes through lists.
func at(path string, change func(holder object, key string)) func(object) {
	keys := strings.Split(path, ".")
	var follow func(value any, rest []string)
	follow = func(value any, rest []string) {
		switch value := value.(type) {
		case []any:
			for _, item := range value {
				follow(item, rest)
			}
		case object:
			if _, has := value[rest[0]]; has && len(rest) == 1 {
				change(value, rest[0])
			} else if has {
				follow(value[rest[0]], rest[1:])
			}
			if len(rest) == len(keys) {
				for inner := range maps.Values(value) {
					follow(inner, rest)
				}
			}
		}
	}
	return func(root object) { follow(root, keys) }
}

func drop(holder object, key string) { delete(holder, key) }

func dropIfEmpty(holder object, key string) {
	if inner, isObject := holder[key].(object); holder[key] == "" || isObject && len(inner) == 0 {
		delete(holder, key)
	}
}

func become(value any) func(object, string) {
	return func(holder object, key string) { holder[key] = value }
}

// edit changes the values of one type, and leaves others alone.
func edit[T any](change func(T) T) func(object, string) {
	return func(holder object, key string) {
		if value, isOne := holder[key].(T); isOne {
			holder[key] = change(value)
		}
	}
}

func isRight(t *testing.T, testee conformance.Testee, question cases.Case) bool {
	t.Helper()
	var reply cases.Object
	if err := json.Unmarshal(must(testee.Answer(question.Suite.Name, question.Request())), &reply); err != nil {
		t.Fatal(err)
	}
	return question.Judge(reply) == nil
}

// plainInputs are what even a wrong program gets right, or it is broken and proves nothing.
var plainInputs = map[string]string{
	"algebra":      `{"a":[{"name":"cpus","type":"SCALAR","scalar":{"value":2}}],"b":[{"name":"cpus","type":"SCALAR","scalar":{"value":1}}]}`,
	"validate":     `{"resource":{"name":"cpus","type":"SCALAR","scalar":{"value":2}}}`,
	"parse":        `{"text":"cpus:2","default_role":"*"}`,
	"format":       `{"a":[{"name":"cpus","type":"SCALAR","scalar":{"value":2}}]}`,
	"select":       `{"a":[{"name":"cpus","type":"SCALAR","scalar":{"value":2}}],"which":"scalars"}`,
	"convert":      `{"resource":{"name":"cpus","type":"SCALAR","scalar":{"value":2}}}`,
	"apply":        `{"a":[],"operation":{"type":"UNRESERVE","unreserve":{"resources":[{"name":"cpus","type":"SCALAR","scalar":{"value":2},"reservations":[{"type":"DYNAMIC","role":"db"}]}]}}}`,
	"quantities":   `{"a":"mem:2;cpus:1","b":"cpus:0.5"}`,
	"limits":       `{"a":"mem:2;cpus:1","b":"cpus:0.5","quantities":"mem:1"}`,
	"wire":         `{"message":"Label","bytes":"CgFr"}`,
	"capabilities": `{"of":"master","capabilities":[{"type":"AGENT_UPDATE"}]}`,
}

// A systematic case is in every default run, whatever the seed. So a program that
// one of them catches can never pass.
func TestWrongProgramsFail(t *testing.T) {
	for _, program := range wrongPrograms() {
		t.Run(program.suite+"/"+program.name, func(t *testing.T) {
			suite := cases.Named(program.suite)
			var plain cases.Object
			if err := json.Unmarshal([]byte(plainInputs[program.suite]), &plain); err != nil || !isRight(t, program, must(suite.Solve(plain))) {
				t.Fatalf("it fails even %s", plainInputs[program.suite])
			}
			if *wholeRuns && mustRun(t, program, conformance.Options{Suites: []string{program.suite}}).Total().Failed == 0 {
				t.Error("it passes a default run")
			}
			for question, err := range draw.Systematic(suite, draw.IDPrefix(program.suite)+program.caughtBy) {
				if !isRight(t, program, must(question, err)) {
					return
				}
			}
			t.Errorf("it passes every case named %s", program.caughtBy)
		})
	}
}

func TestWrongMastersFail(t *testing.T) {
	wrongAt := map[string]func(object) object{
		"accept-master-reserve-too-much":         miswrites(at("outcome", become("applied"))),
		"accept-master-reserve-negative":         miswrites(at("cause", become("not-offered"))),
		"accept-master-reserve-scalars":          miswrites(at("total.reservations", drop)),
		"accept-agents-check-negative-delay":     misreads(at("check", drop)),
		"accept-agents-labels-no-key":            misreads(at("labels", drop)),
		"accept-agents-check-http-relative-path": miswrites(at("reason", drop)),
	}
	// It declines the other cases, which the right master passes in TestRecordedAcceptCalls.
	master := func(suite string, request []byte) ([]byte, error) {
		for id, answer := range wrongAt {
			if bytes.Contains(request, []byte(`"id":"`+id+`"`)) {
				return wrongProgram{answer: answer}.Answer(suite, request)
			}
		}
		return nil, errors.ErrUnsupported
	}
	report := mustRun(t, conformance.TesteeFunc(master), conformance.Options{Suites: []string{"accept"}})
	wantEqual(t, "the cases that failed", slices.Sorted(maps.Keys(wrongAt)), slices.Sorted(slices.Values(report.Suites[0].FailedCases)))
}
