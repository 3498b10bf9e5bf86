package framework

import (
	"context"
	"errors"
	"time"

	"github.com/allot/allot/client"
	pb "github.com/allot/allot/gen/v1"
)

// staySubscribed subscribes, and does so again after whatever can heal.
func (f *Framework) staySubscribed(ctx context.Context, t *term) error {
	var pause backoff
	for {
		cause := f.subscribeOnce(ctx, t)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		isOver, err := f.judge(t, cause)
		if isOver {
			if err == nil {
				f.config.Logger.InfoContext(ctx, "uninstalled")
			}
			return err
		}
		if !f.isTornDown(t) {
			f.config.Logger.WarnContext(ctx, "subscribing again", "cause", cause)
		}
		pause.wait(ctx)
	}
}

// isTornDown reports whether the next subscription is only to see that the framework is gone.
func (f *Framework) isTornDown(t *term) bool {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	return t.machine.Uninstalled()
}

// judge says whether the term is over now that a subscription has ended, and why.
func (f *Framework) judge(t *term, cause error) (isOver bool, err error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	var refusal *client.FrameworkError
	if errors.As(cause, &refusal) {
		// Only the scheduler knows whether it was waiting to be removed, or goes on under a new id.
		event := &pb.Event{Type: pb.Event_ERROR.Enum(), Error: &pb.Event_Error{Message: &refusal.Message}}
		_, err := t.machine.HandleAll(event)
		return err != nil || t.machine.Removed(), err
	}
	if err := t.machine.Err(); err != nil {
		return true, err
	}
	return client.IsPermanent(cause), cause
}

// subscribeOnce runs one subscription, and returns why it ended.
func (f *Framework) subscribeOnce(ctx context.Context, t *term) error {
	f.mutex.Lock()
	call := t.machine.Subscribe()
	// These answered the old stream. The scheduler asks again for whatever still matters.
	t.outbox = nil
	err := t.machine.Err()
	f.mutex.Unlock()
	if err != nil {
		return err
	}

	subscription, err := f.config.Client.Subscribe(ctx, call)
	if err != nil {
		return err
	}
	defer subscription.Close()
	f.config.Logger.InfoContext(ctx, "subscribed", "master", subscription.Master(), "framework", subscription.FrameworkID())
	f.view.setMaster(subscription.Master())
	defer f.view.setMaster("")
	return f.serve(ctx, t, subscription)
}

// serve takes turns at waiting, deciding and sending, until one of them fails.
func (f *Framework) serve(ctx context.Context, t *term, subscription *client.Subscription) error {
	var nextTick time.Time
	for {
		events, isOpen := awaitWork(subscription.Events(), t.wake, nextTick)
		calls, next, err := f.decide(ctx, t, events)
		f.report(ctx, t)
		switch {
		case err != nil:
			return err
		case !isOpen:
			return subscription.Err()
		}
		if err := subscription.Send(ctx, calls...); err != nil {
			return err
		}
		nextTick = next
	}
}

// mostEvents keeps an endless run of events from holding up their answers.
const mostEvents = 100_000

// awaitWork waits for an event, a wake or the next tick, which is never if it is zero.
// It returns all the events that are waiting by then, and whether more can come.
func awaitWork(stream <-chan *pb.Event, wake <-chan struct{}, nextTick time.Time) (events []*pb.Event, isOpen bool) {
	var due <-chan time.Time
	if !nextTick.IsZero() {
		due = time.After(time.Until(nextTick))
	}
	select {
	case event, isOpen := <-stream:
		if !isOpen {
			return nil, false
		}
		events = append(events, event)
	case <-wake:
	case <-due:
	}
	for len(events) < mostEvents {
		select {
		case event, isOpen := <-stream:
			if !isOpen {
				return events, false
			}
			events = append(events, event)
		default:
			return events, true
		}
	}
	return events, true
}

// decide gives the scheduler some events, or else a tick. It returns the calls to send
// and when to tick next, and an error only if the scheduler has stopped for good.
func (f *Framework) decide(ctx context.Context, t *term, events []*pb.Event) (calls []*pb.Call, nextTick time.Time, err error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.view.refreshIfOld(t)
	step := t.machine.Tick
	if len(events) > 0 {
		step = func() ([]*pb.Call, error) { return t.machine.HandleAll(events...) }
	}
	problem := t.work(step)
	if err := t.machine.Err(); err != nil {
		return nil, time.Time{}, err
	}
	if problem != nil {
		f.config.Logger.WarnContext(ctx, "the scheduler goes on after an error", "error", problem)
	}
	calls = t.outbox
	t.outbox = nil
	return calls, t.machine.NextTick(), nil
}
