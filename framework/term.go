package framework

import (
	"context"
	"time"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/sdk/v1/placement"
)

// A machine is a scheduler as the loop drives it. Its methods are those of
// [placement.Scheduler].
type machine interface {
	Subscribe() *pb.Call
	HandleAll(events ...*pb.Event) ([]*pb.Call, error)
	Tick() ([]*pb.Call, error)
	NextTick() time.Time
	FrameworkID() string
	Uninstalled() bool
	Removed() bool
	Err() error
}

// A term is the time for which one scheduler leads. The Framework's mutex guards it.
type term struct {
	machine machine
	// placement is the machine, or nil if that is the author's own.
	placement *placement.Scheduler

	// outbox has the calls that have yet to be sent, and changes what has yet to be reported.
	outbox  []*pb.Call
	changes []placement.Status
	// rollouts is what was last reported of each app that is not at rest.
	rollouts map[string]placement.Rollout
	// wake tells the loop that another goroutine has changed something.
	wake chan struct{}
}

func newTerm(config Config, store placement.Store, records map[string][]byte, tasks []placement.Task) (*term, error) {
	t := &term{wake: make(chan struct{}, 1)}
	var err error
	if config.NewScheduler != nil {
		t.machine, err = newOwnMachine(config, store, records)
		return t, err
	}
	scheduling := config.forPlacement()
	scheduling.Store = store
	scheduling.OnChange = func(status placement.Status) { t.changes = append(t.changes, status) }
	t.placement, err = placement.NewScheduler(scheduling, tasks...)
	t.machine = t.placement
	return t, err
}

// work runs one step of the scheduler, and queues its calls. The caller holds the mutex.
func (t *term) work(step func() ([]*pb.Call, error)) error {
	calls, err := step()
	t.outbox = append(t.outbox, calls...)
	if own, isOwn := t.machine.(*ownMachine); isOwn {
		own.noteCalls(calls)
	}
	return err
}

func (t *term) wakeLoop() {
	select {
	case t.wake <- struct{}{}:
	default:
	}
}

// rolloutChanges returns the rollouts that differ from the last time, and the apps
// that have come to rest. The caller holds the mutex.
func (t *term) rolloutChanges() (changed []placement.Rollout, ended []string) {
	if t.placement == nil {
		return nil, nil
	}
	before := t.rollouts
	t.rollouts = map[string]placement.Rollout{}
	for _, rollout := range t.placement.Rollouts() {
		if rollout != before[rollout.App] {
			changed = append(changed, rollout)
		}
		t.rollouts[rollout.App] = rollout
		delete(before, rollout.App)
	}
	for app := range before {
		ended = append(ended, app)
	}
	return changed, ended
}

// report logs what has changed, and tells the author. It holds the mutex for neither.
func (f *Framework) report(ctx context.Context, t *term) {
	f.mutex.Lock()
	changes := t.changes
	t.changes = nil
	rollouts, ended := t.rolloutChanges()
	f.mutex.Unlock()

	for _, status := range changes {
		logTask(ctx, f.config.Logger, status)
		if f.config.OnChange != nil {
			f.config.OnChange(status)
		}
	}
	for _, rollout := range rollouts {
		logRollout(ctx, f.config.Logger, rollout)
	}
	for _, app := range ended {
		f.config.Logger.InfoContext(ctx, "rollout ended", "app", app)
	}
}
