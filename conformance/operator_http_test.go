package conformance_test

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/testing/protocmp"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/gen/v1/master"
	"github.com/allot/allot/masterhttp"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/mastertest"
)

// unservedCalls are those that masterhttp answers with 501, once they are well formed.
var unservedCalls = []string{"GET_LOGGING_LEVEL", "GET_OPERATIONS", "GET_ROLES", "GET_METRICS", "LIST_FILES", "READ_FILE"}

func TestRecordedOperatorCallsOverHTTP(t *testing.T) {
	records := readHTTPRecords(t, func(r httpRecord) bool { return r.Cluster == "operator" && r.Kind == "exchange" })
	handler, err := masterhttp.NewHandler(masterOfRecords(t, records), masterhttp.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, record := range records {
		body := []byte(record.Request.Body)
		if text := ""; json.Unmarshal(body, &text) == nil {
			body = []byte(text)
		}
		request := httptest.NewRequest(record.Request.Method, record.Request.Path, bytes.NewReader(body))
		for name, value := range record.Request.Headers {
			request.Header.Set(name, value)
		}
		reply := httptest.NewRecorder()
		handler.ServeHTTP(reply, request)

		want := record.Response.Status
		if call, _ := record.call(); want != http.StatusBadRequest && slices.Contains(unservedCalls, call.(*master.Call).GetType().String()) {
			want = http.StatusNotImplemented
		}
		if reply.Code != want || reply.Header().Get("Allow") != record.Response.Headers["Allow"] {
			t.Errorf("%s: got %d with %v, want %d: %.200s", record.ID, reply.Code, reply.Header(), want, reply.Body)
			continue
		}
		if want != http.StatusOK || record.Response.JSON == nil {
			continue
		}
		if diff := cmp.Diff(comparedPart(t, record.Response.JSON), comparedPart(t, reply.Body.Bytes()), protocmp.Transform()); diff != "" {
			t.Errorf("%s (-want +got):\n%s", record.ID, diff)
		}
	}
}

func decodeResponse(t *testing.T, text []byte) *master.Response {
	t.Helper()
	response := &master.Response{}
	if _, err := sdk.DecodeJSON(text, response); err != nil {
		t.Fatal(err)
	}
	return response
}

// comparedPart returns what of a response follows from the calls. That leaves out times,
// builds and ids, and what the agents and the framework did meanwhile.
func comparedPart(t *testing.T, text []byte) *master.Response {
	whole := decodeResponse(t, text)
	part := &master.Response{
		Type:                   whole.Type,
		GetHealth:              whole.GetHealth,
		GetQuota:               whole.GetQuota,
		GetWeights:             whole.GetWeights,
		GetMaintenanceSchedule: whole.GetMaintenanceSchedule,
		GetMaintenanceStatus:   whole.GetMaintenanceStatus,
		GetAgents:              &master.Response_GetAgents{},
	}
	for _, agent := range whole.GetGetAgents().GetAgents() {
		slices.SortFunc(agent.TotalResources, func(a, b *pb.Resource) int { return strings.Compare(a.String(), b.String()) })
		part.GetAgents.Agents = append(part.GetAgents.Agents, &master.Response_GetAgents_Agent{
			Active:         agent.Active,
			Deactivated:    agent.Deactivated,
			AgentInfo:      &pb.AgentInfo{Id: agent.AgentInfo.Id, Hostname: agent.AgentInfo.Hostname, Attributes: agent.AgentInfo.Attributes},
			TotalResources: agent.TotalResources,
			DrainInfo:      &pb.DrainInfo{Config: agent.DrainInfo.GetConfig()},
		})
	}
	slices.SortFunc(part.GetAgents.Agents, func(a, b *master.Response_GetAgents_Agent) int {
		return strings.Compare(a.AgentInfo.GetHostname(), b.AgentInfo.GetHostname())
	})
	return part
}

// masterOfRecords sets up the agents as they registered, with the frameworks, tasks and
// executors that the recording's GET_STATE shows.
func masterOfRecords(t *testing.T, records []httpRecord) *mastertest.Master {
	at := slices.IndexFunc(records, func(r httpRecord) bool { return bytes.Contains(r.Request.Body, []byte(`"GET_STATE"`)) })
	if at < 0 {
		t.Skip("the recording has no GET_STATE")
	}
	state := decodeResponse(t, records[at].Response.JSON).GetState
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	resourcesOf := func(messages []*pb.Resource) sdk.Resources {
		resources, err := sdk.FromProto(messages...)
		check(err)
		return resources
	}

	m := mastertest.MustNew(mastertest.Options{})
	for _, framework := range state.GetFrameworks.Frameworks {
		check(m.AddFramework(framework.FrameworkInfo))
	}
	for _, listed := range state.GetAgents.Agents {
		info := listed.AgentInfo
		attributes, err := sdk.AttributesFromProto(info.Attributes...)
		check(err)
		agent := mastertest.Agent{ID: info.Id.GetValue(), Hostname: info.GetHostname(), Resources: resourcesOf(info.Resources), Attributes: attributes}
		for _, executor := range state.GetExecutors.Executors {
			if executor.AgentId.GetValue() == agent.ID {
				agent.Executors = append(agent.Executors, executor.ExecutorInfo)
			}
		}
		for _, task := range state.GetTasks.Tasks {
			if task.AgentId.GetValue() == agent.ID {
				agent.Tasks = append(agent.Tasks, mastertest.Task{
					ID: task.TaskId.GetValue(), FrameworkID: task.FrameworkId.GetValue(), ExecutorID: task.ExecutorId.GetValue(),
					State: task.GetState(), Resources: resourcesOf(task.Resources),
				})
			}
		}
		check(m.AddAgent(agent))
	}
	return m
}
