package simtest_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/mastertest"
	"github.com/allot/allot/generator/internal/template/placement"
	"github.com/allot/allot/generator/internal/template/simtest"
)

func web() placement.Task {
	return placement.Task{ID: "web", Command: "./serve", Request: sdk.MustParseRequest("cpus:1; mem:128")}
}

// onlyOnOneAgent has a task whose Prepare spoils it on any agent but its first, so that
// only a history that moves it breaks a rule.
func onlyOnOneAgent() simtest.Config {
	task := web()
	task.Prefer = func(candidate placement.Candidate) float64 { return float64(strings.Count(candidate.Agent.ID, "a1")) }
	task.Prepare = func(info *pb.TaskInfo, _ sdk.Resources) {
		if info.GetAgentId().GetValue() != "a1" {
			info.TaskId.Value = proto.String("other")
		}
	}
	return simtest.Config{Tasks: []placement.Task{task}, Without: []simtest.Kind{simtest.Changes, simtest.TaskFaults}}
}

func firstFailure(t *testing.T, config simtest.Config) *simtest.Failure {
	t.Helper()
	for seed := range uint64(50) {
		var failure *simtest.Failure
		if err := simtest.Run(config, seed); errors.As(err, &failure) {
			return failure
		} else if err != nil {
			t.Fatal(err)
		}
	}
	t.Fatal("no history fails")
	return nil
}

func TestAFailureShrinksAndRepeats(t *testing.T) {
	failure := firstFailure(t, onlyOnOneAgent())
	if failure.Rule != simtest.GoodConduct || len(failure.History) > 3 || !strings.Contains(failure.History[0], "a1") {
		t.Errorf("got %v, want a step or two that move the task off a1", failure)
	}
	if trace := strings.Join(failure.Trace, "\n"); !strings.Contains(trace, "<- OFFERS") || !strings.Contains(trace, "-> ACCEPT") {
		t.Errorf("the trace lacks events or calls:\n%s", trace)
	}
	if diff := cmp.Diff(error(failure), simtest.Run(onlyOnOneAgent(), failure.Seed)); diff != "" {
		t.Errorf("the same seed gives another failure (-first +second):\n%s", diff)
	}
}

func TestKindsCanBeLeftOut(t *testing.T) {
	config := onlyOnOneAgent()
	config.Seeds = 3
	config.Without = append(config.Without, simtest.AgentFaults, simtest.MasterFaults, simtest.NetworkFaults, simtest.StoreFaults, simtest.SchedulerFaults)
	simtest.Check(t, config)
}

func TestTheDefaultAgentsAreInThreeRacksAndZones(t *testing.T) {
	task := web()
	task.Constraints = placement.MustParseConstraints("rack:UNIQUE,zone:UNIQUE")
	simtest.Check(t, simtest.Config{Tasks: task.Times(3), Seeds: 1, Steps: 5})
}

type recorder struct{ message string }

func (*recorder) Helper() {}

func (r *recorder) Fatalf(format string, args ...any) { r.message = fmt.Sprintf(format, args...) }

func TestCheckSaysWhatIsWrong(t *testing.T) {
	huge, panics := web(), web()
	huge.Request = sdk.MustParseRequest("cpus:100")
	panics.Allow = func(placement.Candidate) bool { panic("a bad callback") }
	for part, config := range map[string]simtest.Config{
		"the trace ends with":    onlyOnOneAgent(),
		"panic: a bad callback":  {Tasks: []placement.Task{panics}},
		"every task can start":   {Tasks: []placement.Task{huge}},
		`"web"`:                  {Tasks: []placement.Task{web(), web()}},
		"the host name":          {Agents: []mastertest.Agent{{ID: "a", Hostname: "h"}, {ID: "b", Hostname: "h"}}},
		`no kind of step "fire"`: {Without: []simtest.Kind{"fire"}},
		"Steps is negative":      {Steps: -1},
		"Seeds is negative":      {Seeds: -1},
	} {
		var got recorder
		simtest.Check(&got, config)
		if !strings.Contains(got.message, part) {
			t.Errorf("got %q, want it to say %q", got.message, part)
		}
	}
}
