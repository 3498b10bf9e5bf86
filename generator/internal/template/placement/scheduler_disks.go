package placement

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/allot/allot/generator/internal/template"
)

// checkClaim refuses a task that could not start on the data that it has.
func (r *records) checkClaim(task *Task, e *entry) error {
	role := e.record.Claim.Role
	switch {
	case !task.isStateful() || role == "":
	case task.Role != "" && task.Role != role:
		return fmt.Errorf("its reservation is for the role %.80q, so it cannot have the role %.80q", role, task.Role)
	case !slices.Contains(r.identity.roles(), role):
		return fmt.Errorf("its reservation is for the role %.80q, which the framework lacks", role)
	}
	for _, known := range e.disks {
		if err := known.checkChange(task); err != nil {
			return err
		}
	}
	if e.disks == nil {
		return checkRenaming(task, e.record.Claim.Volumes)
	}
	return nil
}

// checkRenaming refuses a task that would get a new volume, and leave one of its own unused.
func checkRenaming(task *Task, made []string) error {
	if !slices.ContainsFunc(task.Volumes, func(volume Volume) bool { return !slices.Contains(made, volume.name()) }) {
		return nil
	}
	for _, name := range made {
		if err := (disk{Name: name}).checkChange(task); err != nil {
			return err
		}
	}
	return nil
}

// A disk is a volume as its task was last launched with it.
type disk struct {
	// Name is its path within the sandbox.
	Name string `json:"name"`
	// Size is what it has, and Asked what the task asked for. Zero means unknown.
	Size  float64 `json:"size,omitempty"`
	Asked float64 `json:"asked,omitempty"`
	// IsFixed says that it cannot be resized.
	IsFixed bool `json:"fixed,omitempty"`
	// Type, Root and Profile say which disk it is on.
	Type    sdk.DiskType `json:"type,omitempty"`
	Root    string       `json:"root,omitempty"`
	Profile string       `json:"profile,omitempty"`
}

// disksOf returns the volumes among the resources of a task that asked for some.
func disksOf(resources sdk.Resources, asked []Volume) (disks []disk) {
	for volume := range resources.PersistentVolumes().All() {
		if _, isOwn := volume.Label(TaskLabel); !isOwn {
			continue
		}
		source := volume.Disk().GetSource()
		known := disk{Name: volume.ContainerPath(), Size: volume.Amount(), IsFixed: hasFixedSize(volume), Type: sdk.RootDisk, Profile: source.GetProfile()}
		if source != nil {
			known.Type = sdk.DiskType(source.GetType().String())
			known.Root = cmp.Or(source.GetPath().GetRoot(), source.GetMount().GetRoot())
		}
		if at := slices.IndexFunc(asked, func(v Volume) bool { return v.name() == known.Name }); at >= 0 {
			known.Asked = asked[at].Size
		}
		disks = append(disks, known)
	}
	return disks
}

func (d disk) checkChange(task *Task) error {
	at := slices.IndexFunc(task.Volumes, func(volume Volume) bool { return volume.name() == d.Name })
	switch {
	case strings.Contains(d.Name, "/"):
		// No agent has ever attached it, so it is empty.
		return nil
	case at < 0:
		return fmt.Errorf("it has data in the volume %.80q, which it no longer lists: to give that up, remove the task and release its claim", d.Name)
	}
	volume := task.Volumes[at]
	need := volume.need()
	differs := func(wanted, has string) bool { return wanted != "" && wanted != has }
	switch {
	case d.Size == 0:
	case differs(string(need.Disk), string(d.Type)) || differs(need.Root, d.Root) || differs(need.Profile, d.Profile):
		return fmt.Errorf("its volume %.80q is on a %s disk, and cannot move to another", volume.Path, d.Type)
	case volume.Size == d.Size || volume.Size == d.Asked:
	case d.IsFixed && (d.Asked > 0 || volume.Size > d.Size):
		return fmt.Errorf("its volume %.80q is a whole %s disk of %v MB, and cannot get the size %v", volume.Path, d.Type, d.Size, volume.Size)
	case !d.IsFixed && volume.Size < d.Size && !volume.MayShrink:
		return fmt.Errorf("its volume %.80q would shrink from %v to %v MB, which needs MayShrink", volume.Path, d.Size, volume.Size)
	}
	return nil
}
