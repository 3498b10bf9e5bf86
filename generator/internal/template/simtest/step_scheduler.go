package simtest

// These are the faults of the network, the Store and the scheduler itself.

import (
	"math/rand/v2"
	"time"

	pb "github.com/allot/allot/gen/v1"
)

func (w *world) loseCalls(s step) {
	share := choose(s, 1, 2, 2, 4)
	w.did("one call in %d is lost for %v", share, s.lasts)
	d := dice{rand.New(rand.NewPCG(s.choice, 0))}
	w.loses = func(*pb.Call) bool { return d.oneIn(share) }
	w.until(s.lasts, func() { w.loses = nil })
}

func (w *world) loseOneCall(s step) {
	callType := choose(s, pb.Call_ACCEPT, pb.Call_ACCEPT, pb.Call_REVIVE, pb.Call_REVIVE, pb.Call_KILL, pb.Call_DECLINE, pb.Call_SUPPRESS,
		pb.Call_RECONCILE, pb.Call_ACKNOWLEDGE, pb.Call_TEARDOWN)
	w.did("the next %v is lost", callType)
	w.loses = func(call *pb.Call) bool {
		if call.GetType() != callType {
			return false
		}
		w.loses = nil
		return true
	}
}

func (w *world) closeStream(step) {
	if w.leader != nil && w.leader.stream != nil {
		w.did("the stream closes")
		w.leader.stream.Close()
	}
}

func (w *world) breakStream(s step) {
	if w.leader == nil || w.leader.stream == nil {
		return
	}
	// A client gives up on a stream after five missed heartbeats.
	lasts := min(s.lasts, 75*time.Second)
	w.did("the stream brings no events for %v, and is then closed", lasts)
	w.leader.stream.Break()
	w.until(lasts, w.leader.stream.Close)
}

func (w *world) failSave(s step) {
	w.store.next = choose(s, errBeforeWrite, errAfterWrite)
	w.did("at the next save, %v", w.store.next)
}

func (w *world) loseStore(s step) {
	if w.leader == nil || w.frameworkID == "" || w.wasRemoved || w.uninstalling {
		return
	}
	w.did("the scheduler dies with its Store, and starts after %v with the framework's id", s.lasts)
	wasDisturbed := len(w.outages) > 0
	w.crash(s.lasts)
	w.store.records = nil
	w.ledger.noteLostStore()
	if wasDisturbed {
		w.ledger.noteDisturbance()
	}
}

func (w *world) crashScheduler(s step) {
	if w.leader != nil {
		w.did("the scheduler is down for %v", s.lasts)
		w.crash(s.lasts)
	}
}

func (w *world) crashWhileSending(s step) {
	w.crashesAfter = choose(s, 1, 2, 3)
	w.did("the scheduler dies before call %d of its next launch or kill", w.crashesAfter)
}

func (w *world) pauseScheduler(s step) {
	paused := w.leader
	if !w.isAvailable() || paused.stream == nil {
		return
	}
	w.did("the scheduler is paused for %v", s.lasts)
	paused.paused = true
	paused.stream.OnEvent(nil)
	w.armTick(paused)
	w.until(s.lasts, func() {
		paused.paused = false
		w.listen(paused)
		w.handle(paused, paused.stream.Events()...)
	})
}

// depose has a new scheduler take over, while the old one lives on and later subscribes again.
func (w *world) depose(s step) {
	if w.leader == nil || w.leader.stream == nil || w.isUninstalled() {
		return
	}
	w.bury(w.twin)
	twin := w.leader
	w.twin = twin
	w.leader = nil
	if choose(s, true, false) {
		w.did("%s is cut off, another scheduler takes over, and %[1]s subscribes again after %v", twin.name, s.lasts)
		twin.stream.Break()
	} else {
		w.did("another scheduler takes over, and %s subscribes again after %v", twin.name, s.lasts)
	}
	w.startScheduler()
	w.until(s.lasts, func() { w.bringBack(twin) })
}

func (w *world) buildStandby(s step) {
	if w.uninstalling || w.leader == nil {
		return
	}
	w.bury(w.twin)
	standby := w.newInstance()
	w.twin = standby
	w.did("the standby %s is built, and subscribes after %v", standby.name, s.lasts)
	w.until(s.lasts, func() { w.bringBack(standby) })
}

// bringBack gives the twin the author's list, and has it subscribe. If the master takes
// it, it leads from then on, whatever it knows.
func (w *world) bringBack(twin *instance) {
	if twin != w.twin {
		return
	}
	w.twin = nil
	if twin.paused || w.uninstalling {
		w.bury(twin)
		return
	}
	w.note("%s comes back", twin.name)
	calls, err := twin.SetTasks(w.wanted()...)
	w.carryOut(twin, calls, err)
	if twin.stream != nil {
		twin.stream.Close()
	}
	isRefused := err != nil && twin.Err() == nil
	if isRefused || !w.subscribe(twin) {
		w.bury(twin)
		return
	}
	w.bury(w.leader)
	w.leader = twin
}
