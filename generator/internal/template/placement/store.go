package placement

import (
	"maps"
	"slices"
)

// A Store keeps the records of one [Scheduler] across its restarts, as a bucket in
// bbolt or a prefix in etcd would. Each record is a little JSON, and they are the
// same in both SDKs. [FileStore] is one that is ready to use.
type Store interface {
	// Load returns every record by its key.
	Load() (map[string][]byte, error)
	// Save durably makes all of the changes or none. A nil value deletes its key.
	Save(changes map[string][]byte) error
}

// A MemoryStore is a [Store] for tests, which can hand it from one scheduler to the
// next. The zero value is empty. It is not safe for concurrent use.
type MemoryStore struct{ records map[string][]byte }

// Load returns every record. It never fails.
func (m *MemoryStore) Load() (map[string][]byte, error) { return maps.Clone(m.records), nil }

// Save makes the changes. It never fails.
func (m *MemoryStore) Save(changes map[string][]byte) error {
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
