package placement

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/allot/allot/internal/reconcile"
)

// An archive is a scheduler's dealings with its Store.
type archive struct {
	*records
	// pending has the changes that have yet to be saved.
	pending map[string][]byte
	// framework is that record as it was last saved, and revision the hash of that save.
	framework []byte
	revision  string
	// isOwn says that the scheduler has saved. Until then it is a standby, and loaded has
	// the records that it began from.
	isOwn  bool
	loaded map[string][]byte
	// isMigrating says that the records are of an earlier version, and are all to be written anew.
	isMigrating bool
	// claimKeys has the keys of the releases and orphans that are stored.
	claimKeys map[string]bool

	// unheld has the versions that may have lost their last holder.
	unheld []string
}

func (a *archive) put(key string, record any) (err error) {
	a.pending[key], err = json.Marshal(record)
	if err != nil {
		return fmt.Errorf("the record %.80q: %w", key, err)
	}
	return nil
}

// catchUp reads the Store again. A standby goes on from what is there now. A scheduler
// that has saved must find its own last save, since its tasks may be as old as its records.
func (s *Scheduler) catchUp() error {
	if s.records.identity.isRemoved {
		return nil
	}
	if s.archive.isOwn {
		_, err := s.archive.loadOwn()
		return err
	}
	stored, err := s.config.Store.Load()
	switch {
	case err != nil:
		return fmt.Errorf("load the Store: %w", err)
	case maps.EqualFunc(stored, s.archive.loaded, bytes.Equal):
		return nil
	case len(stored) == 0:
		return fmt.Errorf("the Store has been emptied since it was loaded: %w", ErrStale)
	}
	var tasks []Task
	for _, e := range s.records.roster.inOrder() {
		if e.task != nil {
			tasks = append(tasks, *e.task)
		}
	}
	return s.open(stored, tasks)
}

// loadOwn returns the stored records, if they are as this scheduler last saw them.
func (a *archive) loadOwn() (map[string][]byte, error) {
	stored, err := a.config.Store.Load()
	if err != nil {
		return nil, fmt.Errorf("load the Store: %w", err)
	}
	return stored, checkRevision(stored[RevisionKey], a.revision)
}

// collect brings all else up to date with what the state has changed, and encodes that.
func (a *archive) collect() error {
	changes := a.state.Flush()
	for _, t := range changes.Touched {
		e := a.roster.entries[t.ID]
		a.tidy(e)
		a.census.count(e, a.machines)
		a.roster.markUntold(e)
		if err := a.holdVersions(e); err != nil {
			return err
		}
	}
	if a.isMigrating {
		changes.Tasks = changes.Touched
		a.isMigrating = false
	}
	for _, t := range changes.Tasks {
		if err := a.putTask(a.roster.entries[t.ID]); err != nil {
			return err
		}
	}
	for _, t := range changes.Touched {
		if a.state.Task(t.ID) == nil {
			a.roster.remove(t.ID)
		}
	}
	for _, key := range changes.Claims {
		if err := a.putClaim(key); err != nil {
			return err
		}
	}
	a.dropUnheldVersions()
	return nil
}

// tidy drops what an entry has of the launches and the claim that its record no longer has.
func (r *records) tidy(e *entry) {
	t := e.record
	e.launches = slices.DeleteFunc(e.launches, func(l *launch) bool {
		hasEnded := !slices.Contains([]*reconcile.Run{t.Run, t.Outgoing, t.Lost}, l.run)
		if hasEnded {
			e.lastAgentID = l.run.AgentID
			r.machines.noteEnded(l, r.config.Now())
		}
		return hasEnded
	})
	if t.Claim == nil {
		e.disks = nil
	}
	if t.Failures == 0 {
		e.failedPorts = nil
	}
	if !t.IsHomebound() {
		e.reason = nil
	}
}

// smallStore is up to how many a Store that does not fence is loaded before every save.
// Past that, an event from the master has to do as a sign that nobody has taken over.
const smallStore = 256

// save stores the changes that are pending.
func (a *archive) save(from origin) error {
	framework, err := json.Marshal(storedFramework{storeVersion, a.state.Framework, a.identity.storedIdentity})
	if err != nil || a.identity.isRemoved {
		return err
	}
	if !bytes.Equal(framework, a.framework) {
		a.pending[frameworkKey] = framework
	}
	if len(a.pending) == 0 {
		return nil
	}
	a.isOwn = true
	a.loaded = nil
	if _, fences := a.config.Store.(FencedStore); !fences && (from != byMaster || len(a.roster.entries) <= smallStore) {
		if _, err := a.loadOwn(); err != nil {
			return err
		}
	}

	next := revisionAfter(a.revision, a.pending)
	if err := a.put(RevisionKey, next); err != nil {
		return err
	}
	if err := a.config.Store.Save(a.pending); err != nil {
		return fmt.Errorf("save to the Store: %w", err)
	}
	// A new map keeps one large change from slowing every later one.
	a.pending = map[string][]byte{}
	a.framework = framework
	a.revision = next.Hash
	return nil
}

// emptyStore deletes every record, unless they have become another framework's.
func (a *archive) emptyStore() error {
	stored, err := a.loadOwn()
	if errors.Is(err, ErrStale) && len(stored) == 0 {
		// Another scheduler has finished the same uninstall.
		return nil
	}
	if err != nil {
		return err
	}
	deletions := map[string][]byte{}
	for key := range stored {
		deletions[key] = nil
	}
	if err := a.config.Store.Save(deletions); err != nil {
		return fmt.Errorf("save to the Store: %w", err)
	}
	return nil
}
