package placement

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/reconcile"
)

// Version 2 of the records only adds keys and fields to version 1. It has a number of
// its own since a release that ignored them would undo a rollout, and pass the fence.
const (
	storeVersion  = 2
	frameworkKey  = "framework"
	taskPrefix    = "task/"
	releasePrefix = "release/"
	orphanPrefix  = "orphan/"
	versionPrefix = "version/"
)

type storedFramework struct {
	Version int `json:"version"`
	reconcile.Framework
	storedIdentity
}

type storedTask struct {
	Run       *storedRun `json:"run,omitempty"`
	Outgoing  *storedRun `json:"outgoing,omitempty"`
	Lost      *storedRun `json:"lost,omitempty"`
	Claim     *Claim     `json:"claim,omitempty"`
	Confirmed *Claim     `json:"confirmed,omitempty"`
	Disks     []disk     `json:"disks,omitempty"`
	reconcile.Record
}

type storedRun struct {
	reconcile.Run
	Agent     Agent         `json:"agent"`
	Resources sdk.Resources `json:"resources"`
	Ports     []Endpoint    `json:"ports,omitempty"`
	// Executor is in the wire format, which keeps fields that JSON would drop.
	Executor []byte `json:"executor,omitempty"`
}

type storedRelease struct {
	Claim Claim `json:"claim"`
	reconcile.Release
}

type storedOrphan struct {
	Claim Claim `json:"claim"`
	reconcile.Stray
}

func (a *archive) putTask(e *entry) error {
	t := e.record
	if t.IsBlank() {
		a.pending[taskPrefix+t.ID] = nil
		return nil
	}
	stored := storedTask{Record: t.Record, Disks: e.disks}
	if t.Claim != nil {
		claim := a.claimOf(*t.Claim)
		stored.Claim = &claim
	}
	if t.Confirmed != nil {
		claim := a.claimOf(*t.Confirmed)
		stored.Confirmed = &claim
	}
	for _, l := range e.launches {
		run := &storedRun{Run: *l.run, Agent: *a.machines.agent(l.run.AgentID), Resources: l.resources, Ports: l.endpoints}
		if l.executor != nil {
			var err error
			run.Executor, err = proto.MarshalOptions{Deterministic: true}.Marshal(l.executor)
			if err != nil {
				return fmt.Errorf("the executor of task %.80q: %w", t.ID, err)
			}
		}
		switch l.run {
		case t.Run:
			stored.Run = run
		case t.Outgoing:
			stored.Outgoing = run
		default:
			stored.Lost = run
		}
	}
	return a.put(taskPrefix+t.ID, stored)
}

// putClaim stores the release or the orphan that a key names, and deletes what it no longer does.
func (a *archive) putClaim(key reconcile.ClaimKey) error {
	name := key.TaskID + "/" + url.PathEscape(key.Token)
	for _, stale := range []string{releasePrefix + name, orphanPrefix + name} {
		if a.claimKeys[stale] {
			a.pending[stale] = nil
			delete(a.claimKeys, stale)
		}
	}
	if release := a.state.Release(key); release != nil {
		a.claimKeys[releasePrefix+name] = true
		return a.put(releasePrefix+name, storedRelease{a.claimOf(release.Claim), *release})
	}
	if stray := a.state.Stray(key); stray != nil {
		a.claimKeys[orphanPrefix+name] = true
		return a.put(orphanPrefix+name, storedOrphan{a.claimOf(stray.Claim), *stray})
	}
	return nil
}

func (a *archive) load(stored map[string][]byte, now time.Time) error {
	a.loaded = stored
	if len(stored) > 0 && stored[frameworkKey] == nil {
		return fmt.Errorf("the Store has records, but none with the key %q", frameworkKey)
	}
	// The framework's key sorts first, so its version is checked before the rest is read.
	for _, key := range slices.Sorted(maps.Keys(stored)) {
		if err := a.loadRecord(key, stored[key], now); err != nil {
			return fmt.Errorf("the Store's record %.80q: %w", key, err)
		}
	}
	return nil
}

func (a *archive) loadRecord(key string, data []byte, now time.Time) error {
	kind, name, _ := strings.Cut(key, "/")
	switch {
	case key == frameworkKey:
		return a.loadFramework(data)
	case key == RevisionKey:
		last, err := readRevision(data)
		a.revision = last.Hash
		return err
	case kind+"/" == taskPrefix:
		return a.loadTask(name, data, now)
	case kind+"/" == versionPrefix:
		a.versions[name] = &version{isStored: true}
		a.unheld = append(a.unheld, name)
		return json.Unmarshal(data, a.versions[name])
	case kind+"/" == releasePrefix:
		var stored storedRelease
		err := json.Unmarshal(data, &stored)
		stored.Release.Claim = *a.restoreClaim(&stored.Claim)
		a.state.RestoreRelease(&stored.Release)
		a.claimKeys[key] = true
		return err
	case kind+"/" == orphanPrefix:
		var stored storedOrphan
		err := json.Unmarshal(data, &stored)
		stored.Stray.Claim = *a.restoreClaim(&stored.Claim)
		a.state.RestoreStray(&stored.Stray)
		a.claimKeys[key] = true
		return err
	}
	return errors.New("no scheduler writes such a key")
}

func (a *archive) loadFramework(data []byte) error {
	var stored storedFramework
	if err := json.Unmarshal(data, &stored); err != nil {
		return err
	}
	if stored.Version < 1 || stored.Version > storeVersion {
		return fmt.Errorf("it has the version %d, and this release reads only 1 to %d", stored.Version, storeVersion)
	}
	a.isMigrating = stored.Version < storeVersion
	a.state.Framework = stored.Framework
	a.identity.storedIdentity = stored.storedIdentity
	return nil
}

func (a *archive) loadTask(id string, data []byte, now time.Time) error {
	var stored storedTask
	if err := json.Unmarshal(data, &stored); err != nil {
		return err
	}
	if stored.Unconfirmed && stored.Claim == nil || stored.Claim != nil && stored.Claim.TaskID != id {
		return errors.New("its claim is missing, or of another task")
	}
	if a.isMigrating {
		stored.migrate(id, now)
	}
	e := a.roster.entryOf(id)
	e.disks = stored.Disks
	record := stored.Record
	record.Claim = a.restoreClaim(stored.Claim)
	record.Confirmed = a.restoreClaim(stored.Confirmed)
	var faults [3]error
	record.Run, faults[0] = a.restoreRun(e, stored.Run)
	record.Outgoing, faults[1] = a.restoreRun(e, stored.Outgoing)
	record.Lost, faults[2] = a.restoreRun(e, stored.Lost)
	e.record = a.state.Restore(id, record)
	return errors.Join(faults[:]...)
}

// migrate fills in what version 1 did not store.
func (t *storedTask) migrate(id string, now time.Time) {
	run := t.Run
	t.HasRun = run != nil || t.Claim != nil || t.Finished != ""
	if run == nil {
		return
	}
	t.Version = run.Definition
	t.Tries = 1
	t.Disks = disksOf(run.Resources, nil)
	if t.MayHaveData && t.Claim == nil {
		t.Claim = &Claim{TaskID: id, Agent: run.Agent}
	}
	// Whether it runs was not stored, so it has to be heard of, and may have run.
	run.Pending = slices.Clone(run.LaunchIDs)
	run.Launched = now
	run.Started = !t.Unconfirmed
	run.Ports = endpointsOf(nil, run.Resources)
}

func (a *archive) restoreRun(e *entry, stored *storedRun) (*reconcile.Run, error) {
	if stored == nil {
		return nil, nil
	}
	if len(stored.LaunchIDs) == 0 {
		return nil, errors.New("its run has no launch_ids")
	}
	run := stored.Run
	run.AgentID = stored.Agent.ID
	a.machines.restore(stored.Agent)
	l := &launch{run: &run, resources: stored.Resources, endpoints: stored.Ports}
	e.launches = append(e.launches, l)
	if stored.Executor == nil {
		return &run, nil
	}
	l.executor = &pb.ExecutorInfo{}
	return &run, proto.Unmarshal(stored.Executor, l.executor)
}

func (a *archive) restoreClaim(claim *Claim) *reconcile.Claim {
	if claim == nil {
		return nil
	}
	a.machines.restore(claim.Agent)
	record := claim.record()
	return &record
}
