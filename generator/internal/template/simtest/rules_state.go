package simtest

// These rules judge what is on the machines, after each step and each answer of a scheduler.

import (
	"slices"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/placement"
)

func (w *world) checkState() {
	running := map[string][]*launch{}
	for _, machine := range w.master.Machines() {
		w.checkVolumes(w.ledger.hostOf[machine.AgentID], machine.Resources)
		for _, process := range machine.Processes {
			l := w.ledger.byID[process.TaskID]
			if l == nil || l.isGivenUp() || !l.hasRun() || l.outlivedStore || slices.Contains(running[l.task.ID], l) {
				continue
			}
			running[l.task.ID] = append(running[l.task.ID], l)
			if all := running[l.task.ID]; len(all) > mostLaunches(l.task) && w.isAvailable() {
				w.broke(OneLaunch, "%s and %s both run, and the scheduler knows it", all[0].name(), l.name())
			}
		}
	}
	for _, c := range w.ledger.claims {
		c.present = c.present && !c.host.gone
		c.wasAway = c.wasAway || w.uninstalling && c.host.away
	}
	w.checkClaims(false)
}

// checkVolumes compares a machine's volumes with those that it had, and notes its claims.
func (w *world) checkVolumes(h *host, resources sdk.Resources) {
	if resources.Identical(h.seen) {
		return
	}
	h.seen = resources
	found := map[*claim][]*volume{}
	for resource := range resources.Reserved().All() {
		c := w.ledger.claimOf(resource, h)
		if c == nil {
			continue
		}
		volumes := found[c]
		if resource.IsPersistentVolume() {
			volumes = append(volumes, &volume{id: resource.VolumeID(), path: resource.ContainerPath(), size: resource.Amount()})
		}
		found[c] = volumes
	}
	for _, c := range w.ledger.claims {
		if c.host != h {
			continue
		}
		for _, old := range c.volumes {
			index := slices.IndexFunc(found[c], func(v *volume) bool { return v.id == old.id })
			switch {
			case !c.hasData(old) || c.released:
			case index < 0:
				w.broke(VolumesAreKept, "the volume %s of %s on %s is destroyed", old.path, c.taskID, h.Hostname)
			case found[c][index].size < old.size && !w.ledger.mayShrink[c.taskID]:
				w.broke(VolumesAreKept, "the volume %s of %s has shrunk from %v to %v", old.path, c.taskID, old.size, found[c][index].size)
			}
		}
		c.volumes, c.present = found[c]
	}
}

// checkData runs as a launch reaches its agent, and wants it to find all of its task's data.
func (w *world) checkData(l *launch) {
	if l.received {
		return
	}
	l.received = true
	if l.claim != nil && l.claim.released {
		return
	}
	for _, c := range w.ledger.claims {
		// Without the Store, nothing tells of a removed task's claim but an offer.
		if c.taskID != l.task.ID || c.released || !c.present || c.host.gone || c.orphaned && c.outlivedStore {
			continue
		}
		for _, v := range c.volumes {
			isDropped := c.orphaned && !slices.ContainsFunc(l.task.Volumes, func(wanted placement.Volume) bool { return wanted.Path == v.path })
			if c.hasData(v) && !isDropped && (c != l.claim || !slices.Contains(l.volumeIDs, v.id)) {
				w.broke(OneClaim, "%s starts on %s without its volume %s, which is on %s", l.name(), l.agentID, v.path, c.host.Hostname)
			}
		}
	}
	if l.claim != nil {
		l.claim.written = append(l.claim.written, l.volumeIDs...)
	}
}

// checkClaims wants the leader to account for each reservation. Until all has settled,
// it need not know those that were made before the Store was lost.
func (w *world) checkClaims(isSettled bool) {
	if !w.isAvailable() || !w.leader.hasSubscribed || len(w.ledger.claims) == 0 {
		return
	}
	orphans, releasing := map[claimKey]bool{}, map[claimKey]bool{}
	for _, orphan := range w.leader.Orphans() {
		orphans[keyOf(orphan.Claim)] = true
	}
	for _, c := range w.leader.Releasing() {
		releasing[keyOf(c)] = true
	}
	claimed := map[string]*claim{}
	for _, c := range w.ledger.claims {
		isWorthKeeping := !c.released && slices.ContainsFunc(c.volumes, c.hasData)
		switch {
		case !c.present:
		case isWorthKeeping && releasing[c.claimKey]:
			w.broke(VolumesAreKept, "the volumes of %s on %s are being released", c.taskID, c.host.Hostname)
		case c.outlivedStore && !isSettled:
		case isWorthKeeping && orphans[c.claimKey] && !c.orphaned:
			w.broke(VolumesAreKept, "the volumes of %s on %s are abandoned as an orphan", c.taskID, c.host.Hostname)
		case orphans[c.claimKey] || releasing[c.claimKey]:
		case claimed[c.taskID] != nil:
			w.broke(OneClaim, "%s has a claim on %s, and another on %s", c.taskID, claimed[c.taskID].host.Hostname, c.host.Hostname)
		default:
			claimed[c.taskID] = c
			if status, _ := w.leader.StatusOf(c.taskID); w.ledger.hostOf[status.Agent.ID] != c.host {
				w.broke(NothingLeaks, "the reservation for %s on %s is no claim or orphan, and is not being released", c.taskID, c.host.Hostname)
			}
		}
	}
}
