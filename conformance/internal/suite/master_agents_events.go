package suite

import (
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/sdk/v1"
)

// timeSlack is how far apart the times of two like events may be. The recorded agents
// ran on a busy machine, and took two seconds to find their executors after a restart.
const timeSlack = 3 * time.Second

// A heardEvent is an event that came to a framework, or if that is nil, the end of its stream.
type heardEvent struct {
	to    string
	event *pb.Event
	at    time.Duration
	// step is the index of the step that a recorded event is listed under.
	step int
}

// A remark is what one event says of one subject, such as a task. Events are in order
// for one subject, and their order between subjects is chance.
type remark struct {
	text string
	at   time.Duration
	step int
}

// A digest has the remarks of a run of events, by framework and subject.
type digest struct {
	remarks map[string][]remark
	// lastSent has the time at which each uuid last came.
	lastSent map[string]time.Duration
	// failing has the tasks whose executors last told of a failed health check, and
	// exited the executors that FAILURE has named since their tasks' last updates.
	failing, exited map[string]bool
}

// digestOf leaves out offers and heartbeats. nameOffer gives the recording's id for
// a rescinded offer, or "" to leave that out too.
func digestOf(events []heardEvent, nameOffer func(string) string) map[string][]remark {
	d := digest{remarks: map[string][]remark{}, lastSent: map[string]time.Duration{}, failing: map[string]bool{}, exited: map[string]bool{}}
	for _, heard := range events {
		switch event := heard.event; {
		case event == nil:
			d.add(heard, "stream", "closed")
		case event.Update != nil:
			d.addUpdate(heard, event.Update.Status)
		case event.UpdateOperationStatus != nil:
			status := event.UpdateOperationStatus.Status
			if !d.isRepeat(heard, status.GetUuid().GetValue()) {
				d.add(heard, "operation "+status.OperationId.GetValue(), fmt.Sprint(status.GetState(), " uuid=", status.Uuid != nil))
			}
		case event.Failure.GetExecutorId() != nil:
			d.exited[heard.to+" "+event.Failure.ExecutorId.GetValue()] = true
			d.add(heard, "executor "+event.Failure.ExecutorId.GetValue(), fmt.Sprint("FAILURE ", event.Failure.GetStatus()))
		case event.Failure != nil:
			d.add(heard, "agent "+event.Failure.GetAgentId().GetValue(), "FAILURE")
		case event.Rescind != nil:
			if name := nameOffer(event.Rescind.OfferId.GetValue()); name != "" {
				d.add(heard, name, "RESCIND")
			}
		case event.InverseOffers != nil:
			for _, inverse := range event.InverseOffers.InverseOffers {
				window := sdk.UnavailabilityFromProto(inverse.Unavailability)
				d.add(heard, "inverse offers of "+inverse.GetAgentId().GetValue(), fmt.Sprint(window.Start.Unix(), " to ", window.End.Unix()))
			}
		case event.Offers == nil && event.GetType() != pb.Event_HEARTBEAT:
			d.add(heard, event.GetType().String(), "came")
		}
	}
	return d.remarks
}

func (d digest) add(heard heardEvent, subject, text string) {
	key := heard.to + ", " + subject
	d.remarks[key] = append(d.remarks[key], remark{text: text, at: heard.at, step: heard.step})
}

// isRepeat reports whether an update has only just come. How often an agent repeats one
// when it returns is chance, but its later retries are not.
func (d digest) isRepeat(heard heardEvent, uuid []byte) bool {
	last, wasSent := d.lastSent[string(uuid)]
	d.lastSent[string(uuid)] = heard.at
	return uuid != nil && wasSent && heard.at-last < timeSlack
}

func (d digest) addUpdate(heard heardEvent, status *pb.TaskStatus) {
	if d.isRepeat(heard, status.Uuid) {
		return
	}
	subject := "task " + status.TaskId.GetValue()
	executor := heard.to + " " + status.ExecutorId.GetValue()
	if status.GetSource() == pb.TaskStatus_SOURCE_EXECUTOR {
		// How many health checks fail in a row is chance.
		wasFailing := d.failing[heard.to+subject]
		isFailing := status.GetReason() == pb.TaskStatus_REASON_TASK_HEALTH_CHECK_STATUS_UPDATED && !status.GetHealthy()
		d.failing[heard.to+subject] = isFailing
		if isFailing && wasFailing {
			return
		}
		if status.GetState() == pb.TaskState_TASK_STARTING {
			d.exited[executor] = false
		}
	}
	text := fmt.Sprint(status.GetState(), " ", status.GetSource(), " uuid=", status.Uuid != nil)
	if status.Reason != nil {
		text += " " + status.GetReason().String()
	}
	if status.Healthy != nil {
		text += fmt.Sprint(" healthy=", status.GetHealthy())
	}
	if status.CheckStatus != nil {
		text += " check=" + strings.Join(strings.Fields(status.CheckStatus.String()), "")
	}
	if status.GetSource() == sdk.SourceAgent && status.GetState() == pb.TaskState_TASK_FAILED && d.exited[executor] {
		text += " after FAILURE"
	}
	d.add(heard, subject, text)
}

func (r *agentsReplay) compareHeard() {
	want := digestOf(r.want, r.offers.nameIfFollowed)
	got := digestOf(r.got, func(ours string) string { return r.offers.nameIfFollowed(r.ids.recorded[ours]) })
	wantSame(r.t, r.place+": events", textsOf(want), textsOf(got))

	// A real master notices a silent agent only at its next ping.
	firstSilence := slices.IndexFunc(r.Steps, func(step agentsStep) bool {
		return step.Do == "agent-frozen" || step.Do == "agent-killed" || step.Do == "machine-stops"
	})
	for _, subject := range slices.Sorted(maps.Keys(want)) {
		for index, theirs := range want[subject] {
			earliest := theirs.at - timeSlack
			if firstSilence >= 0 && theirs.step >= firstSilence {
				earliest -= r.Flags.pingTimeout(r.t)
			}
			if ours := got[subject][index]; ours.at < earliest || ours.at > theirs.at+timeSlack {
				r.t.Errorf("%s: %s: %s came at %v, and was recorded at %v", r.place, subject, ours.text, ours.at, theirs.at)
			}
		}
	}
}

func textsOf(remarks map[string][]remark) map[string][]string {
	texts := map[string][]string{}
	for subject, list := range remarks {
		for _, one := range list {
			texts[subject] = append(texts[subject], one.text)
		}
	}
	return texts
}

// pairUUIDs pairs the uuids of each task's and operation's updates in order, for the
// acknowledgements that the recording lists.
func (r *agentsReplay) pairUUIDs() {
	if r.Acknowledges {
		return
	}
	ours := uuidsBySubject(r.got)
	for subject, theirs := range uuidsBySubject(r.want) {
		for index := range min(len(theirs), len(ours[subject])) {
			r.ids.pair(theirs[index], ours[subject][index])
		}
	}
}

func uuidsBySubject(events []heardEvent) map[string][]string {
	uuids := map[string][]string{}
	for _, heard := range events {
		task, operation := heard.event.GetUpdate().GetStatus(), heard.event.GetUpdateOperationStatus().GetStatus()
		subject := fmt.Sprint(heard.to, "/", task.GetTaskId().GetValue(), "/", operation.GetOperationId().GetValue())
		uuid := base64.StdEncoding.EncodeToString(slices.Concat(task.GetUuid(), operation.GetUuid().GetValue()))
		if uuid != "" && !slices.Contains(uuids[subject], uuid) {
			uuids[subject] = append(uuids[subject], uuid)
		}
	}
	return uuids
}
