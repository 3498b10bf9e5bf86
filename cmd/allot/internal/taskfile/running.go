package taskfile

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/allot/allot/cmd/allot/internal/layout"
	"github.com/allot/allot/internal/syntax/units"
	"github.com/allot/allot/internal/value/fixed"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/placement"
)

// Running is all the keys of a task but those that choose its agent.
type Running struct {
	Process
	User      string            `json:"user"`
	Labels    map[string]string `json:"labels"`
	KillGrace time.Duration     `json:"kill_grace"`
	Version   string            `json:"version"`
	Executor  executor          `json:"executor"`
	Group     []member          `json:"group"`

	Keep    bool     `json:"keep"`
	Volumes []volume `json:"volumes"`

	Once    bool    `json:"once"`
	Restart restart `json:"restart"`
	Rollout rollout `json:"rollout"`
	Preempt bool    `json:"preempt"`
}

type (
	executor struct {
		ID      string      `json:"id"`
		Need    layout.Need `json:"need"`
		Command string      `json:"command"`
	}
	member struct {
		Name string      `json:"name" scenario:"required"`
		Need layout.Need `json:"need" scenario:"required"`
		Process
	}
	volume struct {
		Path      string    `json:"path" scenario:"required"`
		Size      megabytes `json:"size" scenario:"required"`
		MayShrink bool      `json:"may_shrink"`
		Disk      diskType  `json:"disk"`
		Root      string    `json:"root"`
		Profile   string    `json:"profile"`
		Member    string    `json:"member"`
	}
	restart struct {
		Backoff          time.Duration `json:"backoff"`
		MaxBackoff       time.Duration `json:"max_backoff"`
		Attempts         int           `json:"attempts"`
		StartTimeout     time.Duration `json:"start_timeout"`
		UnreachableAfter time.Duration `json:"unreachable_after"`
	}
	// A rollout's zero is none in the file, and the default in package placement.
	rollout struct {
		Floor      *uint32        `json:"floor"`
		Surge      int            `json:"surge"`
		HealthyFor *time.Duration `json:"healthy_for"`
		Revert     bool           `json:"revert"`
	}
)

// megabytes is an amount of disk, which may have a unit.
type megabytes float64

func (m *megabytes) UnmarshalText(text []byte) error {
	amount, err := units.Amount("disk", string(text))
	*m = megabytes(fixed.Float(amount))
	return err
}

// A diskType is written in either case.
type diskType sdk.DiskType

func (d *diskType) UnmarshalText(text []byte) error {
	*d = diskType(strings.ToUpper(string(text)))
	return nil
}

// Task returns a task that has these keys, and none of those that choose its agent.
func (r Running) Task() placement.Task {
	process := r.asMember()
	task := placement.Task{
		Command: process.Command,
		Image:   process.Image,
		Env:     process.Env,
		Secrets: process.Secrets,
		Files:   process.Files,
		Ports:   process.Ports,
		Health:  process.Health,

		User:      r.User,
		Labels:    r.Labels,
		KillGrace: r.KillGrace,
		Version:   r.Version,
		Executor:  placement.Executor{ID: r.Executor.ID, Request: r.Executor.Need.Request, Command: r.Executor.Command},

		Keep:    r.Keep,
		Once:    r.Once,
		Restart: placement.RestartPolicy(r.Restart),
		Rollout: r.Rollout.policy(),
		Preempt: r.Preempt,
	}
	for _, given := range r.Group {
		member := given.asMember()
		member.Name, member.Request = given.Name, given.Need.Request
		task.Group = append(task.Group, member)
	}
	for _, given := range r.Volumes {
		task.Volumes = append(task.Volumes, placement.Volume{
			Path:      given.Path,
			Size:      float64(given.Size),
			MayShrink: given.MayShrink,
			Disk:      sdk.DiskType(given.Disk),
			Root:      given.Root,
			Profile:   given.Profile,
			Member:    given.Member,
		})
	}
	return task
}

func (r rollout) policy() placement.RolloutPolicy {
	const none = -1
	policy := placement.RolloutPolicy{Surge: r.Surge, Revert: r.Revert}
	if r.Floor != nil {
		policy.Floor = cmp.Or(int(*r.Floor), none)
	}
	if r.HealthyFor != nil {
		policy.HealthyFor = cmp.Or(*r.HealthyFor, none)
	}
	return policy
}

// Size returns how many items these keys hold, and their text, of which each instance has a copy.
func (r Running) Size() (items int, texts []string) {
	if reflect.ValueOf(r).IsZero() {
		return 0, nil
	}
	items = len(r.Labels) + len(r.Volumes) + len(r.Executor.Need.Needs()) + r.items()
	for _, member := range r.Group {
		items += len(member.Need.Needs()) + member.items()
	}
	return items, []string{fmt.Sprint(r)}
}
