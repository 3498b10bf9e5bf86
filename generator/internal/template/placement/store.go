package placement

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/fnv"
	"maps"
	"slices"

	"github.com/allot/allot/internal/wire/mastererror"
)

// A [Scheduler] returns errors that wrap these. They are the same in both SDKs.
var (
	// ErrRemoved says that the master has removed the framework, as it does after the
	// failover timeout. Its volumes remain: see [Config].NewIDIfRemoved.
	ErrRemoved = mastererror.ErrRemoved
	// ErrTakenOver says that another scheduler has subscribed as the framework.
	ErrTakenOver = mastererror.ErrTakenOver
	// ErrNotAuthorized says that the master's access lists forbid the subscription.
	ErrNotAuthorized = mastererror.ErrNotAuthorized
	// ErrStale says that the Store no longer holds what the scheduler last saw there.
	// It wraps [ErrTakenOver], which is the usual cause.
	ErrStale = mastererror.ErrStale
)

// A Store keeps the records of one [Scheduler] across its restarts, as a bucket in
// bbolt or a prefix in etcd would. Each record is a little JSON, and they are the
// same in both SDKs. They may hold secrets. [FileStore] is a Store that is ready to use.
type Store interface {
	// Load returns every record by its key, as they are now.
	Load() (map[string][]byte, error)
	// Save durably makes all of the changes or none. A nil value deletes its key.
	Save(changes map[string][]byte) error
}

// A FencedStore is a [Store] that refuses the saves of a scheduler whose records are
// out of date, with an error that wraps [ErrStale]. Its Save calls [CheckSave] within
// its transaction, or has a way of its own.
//
// With any other Store, a scheduler loads the records before it saves, to see that
// they are still its own. That costs time, and another writer can get in between.
type FencedStore interface {
	Store
	// Fenced only marks the type, and is never called.
	Fenced()
}

// RevisionKey is the key of a small record that each save of a [Scheduler] changes.
const RevisionKey = "revision"

// A revision names the state of a Store by a hash of all the saves that led to it.
type revision struct {
	Hash    string `json:"hash"`
	Follows string `json:"follows,omitempty"`
}

// CheckSave returns an error that wraps [ErrStale] if some changes were made from
// other records than a Store has now. The caller gives what it has under
// [RevisionKey], or nil.
func CheckSave(stored []byte, changes map[string][]byte) error {
	if changes[RevisionKey] == nil {
		return nil
	}
	next, err := readRevision(changes[RevisionKey])
	if err != nil {
		return err
	}
	return checkRevision(stored, next.Follows)
}

func checkRevision(stored []byte, want string) error {
	current, err := readRevision(stored)
	switch {
	case err != nil || current.Hash == want:
		return err
	case stored == nil:
		return fmt.Errorf("the records have vanished or been replaced: %w", ErrStale)
	}
	return fmt.Errorf("the records have another writer, or have been replaced: %w", ErrStale)
}

func readRevision(data []byte) (r revision, err error) {
	if data != nil && json.Unmarshal(data, &r) != nil {
		return r, errors.New("the record " + RevisionKey + " is damaged")
	}
	return r, nil
}

// revisionAfter returns the revision that some changes lead to.
func revisionAfter(hash string, changes map[string][]byte) revision {
	sum := fnv.New64a()
	fmt.Fprintln(sum, hash)
	for _, key := range slices.Sorted(maps.Keys(changes)) {
		fmt.Fprintf(sum, "%q %s\n", key, changes[key])
	}
	return revision{Hash: fmt.Sprintf("%016x", sum.Sum64()), Follows: hash}
}

// A MemoryStore is a [FencedStore] for tests, which can hand it from one scheduler to
// the next. The zero value is empty. It is not safe for concurrent use.
type MemoryStore struct{ records map[string][]byte }

// Load returns every record. It never fails.
func (m *MemoryStore) Load() (map[string][]byte, error) { return maps.Clone(m.records), nil }

// Save makes the changes. It fails only as [CheckSave] does.
func (m *MemoryStore) Save(changes map[string][]byte) error {
	if err := CheckSave(m.records[RevisionKey], changes); err != nil {
		return err
	}
	if m.records == nil {
		m.records = map[string][]byte{}
	}
	for key, value := range changes {
		if value == nil {
			delete(m.records, key)
		} else {
			m.records[key] = slices.Clone(value)
		}
	}
	return nil
}

// Fenced marks it as a [FencedStore].
func (*MemoryStore) Fenced() {}
