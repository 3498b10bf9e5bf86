package cluster

import (
	"fmt"
	"math"
	"slices"
	"strings"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/allocator"
)

// A QuotaRoom is how many tasks one rule of quota leaves room for.
type QuotaRoom struct {
	// Rule is [allocator.Limit] for a limit of the role or of one above it, and
	// [allocator.Headroom] for the guarantees of other roles.
	Rule allocator.Rule `json:"rule"`
	// Roles are those whose quota it is.
	Roles []string `json:"roles"`
	// Count is the most tasks that it allows, which may be more than fit.
	Count int `json:"count"`
	// Enforced is false for the limit of a role above the tasks' own, to which
	// Mesos does not hold them. [allocator.Options.NestedQuota] does.
	Enforced bool `json:"enforced"`
	// Text says all that in a sentence.
	Text string `json:"text"`
}

// quotaRooms works out the room as if no offer were outstanding. reservedTaken is
// what the tasks take from reservations, which count as consumed already.
func (c *Cluster) quotaRooms(d *demand, reservedTaken sdk.ResourceQuantities) ([]QuotaRoom, error) {
	rooms := []QuotaRoom{}
	if len(c.quotaConfigs()) == 0 {
		return rooms, nil
	}
	a, err := c.allocatorWithoutOffers(c.Options)
	if err != nil {
		return nil, err
	}
	need := quotaCharge(d.task)
	for name := range lineage(d.role) {
		status, err := a.Role(name)
		if err != nil {
			return nil, err
		}
		left := status.Limits.Sub(status.Consumed)
		count, bound := tasksWithin(need, reservedTaken, left.Thousandths)
		if !bound {
			continue
		}
		room := QuotaRoom{Rule: allocator.Limit, Roles: []string{name}, Count: count, Enforced: name == d.role || c.Options.NestedQuota}
		room.Text = fmt.Sprintf("the limits of %s leave %v, which allows %s", name, left, counted(count, "task"))
		if !room.Enforced {
			room.Text += fmt.Sprintf(", but Mesos does not hold %s to them", d.role)
		}
		rooms = append(rooms, room)
	}
	if room, bound := c.headroomRoom(a, d.role, need, reservedTaken); bound {
		rooms = append(rooms, room)
	}
	return rooms, nil
}

// headroomRoom returns the room that the unmet guarantees of other roles leave.
func (c *Cluster) headroomRoom(a *allocator.Allocator, role string, need, reservedTaken sdk.ResourceQuantities) (QuotaRoom, bool) {
	room := QuotaRoom{Rule: allocator.Headroom, Enforced: true}
	top, _, _ := strings.Cut(role, "/")
	var unmet, owed sdk.ResourceQuantities
	for _, status := range a.Roles() {
		lacking := status.Unmet
		switch {
		case isNested(status.Role):
		case status.Role == role || status.Role == top && c.Options.NestedQuota:
			owed = lacking
		case sharesName(lacking, need):
			unmet = unmet.Add(lacking)
			room.Roles = append(room.Roles, status.Role)
		}
	}
	spare := a.Headroom().Free.Sub(unmet)
	var bound bool
	room.Count, bound = tasksWithin(need, reservedTaken, func(name string) (int64, bool) {
		// A role gets its own guarantee whatever others lack.
		return max(spare.Thousandths(name), owed.Thousandths(name)), unmet.Thousandths(name) > 0
	})
	room.Text = fmt.Sprintf("%v is held back for the guarantees of %s, which allows %s", unmet, someOf(room.Roles), counted(room.Count, "task"))
	return room, bound
}

// quotaCharge returns what quota counts of a task, which is nothing revocable.
func quotaCharge(task sdk.Request) sdk.ResourceQuantities {
	needs := slices.DeleteFunc(task.Needs(), func(n sdk.Need) bool { return n.Revocable || n.Amount == 0 || n.Name == "ports" })
	// Some of the needs of a request make a valid one.
	charged, _ := sdk.NewRequest(needs...)
	return charged.Quantities()
}

// tasksWithin returns how many tasks some room allows, and whether it bounds any of their needs.
func tasksWithin(need, reservedTaken sdk.ResourceQuantities, room func(name string) (thousandths int64, bound bool)) (int, bool) {
	count := int64(math.MaxInt)
	for name := range need.All() {
		if left, bound := room(name); bound {
			count = min(count, (left+reservedTaken.Thousandths(name))/need.Thousandths(name))
		}
	}
	return int(count), count < math.MaxInt
}

func sharesName(a, b sdk.ResourceQuantities) bool { return !a.Sub(b).Equal(a) }

// someOf lists a few names, and counts the rest.
func someOf(names []string) string {
	const mostListed = 4
	if len(names) > mostListed {
		names = append(slices.Clone(names[:mostListed-1]), fmt.Sprintf("%d others", len(names)-mostListed+1))
	}
	return joined(names, "and")
}
