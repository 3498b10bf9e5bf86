package simtest

import (
	"slices"
	"strings"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/placement"
)

// A ledger has what the author has asked for, what schedulers have sent, and what they
// have been told. A rule blames a scheduler only for what it could know.
type ledger struct {
	// taskOfName has the id of the task for each launch id without its number.
	taskOfName map[string]string
	// launches is oldest first, and so are the lists in launchesOf.
	launches   []*launch
	launchesOf map[string][]*launch
	byID       map[string]*launch
	batches    int

	claims []*claim
	// hostOf is by agent id.
	hostOf map[string]*host
	// scheduled has the hosts that have a maintenance window.
	scheduled map[*host]bool
	// mayLag has the apps whose launches may be out of date though they have the wanted
	// version, and mayShrink the tasks whose volumes the author has ever let shrink.
	mayLag, mayShrink map[string]bool
	storeWasLost      bool
}

type claimKey struct{ taskID, token string }

func keyOf(c placement.Claim) claimKey { return claimKey{c.TaskID, c.Token} }

// A claim is a reservation that a scheduler has asked for.
type claim struct {
	claimKey
	owner, role string
	host        *host
	// present says that the machine has it, and volumes has those that it has there.
	present bool
	volumes []*volume
	// written has the ids of the volumes that a task has started on.
	written []string
	// released says that the author has let it go, and orphaned that its task has at some
	// time been removed.
	released, orphaned bool
	outlivedStore      bool
	// wasAway says that its agent was away during an uninstall.
	wasAway bool
}

type volume struct {
	id, path string
	size     float64
}

func (c *claim) hasData(v *volume) bool { return slices.Contains(c.written, v.id) }

func newLedger(tasks []placement.Task) ledger {
	l := ledger{
		taskOfName: map[string]string{},
		launchesOf: map[string][]*launch{},
		byID:       map[string]*launch{},
		hostOf:     map[string]*host{},
		scheduled:  map[*host]bool{},
		mayLag:     map[string]bool{},
		mayShrink:  map[string]bool{},
	}
	for _, task := range tasks {
		if len(task.Group) == 0 {
			l.taskOfName[task.ID] = task.ID
		}
		for _, m := range task.Group {
			l.taskOfName[task.ID+"."+m.Name] = task.ID
		}
		l.noteMayShrink(task)
	}
	return l
}

// taskOf returns the id of the task that a launch id belongs to, or "".
func (l *ledger) taskOf(launchID string) string {
	return l.taskOfName[launchID[:max(0, strings.LastIndex(launchID, "."))]]
}

func (l *ledger) latestLaunch(taskID string) *launch {
	launches := l.launchesOf[taskID]
	if len(launches) == 0 {
		return nil
	}
	return launches[len(launches)-1]
}

func tasksOf(operation *pb.Offer_Operation) []*pb.TaskInfo {
	return slices.Concat(operation.GetLaunch().GetTaskInfos(), operation.GetLaunchGroup().GetTaskGroup().GetTasks())
}

// newLaunch describes the launch of one task, or of the members of one group.
func (l *ledger) newLaunch(task placement.Task, infos []*pb.TaskInfo) (*launch, error) {
	agentID := infos[0].GetAgentId().GetValue()
	made := &launch{task: task, host: l.hostOf[agentID], agentID: agentID, batch: l.batches}
	for _, label := range infos[0].GetLabels().GetLabels() {
		if label.GetKey() == versionLabel {
			made.version = label.GetValue()
		}
	}
	made.mayMove = l.scheduled[made.host] || made.version != task.Labels[versionLabel] || l.mayLag[appOf(task)]
	for _, info := range infos {
		made.members = append(made.members, &member{id: info.TaskId.GetValue(), hasHealthCheck: info.HealthCheck != nil})
		hasImage := info.Container.GetMesos().GetImage() != nil || info.Container.GetDocker() != nil
		made.mounts = made.mounts || hasImage && len(info.Container.Volumes) > 0
		resources, err := sdk.FromProto(info.Resources...)
		if err != nil {
			return nil, err
		}
		for resource := range resources.Reserved().All() {
			if c := l.claimOf(resource, made.host); c != nil {
				made.claim = c
			}
			if resource.IsPersistentVolume() && !strings.Contains(resource.ContainerPath(), "/") {
				made.volumeIDs = append(made.volumeIDs, resource.VolumeID())
			}
		}
	}
	if last := l.latestLaunch(task.ID); last != nil && last.version == made.version && last.failedByItself() {
		made.failures = last.failures + 1
	}
	return made, nil
}

func (l *ledger) add(made *launch) {
	l.launches = append(l.launches, made)
	l.launchesOf[made.task.ID] = append(l.launchesOf[made.task.ID], made)
	for _, m := range made.members {
		l.byID[m.id] = made
	}
}

// claimOf returns the claim that a resource's labels name, or nil. It adds one that is new.
func (l *ledger) claimOf(resource sdk.Resource, h *host) *claim {
	token, isClaimed := resource.Label(placement.TokenLabel)
	if !isClaimed {
		return nil
	}
	taskID, _ := resource.Label(placement.TaskLabel)
	key := claimKey{taskID, token}
	for _, c := range l.claims {
		if c.claimKey == key && c.host == h {
			return c
		}
	}
	owner, _ := resource.Label(placement.OwnerLabel)
	c := &claim{claimKey: key, owner: owner, role: resource.ReservationRole(), host: h}
	l.claims = append(l.claims, c)
	return c
}

func (l *ledger) noteEdit(before, task placement.Task) {
	if task.Rollout.Revert || task.Labels[versionLabel] == before.Labels[versionLabel] {
		l.mayLag[appOf(task)] = true
	}
	l.noteMayShrink(task)
	for _, made := range l.launchesOf[task.ID] {
		made.mayMove = true
	}
}

func (l *ledger) noteMayShrink(task placement.Task) {
	if slices.ContainsFunc(task.Volumes, func(v placement.Volume) bool { return v.MayShrink }) {
		l.mayShrink[task.ID] = true
	}
}

func (l *ledger) noteWindow(h *host, isScheduled bool) {
	l.scheduled[h] = isScheduled
	for _, made := range l.launches {
		made.mayMove = made.mayMove || made.host == h
	}
}

func (l *ledger) noteAskedToStop(taskID string) {
	for _, made := range l.launchesOf[taskID] {
		made.asked = true
	}
}

func (l *ledger) noteRemoval(taskID string) {
	l.noteAskedToStop(taskID)
	for _, made := range l.launchesOf[taskID] {
		made.retired = true
	}
	for _, c := range l.claims {
		c.orphaned = c.orphaned || c.taskID == taskID
	}
}

func (l *ledger) noteRelease(isReleased func(*claim) bool) {
	for _, c := range l.claims {
		c.released = c.released || isReleased(c)
	}
}

func (l *ledger) noteUnseenDecision() {
	for _, made := range l.launches {
		made.mayBeKilled = true
	}
}

func (l *ledger) noteLostStore() {
	l.storeWasLost = true
	for _, made := range l.launches {
		made.outlivedStore = true
		made.forgotten = true
		made.hidden = false
	}
	for _, c := range l.claims {
		c.outlivedStore = true
	}
}

// noteDisturbance notes a fault that may keep a scheduler from learning what it has forgotten.
func (l *ledger) noteDisturbance() {
	if l.storeWasLost {
		for _, made := range l.launches {
			made.hidden = made.hidden || made.forgotten
		}
	}
}
