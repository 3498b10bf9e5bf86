package simtest

import (
	"errors"
	"fmt"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/generator/internal/template/mastertest"
	"github.com/allot/allot/generator/internal/template/placement"
)

// A driver is the program around the scheduler, and whatever starts it again.
type driver struct {
	// leader is nil while no scheduler runs. twin is an earlier one that lives on, or a
	// standby that has yet to subscribe.
	leader, twin *instance
	instances    int
	store        faultyStore
	// frameworkID is the latest that a leader has stored.
	frameworkID string
	// wasRemoved says that the master has at some time removed the framework unasked, and
	// tornDown that it has got a TEARDOWN.
	wasRemoved, tornDown bool
	// loses picks the calls that the network loses. It may be nil.
	loses func(*pb.Call) bool
	// crashesAfter, if above zero, is at which call of the next batch that launches or
	// kills the leader dies.
	crashesAfter int
	// reactions counts the calls of a scheduler's methods, against one that never rests.
	reactions int
}

// An instance is one Scheduler, and its connection.
type instance struct {
	*placement.Scheduler
	name   string
	stream *mastertest.Stream
	// paused says that it gets no events or ticks for now, and dead that it never will.
	paused, dead bool
	// hasSubscribed says that it has been told so, and has then read the Store anew.
	hasSubscribed, isResubscribing bool
	tickAt                         time.Time
	stopTick                       func()
}

const (
	restartDelay     = 5 * time.Second
	resubscribeDelay = 2 * time.Second
	reactionsPerTask = 100_000
)

func (w *world) schedulerConfig() placement.Config {
	config := w.Scheduler
	config.Now = w.master.Now
	config.Store = fencedStore{&w.store}
	if w.unfenced {
		config.Store = &w.store
	}
	if w.store.isEmpty() && w.frameworkID != "" {
		config.Framework = proto.CloneOf(config.Framework)
		config.Framework.Id = &pb.FrameworkID{Value: proto.String(w.frameworkID)}
	}
	return config
}

// newInstance builds a scheduler on the author's list. If that has a change which was
// never confirmed and is now refused, the author takes it back.
func (w *world) newInstance() *instance {
	scheduler, err := placement.NewScheduler(w.schedulerConfig(), w.wanted()...)
	if err != nil && w.takeBackChange() {
		scheduler, err = placement.NewScheduler(w.schedulerConfig(), w.wanted()...)
	}
	if err != nil {
		w.broke(GoodConduct, "no scheduler can start: %v", err)
	}
	w.instances++
	return &instance{Scheduler: scheduler, name: fmt.Sprint("s", w.instances), stopTick: func() {}}
}

func (w *world) startScheduler() {
	if w.leader != nil || w.isUninstalled() {
		return
	}
	w.leader = w.newInstance()
	w.confirmChange()
	w.note("%s starts", w.leader.name)
	w.subscribe(w.leader)
	w.repeatUninstall()
}

// subscribe sends the call without asking whether the scheduler has stopped, as a
// careless program would. It reports whether the master has taken it.
func (w *world) subscribe(s *instance) bool {
	stream, err := w.master.Connect(s.Subscribe())
	if err != nil {
		return false
	}
	s.stream = stream
	w.listen(s)
	return !stream.Closed()
}

func (w *world) listen(s *instance) {
	stream := s.stream
	stream.OnEvent(func(event *pb.Event) {
		if s.stream == stream {
			w.handle(s, event)
		}
	})
}

func (w *world) handle(s *instance, events ...*pb.Event) {
	if s.dead {
		return
	}
	for _, event := range events {
		w.noteEvent(s, event)
	}
	calls, err := s.HandleAll(events...)
	if s.Err() == nil || errors.Is(err, errAfterWrite) {
		for _, event := range events {
			w.ledger.hear(event, w.master.Now())
			s.hasSubscribed = s.hasSubscribed || event.Subscribed != nil && err == nil
		}
	}
	w.carryOut(s, calls, err)
	if err != nil && s.Err() == nil && !w.isUninstalled() {
		w.broke(GoodConduct, "%s returns an error for an event: %v", s.name, err)
	}
}

// carryOut takes what one of a scheduler's methods has returned.
func (w *world) carryOut(s *instance, calls []*pb.Call, err error) {
	w.reactions++
	if w.reactions > reactionsPerTask*(1+len(w.Tasks)) {
		w.broke(AllSettles, "the scheduler never rests")
	}
	if err != nil {
		w.note("%s: %v", s.name, err)
	}
	if errors.Is(err, errAfterWrite) {
		w.ledger.noteUnseenDecision()
	}
	if s == w.leader && s.Err() == nil && s.FrameworkID() != "" {
		w.frameworkID = s.FrameworkID()
	}
	w.judgeCalls(calls, s == w.leader)
	w.send(s, calls)
	w.armTick(s)
	w.supervise()
	if len(calls) > 0 {
		w.checkState()
	}
}

func (w *world) send(s *instance, calls []*pb.Call) {
	dies := s == w.leader && w.crashesAfter > 0 && hasEffect(calls)
	if dies {
		calls = calls[:min(len(calls), w.crashesAfter-1)]
	}
	for _, call := range calls {
		isLost := s.stream == nil || w.loses != nil && w.loses(call)
		w.noteCall(s, call, isLost)
		if isLost {
			w.ledger.noteDisturbance()
			continue
		}
		w.springAmbush(s.stream, call)
		err := s.stream.Send(call)
		if err == nil && call.GetType() == pb.Call_TEARDOWN {
			w.tornDown = true
		}
	}
	if dies {
		w.crashesAfter = 0
		w.note("%s dies while it sends", s.name)
		w.crash(restartDelay)
	}
}

func hasEffect(calls []*pb.Call) bool {
	for _, call := range calls {
		if call.Accept != nil || call.Kill != nil || call.GetType() == pb.Call_TEARDOWN {
			return true
		}
	}
	return false
}

func (w *world) armTick(s *instance) {
	next := s.NextTick()
	if w.neverTicks || s.dead || s.paused {
		next = time.Time{}
	}
	if next.Equal(s.tickAt) {
		return
	}
	s.stopTick()
	s.tickAt = next
	if next.IsZero() {
		return
	}
	s.stopTick = w.master.AfterFunc(max(next.Sub(w.master.Now()), time.Millisecond), func() {
		s.tickAt = time.Time{}
		calls, err := s.Tick()
		w.carryOut(s, calls, err)
	})
}

// supervise replaces a leader that has stopped, and has one whose stream has closed
// subscribe again.
func (w *world) supervise() {
	s := w.leader
	switch {
	case s == nil || s.paused || s.isResubscribing:
	case s.Err() != nil || w.isUninstalled():
		w.crash(restartDelay)
	case s.stream == nil || s.stream.Closed():
		s.isResubscribing = true
		w.ledger.noteDisturbance()
		w.master.AfterFunc(resubscribeDelay, func() {
			s.isResubscribing = false
			if s == w.leader && !s.paused && s.Err() == nil && !w.isUninstalled() {
				w.subscribe(s)
			}
			w.supervise()
		})
	}
}

// crash ends the leader, and has another start after a time.
func (w *world) crash(downtime time.Duration) {
	w.bury(w.leader)
	w.leader = nil
	w.until(downtime, w.startScheduler)
}

// bury ends an instance, which may be nil.
func (w *world) bury(s *instance) {
	if s == nil {
		return
	}
	s.dead = true
	w.armTick(s)
	if s.stream != nil {
		s.stream.Close()
	}
}

// isAvailable reports whether there is a leader whose methods can be called.
func (w *world) isAvailable() bool {
	return w.leader != nil && !w.leader.paused && w.leader.Err() == nil
}
