package zookeeper

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"sync"

	"github.com/go-zookeeper/zk"
)

const (
	// nodeBytes is the most in one node. A request may have about 1 MB.
	nodeBytes = 256 << 10
	// maxNodes keeps the list of the log's nodes well within the same bound.
	maxNodes = 10_000
	// nodeWeight is what a node costs a reader, beyond its records, counted in bytes.
	nodeWeight = 4 << 10
	// slackWeight keeps a small store from being copied after every few saves.
	slackWeight = 1 << 20
)

// A store is the [placement.Store] of one term. Nobody else writes meanwhile, so it
// reads the log once and keeps the records.
type store struct {
	term *term

	mutex   sync.Mutex
	head    head
	version int32
	records map[string][]byte
	// recordBytes is the size of the records, and logBytes that of all changes in the log.
	recordBytes, logBytes int64
	encoder               encoder
}

func (s *store) path() string { return s.term.storePath() }

func (s *store) nodePath(number int64) string { return s.path() + "/" + strconv.FormatInt(number, 10) }

func openStore(t *term) (*store, error) {
	s := &store{term: t, records: map[string][]byte{}}
	data, stat, err := t.session.Get(s.path())
	if errors.Is(err, zk.ErrNoNode) {
		s.head = head{Format: format}
		return s, t.transact(&zk.CreateRequest{Path: s.path(), Data: s.head.encode(), Acl: t.acl()})
	}
	if err != nil {
		return nil, t.session.explain(err)
	}
	s.version = stat.Version
	s.head, err = decodeHead(data)
	if err != nil {
		return nil, err
	}
	log, err := s.readLog()
	if err != nil {
		return nil, err
	}
	if err := decodeChanges(log, s.apply); err != nil {
		return nil, fmt.Errorf("the store is damaged: %w", err)
	}
	if err := s.removeStrays(); err != nil {
		return nil, err
	}
	return s, s.restrict()
}

// readers is how many nodes are asked for at a time.
const readers = 16

func (s *store) readLog() ([]byte, error) {
	session := s.term.session
	var log []byte
	for first := s.head.First; first < s.head.Next; first += readers {
		parts := make([][]byte, min(readers, s.head.Next-first))
		problems := make([]error, len(parts))
		var reading sync.WaitGroup
		for i := range parts {
			reading.Add(1)
			go func() {
				defer reading.Done()
				parts[i], _, problems[i] = session.Get(s.nodePath(first + int64(i)))
			}()
		}
		reading.Wait()

		for i, err := range problems {
			if errors.Is(err, zk.ErrNoNode) {
				// A successor may have replaced the log. The fence tells that from damage.
				return nil, errors.Join(s.term.transact(), fmt.Errorf("the store is damaged: %s is missing", s.nodePath(first+int64(i))))
			}
			if err != nil {
				return nil, session.explain(err)
			}
			log = append(log, parts[i]...)
		}
	}
	return log, nil
}

// removeStrays removes what an earlier leader left of a save that it did not finish,
// or of a log that it had replaced.
func (s *store) removeStrays() error {
	names, _, err := s.term.session.Children(s.path())
	if err != nil {
		return s.term.session.explain(err)
	}
	var strays []int64
	for _, name := range names {
		number, err := strconv.ParseInt(name, 10, 64)
		if err == nil && (number < s.head.First || number >= s.head.Next) {
			strays = append(strays, number)
		}
	}
	return s.remove(strays)
}

func (s *store) remove(numbers []int64) error {
	for some := range slices.Chunk(numbers, 500) {
		deletions := make([]operation, len(some))
		for i, number := range some {
			deletions[i] = &zk.DeleteRequest{Path: s.nodePath(number), Version: -1}
		}
		if err := s.term.transact(deletions...); err != nil {
			return err
		}
	}
	return nil
}

// restrict closes a store that was made without credentials, now that there are some.
func (s *store) restrict() error {
	t := s.term
	if t.at.options.User == "" {
		return nil
	}
	current, _, err := t.session.GetACL(s.path())
	if err != nil || !slices.Equal(current, zk.WorldACL(zk.PermAll)) {
		return t.session.explain(err)
	}
	var paths []string
	for _, number := range s.head.nodes() {
		paths = append(paths, s.nodePath(number))
	}
	// The head comes last, so that the next leader goes on if this one is cut short.
	for _, path := range append(paths, t.electionPath(), s.path()) {
		if _, err := t.session.SetACL(path, t.acl(), -1); err != nil {
			return t.session.explain(err)
		}
	}
	return nil
}

// apply makes one change to the records in memory, and keeps value.
func (s *store) apply(key string, value []byte) {
	size := int64(len(key) + len(value))
	s.logBytes += size
	if old, exists := s.records[key]; exists {
		s.recordBytes -= int64(len(key) + len(old))
	}
	if value == nil {
		delete(s.records, key)
		return
	}
	s.records[key] = value
	s.recordBytes += size
}

// Fenced marks the store as a [placement.FencedStore].
func (*store) Fenced() {}

// Load returns every record by its key.
func (s *store) Load() (map[string][]byte, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if err := s.term.err(); err != nil {
		return nil, err
	}
	records := maps.Clone(s.records)
	for key, value := range records {
		records[key] = bytes.Clone(value)
	}
	return records, nil
}

// Save makes all of the changes or none. The records in memory may run ahead of the
// log, since after a failure nobody can load them.
func (s *store) Save(changes map[string][]byte) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if err := s.term.err(); err != nil {
		return err
	}
	if len(changes) == 0 {
		return s.term.transact()
	}
	for key, value := range changes {
		s.apply(key, bytes.Clone(value))
	}
	if !s.isLogWasteful() {
		return s.commit(s.head.First, changes)
	}

	replaced := s.head.nodes()
	if err := s.commit(s.head.Next, s.records); err != nil {
		return err
	}
	s.logBytes = s.recordBytes
	// The save is made. If this fails, the term is over, and the next removes the rest.
	_ = s.remove(replaced)
	return nil
}

// isLogWasteful reports whether to replace the log by a copy of the records. That
// waits until the log weighs twice the copy, so each save pays for its share of it.
func (s *store) isLogWasteful() bool {
	nodes := s.head.Next - s.head.First
	return len(s.records) == 0 || nodes >= maxNodes || s.logBytes+nodes*nodeWeight > 2*s.recordBytes+slackWeight
}

// commit appends changes to the log, which from then on begins at the node first.
// No reader sees them before the last transaction.
func (s *store) commit(first int64, changes map[string][]byte) error {
	next := s.head.Next
	var last []operation
	for part := range slices.Chunk(s.encoder.encode(changes), nodeBytes) {
		if last != nil {
			if err := s.term.transact(last...); err != nil {
				return err
			}
		}
		last = []operation{&zk.CreateRequest{Path: s.nodePath(next), Data: part, Acl: s.term.acl()}}
		next++
	}
	moved := head{Format: format, First: first, Next: next}
	if err := s.term.transact(append(last, &zk.SetDataRequest{Path: s.path(), Data: moved.encode(), Version: s.version})...); err != nil {
		return err
	}
	s.head = moved
	s.version++
	return nil
}

// removeIfEmpty leaves nothing of a framework that has been uninstalled, and reports
// whether it did. An empty store that stays does no harm.
func (s *store) removeIfEmpty() bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return len(s.records) == 0 && s.term.transact(&zk.DeleteRequest{Path: s.path(), Version: s.version}) == nil
}
