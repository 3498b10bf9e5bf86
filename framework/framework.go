package framework

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/allot/allot/sdk/v1/placement"
)

var (
	// ErrNotLeading is wrapped by the error for what only the leading scheduler can do,
	// if this one stands by or is not running.
	ErrNotLeading = errors.New("this scheduler does not lead")

	errOwnScheduler = errors.New("a scheduler of the author's own takes no tasks; use Do")
	errZero         = errors.New("a Framework has to be made with New")
)

// A Framework is a scheduler on a real master. Make one with [New]. Its methods are safe
// for concurrent use, before, during and after [Framework.Run].
type Framework struct {
	config    Config
	isRunning atomic.Bool
	view      view

	// mutex is held while the scheduler works, and so while the Store saves.
	mutex sync.Mutex
	// tasks is what the next term starts with.
	tasks          taskList
	wantsUninstall bool
	// term is nil unless this scheduler leads.
	term *term
}

// Run runs a framework with some tasks until the context ends. It is [New] and then
// [Framework.Run].
func Run(ctx context.Context, config Config, tasks ...placement.Task) error {
	f, err := New(config, tasks...)
	if err != nil {
		return err
	}
	return f.Run(ctx)
}

// New checks a configuration and some tasks. It sends and stores nothing.
func New(config Config, tasks ...placement.Task) (*Framework, error) {
	if err := config.check(tasks); err != nil {
		return nil, fmt.Errorf("new framework: %w", err)
	}
	f := &Framework{config: config.withDefaults()}
	if _, err := placement.NewScheduler(f.config.forPlacement(), tasks...); err != nil {
		return nil, err
	}
	f.tasks.set(tasks)
	return f, nil
}

// Run runs the framework. It returns nil when the context ends, which leaves the tasks
// running, or once the framework has been uninstalled.
//
// It waits out whatever can heal, such as a failover of the master. It returns an error
// for what cannot: a Store that fails, a [*DuplicateError], [placement.ErrRemoved],
// [placement.ErrTakenOver], and whatever else [client.IsPermanent] is true of.
func (f *Framework) Run(ctx context.Context) error {
	if f.config.Client == nil {
		return errZero
	}
	if !f.isRunning.CompareAndSwap(false, true) {
		return errors.New("the framework is running already")
	}
	defer f.isRunning.Store(false)

	var err error
	if f.config.Election != nil {
		err = f.campaign(ctx)
	} else {
		err = f.lead(ctx, f.config.Store, nil)
	}
	if ctx.Err() != nil {
		f.config.Logger.InfoContext(ctx, "stopped; the tasks run on")
		return nil // Whatever failed was cut short by the caller.
	}
	return err
}

// takeoverMemory is how soon a second takeover shows that a scheduler outside the
// election wants the framework.
const takeoverMemory = 10 * time.Minute

// campaign leads whenever it is elected, and stands by in between.
func (f *Framework) campaign(ctx context.Context) error {
	removed := f.listRemoved(ctx)
	var lastTakeover time.Time
	var pause backoff
	for ctx.Err() == nil {
		f.config.Logger.InfoContext(ctx, "standing by until elected")
		err := f.config.Election.Lead(ctx, func(ctx context.Context, store placement.Store) error {
			f.config.Logger.InfoContext(ctx, "elected")
			return f.lead(ctx, store, removed)
		})
		switch {
		case errors.Is(err, placement.ErrStale):
			// Another has been elected, or may have been.
		case errors.Is(err, placement.ErrTakenOver) && time.Since(lastTakeover) > takeoverMemory:
			// A deposed leader's last SUBSCRIBE can reach the master after this one's.
			lastTakeover = time.Now()
		default:
			return err
		}
		f.config.Logger.WarnContext(ctx, "lost the lead", "error", err)
		pause.wait(ctx)
	}
	return nil
}

// lead runs a scheduler on a Store until the context ends or it cannot go on. If there
// was an election, removed has the frameworks that were gone when this process joined it.
func (f *Framework) lead(ctx context.Context, store placement.Store, removed removedSet) error {
	records, err := store.Load()
	if err != nil {
		return fmt.Errorf("load the records: %w", err)
	}
	isInstalled := len(records) > 0 && (f.config.NewScheduler == nil || records[idKey] != nil)
	if !isInstalled {
		if err := f.checkInstall(ctx, removed); err != nil {
			return err
		}
	}
	t, err := f.beginTerm(store, records)
	if t == nil {
		return err
	}
	defer f.endTerm(ctx, t)
	return f.staySubscribed(ctx, t)
}

// beginTerm makes the scheduler. It returns no term if all that is wanted is to
// uninstall what is not installed.
func (f *Framework) beginTerm(store placement.Store, records map[string][]byte) (*term, error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.wantsUninstall && len(records) == 0 && f.config.Framework.GetId() == nil {
		f.config.Logger.Info("nothing is installed")
		return nil, nil
	}
	tasks := f.tasks.list()
	if f.wantsUninstall {
		tasks = nil // A change that the records would refuse must not hold it up.
	}
	t, err := newTerm(f.config, store, records, tasks)
	if err == nil && f.wantsUninstall {
		f.config.Logger.Info("uninstalling; the search for reservations takes up to half a minute")
		_, err = t.placement.Uninstall()
	}
	if err != nil {
		return nil, err
	}
	f.term = t
	f.view.refresh(t)
	return t, nil
}

func (f *Framework) endTerm(ctx context.Context, t *term) {
	f.report(ctx, t)
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.term = nil
	f.view.refresh(nil)
}
