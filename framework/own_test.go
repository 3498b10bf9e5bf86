package framework_test

import (
	"errors"
	"testing"
	"time"

	"github.com/allot/allot/framework"
	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/placement"
)

// An echo is a scheduler that notes what it is told, and ticks once after each subscription.
type echo struct {
	ids   []string
	due   time.Time
	ticks int
	err   error
}

func (e *echo) make(placement.Store) (framework.Scheduler, error) { return e, nil }
func (e *echo) NextTick() time.Time                               { return e.due }

func (e *echo) Handle(event *pb.Event) ([]*pb.Call, error) {
	if event.GetType() == pb.Event_SUBSCRIBED {
		e.ids = append(e.ids, event.GetSubscribed().GetFrameworkId().GetValue())
		e.due = time.Now().Add(10 * time.Millisecond)
	}
	return nil, e.err
}

func (e *echo) Tick() ([]*pb.Call, error) {
	e.due = time.Time{}
	e.ticks++
	return []*pb.Call{{Type: pb.Call_REVIVE.Enum()}}, nil
}

func TestASchedulerOfTheAuthorsOwn(t *testing.T) {
	c, store, own := newCluster(t), &testStore{}, &echo{}
	run := func() *running {
		config := c.config(store)
		config.NewScheduler = own.make
		return start(t, config)
	}
	awaitTicks := func(r *running, want int) {
		r.await("it has ticked", func(framework.Status) bool {
			ticks := 0
			_ = r.Do(func() ([]*pb.Call, error) { // It fails until Run leads.
				ticks = own.ticks
				return nil, nil
			})
			return ticks == want
		})
	}
	first := run()
	awaitTicks(first, 1)
	first.stop()
	must(t, first.outcome())

	own.err = errors.New("it broke")
	if err := run().outcome(); !errors.Is(err, own.err) {
		t.Errorf("got %v", err)
	}
	own.err = nil

	last := run()
	awaitTicks(last, 2)
	must(t, last.Do(func() ([]*pb.Call, error) { return []*pb.Call{sdk.TeardownCall(own.ids[0])}, nil }))
	must(t, last.outcome())
	if records, _ := store.Load(); len(own.ids) != 3 || own.ids[2] != own.ids[0] || len(records) > 0 {
		t.Errorf("it subscribed as %v, and left the records %s", own.ids, records)
	}
}
