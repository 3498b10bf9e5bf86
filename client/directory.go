package client

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
)

// A directory knows the masters, and which of them to ask first.
type directory struct {
	// finder is nil if the masters were named once and for all.
	finder Finder
	secure bool

	mutex sync.Mutex
	// named is the user's list or the finder's latest. Its array is never written.
	named []endpoint
	// leader is the master that last answered as one. suspect is the last that
	// failed, which may be frozen, and then costs a whole timeout to ask.
	leader, suspect endpoint
}

// candidates returns the masters in the order in which to ask them, and those of
// them that the user or the finder named.
func (d *directory) candidates(ctx context.Context) (ordered, named []endpoint, err error) {
	if d.finder != nil {
		_, _, err = d.refresh(ctx)
	}
	d.mutex.Lock()
	defer d.mutex.Unlock()
	// While the finder fails, the masters that it last named may still answer.
	if len(d.named) == 0 {
		return nil, nil, err
	}
	if d.finder != nil && err == nil {
		return d.named, d.named, nil
	}

	if d.leader != (endpoint{}) {
		ordered = append(ordered, d.leader)
	}
	for _, master := range d.named {
		if master != d.suspect {
			ordered = append(ordered, master)
		}
	}
	if slices.Contains(d.named, d.suspect) {
		ordered = append(ordered, d.suspect)
	}
	return ordered, d.named, nil
}

// refresh asks the finder, and returns the leader that it names.
func (d *directory) refresh(ctx context.Context) (leader endpoint, changed <-chan struct{}, err error) {
	addresses, changed, err := d.finder.Masters(ctx)
	if err != nil {
		return endpoint{}, nil, fmt.Errorf("find the masters: %w", err)
	}
	if len(addresses) == 0 {
		return endpoint{}, changed, errors.New("find the masters: there are none")
	}
	named, err := parseMasters(strings.Join(addresses, ","), d.secure)
	if err != nil {
		return endpoint{}, changed, fmt.Errorf("find the masters: %w", err)
	}
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.named = named
	return named[0], changed, nil
}

// first returns the master that the finder last named as the leader.
func (d *directory) first() endpoint {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	return d.named[0]
}

// mustChoose reports whether there are several masters and no hint of which leads.
func (d *directory) mustChoose() bool {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	return d.finder == nil && d.leader == (endpoint{}) && len(d.named) > 1
}

// noteLeader remembers a leader, and reports whether it is a new one.
func (d *directory) noteLeader(master endpoint) bool {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	isNew := d.leader != master
	d.leader = master
	return isNew
}

func (d *directory) noteFailure(master endpoint) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.suspect = master
	if d.leader == master {
		d.leader = endpoint{}
	}
}
