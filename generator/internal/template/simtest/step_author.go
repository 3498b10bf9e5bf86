package simtest

// These are the changes that the author makes.

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/placement"
)

// versionLabel is on each task that the author has given a new version. A value that
// begins with one of the other three stands for a version that never comes up.
const (
	versionLabel    = "simulated-version"
	crashingVersion = "crashing"
	stallingVersion = "stalling"
	sickVersion     = "unhealthy"
)

// An author has the list of what should run.
type author struct {
	list
	// before is the list without a change that no scheduler has yet taken, or nil.
	before   *list
	versions int
	// uninstalling says that the author has asked for that, and uninstallIsStored that a
	// scheduler has taken it.
	uninstalling, uninstallIsStored bool
}

// A list has every task as it was last edited, even while it is removed.
type list struct {
	all     []placement.Task
	removed map[string]bool
}

func newAuthor(p plan) author {
	removed := map[string]bool{}
	maps.Copy(removed, p.late)
	return author{list: list{all: p.Tasks, removed: removed}}
}

func (l list) wanted() []placement.Task {
	return slices.DeleteFunc(slices.Clone(l.all), func(task placement.Task) bool { return l.removed[task.ID] })
}

// find returns a task, and whether it should run.
func (l list) find(id string) (task placement.Task, isWanted bool) {
	index := slices.IndexFunc(l.all, func(task placement.Task) bool { return task.ID == id })
	if index < 0 {
		return placement.Task{}, false
	}
	return l.all[index], !l.removed[id]
}

func (a *author) confirmChange() { a.before = nil }

// takeBackChange reports whether there was a change to take back.
func (a *author) takeBackChange() bool {
	if a.before == nil {
		return false
	}
	a.list = *a.before
	a.before = nil
	return true
}

func (w *world) mayChange() bool { return w.isAvailable() && !w.uninstalling }

// change gives the scheduler a new list, or now and then starts a new scheduler with it.
func (w *world) change(s step, next list) {
	before := w.list
	w.before = &before
	w.list = next
	if s.choice>>32%5 == 0 {
		w.did("the scheduler is restarted for that change")
		w.crash(restartDelay)
		return
	}
	leader := w.leader
	calls, err := leader.SetTasks(w.wanted()...)
	switch {
	case err == nil:
		w.confirmChange()
	case leader.Err() == nil:
		w.takeBackChange()
	}
	w.carryOut(leader, calls, err)
}

// editApp changes every task of the app that the step's task is in. The edit may change
// the task's slices and maps, and reports whether it applies.
func (w *world) editApp(s step, what string, edit func(*placement.Task) bool) {
	named, _ := w.find(s.task)
	if !w.mayChange() || named.ID == "" {
		return
	}
	next := list{all: slices.Clone(w.all), removed: w.removed}
	for index := range next.all {
		task := &next.all[index]
		if appOf(*task) != appOf(named) {
			continue
		}
		task.Labels = maps.Clone(task.Labels)
		task.Volumes = slices.Clone(task.Volumes)
		if !edit(task) {
			return
		}
	}
	w.did("the author gives %s %s", appOf(named), what)
	for index, task := range next.all {
		if appOf(task) == appOf(named) {
			w.ledger.noteEdit(w.all[index], task)
		}
	}
	w.change(s, next)
}

func (w *world) setVersion(s step, kind string) {
	w.versions++
	version := fmt.Sprint(kind, "-", w.versions)
	w.editApp(s, "the version "+version, func(task *placement.Task) bool {
		if task.Labels == nil {
			task.Labels = map[string]string{}
		}
		task.Labels[versionLabel] = version
		return true
	})
}

func (w *world) changeVersion(s step) { w.setVersion(s, "good") }

func (w *world) changeToBadVersion(s step) {
	w.setVersion(s, choose(s, crashingVersion, crashingVersion, stallingVersion, sickVersion))
}

func (w *world) changeRequest(s step) {
	w.editApp(s, "half a cpu more", func(task *placement.Task) bool {
		larger, err := task.Request.Add(sdk.MustParseRequest("cpus:0.5"))
		task.Request = larger
		return err == nil && len(task.Group) == 0
	})
}

// changeVolume also makes the mistakes that a scheduler has to refuse.
func (w *world) changeVolume(s step) {
	type edit struct {
		what  string
		apply func(*placement.Volume)
	}
	shrink := func(mayShrink bool) func(*placement.Volume) {
		return func(v *placement.Volume) {
			v.Size = max(1, float64(int(v.Size/2)))
			v.MayShrink = mayShrink
		}
	}
	chosen := choose(s,
		edit{"a larger volume", func(v *placement.Volume) { v.Size += 100 }},
		edit{"a smaller volume, which may shrink", shrink(true)},
		edit{"a smaller volume, by mistake", shrink(false)},
		edit{"another path for a volume, by mistake", func(v *placement.Volume) { v.Path += "2" }},
		edit{"a slash in a volume's path, by mistake", func(v *placement.Volume) { v.Path = path.Join("var", v.Path) }},
	)
	w.editApp(s, chosen.what, func(task *placement.Task) bool {
		if len(task.Volumes) > 0 {
			chosen.apply(&task.Volumes[0])
		}
		return len(task.Volumes) > 0
	})
}

func (w *world) removeOrRestore(s step) {
	task, isWanted := w.find(s.task)
	if !w.mayChange() || task.ID == "" {
		return
	}
	next := list{all: w.all, removed: maps.Clone(w.removed)}
	next.removed[task.ID] = isWanted
	if isWanted {
		w.did("the author removes %s", task.ID)
		w.ledger.noteRemoval(task.ID)
	} else {
		w.did("the author adds %s", task.ID)
	}
	w.change(s, next)
}

func (w *world) restartTask(s step) {
	if _, isWanted := w.find(s.task); isWanted && w.mayChange() {
		w.did("the author restarts %s", s.task)
		w.ledger.noteAskedToStop(s.task)
		leader := w.leader
		calls, err := leader.Restart(s.task)
		w.carryOut(leader, calls, err)
	}
}

func (w *world) replaceTask(s step) {
	if _, isWanted := w.find(s.task); isWanted && w.mayChange() {
		w.did("the author replaces %s", s.task)
		w.ledger.noteAskedToStop(s.task)
		w.ledger.noteRelease(func(c *claim) bool { return c.taskID == s.task })
		leader := w.leader
		calls, err := leader.Replace(s.task)
		w.carryOut(leader, calls, err)
	}
}

func (w *world) releaseOrphans(s step) {
	if !w.mayChange() {
		return
	}
	leader := w.leader
	if orphans := leader.Orphans(); len(orphans) > 0 {
		released := choose(s, orphans...).Claim
		w.did("the author releases the orphan of %s", released.TaskID)
		w.ledger.noteRelease(func(c *claim) bool { return c.claimKey == keyOf(released) })
		calls, err := leader.Release(released)
		w.carryOut(leader, calls, err)
	}
}

// uninstall seldom acts, since it ends all that the author does.
func (w *world) uninstall(s step) {
	if w.mayChange() && w.frameworkID != "" && choose(s, true, false, false) {
		w.did("the author uninstalls")
		w.uninstalling = true
		w.repeatUninstall()
	}
}

// repeatUninstall asks again until a scheduler has stored the wish.
func (w *world) repeatUninstall() {
	if !w.uninstalling || w.uninstallIsStored || !w.isAvailable() {
		return
	}
	w.ledger.noteRelease(func(*claim) bool { return true })
	leader := w.leader
	calls, err := leader.Uninstall()
	w.uninstallIsStored = err == nil || errors.Is(err, errAfterWrite)
	w.carryOut(leader, calls, err)
}

// isUninstalled reports whether the master has removed the framework at the author's wish.
func (w *world) isUninstalled() bool { return w.uninstallIsStored && w.tornDown }
