package sdk

import (
	"cmp"
	"slices"

	"github.com/allot/allot/internal/fixed"
	"github.com/allot/allot/internal/pack"
)

// diskObstacle returns what about a disk keeps n from it, or "".
func diskObstacle(n *need, k *kind) Obstacle {
	disk := k.msg.Disk
	switch {
	case k.isVolume() && (n.disk.volume == "" || n.disk.volume != disk.Persistence.GetId()):
		return ObstacleVolume
	case !n.oneDisk && k.indivisible:
		return ObstacleIndivisible
	case !n.oneDisk && disk.GetSource() != nil, n.disk.volume != "" && !k.isVolume(), !n.disk.matches(disk):
		return ObstacleDisk
	}
	return ""
}

// meetDisks meets the needs for one disk each, and then those of the sandbox.
func (f *fitting) meetDisks(needs []need) {
	n := 0
	for n < len(needs) && needs[n].oneDisk {
		n++
	}
	disks := f.sortedDisks()
	placed := f.place(needs[:n], disks, f.sandboxBudgets(needs[n:]))
	for i, p := range placed {
		if p.Bin >= 0 {
			f.takeDisk(&needs[i], disks[p.Bin])
		}
	}
	for i := n; i < len(needs); i++ {
		f.meetScalar(&needs[i])
	}
	for i, p := range placed {
		if p.Bin < 0 {
			f.fallShort(&needs[i], p.Room, value{})
		}
	}
}

// place finds a disk for each need.
func (f *fitting) place(needs []need, disks []candidate, budgets map[string]*int64) []pack.Placement {
	bins := f.bins(disks, budgets)
	allowed := func(class, bin int) bool { return f.obstacle(&needs[class], disks[bin]) == "" }
	placed := make([]pack.Placement, len(needs))
	for _, indexes := range rivals(needs) {
		items := make([]pack.Item, len(indexes))
		for i, at := range indexes {
			class := slices.IndexFunc(needs, func(n need) bool { return n.selector == needs[at].selector })
			items[i] = pack.Item{Size: needs[at].n, Class: class}
		}
		for i, p := range pack.Place(items, bins, allowed) {
			placed[indexes[i]] = p
		}
	}
	return placed
}

// rivals splits needs, by index, into groups that never want the same disk, so
// that the search in one group does not multiply that in another.
func rivals(needs []need) [][]int {
	anyType := slices.ContainsFunc(needs, func(n need) bool { return n.disk.diskType == "" && n.disk.volume == "" })
	var groups [][]int
	index := map[diskSelector]int{}
	for i, n := range needs {
		key := diskSelector{volume: n.disk.volume}
		if key.volume == "" && (!anyType || n.disk.diskType == RootDisk) {
			key.diskType = n.disk.diskType
		}
		if _, known := index[key]; !known {
			index[key], groups = len(groups), append(groups, nil)
		}
		groups[index[key]] = append(groups[index[key]], i)
	}
	return groups
}

// sortedDisks returns the disks that are left, the most preferred first and then the smallest.
func (f *fitting) sortedDisks() []candidate {
	sizes := make([]int64, len(f.offered))
	for i, e := range f.offered {
		sizes[i] = e.resource().size.n
	}
	disks := slices.DeleteFunc(slices.Clone(f.group.ranked), func(c candidate) bool { return f.offered[c.index].isEmpty() })
	slices.SortFunc(disks, func(a, b candidate) int {
		return cmp.Or(f.prefer(a, b), cmp.Compare(sizes[a.index], sizes[b.index]), int(a.index-b.index))
	})
	return disks
}

// sandboxBudgets returns how much of the root disk the sandbox can spare: under
// each role that it names, and under "" in all.
func (f *fitting) sandboxBudgets(sandbox []need) map[string]*int64 {
	if len(sandbox) == 0 {
		return nil
	}
	anyRole := need{selector: selector{name: "disk", revocable: sandbox[0].revocable}}
	all := f.reachable(&anyRole)
	budgets := map[string]*int64{"": &all}
	for i := range sandbox {
		n := &sandbox[i]
		if all = fixed.Sub(all, n.n); n.role == "" {
			continue
		}
		if budgets[n.role] == nil {
			reachable := f.reachable(n)
			budgets[n.role] = &reachable
		}
		*budgets[n.role] = fixed.Sub(*budgets[n.role], n.n)
	}
	return budgets
}

func (f *fitting) bins(disks []candidate, budgets map[string]*int64) []pack.Bin {
	bins := make([]pack.Bin, len(disks))
	for i, c := range disks {
		e, bin := f.offered[c.index], &bins[i]
		switch bin.Size = e.resource().size.n; {
		case e.kind.isShared():
			bin.Whole = pack.Unlimited
		case e.kind.indivisible:
			bin.Whole = e.n
		case e.kind.msg.Disk.GetSource() == nil:
			bin.Budgets = slices.DeleteFunc([]*int64{budgets[""], budgets[e.kind.role]}, func(b *int64) bool { return b == nil })
		}
	}
	return bins
}

func (f *fitting) takeDisk(n *need, c candidate) {
	disk := f.offered[c.index].resource()
	if disk.IsDivisible() {
		disk.size = n.value
	}
	if f.take(n, c, disk.entry().value); n.owner == forTask {
		f.disks = append(f.disks, disk)
	}
}
