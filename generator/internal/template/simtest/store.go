package simtest

import (
	"errors"
	"maps"

	"github.com/allot/allot/generator/internal/template/placement"
)

// After errAfterWrite the Store has the changes, and their calls were never returned.
// That is also what a crash between the two leaves.
var (
	errBeforeWrite = errors.New("the Store failed before it wrote")
	errAfterWrite  = errors.New("the Store failed after it wrote")
)

// A faultyStore is a Store in memory whose next save can fail.
type faultyStore struct {
	records map[string][]byte
	// next is the error for the next save, or nil.
	next error
}

func (s *faultyStore) isEmpty() bool { return len(s.records) == 0 }

func (s *faultyStore) Load() (map[string][]byte, error) { return maps.Clone(s.records), nil }

func (s *faultyStore) Save(changes map[string][]byte) error {
	err := s.next
	s.next = nil
	if errors.Is(err, errBeforeWrite) {
		return err
	}
	if s.records == nil {
		s.records = map[string][]byte{}
	}
	maps.Copy(s.records, changes)
	maps.DeleteFunc(s.records, func(_ string, value []byte) bool { return value == nil })
	return err
}

// A fencedStore also refuses the saves of a stale scheduler.
type fencedStore struct{ *faultyStore }

func (s fencedStore) Save(changes map[string][]byte) error {
	if err := placement.CheckSave(s.records[placement.RevisionKey], changes); err != nil {
		return err
	}
	return s.faultyStore.Save(changes)
}

func (fencedStore) Fenced() {}
