package suite

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	protocol "github.com/allot/allot/conformance/internal/cases"
	"github.com/allot/allot/conformance/internal/recorded"
	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/wire/jsondoc"
	"github.com/allot/allot/internal/wire/mesosjson"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/mastertest"
)

// The recorded launches name this framework and agent. The agent had room to spare.
const (
	launchFramework = "framework-1"
	launchAgent     = "agent-1"
	launchResources = "cpus:64; mem:65536; disk:65536; ports:[31000-32000]"
)

// A LaunchCase is one task that was launched on a real agent, and how far it came.
type LaunchCase struct {
	ID        string
	Framework json.RawMessage
	Operation json.RawMessage
	// By is "http" or "master" if the master refused the task. Whatever an agent
	// made of it afterwards is not the master's judgement.
	Result struct{ By, Why, State, Reason string }
}

// A launchResult is a master's judgement of one task. It is empty if the task is launched.
type launchResult struct {
	Cause         sdk.Cause
	State, Reason string
}

func (c LaunchCase) wantedResult() launchResult {
	if c.Result.By != "master" {
		return launchResult{}
	}
	cause := sdk.Cause(protocol.CauseOf(c.Result.Why))
	return launchResult{Cause: cause, State: c.Result.State, Reason: c.Result.Reason}
}

// body returns the ACCEPT as JSON, in this version's names.
func (c LaunchCase) body(frameworkID, offerID string) string {
	agentField := (&pb.TaskInfo{}).ProtoReflect().Descriptor().Fields().ByNumber(3).Name()
	names := strings.NewReplacer(`"agent_id"`, `"`+string(agentField)+`"`, `"`+launchFramework+`"`, `"`+frameworkID+`"`)
	const call = `{"type":"ACCEPT","framework_id":{"value":%q},"accept":{"offer_ids":[{"value":%q}],"operations":[%s]}}`
	return fmt.Sprintf(call, frameworkID, offerID, names.Replace(string(c.Operation)))
}

// parseAsMaster reads a call as a master's parser does.
func parseAsMaster(body string) (*pb.Call, error) {
	object, err := jsondoc.Parse([]byte(body))
	if err != nil {
		return nil, err
	}
	call := &pb.Call{}
	return call, mesosjson.DecodeExact(object, call)
}

// CheckRecordedLaunches wants the checker to refuse what the master did, for the
// same cause, and to pass the rest.
func CheckRecordedLaunches(t *testing.T) {
	recorded.Each(t, "agents/tasks", func(t *testing.T, c LaunchCase) {
		call, err := parseAsMaster(c.body(launchFramework, "o"))
		if c.Result.By == "http" {
			wantError(t, c.ID, err)
			c.wantMissingField(t)
			return
		}
		accept := ok(call, err)(t).Accept
		checker, offer := c.checkerAndOffer(t)
		var got launchResult
		if task := checker.CheckAccept(accept, offer.Proto()).Operations[0].Tasks[0]; task.Err != nil {
			got = launchResult{Cause: task.Cause, State: task.State.String(), Reason: task.Reason.String()}
		}
		wantSame(t, c.ID, c.wantedResult(), got)

		// A finished task is a draft too.
		if got.Cause == "" {
			wantSame(t, c.ID+": as a draft", nil, checker.Check(offer, accept.Operations...))
		}
	})
}

func (c LaunchCase) checkerAndOffer(t *testing.T) (sdk.Checker, sdk.Offer) {
	framework := &pb.FrameworkInfo{}
	ok(sdk.DecodeJSON(c.Framework, framework))(t)
	checker := sdk.NewChecker(framework, sdk.AgentCapabilities{MultiRole: true, TaskResourceLimits: true})
	info := sdk.OfferInfo{ID: "o", FrameworkID: launchFramework, AgentID: launchAgent, Role: checker.Roles[0]}
	return checker, info.MustOffer(sdk.MustParse(launchResources))
}

// wantMissingField builds the incomplete call that a Go program could, and wants
// the checker to name the field that the master did.
func (c LaunchCase) wantMissingField(t *testing.T) {
	paths, isMissing := strings.CutPrefix(c.Result.Why, "missing-field:")
	if !isMissing {
		return
	}
	call := &pb.Call{}
	wantSame(t, c.ID, nil, decodeMessage([]byte(c.body(launchFramework, "o")), call))
	checker, offer := c.checkerAndOffer(t)
	verdict := checker.CheckAccept(call.Accept, offer.Proto())
	wantSame(t, c.ID, sdk.CauseMissingField, verdict.Cause)
	// A master lists every such field, in v1's names. The checker gives one.
	named := strings.ReplaceAll(verdict.Err().Error(), "slave_id", "agent_id")
	if !slices.ContainsFunc(strings.Split(paths, ","), func(path string) bool { return strings.HasSuffix(named, path) }) {
		t.Errorf("%s: %q names none of %s", c.ID, named, paths)
	}
}

// CheckRecordedLaunchesOnMaster replays the launches on a master's methods.
func CheckRecordedLaunchesOnMaster(t *testing.T) {
	recorded.Each(t, "agents/tasks", func(t *testing.T, c LaunchCase) {
		c.Replay(t, func(master *mastertest.Master) SchedulerAPI { return parsingAPI{directAPI{t: t, master: master}} })
	})
}

// A parsingAPI puts a master's parser before an API that has none.
type parsingAPI struct{ SchedulerAPI }

func (api parsingAPI) Post(request SchedulerRequest) SchedulerResponse {
	call, err := parseAsMaster(request.Body)
	if err != nil {
		return SchedulerResponse{Status: 400}
	}
	body, _, err := sdk.EncodeJSON(call)
	if err != nil {
		return SchedulerResponse{Status: 500}
	}
	request.Body = string(body)
	return api.SchedulerAPI.Post(request)
}

// A launchSession is a framework that has subscribed, and holds one offer.
type launchSession struct {
	api                  SchedulerAPI
	stream               EventStream
	headers              map[string]string
	frameworkID, offerID string
}

func newLaunchSession(t *testing.T, framework string, serve func(*mastertest.Master) SchedulerAPI) *launchSession {
	master := mastertest.MustNew(mastertest.Options{PassiveAgents: true})
	master.MustAddAgent(launchAgent, launchResources)
	s := &launchSession{api: serve(master), headers: map[string]string{"Content-Type": "application/json"}}
	response := s.post(`{"type":"SUBSCRIBE","subscribe":{"framework_info":` + framework + `}}`)
	wantSame(t, "the answer to SUBSCRIBE", 200, response.Status)
	s.stream = response.Stream
	s.headers[streamIDHeader] = response.Headers[streamIDHeader]

	s.api.Do((*mastertest.Master).Allocate)
	events, _ := s.stream.Read()
	for _, event := range events {
		for _, offer := range event.GetOffers().GetOffers() {
			s.frameworkID = offer.FrameworkId.GetValue()
			s.offerID = offer.Id.GetValue()
		}
	}
	return s
}

func (s *launchSession) post(body string) SchedulerResponse {
	return s.api.Post(SchedulerRequest{Method: "POST", Body: body, Headers: s.headers})
}

// Replay sends the launch to a new master, and wants the recorded answer and update.
func (c LaunchCase) Replay(t *testing.T, serve func(*mastertest.Master) SchedulerAPI) {
	s := newLaunchSession(t, string(c.Framework), serve)
	defer s.stream.Close()
	wantStatus := 202
	if c.Result.By == "http" {
		wantStatus = 400
	}
	wantSame(t, c.ID+": status", wantStatus, s.post(c.body(s.frameworkID, s.offerID)).Status)

	var got launchResult
	events, _ := s.stream.Read()
	for _, event := range events {
		if status := event.GetUpdate().GetStatus(); status != nil {
			wantSame(t, c.ID+": source", pb.TaskStatus_SOURCE_MASTER, status.GetSource())
			got = launchResult{State: status.GetState().String(), Reason: status.GetReason().String()}
		}
	}
	var isLaunched bool
	s.api.Do(func(master *mastertest.Master) {
		isLaunched = len(master.Tasks(s.frameworkID)) > 0
		for _, refusal := range master.Refusals() {
			if refusal.Status == 202 {
				got.Cause = refusal.Cause
			}
		}
	})
	wantSame(t, c.ID, c.wantedResult(), got)
	wantSame(t, c.ID+": launched", c.Result.By != "http" && c.Result.By != "master", isLaunched)
}

// CheckCallsNeedTheirBodies wants 400 for each of the calls that a master does
// little with, unless it has its body.
func CheckCallsNeedTheirBodies(t *testing.T) {
	ReplayCallsWithoutBodies(t, func(master *mastertest.Master) SchedulerAPI { return parsingAPI{directAPI{t: t, master: master}} })
}

// ReplayCallsWithoutBodies is [CheckCallsNeedTheirBodies] through any API.
func ReplayCallsWithoutBodies(t *testing.T, serve func(*mastertest.Master) SchedulerAPI) {
	s := newLaunchSession(t, `{"user":"nobody","name":"f"}`, serve)
	defer s.stream.Close()
	agentField := (&pb.Call_Message{}).ProtoReflect().Descriptor().Fields().ByNumber(1).Name()
	for field, body := range map[string]string{
		"message":                fmt.Sprintf(`{%q:{"value":%q},"executor_id":{"value":"e"},"data":""}`, agentField, launchAgent),
		"request":                `{}`,
		"accept_inverse_offers":  `{}`,
		"decline_inverse_offers": `{}`,
	} {
		head := fmt.Sprintf(`{"type":%q,"framework_id":{"value":%q}`, strings.ToUpper(field), s.frameworkID)
		wantSame(t, field+" without its body", 400, s.post(head+"}").Status)
		wantSame(t, field+" with its body", 202, s.post(fmt.Sprintf("%s,%q:%s}", head, field, body)).Status)
	}
}
