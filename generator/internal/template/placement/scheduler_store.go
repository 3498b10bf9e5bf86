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
)

const (
	storeVersion  = 1
	frameworkKey  = "framework"
	taskPrefix    = "task/"
	releasePrefix = "release/"
)

// state is what a scheduler stores. In the types that it holds, the exported
// fields are stored, and the others start from zero in each scheduler.
type state struct {
	framework frameworkRecord
	records   map[string]*record
	releases  map[claimKey]*release

	frameworkChanged bool
	changedRecords   map[string]bool
	changedReleases  map[claimKey]bool
	uninstallWaited  time.Duration
}

type frameworkRecord struct {
	Version int    `json:"version"`
	ID      string `json:"id,omitempty"`
	// Attempts is the highest Attempt that any task has had.
	Attempts int `json:"attempts,omitempty"`
	// Recovering says that the tasks that run are still being learned from the master.
	Recovering   bool `json:"recovering,omitempty"`
	Uninstalling bool `json:"uninstalling,omitempty"`
}

// A record is what is known of one task.
type record struct {
	Run   *run   `json:"run,omitempty"`
	Claim *Claim `json:"claim,omitempty"`
	// Unconfirmed says that the call that was to make Claim may have been lost.
	// Confirmed is then the part of it that is sure to exist.
	Unconfirmed bool   `json:"unconfirmed,omitempty"`
	Confirmed   *Claim `json:"confirmed,omitempty"`
	// MayHaveData says that the task may have a reservation whose claim was lost.
	MayHaveData bool `json:"may_have_data,omitempty"`
	// Finished is the definition under which the task has run once, if it has.
	Finished string `json:"finished,omitempty"`

	recentEnds int // It counts the runs that have ended since the last heartbeat.
	lastEnd    string
	reason     *Reason
}

// A run is one launch of a task.
type run struct {
	Attempt    int    `json:"attempt"`
	Definition string `json:"definition"`
	// LaunchIDs has the Mesos tasks that have not ended.
	LaunchIDs  []string      `json:"launch_ids"`
	App        string        `json:"app"`
	Gang       string        `json:"gang,omitempty"`
	Agent      Agent         `json:"agent"`
	Resources  sdk.Resources `json:"resources"`
	ExecutorID string        `json:"executor_id,omitempty"`
	// Executor is executor in the wire format, which keeps fields that JSON would drop.
	Executor []byte `json:"executor,omitempty"`
	Stopping bool   `json:"stopping,omitempty"`

	executor *pb.ExecutorInfo
	// heard says that the master has said that it lives, since it was last asked.
	heard, running, unreachable bool
	// predatesOffers says that it was launched before the present subscription.
	predatesOffers bool
}

// A release is a claim that is being torn down.
type release struct {
	Claim Claim `json:"claim"`
	// ExecutorID names an executor that may hold a part of it.
	ExecutorID string `json:"executor_id,omitempty"`
	// Seen says that an offer without it shows that it is gone, since it has been
	// torn down once or may never have been made.
	Seen bool `json:"seen,omitempty"`

	waited time.Duration
}

func (r *record) attempt() int {
	if r.Run == nil {
		return 0
	}
	return r.Run.Attempt
}

func (r *record) isBlank() bool {
	return r.Run == nil && r.Claim == nil && r.Finished == "" && !r.MayHaveData
}

// recordOf returns a task's record for reading.
func (s *state) recordOf(id string) *record {
	if known := s.records[id]; known != nil {
		return known
	}
	return &record{}
}

// keptRecord returns a task's record for a change that need not be stored.
func (s *state) keptRecord(id string) *record {
	s.records[id] = s.recordOf(id)
	return s.records[id]
}

// change returns a task's record, and has it stored once the event is handled.
func (s *state) change(id string) *record {
	s.changedRecords[id] = true
	return s.keptRecord(id)
}

func (s *state) changeRelease(key claimKey) *release {
	s.changedReleases[key] = true
	return s.releases[key]
}

// forgetAll has every record deleted. The releases stay in memory, to be reported.
func (s *state) forgetAll() {
	for id := range s.records {
		*s.change(id) = record{}
	}
	for key := range s.releases {
		s.changedReleases[key] = true
	}
	s.framework.Uninstalling = false
	s.frameworkChanged = true
}

func (s *Scheduler) load() error {
	s.state = state{
		framework:       frameworkRecord{Version: storeVersion},
		records:         map[string]*record{},
		releases:        map[claimKey]*release{},
		changedRecords:  map[string]bool{},
		changedReleases: map[claimKey]bool{},
	}
	stored, err := s.config.Store.Load()
	if err != nil {
		return fmt.Errorf("load the Store: %w", err)
	}
	if len(stored) > 0 && stored[frameworkKey] == nil {
		return fmt.Errorf("the Store has records, but none with the key %q", frameworkKey)
	}
	// The framework's key sorts first, so its version is checked before the rest is read.
	for _, key := range slices.Sorted(maps.Keys(stored)) {
		if err := s.loadRecord(key, stored[key]); err != nil {
			return fmt.Errorf("the Store's record %.80q: %w", key, err)
		}
	}
	return nil
}

func (s *Scheduler) loadRecord(key string, data []byte) error {
	switch {
	case key == frameworkKey:
		s.framework = frameworkRecord{}
		if err := json.Unmarshal(data, &s.framework); err != nil {
			return err
		}
		if s.framework.Version != storeVersion {
			return fmt.Errorf("it has the version %d, and this release reads only %d", s.framework.Version, storeVersion)
		}
		return nil
	case strings.HasPrefix(key, taskPrefix):
		return s.loadTask(strings.TrimPrefix(key, taskPrefix), data)
	case strings.HasPrefix(key, releasePrefix):
		loaded := &release{}
		err := json.Unmarshal(data, loaded)
		s.releases[loaded.Claim.key()] = loaded
		return err
	}
	return errors.New("no scheduler writes such a key")
}

func (s *Scheduler) loadTask(id string, data []byte) error {
	loaded := s.keptRecord(id)
	if err := json.Unmarshal(data, loaded); err != nil {
		return err
	}
	run := loaded.Run
	switch {
	case loaded.Unconfirmed && loaded.Claim == nil, loaded.Claim != nil && loaded.Claim.TaskID != id:
		return errors.New("its claim is missing, or of another task")
	case run == nil:
		return nil
	case len(run.LaunchIDs) == 0:
		return errors.New("its run has no launch_ids")
	}
	for _, launchID := range run.LaunchIDs {
		s.byLaunchID[launchID] = id
	}
	if run.Executor == nil {
		return nil
	}
	run.executor = &pb.ExecutorInfo{}
	return proto.Unmarshal(run.Executor, run.executor)
}

// save stores the records that have changed.
func (s *Scheduler) save() error {
	changes := map[string][]byte{}
	var faults []error
	put := func(key string, exists bool, encode func() ([]byte, error)) {
		changes[key] = nil
		if exists && !s.uninstalled {
			data, err := encode()
			changes[key] = data
			faults = append(faults, err)
		}
	}
	for id := range s.changedRecords {
		record := s.records[id]
		put(taskPrefix+id, !record.isBlank(), record.encode)
		if record.isBlank() && s.wanted[id] == nil {
			delete(s.records, id)
		}
	}
	for key := range s.changedReleases {
		name := releasePrefix + key.taskID + "/" + url.PathEscape(key.token)
		put(name, s.releases[key] != nil, func() ([]byte, error) { return json.Marshal(s.releases[key]) })
	}
	if len(changes) == 0 && !s.frameworkChanged {
		return nil
	}
	put(frameworkKey, true, func() ([]byte, error) { return json.Marshal(s.framework) })
	// New maps keep one large change from slowing every later one.
	s.changedRecords, s.changedReleases, s.frameworkChanged = map[string]bool{}, map[claimKey]bool{}, false

	err := errors.Join(faults...)
	if err == nil {
		err = s.config.Store.Save(changes)
	}
	if err != nil {
		return fmt.Errorf("save to the Store: %w", err)
	}
	return nil
}

func (r *record) encode() (data []byte, err error) {
	if run := r.Run; run != nil && run.executor != nil && run.Executor == nil {
		run.Executor, err = proto.MarshalOptions{Deterministic: true}.Marshal(run.executor)
		if err != nil {
			return nil, err
		}
	}
	return json.Marshal(r)
}
