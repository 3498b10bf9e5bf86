package suite

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/textproto"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/allot/allot/conformance/internal/recorded"
	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/mastertest"
)

// A Conversation is all that passed between one master, its agents and its frameworks.
type Conversation struct {
	ID    string
	Flags recordedFlags `json:"master_flags"`
	Steps []conversationStep
}

type conversationStep struct {
	Do, From string
	Call     json.RawMessage
	// These describe a raw request.
	Method, Body string
	Headers      map[string]string

	Agent      string
	AgentID    string `json:"agent_id"`
	Resources  recordedResources
	Attributes []acceptMessage[pb.Attribute, *pb.Attribute]
	Domain     acceptMessage[pb.DomainInfo, *pb.DomainInfo]
	TaskID     string `json:"task_id"`
	ExecutorID string `json:"executor_id"`
	State      string

	Response SchedulerResponse
	Aborted  bool `json:"master_aborted"`
	Seconds  float64
	Events   []struct {
		To     string
		Event  acceptMessage[pb.Event, *pb.Event]
		Closed bool `json:"stream_closed"`
	}
}

// CheckRecordedConversations replays each conversation on a master in memory. It
// wants the recorded status for each call, and each framework's recorded events.
func CheckRecordedConversations(t *testing.T) {
	recorded.Each(t, "master/conversations", func(t *testing.T, c Conversation) {
		c.Replay(t, func(master *mastertest.Master) SchedulerAPI { return directAPI{t, master} })
	})
}

// Replay holds a new master to the conversation, and reaches it through what serve returns.
func (c Conversation) Replay(t *testing.T, serve func(*mastertest.Master) SchedulerAPI) {
	options := c.Flags.masterOptions(t)
	options.PassiveAgents = true
	master := ok(mastertest.New(options))(t)
	r := &conversationReplay{
		t:          t,
		api:        serve(master),
		ids:        idPairing{ours: map[string]string{}, recorded: map[string]string{}},
		agentIDs:   map[string]string{},
		schedulers: map[string]*replayedScheduler{},
	}
	for index, step := range c.Steps {
		r.place = fmt.Sprintf("%s, step %d (%s)", c.ID, index+1, step.Do)
		r.play(step)
		r.advance(time.Duration(step.Seconds * float64(time.Second)))
		if step.Aborted {
			// This master lives on, so the streams that Mesos dropped stay open.
			break
		}
		r.compareEvents(step)
	}
	r.wantNoHeartbeatOwed()
	r.api.Do(func(master *mastertest.Master) { wantNoInternalFault(t, master) })
}

type conversationReplay struct {
	t     *testing.T
	place string
	api   SchedulerAPI
	ids   idPairing
	// agentIDs is by host name, and schedulers by the recording's names for them.
	agentIDs   map[string]string
	schedulers map[string]*replayedScheduler
	// shrunk is how much disk SHRINK_VOLUME has been asked to free since the last TEARDOWN.
	shrunk float64
}

type replayedScheduler struct {
	streamID string
	stream   EventStream
	ended    bool
	// owedHeartbeats is how many more the recording has had than the master has sent.
	owedHeartbeats int
}

func (r *conversationReplay) advance(duration time.Duration) {
	r.api.Do(func(master *mastertest.Master) { master.Advance(duration) })
}

func (r *conversationReplay) play(step conversationStep) {
	switch step.Do {
	case "wait":
	case "call":
		r.call(step)
	case "http":
		r.rawRequest(step)
	case "disconnect":
		r.schedulers[step.From].stream.Close()
		r.schedulers[step.From].ended = true
	default:
		var err error
		r.api.Do(func(master *mastertest.Master) { err = r.playCluster(master, step) })
		isRefused := step.Response.Status >= 400
		if (err != nil) != isRefused {
			r.t.Fatalf("%s: the error is %v, and the recorded status is %d", r.place, err, step.Response.Status)
		}
	}
}

func (r *conversationReplay) call(step conversationStep) {
	request := SchedulerRequest{
		Method:  "POST",
		Headers: map[string]string{"Content-Type": "application/json"},
		Body:    r.ids.translate(string(step.Call)),
	}
	call := &pb.Call{}
	// A call that cannot be read is sent all the same, for the master to refuse.
	_, _ = sdk.DecodeJSON(step.Call, call)
	r.noteShrinks(call)
	if sender := r.schedulers[step.From]; sender != nil && call.GetType() != pb.Call_SUBSCRIBE {
		request.Headers[streamIDHeader] = sender.streamID
	}
	response := r.api.Post(request)
	if step.Aborted {
		return
	}
	r.compareResponse(step, response)
	if response.Stream != nil {
		r.schedulers[step.From] = &replayedScheduler{streamID: response.Headers[streamIDHeader], stream: response.Stream}
	}
}

func (r *conversationReplay) noteShrinks(call *pb.Call) {
	for _, op := range call.GetAccept().GetOperations() {
		r.shrunk += max(0, op.GetShrinkVolume().GetSubtract().GetValue())
	}
	if call.GetType() == pb.Call_TEARDOWN {
		r.shrunk = 0
	}
}

func (r *conversationReplay) rawRequest(step conversationStep) {
	// A refused request changes nothing, and its fault may be one that only HTTP can have.
	if !r.api.IsHTTP() && step.Response.Status >= 400 {
		return
	}
	request := SchedulerRequest{Method: step.Method, Headers: map[string]string{}, Body: r.ids.translate(step.Body)}
	for name, value := range step.Headers {
		request.Headers[textproto.CanonicalMIMEHeaderKey(name)] = cmp.Or(r.ids.ours[value], value)
	}
	response := r.api.Post(request)
	if !step.Aborted {
		r.compareResponse(step, response)
	}
	if response.Stream != nil {
		response.Stream.Close()
	}
}

func (r *conversationReplay) compareResponse(step conversationStep, got SchedulerResponse) {
	want := step.Response
	wantSame(r.t, r.place+": status", want.Status, got.Status)
	for name, value := range want.Headers {
		switch {
		case name == streamIDHeader:
			wantSame(r.t, r.place+": stream id", value, r.ids.pair(value, got.Headers[name]))
		case r.api.IsHTTP() && name != "Transfer-Encoding": // The server adds that one.
			wantSame(r.t, r.place+": "+name, value, got.Headers[name])
		}
	}
}

func (r *conversationReplay) compareEvents(step conversationStep) {
	recordedEvents, closed := map[string][]*pb.Event{}, map[string]bool{}
	for _, entry := range step.Events {
		if r.schedulers[entry.To] == nil {
			r.t.Fatalf("%s: %s has no stream", r.place, entry.To)
		}
		if entry.Closed {
			closed[entry.To] = true
		} else {
			recordedEvents[entry.To] = append(recordedEvents[entry.To], entry.Event.message)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.schedulers)) {
		scheduler, place := r.schedulers[name], r.place+": "+name
		if scheduler.ended {
			wantSame(r.t, place+" has no stream, but has events", 0, len(recordedEvents[name]))
			continue
		}
		sent, ended := scheduler.stream.Read()
		got, gotHeartbeats := comparableEvents(sent)
		want, wantHeartbeats := comparableEvents(recordedEvents[name])
		for index := range min(len(got), len(want)) {
			r.ids.rename(got[index], want[index])
			forgiveShrink(r.t, onlyOffer(got[index]), onlyOffer(want[index]), r.shrunk)
		}
		sortByID(got, step.namesTasks())
		sortByID(want, step.namesTasks())
		wantSame(r.t, place+": events", want, got)
		wantSame(r.t, place+": the stream has ended", closed[name], ended)
		scheduler.ended = ended

		// Recorded steps took a little longer than their pauses, so a heartbeat may be early.
		scheduler.owedHeartbeats += wantHeartbeats - gotHeartbeats
		if scheduler.owedHeartbeats < 0 || scheduler.owedHeartbeats > 1 {
			r.t.Fatalf("%s: %d heartbeats, want %d", place, gotHeartbeats, wantHeartbeats)
		}
	}
}

// namesTasks reports whether the step is a call that lists the tasks which it is about.
func (step conversationStep) namesTasks() bool {
	return strings.Contains(string(step.Call), `"task_id"`)
}

func (r *conversationReplay) wantNoHeartbeatOwed() {
	const drift = 3 * time.Second
	r.advance(drift)
	for name, scheduler := range r.schedulers {
		if scheduler.ended || scheduler.owedHeartbeats == 0 {
			continue
		}
		sent, _ := scheduler.stream.Read()
		if _, heartbeats := comparableEvents(sent); heartbeats == 0 {
			r.t.Fatalf("%s: %s is owed a heartbeat", r.place, name)
		}
	}
}
