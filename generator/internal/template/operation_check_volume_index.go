package sdk

import (
	"maps"
	"slices"
	"strings"
)

// A volumeID is meant to be unique on an agent.
type volumeID struct{ role, id string }

func (m *metadata) volumeID() volumeID {
	return volumeID{role: m.role, id: m.msg.GetDisk().GetPersistence().GetId()}
}

// agentVolumes is what is known of the volumes on one agent. Its methods take
// any resources, look only at the volumes among them, and ignore allocation.
// The zero value knows of none.
type agentVolumes struct {
	// byID has the keys of the volumes' kinds. Nearly always there is one for an id.
	byID map[volumeID][]string
	// clashes has the ids that two volumes certainly share. Refining a volume's
	// reservation can bring that about.
	clashes map[volumeID]bool
	// inUse has the keys of the volumes that a task or an executor holds.
	inUse map[string]bool
}

func volumeKey(volume Resource) string { return volume.kind.unallocated.key }

// add records volumes that differ from all those known.
func (v *agentVolumes) add(r Resources) {
	for volume := range r.Counts() {
		id := volume.kind.volumeID()
		if v.insert(volume) && len(v.byID[id]) > 1 {
			v.clashes[id] = true
		}
	}
}

// learn records volumes that may be known already, perhaps from an older description.
func (v *agentVolumes) learn(r Resources) {
	for volume := range r.Counts() {
		v.insert(volume)
	}
}

// insert reports whether r is a volume that was not known.
func (v *agentVolumes) insert(r Resource) bool {
	if !r.IsPersistentVolume() || v.has(r) {
		return false
	}
	if v.byID == nil {
		v.byID = map[volumeID][]string{}
		v.clashes = map[volumeID]bool{}
		v.inUse = map[string]bool{}
	}
	id := r.kind.volumeID()
	v.byID[id] = append(v.byID[id], volumeKey(r))
	return true
}

func (v *agentVolumes) remove(r Resources) {
	for volume := range r.Counts() {
		if !v.has(volume) {
			continue
		}
		id := volume.kind.volumeID()
		v.byID[id] = slices.DeleteFunc(v.byID[id], func(key string) bool { return key == volumeKey(volume) })
		if len(v.byID[id]) < 2 {
			delete(v.clashes, id)
		}
	}
}

// use records that a task or an executor holds r.
func (v *agentVolumes) use(r Resources) {
	for volume := range r.Counts() {
		if volume.IsPersistentVolume() {
			v.insert(volume)
			v.inUse[volumeKey(volume)] = true
		}
	}
}

func (v *agentVolumes) has(volume Resource) bool {
	return slices.Contains(v.byID[volume.kind.volumeID()], volumeKey(volume))
}

func (v *agentVolumes) isInUse(volume Resource) bool { return v.inUse[volumeKey(volume)] }

// checkIDsAreNew reports an id that two volumes would have once these are
// created. As for a master, a clash between two that exist is enough.
func (v *agentVolumes) checkIDsAreNew(volumes []Resource) error {
	created := make(map[volumeID]bool, len(volumes))
	for _, volume := range volumes {
		id := volume.kind.volumeID()
		if len(v.byID[id]) > 0 || created[id] {
			return refuse(CauseVolumeIDTaken, "%v: the role %.80q has a volume with that id on the agent", volume, id.role)
		}
		created[id] = true
	}
	if len(v.clashes) == 0 {
		return nil
	}
	byName := func(a, b volumeID) int { return strings.Compare(a.role+" "+a.id, b.role+" "+b.id) }
	first := slices.MinFunc(slices.Collect(maps.Keys(v.clashes)), byName)
	return refuse(CauseVolumeIDTaken, "no volume can be created while the role %.80q has two with the id %.80q", first.role, first.id)
}
