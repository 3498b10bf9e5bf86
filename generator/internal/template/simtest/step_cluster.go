package simtest

// These are the faults of tasks, agents and the master.

import (
	"cmp"
	"fmt"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/mastertest"
)

// processOf returns one of the running processes of the step's task, and its agent.
func (w *world) processOf(s step) (process mastertest.Process, agentID string, found bool) {
	for _, machine := range w.master.Machines() {
		for _, p := range machine.Processes {
			l := w.ledger.byID[p.TaskID]
			if l != nil && l.task.ID == s.task && p.State == pb.TaskState_TASK_RUNNING && (!found || choose(s, true, false)) {
				process, agentID, found = p, machine.AgentID, true
			}
		}
	}
	return process, agentID, found
}

func (w *world) failTask(s step) {
	if p, _, found := w.processOf(s); found {
		w.did("%s fails", p.TaskID)
		w.must(w.master.FailTask(p.FrameworkID, p.TaskID))
	}
}

func (w *world) finishTask(s step) {
	if p, _, found := w.processOf(s); found {
		w.did("%s exits with 0", p.TaskID)
		w.must(w.master.FinishTask(p.FrameworkID, p.TaskID))
	}
}

func (w *world) sickenTask(s step) {
	p, _, found := w.processOf(s)
	if !found || w.ledger.byID[p.TaskID].doomed || w.master.SetHealth(p.FrameworkID, p.TaskID, false) != nil {
		return
	}
	w.did("%s fails its health check for %v", p.TaskID, s.lasts)
	// The task may have been killed by then.
	w.until(s.lasts, func() { _ = w.master.SetHealth(p.FrameworkID, p.TaskID, true) })
}

func (w *world) killExecutor(s step) {
	const sigkill = 9
	p, agentID, found := w.processOf(s)
	if found && w.master.ExitExecutor(p.FrameworkID, agentID, cmp.Or(p.ExecutorID, p.TaskID), sigkill) == nil {
		w.did("the executor of %s is killed", p.TaskID)
	}
}

func (w *world) stallLaunch(step) {
	w.did("the next launch never starts")
	w.stalls++
}

// takeAway does a fault to the step's agent, unless that is away already, and undoes it
// when the step's time is over.
func (w *world) takeAway(s step, what string, begin func(agentID string) error, end func(*host) error) {
	h := w.hosts[s.host]
	if h == nil || h.away {
		return
	}
	w.did("%s %s (%v)", h.ID, what, s.lasts)
	h.away = true
	w.must(begin(h.ID))
	w.until(s.lasts, func() {
		w.note("%s is back", h.Hostname)
		h.away = false
		w.must(end(h))
	})
}

func (w *world) reconnect(h *host) error { return w.master.ReconnectAgent(h.ID) }
func (w *world) restart(h *host) error   { return w.master.RestartAgent(h.ID) }
func (w *world) reboot(h *host) error    { return w.master.RebootAgent(h.ID) }

func (w *world) restartAgent(s step) {
	w.takeAway(s, "restarts", w.master.DisconnectAgent, w.reconnect)
}
func (w *world) rebootAgent(s step)   { w.takeAway(s, "reboots", w.master.StopMachine, w.reconnect) }
func (w *world) shutDownAgent(s step) { w.takeAway(s, "shuts down", w.master.RemoveAgent, w.reconnect) }

func (w *world) hangAgent(s step) {
	if choose(s, true, false) {
		w.takeAway(s, "hangs, and then is restarted", w.master.HangAgent, w.restart)
		return
	}
	w.takeAway(s, "hangs, and then goes on", w.master.HangAgent, w.reconnect)
}

// layAmbush has an agent hang at the worst moment, which chance would seldom find.
func (w *world) layAmbush(s step) {
	w.did("an agent will hang as it is next sent an ACCEPT")
	w.ambush = func(h *host) {
		s.host = h.name
		w.hangAgent(s)
	}
}

func (w *world) springAmbush(stream *mastertest.Stream, call *pb.Call) {
	if w.ambush == nil || len(call.Accept.GetOfferIds()) == 0 {
		return
	}
	for _, offer := range stream.Offers() {
		if offer.ID() == call.Accept.OfferIds[0].GetValue() {
			w.ambush(w.ledger.hostOf[offer.AgentID()])
			w.ambush = nil
		}
	}
}

func (w *world) partitionAgent(s step) {
	if choose(s, true, false, false) {
		w.takeAway(s, "is unreachable, and then reboots", w.master.LoseAgent, w.reboot)
		return
	}
	w.takeAway(s, "is unreachable", w.master.LoseAgent, w.reconnect)
}

func (w *world) renameAgent(s step) {
	w.takeAway(s, "stops, and returns under a new id", w.master.DisconnectAgent, func(h *host) error {
		old := h.ID
		h.returns++
		h.ID = fmt.Sprint(h.Hostname, "#", h.returns+1)
		w.ledger.hostOf[h.ID] = h
		return w.master.ReplaceAgentID(old, h.ID)
	})
}

func (w *world) loseMachine(s step) {
	markGone := func(agentID string) error {
		w.hosts[s.host].gone = true
		return w.master.MarkAgentGone(agentID)
	}
	w.takeAway(s, "is gone for good, and then a new machine joins", markGone, func(h *host) error {
		fresh := h.Agent
		fresh.Hostname += "+"
		fresh.ID = fresh.Hostname
		fresh.Tasks = nil
		fresh.Executors = nil
		return w.join(s.host, fresh)
	})
}

func (w *world) drainAgent(s step) {
	if h := w.hosts[s.host]; h != nil && (h.Capabilities == nil || h.Capabilities.AgentDraining) {
		w.takeAway(s, "is drained", w.master.DrainAgent, func(h *host) error { return w.master.ReactivateAgent(h.ID) })
	}
}

func (w *world) maintainAgent(s step) {
	s.lasts *= 2
	stop, isDown := func() {}, false
	schedule := func(agentID string) error {
		stop = w.master.AfterFunc(s.lasts*3/4, func() {
			w.note("%s goes down for maintenance", agentID)
			isDown = true
			w.must(w.master.StartMaintenance(agentID))
		})
		w.ledger.noteWindow(w.hosts[s.host], true)
		now := w.master.Now()
		return w.master.ScheduleMaintenance(sdk.Unavailability{Start: now.Add(s.lasts * 3 / 4), End: now.Add(s.lasts)}, agentID)
	}
	w.takeAway(s, "is given notice, and is down for the last quarter", schedule, func(h *host) error {
		stop()
		w.ledger.noteWindow(h, false)
		if !isDown {
			return w.master.ScheduleMaintenance(sdk.Unavailability{}, h.ID)
		}
		w.must(w.master.StopMaintenance(h.ID))
		return w.reconnect(h)
	})
}

func (w *world) breakAgent(s step) {
	if h := w.hosts[s.host]; h != nil && !h.broken {
		w.did("every launch on %s fails for %v", h.ID, s.lasts)
		h.broken = true
		w.until(s.lasts, func() { h.broken = false })
	}
}

func (w *world) failOver(step) {
	w.did("the master fails over")
	w.master.FailOver()
	w.until(2*time.Second, func() {})
}

func (w *world) rescindOffers(step) {
	w.did("all offers are rescinded")
	w.must(w.master.SetWeight(w.role(), 1))
}

// role returns the first of the framework's roles.
func (w *world) role() string {
	if roles := w.Scheduler.Framework.Roles; len(roles) > 0 {
		return roles[0]
	}
	return w.Scheduler.Framework.GetRole()
}

func (w *world) admitRival(s step) {
	w.did("another framework holds all offers that it gets for %v", s.lasts)
	info := sdk.NewFrameworkInfo("rival", "rival")
	info.FailoverTimeout = proto.Float64(0)
	stream, err := w.master.Subscribe(info)
	w.must(err)
	w.until(s.lasts, stream.Close)
}

// removeFramework is what a master does after the failover timeout. The way back to the
// volumes is in the Store, so it does not meet the loss of that.
func (w *world) removeFramework(step) {
	if !w.Scheduler.NewIDIfRemoved || w.ledger.storeWasLost || w.uninstalling || w.master.Operator().Teardown(w.frameworkID) != nil {
		return
	}
	w.did("the master removes the framework")
	w.wasRemoved = true
}
