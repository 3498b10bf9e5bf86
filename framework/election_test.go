package framework_test

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/allot/allot/framework"
	"github.com/allot/allot/sdk/v1/mastertest"
	"github.com/allot/allot/sdk/v1/placement"
)

// An election makes one candidate the leader whenever the test says so.
type election struct {
	store placement.Store
	// A term begins with each context that is sent, and ends with it.
	terms chan context.Context
	// joined is called whenever the candidate stands.
	joined func()
}

func (e *election) Lead(ctx context.Context, lead func(context.Context, placement.Store) error) error {
	e.joined()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case term := <-e.terms:
		err := lead(term, e.store)
		if term.Err() != nil {
			return placement.ErrStale
		}
		return err
	}
}

// stand starts a candidate, and returns a function that elects it.
func (c *cluster) stand(store placement.Store) (r *running, elect func() (depose func())) {
	config := c.config(nil)
	standing, joined := context.WithCancel(c.t.Context())
	own := &election{store: store, terms: make(chan context.Context), joined: joined}
	config.Election = own
	r = start(c.t, config, web(1)...)
	<-standing.Done()
	return r, func() func() {
		term, depose := context.WithCancel(c.t.Context())
		own.terms <- term
		return depose
	}
}

func TestLeadersTakeTurns(t *testing.T) {
	c, store := newCluster(t), &testStore{}
	first, electFirst := c.stand(store)
	second, electSecond := c.stand(store)
	depose := electFirst()
	first.awaitRunning(1)
	launched := c.launched()

	must(t, second.SetTasks(web(2)...))
	if err := second.SetTasks(placement.Task{}); err == nil {
		t.Error("a standby took a task with no ID")
	}
	depose()
	first.await("it stands by", func(status framework.Status) bool { return !status.Leading })
	depose = electSecond()
	second.awaitRunning(2)

	depose()
	second.await("it stands by", func(status framework.Status) bool { return !status.Leading })
	must(t, first.SetTasks(web(2)...))
	electFirst()
	first.awaitRunning(2)
	if now := c.launched(); len(now) != 2 || !slices.Contains(now, launched[0]) {
		t.Errorf("the master had %v, and now has %v", launched, now)
	}
}

func TestAStandbyDoesNotUndoAnUninstall(t *testing.T) {
	c, store := newCluster(t), &testStore{}
	standby, electStandby := c.stand(store)
	leader, elect := c.stand(store)
	elect()
	id := leader.awaitRunning(1).FrameworkID

	// This leaves what an uninstall does, without its half minute.
	c.handler.Do(func(master *mastertest.Master) { must(t, master.Operator().Teardown(id)) })
	if err := leader.outcome(); !errors.Is(err, placement.ErrRemoved) {
		t.Fatalf("the leader returned %v", err)
	}
	store.records = nil

	electStandby()
	if err := standby.outcome(); !errors.Is(err, framework.ErrUninstalled) {
		t.Errorf("got %v, and the master has %v", err, c.launched())
	}
}
