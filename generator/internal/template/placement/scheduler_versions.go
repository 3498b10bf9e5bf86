package placement

import (
	"encoding/json"
	"fmt"
	"hash/fnv"
	"maps"
	"slices"
	"time"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
)

// definitionOf returns a hash of all that a running task cannot change. It is stored, so
// to change it for any task is to restart that task everywhere. A new field has to
// count only where it is set.
func definitionOf(task *Task) string {
	hash := fnv.New64a()
	executor := task.Executor
	fmt.Fprintf(hash, "%q %t %q %q %q\n", task.Role, task.isStateful(), executor.ID, executor.Request, executor.Command)
	for _, member := range task.members() {
		fmt.Fprintf(hash, "%q %q %q\n", member.Name, member.Request, member.Command)
	}
	for _, volume := range task.Volumes {
		fmt.Fprintf(hash, "%q %v %q\n", volume.Path, volume.Size, volume.Member)
	}
	addIfSet := func(name string, details storedProcess) {
		// Strings, numbers and maps of them always encode.
		if data, _ := json.Marshal(details); string(data) != "{}" {
			fmt.Fprintf(hash, "%q %s\n", name, data)
		}
	}
	if task.describesProcess() || task.Version != "" {
		addIfSet("", processOfTask(task))
	}
	for _, member := range task.Group {
		addIfSet(member.Name, processOfMember(member))
	}
	return fmt.Sprintf("%016x", hash.Sum64())
}

// A storedProcess is what a task or a member says beyond its request and command.
type storedProcess struct {
	Image     Image             `json:"image,omitzero"`
	Env       map[string]string `json:"env,omitempty"`
	Secrets   map[string]Secret `json:"secrets,omitempty"`
	Files     []File            `json:"files,omitempty"`
	Ports     []Port            `json:"ports,omitempty"`
	Health    HealthCheck       `json:"health,omitzero"`
	User      string            `json:"user,omitempty"`
	Labels    map[string]string `json:"labels,omitempty"`
	KillGrace time.Duration     `json:"kill_grace,omitempty"`
	Version   string            `json:"version,omitempty"`
}

func processOfTask(t *Task) storedProcess {
	return storedProcess{t.Image, t.Env, t.Secrets, t.Files, t.Ports, t.Health, t.User, t.Labels, t.KillGrace, t.Version}
}

func processOfMember(m Member) storedProcess {
	return storedProcess{Image: m.Image, Env: m.Env, Secrets: m.Secrets, Files: m.Files, Ports: m.Ports, Health: m.Health}
}

// A storedCommand is a task, a member or an executor.
type storedCommand struct {
	Name    string      `json:"name,omitempty"`
	Request sdk.Request `json:"request,omitzero"`
	Command string      `json:"command,omitempty"`
	storedProcess
}

type storedVolume struct {
	Path      string       `json:"path"`
	Size      float64      `json:"size"`
	MayShrink bool         `json:"may_shrink,omitempty"`
	Disk      sdk.DiskType `json:"disk,omitempty"`
	Root      string       `json:"root,omitempty"`
	Profile   string       `json:"profile,omitempty"`
	Member    string       `json:"member,omitempty"`
}

// A version is the fields of a task that make up its definition. The scheduler keeps
// those that tasks run, or may go back to.
type version struct {
	storedCommand
	Executor storedCommand   `json:"executor,omitzero"`
	Group    []storedCommand `json:"group,omitempty"`
	Role     string          `json:"role,omitempty"`
	Keep     bool            `json:"keep,omitempty"`
	Volumes  []storedVolume  `json:"volumes,omitempty"`

	// holders counts the records that name it.
	holders  int
	isStored bool
}

func versionOf(task *Task) *version {
	v := &version{
		storedCommand: storedCommand{Request: task.Request, Command: task.Command, storedProcess: processOfTask(task)},
		Executor:      storedCommand{Name: task.Executor.ID, Request: task.Executor.Request, Command: task.Executor.Command},
		Role:          task.Role,
		Keep:          task.isStateful(),
	}
	for _, member := range task.Group {
		v.Group = append(v.Group, storedCommand{member.Name, member.Request, member.Command, processOfMember(member)})
	}
	for _, volume := range task.Volumes {
		v.Volumes = append(v.Volumes, storedVolume(volume))
	}
	return v
}

// applyTo gives a task this definition.
func (v *version) applyTo(t *Task) {
	t.Request, t.Command = v.Request, v.Command
	t.Image, t.User, t.KillGrace, t.Version = v.Image, v.User, v.KillGrace, v.Version
	t.Env, t.Secrets, t.Labels = v.Env, v.Secrets, v.Labels
	t.Files, t.Ports, t.Health = v.Files, v.Ports, v.Health
	t.Executor = Executor{ID: v.Executor.Name, Request: v.Executor.Request, Command: v.Executor.Command}
	t.Role, t.Keep = v.Role, v.Keep
	t.Group, t.Volumes = nil, nil
	for _, m := range v.Group {
		member := Member{Name: m.Name, Request: m.Request, Command: m.Command}
		member.Image, member.Ports, member.Health = m.Image, m.Ports, m.Health
		member.Env, member.Secrets, member.Files = m.Env, m.Secrets, m.Files
		t.Group = append(t.Group, member)
	}
	for _, volume := range v.Volumes {
		t.Volumes = append(t.Volumes, Volume(volume))
	}
}

func (v *version) hasSecretValue() bool {
	for _, command := range append([]storedCommand{v.storedCommand}, v.Group...) {
		for _, secret := range command.Secrets {
			if secret.Value != "" {
				return true
			}
		}
	}
	return false
}

// A versionSet has versions by their definitions.
type versionSet map[string]*version

// canStart reports whether a task can go back to an earlier definition. Its reservation
// follows what is wanted now, so that has to suit the definition.
func (set versionSet) canStart(task *Task, definition string) bool {
	v := set[definition]
	return v != nil && v.Keep == task.isStateful() && v.Role == task.Role
}

// keepPrepare keeps the Prepare of a definition that is about to be replaced. It cannot
// be stored, so after a restart every definition gets the present one.
func (e *entry) keepPrepare() {
	if e.prepares == nil {
		e.prepares = map[string]func(*pb.TaskInfo, sdk.Resources){}
	}
	e.prepares[e.record.Spec.Definition] = e.task.Prepare
}

// taskAt returns a wanted task with one of the definitions that its record names.
func (set versionSet) taskAt(e *entry, definition string) Task {
	task := *e.task
	if definition == e.record.Spec.Definition {
		return task
	}
	set[definition].applyTo(&task)
	if prepare, isKept := e.prepares[definition]; isKept {
		task.Prepare = prepare
	}
	return task
}

// holdVersions keeps just the versions that a task's record names.
func (a *archive) holdVersions(e *entry) error {
	t := e.record
	var held []string
	for _, definition := range []string{t.Good, t.Version} {
		isWanted := t.Spec != nil && definition == t.Spec.Definition
		if a.versions[definition] == nil && isWanted {
			a.versions[definition] = versionOf(e.task)
		}
		if v := a.versions[definition]; v != nil {
			v.holders++
			held = append(held, definition)
		}
	}
	for _, definition := range e.versions {
		a.versions[definition].holders--
		a.unheld = append(a.unheld, definition)
	}
	e.versions = held
	maps.DeleteFunc(e.prepares, func(definition string, _ func(*pb.TaskInfo, sdk.Resources)) bool {
		return !slices.Contains(held, definition)
	})

	for _, definition := range held {
		// A secret is written down only for an author who has asked to go back to it.
		v := a.versions[definition]
		if v.isStored || v.hasSecretValue() && (e.task == nil || !e.task.Rollout.Revert) {
			continue
		}
		v.isStored = true
		if err := a.put(versionPrefix+definition, v); err != nil {
			return err
		}
	}
	return nil
}

// dropUnheldVersions forgets those that no record names any more.
func (a *archive) dropUnheldVersions() {
	for _, definition := range a.unheld {
		v := a.versions[definition]
		if v == nil || v.holders > 0 {
			continue
		}
		if v.isStored {
			a.pending[versionPrefix+definition] = nil
		}
		delete(a.versions, definition)
	}
	a.unheld = nil
}
