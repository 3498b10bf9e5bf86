package framework

import (
	"slices"
	"sync"
	"time"

	"github.com/allot/allot/sdk/v1/placement"
)

// A Status is what a [Framework] knows at one moment. A scheduler that does not lead
// knows nothing, and its Status is the zero value.
type Status struct {
	// Leading says that this scheduler is the one in charge.
	Leading bool
	// Master is the URL of the master that it is subscribed to, if any.
	Master string
	// FrameworkID is empty until a master has given one.
	FrameworkID string
	// Tasks, Rollouts and Orphans are those of the [placement.Scheduler]. What their
	// items point to is shared between callers, and must not be changed.
	Tasks    []placement.Status
	Rollouts []placement.Rollout
	Orphans  []placement.Orphan
}

// Status reports on the framework. While the scheduler is busy, as with a slow Store,
// it does not wait but reports on a moment just before. That always shows the changes
// whose methods have returned.
func (f *Framework) Status() Status {
	switch {
	case f.mutex.TryLock():
	case f.view.isOutdated():
		f.mutex.Lock()
	default:
		return f.view.read()
	}
	defer f.mutex.Unlock()
	f.view.refresh(f.term)
	return f.view.read()
}

// A view is the latest Status, which can be read while the scheduler works.
type view struct {
	mutex  sync.Mutex
	status Status
	master string
	// outdated says that the status lacks a change that the author has made.
	outdated bool
	// freshUntil is when the loop next has to refresh it.
	freshUntil time.Time
}

// refresh takes the status of a term, which may be nil. The caller holds the Framework's mutex.
func (v *view) refresh(t *term) {
	began := time.Now()
	var status Status
	if t != nil {
		status = Status{Leading: true, FrameworkID: t.machine.FrameworkID()}
	}
	if t != nil && t.placement != nil {
		status.Tasks = t.placement.Status()
		status.Rollouts = t.placement.Rollouts()
		status.Orphans = t.placement.Orphans()
	}

	v.mutex.Lock()
	defer v.mutex.Unlock()
	v.status = status
	v.outdated = false
	// However many tasks there are, the loop spends only this part of its time here.
	const onePartIn = 50
	v.freshUntil = time.Now().Add(onePartIn * time.Since(began))
}

// refreshIfOld is called before a step that may take long, under the Framework's mutex.
func (v *view) refreshIfOld(t *term) {
	v.mutex.Lock()
	isOld := time.Now().After(v.freshUntil)
	v.mutex.Unlock()
	if isOld {
		v.refresh(t)
	}
}

func (v *view) outdate() {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	v.outdated = true
}

func (v *view) isOutdated() bool {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	return v.outdated
}

func (v *view) setMaster(url string) {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	v.master = url
}

func (v *view) read() Status {
	v.mutex.Lock()
	status := v.status
	status.Master = v.master
	v.mutex.Unlock()

	status.Tasks = slices.Clone(status.Tasks)
	status.Rollouts = slices.Clone(status.Rollouts)
	status.Orphans = slices.Clone(status.Orphans)
	return status
}
