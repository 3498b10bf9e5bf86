// Package scheduler keeps one web server running. Its tests, which
// docs/mastertest.md walks through, run it against a master in memory.
package scheduler

import (
	"errors"
	"fmt"
	"time"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/sdk/v1"
)

var serverNeeds = sdk.MustParseRequest("cpus:1; mem:512")

// A Scheduler starts a new server whenever it has none.
type Scheduler struct {
	// Send takes a call to the master.
	Send func(*pb.Call) error

	frameworkID string
	// serverID names the task that is the server, and is empty while there is none.
	serverID string
	launches int
}

// Handle answers one event from the master.
func (s *Scheduler) Handle(event *pb.Event) error {
	switch event.GetType() {
	case pb.Event_SUBSCRIBED:
		s.frameworkID = event.GetSubscribed().GetFrameworkId().GetValue()
	case pb.Event_OFFERS:
		offers, err := sdk.OffersOf(event)
		for _, offer := range offers {
			err = errors.Join(err, s.answer(offer))
		}
		return err
	case pb.Event_UPDATE:
		err := s.update(event.GetUpdate().GetStatus())
		if call := sdk.AcknowledgeCall(s.frameworkID, event); call != nil {
			err = errors.Join(err, s.Send(call))
		}
		return err
	default:
	}
	return nil
}

func (s *Scheduler) answer(offer sdk.Offer) error {
	fit, err := offer.Fit(serverNeeds)
	if s.serverID != "" || err != nil {
		return s.Send(sdk.DeclineCall(time.Hour, offer))
	}
	s.launches++
	s.serverID = fmt.Sprint("server-", s.launches)
	task := sdk.NewCommandTask(s.serverID, offer.AgentID(), fit.Taken, "./serve")
	return s.Send(sdk.AcceptCall(offer, time.Hour, sdk.LaunchOp(task)))
}

func (s *Scheduler) update(status *pb.TaskStatus) error {
	taskID, isRunning := status.GetTaskId().GetValue(), status.GetState() == pb.TaskState_TASK_RUNNING
	switch {
	case taskID == s.serverID && !isRunning:
		s.serverID = ""
		return s.Send(sdk.ReviveCall(s.frameworkID))
	case taskID != s.serverID && isRunning:
		// An agent has come back with a server that has since been replaced.
		return s.Send(sdk.KillCall(s.frameworkID, taskID))
	}
	return nil
}
