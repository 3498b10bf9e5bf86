package suite

// These files replay conversations with real agents. This one plays the steps,
// master_agents_commands.go stands in for the commands that ran, master_agents_offers.go
// follows the offers, and master_agents_events.go compares what frameworks heard.

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/allot/allot/conformance/internal/recorded"
	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/mastertest"
)

type agentsConversation struct {
	ID           string
	Flags        recordedFlags `json:"master_flags"`
	Acknowledges bool
	Steps        []agentsStep
}

type agentsStep struct {
	Do, From string
	Call     json.RawMessage
	Response struct {
		Status int
		JSON   json.RawMessage
	}

	Agent       string
	AgentID     string        `json:"agent_id"`
	AgentFlags  recordedFlags `json:"agent_flags"`
	AgentExited bool          `json:"agent_exited"`
	Resources   recordedResources
	TaskID      string `json:"task_id"`
	ExecutorID  string `json:"executor_id"`
	File        string
	Processes   []string `json:"task_processes"`

	Seconds float64
	Events  []struct {
		To    string
		Event acceptMessage[pb.Event, *pb.Event]
		At    float64
	}
}

// CheckRecordedAgents replays each conversation with real agents on a master in memory
// that has real timing. It wants the recorded status for each call, and for each task,
// operation, executor, agent and offer the recorded events, at about the recorded times.
func CheckRecordedAgents(t *testing.T) {
	recorded.Each(t, "agents/agents", func(t *testing.T, c agentsConversation) {
		r := newAgentsReplay(t, c)
		for index, step := range c.Steps {
			r.place = fmt.Sprintf("%s, step %d (%s)", c.ID, index+1, step.Do)
			r.play(step)
			r.pass(secondsOf(step.Seconds))
			r.followOffers(index)
			r.pairUUIDs()
		}
		r.place = c.ID
		r.compareHeard()
		wantNoInternalFault(t, r.master)
	})
}

type agentsReplay struct {
	agentsConversation
	t      *testing.T
	place  string
	master *mastertest.Master
	start  time.Time
	ids    idPairing
	// agentIDs is by host name, and streams by the recording's names for the frameworks.
	agentIDs map[string]string
	streams  map[string]*mastertest.Stream
	// watched has the streams that have yet to close, and whose they are.
	watched map[*mastertest.Stream]string

	commands  commandRunner
	offers    offerFollower
	want, got []heardEvent
}

func newAgentsReplay(t *testing.T, c agentsConversation) *agentsReplay {
	r := &agentsReplay{
		agentsConversation: c,
		t:                  t,
		ids:                idPairing{ours: map[string]string{}, recorded: map[string]string{}},
		agentIDs:           map[string]string{},
		streams:            map[string]*mastertest.Stream{},
		watched:            map[*mastertest.Stream]string{},
		offers:             offerFollower{followed: map[string]bool{}, rescinded: map[string]bool{}},
	}
	var stepStart time.Duration
	for index, step := range c.Steps {
		for _, entry := range step.Events {
			r.want = append(r.want, heardEvent{to: entry.To, event: entry.Event.message, at: stepStart + secondsOf(entry.At), step: index})
		}
		stepStart += secondsOf(step.Seconds)
	}
	options := c.Flags.masterOptions(t)
	options.RealTiming = true
	options.OnLaunch = r.commands.launch
	r.master = ok(mastertest.New(options))(t)
	r.start = r.master.Now()
	r.commands = commandRunner{replay: r, volumeFiles: map[string]string{}}
	return r
}

func secondsOf(seconds float64) time.Duration {
	return time.Duration(seconds * float64(time.Second)).Round(time.Millisecond)
}

func (r *agentsReplay) now() time.Duration { return r.master.Now().Sub(r.start) }

// pass lets time go by, in steps as fine as the recording's.
func (r *agentsReplay) pass(duration time.Duration) {
	const tick = 100 * time.Millisecond
	for end := r.now() + duration; ; r.master.Advance(min(tick, end-r.now())) {
		r.commands.run()
		r.master.Advance(0)
		for stream, name := range r.watched {
			if stream.Closed() {
				delete(r.watched, stream)
				r.got = append(r.got, heardEvent{to: name, at: r.now()})
			}
		}
		if r.now() >= end {
			return
		}
	}
}

func (r *agentsReplay) play(step agentsStep) {
	switch step.Do {
	case "wait", "master-leads":
	case "call":
		r.call(step)
	case "operator":
		r.operatorCall(step)
	case "disconnect":
		delete(r.watched, r.streams[step.From])
		r.streams[step.From].Close()
	case "master-killed":
		r.master.FailOver()
	case "file-made", "file-removed":
		r.commands.setFile(step.TaskID, step.File, step.Do == "file-made")
	case "executor-killed":
		r.killExecutors(func(_, executorID string) bool { return executorID == step.ExecutorID })
	case "look":
		wantSame(r.t, r.place+": executors with a command", strings.Join(slices.Sorted(slices.Values(step.Processes)), " "), r.busyExecutors())
	case "agent-joins":
		r.join(step)
	default:
		r.playAgent(step)
	}
}

func (r *agentsReplay) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatalf("%s: %v", r.place, err)
	}
}

func (r *agentsReplay) call(step agentsStep) {
	// A master that does not lead does nothing with a call, and this one always leads.
	if step.Response.Status == 307 || step.Response.Status == 503 {
		return
	}
	request := SchedulerRequest{Headers: map[string]string{}, Body: r.ids.translate(string(step.Call))}
	if stream := r.streams[step.From]; stream != nil {
		request.Headers[streamIDHeader] = stream.ID()
	}
	response := directAPI{r.t, r.master}.Post(request)
	wantSame(r.t, r.place+": status", step.Response.Status, response.Status)
	r.offers.noteAnswer(step.Call)
	if opened, isOpened := response.Stream.(directStream); isOpened {
		r.listen(step.From, opened.Stream)
	}
}

func (r *agentsReplay) listen(name string, stream *mastertest.Stream) {
	r.streams[name] = stream
	r.watched[stream] = name
	for _, heard := range r.want {
		if heard.to == name && heard.at >= r.now() && heard.event.GetSubscribed() != nil {
			r.ids.pair(heard.event.Subscribed.FrameworkId.GetValue(), stream.FrameworkID())
			break
		}
	}
	stream.OnEvent(func(event *pb.Event) {
		r.got = append(r.got, heardEvent{to: name, event: event, at: r.now()})
		r.noteRescind(event)
		if ack := sdk.AcknowledgeCall(stream.FrameworkID(), event); ack != nil && r.Acknowledges && !stream.Closed() {
			r.must(stream.Send(ack))
		}
	})
}

func (r *agentsReplay) operatorCall(step agentsStep) {
	status := operate(r.t, r.master.Operator(), json.RawMessage(r.ids.translate(string(step.Call))))
	wantSame(r.t, r.place+": status", step.Response.Status, status)
	compareOperatorReply(r.t, r.place, r.master.Operator(), json.RawMessage(r.ids.translate(string(step.Response.JSON))))
}

func (r *agentsReplay) join(step agentsStep) {
	r.agentIDs[step.Agent] = step.AgentID
	described := mastertest.Agent{ID: step.AgentID, Hostname: step.Agent, Resources: step.Resources.value(r.t)}
	for name := range step.AgentFlags {
		switch text := step.AgentFlags.text(name); name {
		case "attributes":
			described.Attributes = ok(sdk.ParseAttributes(text))(r.t)
		case "executor_registration_timeout":
			described.ExecutorTimeout = mesosDuration(r.t, text)
		case "http_command_executor":
			described.HTTPCommandExecutor = text == "true"
		case "isolation":
			described.DefaultIsolators = !strings.Contains(text, "volume/sandbox_path")
		default:
			r.t.Logf("%s: agents in memory have nothing like the flag %s", r.place, name)
		}
	}
	r.must(r.master.AddAgent(described))
}

func (r *agentsReplay) playAgent(step agentsStep) {
	agentID := r.agentIDs[step.Agent]
	state := ok(r.master.Agent(agentID))(r.t).State
	isShutOut := state == mastertest.AgentGone || state == mastertest.AgentDown
	switch {
	case step.Do == "agent-starts" && step.AgentExited:
		// An agent also exits by itself, if its flags no longer suit its work directory.
		if isShutOut && r.master.ReconnectAgent(agentID) == nil {
			r.t.Fatalf("%s: the master took the agent back", r.place)
		}
	case step.Do == "agent-starts" && step.AgentID != agentID:
		r.agentIDs[step.Agent] = step.AgentID
		r.must(r.master.ReplaceAgentID(agentID, step.AgentID))
	case step.Do == "agent-starts":
		r.must(r.master.ReconnectAgent(agentID))
	case isShutOut || state == mastertest.AgentRemoved:
		// Nothing runs there that the step could touch.
	case step.Do == "agent-thawed":
		r.must(r.master.ReconnectAgent(agentID))
	case step.Do == "agent-killed":
		r.must(r.master.DisconnectAgent(agentID))
	case step.Do == "agent-frozen":
		r.must(r.master.HangAgent(agentID))
	case step.Do == "agent-leaves":
		r.must(r.master.RemoveAgent(agentID))
	case step.Do == "machine-stops":
		r.must(r.master.StopMachine(agentID))
	case step.Do == "executors-killed" || step.Do == "agent-forgets-id":
		r.killExecutors(func(on, _ string) bool { return on == agentID })
	default:
		r.t.Fatalf("%s: the replay does not know such a step", r.place)
	}
}

func (r *agentsReplay) killExecutors(isTarget func(agentID, executorID string) bool) {
	const sigkill = 9
	for _, agent := range r.master.Agents() {
		var executors [][2]string
		for _, task := range agent.Tasks {
			executors = append(executors, [2]string{task.FrameworkID, cmp.Or(task.ExecutorID, task.ID)})
		}
		for _, info := range agent.Executors {
			executors = append(executors, [2]string{info.FrameworkId.GetValue(), info.ExecutorId.GetValue()})
		}
		for _, named := range executors {
			if isTarget(agent.ID, named[1]) {
				// The master may list an executor twice, or one that has exited.
				_ = r.master.ExitExecutor(named[0], agent.ID, named[1], sigkill)
			}
		}
	}
}

func (r *agentsReplay) busyExecutors() string {
	var ids []string
	for _, machine := range r.master.Machines() {
		for _, process := range machine.Processes {
			if process.State != pb.TaskState_TASK_STAGING {
				ids = append(ids, cmp.Or(process.ExecutorID, process.TaskID))
			}
		}
	}
	slices.Sort(ids)
	return strings.Join(slices.Compact(ids), " ")
}
