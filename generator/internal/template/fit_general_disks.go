package sdk

import (
	"cmp"
	"slices"

	"github.com/allot/allot/internal/fit/disks"
	"github.com/allot/allot/internal/value/fixed"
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
	count := 0
	for count < len(needs) && needs[count].oneDisk {
		count++
	}
	oneDiskNeeds, sandboxNeeds := needs[:count], needs[count:]

	holders := f.sortedDisks()
	placements := f.place(oneDiskNeeds, holders, f.sandboxBudgets(sandboxNeeds))
	for i, placement := range placements {
		if placement.Bin >= 0 {
			f.takeDisk(&oneDiskNeeds[i], holders[placement.Bin])
		}
	}
	f.meetScalars(sandboxNeeds)
	for i, placement := range placements {
		if placement.Bin < 0 {
			f.fallShort(&oneDiskNeeds[i], placement.Room, value{})
			f.shortfalls[len(f.shortfalls)-1].SearchLimit = placement.GaveUp
		}
	}
}

// place finds a disk for each need.
func (f *fitting) place(needs []need, holders []candidate, budgets []sandboxBudget) []disks.Placement {
	bins := f.bins(holders, budgets)
	// The class of a need is the index of the first need with the same selector.
	allowed := func(class, bin int) bool { return f.obstacle(&needs[class], holders[bin]) == "" }
	placements := make([]disks.Placement, len(needs))
	for _, rivals := range groupRivals(needs) {
		items := make([]disks.Item, len(rivals))
		for i, index := range rivals {
			class := 0
			for !needs[class].sameSelector(&needs[index].selector) {
				class++
			}
			items[i] = disks.Item{Size: needs[index].n, Class: class}
		}
		for i, placement := range disks.Place(items, bins, allowed) {
			placements[rivals[i]] = placement
		}
	}
	return placements
}

// groupRivals splits needs, by index, into groups that never want the same disk,
// so that the search in one group does not multiply that in another.
func groupRivals(needs []need) [][]int {
	// A need for a profile alone competes for every type of disk that has a source.
	anyType := slices.ContainsFunc(needs, func(n need) bool { return n.disk.diskType == "" && n.disk.volume == "" })
	var groups [][]int
	positions := map[diskSelector]int{}
	for i := range needs {
		disk := needs[i].disk
		key := diskSelector{volume: disk.volume}
		if disk.volume == "" && (!anyType || disk.diskType == RootDisk) {
			key.diskType = disk.diskType
		}
		position, known := positions[key]
		if !known {
			position = len(groups)
			positions[key] = position
			groups = append(groups, nil)
		}
		groups[position] = append(groups[position], i)
	}
	return groups
}

// sortedDisks returns the disks that are left, the most preferred first and then the smallest.
func (f *fitting) sortedDisks() []candidate {
	sizes := make([]int64, len(f.offered))
	for i, e := range f.offered {
		sizes[i] = e.resource().size.n
	}
	isUsedUp := func(c candidate) bool { return f.offered[c.index].isEmpty() }
	holders := slices.DeleteFunc(slices.Clone(f.group.ranked), isUsedUp)
	slices.SortFunc(holders, func(a, b candidate) int {
		return cmp.Or(f.prefer(a, b), cmp.Compare(sizes[a.index], sizes[b.index]), int(a.index-b.index))
	})
	return holders
}

// A sandboxBudget is how much of the root disk the sandbox can spare, among the
// reservations that one need admits.
type sandboxBudget struct {
	admits need
	spare  int64
}

// sandboxBudgets returns a budget for all of the root disk, and one for each
// role and set of labels that the sandbox names.
func (f *fitting) sandboxBudgets(sandbox []need) []sandboxBudget {
	if len(sandbox) == 0 {
		return nil
	}
	anyReservation := need{selector: selector{name: "disk", revocable: sandbox[0].revocable}}
	budgets := []sandboxBudget{{admits: anyReservation}}
	for _, n := range sandbox {
		if n.role != "" || n.labels != nil {
			budgets = append(budgets, sandboxBudget{admits: n})
		}
	}
	for i := range budgets {
		budget := &budgets[i]
		budget.spare = f.reachable(&budget.admits)
		for j := range sandbox {
			if budget.admits.admitsReservationsOf(&sandbox[j].selector) {
				budget.spare = fixed.Sub(budget.spare, sandbox[j].n)
			}
		}
	}
	return budgets
}

// bins describes the disks to package pack.
func (f *fitting) bins(holders []candidate, budgets []sandboxBudget) []disks.Bin {
	bins := make([]disks.Bin, len(holders))
	for i, c := range holders {
		disk, bin := f.offered[c.index], &bins[i]
		bin.Size = disk.resource().size.n
		switch {
		case disk.kind.isShared():
			bin.Whole = disks.Unlimited
		case disk.kind.indivisible:
			bin.Whole = disk.n
		default:
			for j := range budgets {
				if f.obstacle(&budgets[j].admits, c) == "" {
					bin.Budgets = append(bin.Budgets, &budgets[j].spare)
				}
			}
		}
	}
	return bins
}

func (f *fitting) takeDisk(n *need, c candidate) {
	disk := f.offered[c.index].resource()
	if disk.IsDivisible() {
		disk.size = n.value
	}
	if n.readOnly && disk.kind.mount() != nil {
		// The mode is all that changes, and a valid volume is valid in either mode.
		disk, _ = disk.Edit().ReadOnly().Build()
	}
	f.take(n, c, disk.entry())
	if n.owner == forTask {
		f.disks = append(f.disks, disk)
	}
}
