package cases

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/allot/allot/conformance/internal/model"
	pb "github.com/allot/allot/gen/v1"
)

// The accept suite asks what a master makes of an ACCEPT call. It has no model,
// so all of its cases are recorded, and none is shrunk.
var acceptSuite = &Suite{
	Name:       "accept",
	recordings: []recording{{"master/accept", readAcceptCall}, {"agents/tasks", readLaunch}},
	input: []field{
		{"framework", jsonType}, {"agent", jsonType}, {"offers", offersType}, {"other_offers", offersType},
		{"offer_ids", idsType}, {"operations", jsonType},
	},
	// A checker that keeps no accounts can answer with the results alone.
	answer: []field{
		{"results", resultsType}, {"total", optional(resourcesType)}, {"used", optional(usedType)}, {"rescinded", optional(idsType)},
	},
}

var (
	jsonType    = newType("JSON", readPlain[json.RawMessage], showJSON, nil)
	offersType  = newType("a list of offers", readOffers, showOffers, nil)
	idsType     = newType("a list of ids", readIDs, showNames, sameNames)
	resultsType = newType("a list of results", readPlain[[]acceptResult], showResults, sameResults)
	usedType    = newType("a list of resources", decodeResources, showResources, sameUsed)
)

// An acceptResult is what became of an operation, or of one task. That of a
// launch has its tasks and nothing else.
type acceptResult struct {
	Outcome string         `json:"outcome,omitempty"`
	Reason  string         `json:"reason,omitempty"`
	Cause   string         `json:"cause,omitempty"`
	Tasks   []acceptResult `json:"tasks,omitzero"`
}

// A recordedResult is an acceptResult as a recording has it.
type recordedResult struct {
	Outcome, Reason, Why string
	Tasks                []recordedResult
}

func resultsOf(recorded []recordedResult) []acceptResult {
	results := []acceptResult{}
	for _, one := range recorded {
		result := acceptResult{Outcome: one.Outcome, Reason: one.Reason, Cause: CauseOf(one.Why)}
		if one.Tasks != nil {
			result.Tasks = resultsOf(one.Tasks)
		}
		results = append(results, result)
	}
	return results
}

// CauseOf returns the checker's name for a recorded category of refusal. Most are the same.
func CauseOf(why string) string {
	switch why {
	case "docker-body", "docker-in-group", "default-executor-container":
		return "container"
	case "default-executor-command":
		return "executor-command"
	}
	return why
}

// readAcceptCall reads a call that was sent to a master with stand-ins for agents.
func readAcceptCall(s *Suite, line Object) (Case, error) {
	call, errQuestion := readQuestion(s, line)
	results, errResults := readPlain[[]recordedResult](line["results"])
	after, errAfter := readPlain[Object](line["after"])
	total, errTotal := decodeResources(after["total"])
	used, errUsed := decodeResources(after["used"])
	if err := cmp.Or(errQuestion, errResults, errAfter, errTotal, errUsed); err != nil {
		return Case{}, err
	}
	// A master misses ranges that overlap in falling order. A port may copy that fault or mend it.
	if slices.ContainsFunc(append(total, used...), func(held *pb.Resource) bool { return model.Validate(held) != nil }) {
		return Case{}, errLeftOut
	}
	call.ID = "accept-master-" + call.ID
	call.Want = Object{"results": Encode(resultsOf(results)), "total": after["total"], "used": after["used"], "rescinded": json.RawMessage("[]")}
	if rescinded, present := line["rescinded"]; present {
		call.Want["rescinded"] = rescinded
	}
	return call, nil
}

// readLaunch reads the launch of one task on a real agent. The recording says
// only that the agent had room to spare, so the request describes one that has.
func readLaunch(s *Suite, line Object) (Case, error) {
	launch, errQuestion := readQuestion(s, line)
	result, errResult := readPlain[struct{ By, Why, State, Reason string }](line["result"])
	framework := &pb.FrameworkInfo{}
	errFramework := lenient.Unmarshal(line["framework"], framework)
	_, errOperation := readPlain[Object](line["operation"])
	if err := cmp.Or(errQuestion, errResult, errFramework, errOperation); err != nil {
		return Case{}, err
	}
	launch.ID = "accept-agents-" + launch.ID
	launch.Input = idleCluster(framework)
	launch.Input["operations"] = Encode([]json.RawMessage{line["operation"]})

	// What an agent made of the task afterwards is not the master's judgement.
	task := acceptResult{Outcome: "launched"}
	if result.By == "master" {
		task = acceptResult{Outcome: result.State, Reason: result.Reason, Cause: CauseOf(result.Why)}
	}
	launch.Want = Object{"results": Encode([]acceptResult{{Tasks: []acceptResult{task}}})}
	if result.By == "http" {
		launch.Want = failure
	}
	// A master reads -1 into an unsigned field, which other readers of JSON rightly refuse.
	_, errTypes := readOperation(line["operation"])
	launch.mayRefuse = errTypes != nil
	return launch, nil
}

// idleCluster returns a request, without operations, in which a framework is offered all of one agent.
func idleCluster(framework *pb.FrameworkInfo) Object {
	framework.Id = &pb.FrameworkID{Value: proto.String("framework-1")}
	role := framework.GetRole()
	if len(framework.Roles) > 0 {
		role = framework.Roles[0]
	}
	resources, _ := model.Parse("cpus:64; mem:65536; disk:65536; ports:[31000-32000]", "*")
	offer := &pb.Offer{
		Id:             &pb.OfferID{Value: proto.String("offer-1")},
		FrameworkId:    framework.Id,
		AgentId:        &pb.AgentID{Value: proto.String("agent-1")},
		Hostname:       proto.String("a1.example.com"),
		Resources:      resources.Allocate(role).Messages(),
		AllocationInfo: &pb.Resource_AllocationInfo{Role: &role},
	}
	var capabilities []Capability
	for _, name := range CapabilityNames("agent") {
		capabilities = append(capabilities, Capability{name})
	}
	return Object{
		"framework": Encode(framework),
		"agent":     Encode(Object{"id": Encode(offer.AgentId), "resources": Encode(resources), "capabilities": Encode(capabilities)}),
		"offers":    Encode([]json.RawMessage{Encode(offer)}),
		"offer_ids": Encode([]json.RawMessage{Encode(offer.Id)}),
	}
}

func sameResults(want, got []acceptResult) (bool, error) {
	return slices.EqualFunc(want, got, sameResult), nil
}

// sameResult judges a cause only if the reply gives one, since a master has only prose for it.
func sameResult(want, got acceptResult) bool {
	if want.Tasks != nil {
		return got.Tasks != nil && slices.EqualFunc(want.Tasks, got.Tasks, sameResult)
	}
	return want.Outcome == got.Outcome && want.Reason == got.Reason && (got.Cause == "" || got.Cause == want.Cause)
}

func showResults(results []acceptResult) string {
	var parts []string
	for _, result := range results {
		if result.Tasks != nil {
			parts = append(parts, "tasks "+showResults(result.Tasks))
		} else {
			parts = append(parts, strings.Join(strings.Fields(result.Outcome+" "+result.Reason+" "+result.Cause), " "))
		}
	}
	return showNames(parts)
}

// sameUsed counts a shared volume once however many tasks use it, as a master does.
func sameUsed(want, got []*pb.Resource) (bool, error) {
	var once []*pb.Resource
	for _, resource := range got {
		if resource.Shared == nil || !model.Of(once...).Contains(model.Of(resource)) {
			once = append(once, resource)
		}
	}
	return sameResources(want, once)
}

func showJSON(data json.RawMessage) string {
	var line bytes.Buffer
	_ = json.Compact(&line, data) // It has been read as JSON already.
	return line.String()
}

func readOffers(data json.RawMessage) ([]*pb.Offer, error) {
	var event pb.Event_Offers
	err := lenient.Unmarshal([]byte(`{"offers":`+string(data)+`}`), &event)
	return event.Offers, err
}

func showOffers(offers []*pb.Offer) string {
	var parts []string
	for _, offer := range offers {
		parts = append(parts, fmt.Sprintf("%s of %s: %s", offer.GetId().GetValue(), offer.GetAgentId().GetValue(), model.Log(offer.Resources...)))
	}
	return showNames(parts)
}

func readIDs(data json.RawMessage) ([]string, error) {
	var ids []struct{ Value string }
	err := json.Unmarshal(data, &ids)
	var values []string
	for _, id := range ids {
		values = append(values, id.Value)
	}
	return values, err
}
