package placement

import (
	"cmp"
	"errors"
	"fmt"
	"hash/fnv"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
)

// These labels are on every reservation of a stateful task.
const (
	// OwnerLabel has [Options].Owner.
	OwnerLabel = "allot_owner"
	// TaskLabel has the task's ID.
	TaskLabel = "allot_task"
	// TokenLabel has [Claim].Token.
	TokenLabel = "allot_token"
)

// A Volume is a directory that outlives its task.
type Volume struct {
	// Path is where the task finds it, and tells it from the task's others. It is a
	// plain name within the sandbox, such as "data", since an agent attaches nothing at
	// a path with a slash. Only a task with an [Image] can have one like "/var/lib/db".
	Path string
	// Size is in megabytes. If it rises, the volume grows before the task next starts.
	// A MOUNT disk is taken whole, and never changes.
	Size float64
	// MayShrink lets a smaller Size shrink the volume, whatever it holds.
	MayShrink bool
	// Disk is the type of disk to make it on: ROOT, which is the default, PATH or MOUNT.
	Disk sdk.DiskType
	// Root and Profile narrow the choice of disk, as in an [sdk.Need].
	Root, Profile string
	// Member names the member of a group that mounts it. The default is the first.
	Member string
}

// A Claim records where a stateful task has its reservation and volumes. A task
// that has a claim runs nowhere else, and waits for as long as that agent is away.
// Without one, it takes over a reservation in the offers that has its labels, or
// else starts afresh. So a claim has to be stored before the calls are sent, and
// kept for as long as the data matters. It can be stored as JSON.
//
// If the launch that made a claim ends with REASON_INVALID_OFFERS, nothing was
// reserved, and the claim should be dropped. A [Scheduler] sees to all of this.
type Claim struct {
	// TaskID names the task.
	TaskID string `json:"task_id"`
	// Token tells this reservation from any other that the task has had.
	Token string `json:"token"`
	// Role is the role that it is reserved for.
	Role string `json:"role"`
	// Agent is where it is. If it is offered from another, the claim is corrected.
	Agent Agent `json:"agent"`
	// Volumes has the paths within the sandbox of the volumes that have been made,
	// sorted. One that is missing from an offer is waited for, and never made again.
	Volumes []string `json:"volumes,omitempty"`
}

// An Orphan is a reservation of the framework's that no task uses.
type Orphan struct {
	// Claim is what to release in order to free it.
	Claim Claim
	// Resources is what was offered of it.
	Resources sdk.Resources
}

type claimKey struct{ taskID, token string }

func (c Claim) key() claimKey { return claimKey{c.TaskID, c.Token} }

// latestClaims keeps the last claim of each task.
func latestClaims(claims []Claim) []Claim {
	positions := map[string]int{}
	var latest []Claim
	for _, claim := range claims {
		if at, seen := positions[claim.TaskID]; seen {
			latest[at] = claim
			continue
		}
		positions[claim.TaskID] = len(latest)
		latest = append(latest, claim)
	}
	return latest
}

func (c Claim) labels(owner string) []*pb.Label {
	return []*pb.Label{sdk.Label(OwnerLabel, owner), sdk.Label(TaskLabel, c.TaskID), sdk.Label(TokenLabel, c.Token)}
}

// volumeID returns an id that no other volume has, and that shows whose it is.
func (c Claim) volumeID(owner, path string) string {
	const maxPrefix = 200
	hash := fnv.New64a()
	fmt.Fprintf(hash, "%q%q%q%q", owner, c.TaskID, c.Token, path)
	prefix := strings.ToValidUTF8(c.TaskID[:min(len(c.TaskID), maxPrefix)], "")
	return fmt.Sprintf("%s.%016x", prefix, hash.Sum64())
}

// reservationRole returns the role to reserve for from an offer, or "" if there is none.
func reservationRole(offer sdk.Offer, taskRole string) string {
	role := cmp.Or(offer.Role(), taskRole)
	if role == "*" {
		return ""
	}
	return role
}

func (v Volume) need() sdk.Need {
	need := sdk.Need{Name: "disk", Amount: v.Size, Disk: v.Disk, Root: v.Root, Profile: v.Profile}
	if v.Profile == "" {
		need.Disk = cmp.Or(v.Disk, sdk.RootDisk)
	}
	return need
}

// name returns the path of the volume within the sandbox.
func (v Volume) name() string { return strings.ReplaceAll(v.Path, "/", "_") }

// member returns the position of the member that mounts a volume, or -1.
func (v Volume) member(task *Task) int {
	if v.Member == "" {
		return 0
	}
	return slices.IndexFunc(task.Group, func(member Member) bool { return member.Name == v.Member })
}

func checkStateful(task *Task) error {
	if !task.isStateful() {
		return nil
	}
	if task.Role == "*" {
		return errors.New(`it is stateful, but nothing can be reserved for the role "*"`)
	}
	total, err := task.totalRequest(true)
	if err != nil {
		return err
	}
	for _, need := range total.Needs() {
		if need.Revocable || need.Role != "" || isForLabelled(need) {
			return fmt.Errorf("it is stateful, so its need for %.80q cannot name a role, labels, a volume or revocable resources", need.Name)
		}
	}
	paths := map[string]bool{}
	for _, volume := range task.Volumes {
		if paths[volume.name()] {
			return fmt.Errorf("it has two volumes at %.80q", volume.name())
		}
		paths[volume.name()] = true
		if err := checkVolume(task, volume); err != nil {
			return fmt.Errorf("volume %.80q: %w", volume.Path, err)
		}
	}
	return nil
}

func checkVolume(task *Task, volume Volume) error {
	request, err := sdk.NewRequest(volume.need())
	switch {
	case volume.Path == "":
		return errors.New("it has no Path")
	case volume.Size == 0 || err == nil && request.Quantities().IsEmpty():
		return errors.New("it has no Size")
	case volume.Disk == sdk.BlockDisk || volume.Disk == sdk.RawDisk:
		return fmt.Errorf("a %s disk cannot hold a volume", volume.Disk)
	case volume.member(task) < 0:
		return fmt.Errorf("the task has no member %.80q", volume.Member)
	}
	return cmp.Or(err, checkVolumePath(task, volume))
}

func checkVolumePath(task *Task, volume Volume) error {
	image := process{task: task, member: &task.members()[volume.member(task)]}.image()
	hasSlash := strings.Contains(volume.Path, "/")
	switch {
	case !utf8.ValidString(volume.Path) || strings.ContainsRune(volume.Path, 0):
		return errors.New("its Path is not UTF-8, or holds a zero byte")
	case hasSlash && image.Name == "":
		return errors.New("an agent attaches no volume whose Path has a slash, so its data would be lost: use a plain name, or an Image")
	case !fs.ValidPath(strings.TrimPrefix(volume.Path, "/")) || path.Base(volume.Path) == ".":
		return errors.New(`its Path ends in a slash, or has a part that is empty, "." or ".."`)
	case hasSlash && image.Docker && !path.IsAbs(volume.Path):
		return errors.New("under Docker's containerizer, a Path with a slash has to begin with one")
	}
	return nil
}
