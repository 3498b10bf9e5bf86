package cluster

import (
	"encoding/json"
	"fmt"
	"maps"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	roles "github.com/allot/allot/internal/value/role"
)

// A ReservationList is what is reserved in a cluster. Its JSON is the output of "allot reserved --json".
type ReservationList struct {
	// Reservations is sorted by hostname and role. Each volume follows the reservation that it is a part of.
	Reservations []Reservation `json:"reservations"`
	// Gaps has those of the cluster that bear on the answer, and Warnings has the cluster's.
	Gaps     []Gap    `json:"gaps"`
	Warnings []string `json:"warnings"`
}

// A Reservation is all on one agent that has the same role, principal and labels, or one volume of that.
type Reservation struct {
	AgentID  string `json:"agent_id"`
	Hostname string `json:"hostname"`
	// Role, Principal and Labels are those of the last reservation, if it refines others.
	Role      string            `json:"role"`
	Principal string            `json:"principal"`
	Labels    map[string]string `json:"labels"`
	// Type is "static", "dynamic", or "unknown" if the dumps give only amounts.
	Type string `json:"type"`
	// Volume is the ID of a volume, and is empty for a whole reservation.
	Volume string `json:"volume,omitempty"`

	Resources sdk.Resources `json:"-"`
	// Amounts is the sum of the Resources, and Used is the part that is known to be used.
	Amounts sdk.ResourceQuantities `json:"amounts"`
	Used    sdk.ResourceQuantities `json:"used"`
	Use     Use                    `json:"use"`
	// Tasks has the IDs of the tasks and executors that are known to use it.
	Tasks []string `json:"tasks"`

	// Free has the operations that would free it, and is empty unless it is [Idle]. For a
	// volume that is DESTROY, which deletes its data. For a dynamic reservation it is
	// UNRESERVE, which must follow those of its volumes. [sdk.Checker] has passed them.
	Free []*pb.Offer_Operation `json:"-"`
	// Calls has each of those as the JSON of a call of the operator API.
	Calls []json.RawMessage `json:"calls"`
}

// A Use says whether anything uses a reservation.
type Use string

// The uses. What is only on offer is idle.
const (
	InUse     Use = "used"    // A task or an executor holds some of it.
	Idle      Use = "idle"    // Nothing holds any of it.
	MaybeUsed Use = "unknown" // The dumps leave it open.
)

// Reserved lists each reservation and volume, and whether anything uses it.
func (c *Cluster) Reserved() (*ReservationList, error) {
	list := &ReservationList{
		Reservations: []Reservation{}, Gaps: c.GapsAbout(TopicUse, TopicReservations, TopicDisks), Warnings: append([]string{}, c.Warnings...),
	}
	for i := range c.Agents {
		agent := &c.Agents[i]
		groups := byReservation(agent.Total)
		if len(groups) == 0 {
			continue
		}
		users := agent.reservationUsers()
		for _, key := range sortedKeys(groups) {
			rows := agent.reservationRows(key, groups[key], users)
			if err := agent.addFreeing(rows); err != nil {
				return nil, fmt.Errorf("agent %.80s: %w", agent.Name(), err)
			}
			list.Reservations = append(list.Reservations, rows...)
		}
	}
	return list, nil
}

// Calls returns the calls of all of the list, in an order in which they can be sent.
func (l *ReservationList) Calls() []json.RawMessage {
	var destroying, unreserving []json.RawMessage
	for _, row := range l.Reservations {
		if row.Volume != "" {
			destroying = append(destroying, row.Calls...)
		} else {
			unreserving = append(unreserving, row.Calls...)
		}
	}
	return append(destroying, unreserving...)
}

// byReservation groups what is reserved under keys that sort by role.
func byReservation(resources sdk.Resources) map[string]sdk.Resources {
	lists := map[string][]sdk.Resource{}
	for resource := range resources.Reserved().All() {
		key := reservationKey(resource)
		lists[key] = append(lists[key], resource)
	}
	groups := make(map[string]sdk.Resources, len(lists))
	for key, list := range lists {
		groups[key] = sdk.Of(list...)
	}
	return groups
}

func reservationKey(resource sdk.Resource) string {
	// Labels are equal in any order, and fmt prints a map sorted.
	return fmt.Sprintf("%s %t %q %q %d", resource.ReservationRole(), resource.IsDynamicallyReserved(), resource.Principal(), resource.Labels(), len(resource.Reservations()))
}

// reservationUsers is who uses the reservations and the volumes of one agent. A volume
// goes by its reservation's key and its ID, and a whole reservation by its key and "".
type reservationUsers struct {
	used    map[[2]string]*sum
	tasks   map[[2]string][]string
	inDoubt map[[2]string]bool
	// isFlat says that the dumps do not say which reservations are used, and flatUse has the sum of each role.
	isFlat  bool
	flatUse map[string]sdk.ResourceQuantities
}

func (a *Agent) reservationUsers() *reservationUsers {
	users := &reservationUsers{
		used: map[[2]string]*sum{}, tasks: map[[2]string][]string{}, inDoubt: map[[2]string]bool{},
		isFlat: a.ReservationsInUseUnknown, flatUse: map[string]sdk.ResourceQuantities{},
	}
	for resource := range a.InDoubt.Reserved().All() {
		key := reservationKey(resource)
		users.inDoubt[[2]string{key, ""}], users.inDoubt[[2]string{key, resource.VolumeID()}] = true, true
	}
	if users.isFlat {
		users.flatUse[""] = a.InDoubt.ScalarQuantities()
	}
	certain := *a
	certain.Unattributed = a.Unattributed.Sub(a.InDoubt)
	for holder := range certain.users() {
		if users.isFlat {
			users.flatUse[holder.Role] = users.flatUse[holder.Role].Add(holder.Resources.ScalarQuantities())
			// A port is in just one reservation, so there is no doubt about that.
			holder.Resources = membersOf(holder.Resources)
		}
		for resource := range holder.Resources.Unallocate().Reserved().All() {
			key := reservationKey(resource)
			users.add([2]string{key, ""}, holder.ID, resource)
			if resource.IsPersistentVolume() {
				users.add([2]string{key, resource.VolumeID()}, holder.ID, resource)
			}
		}
	}
	return users
}

func (u *reservationUsers) add(key [2]string, id string, resource sdk.Resource) {
	if u.used[key] == nil {
		u.used[key] = &sum{}
	}
	u.used[key].add(sdk.Of(resource))
	if ids := u.tasks[key]; id != "" && (len(ids) == 0 || ids[len(ids)-1] != id) {
		u.tasks[key] = append(ids, id)
	}
}

// mayUse reports whether a flat dump leaves open that some role uses a reservation.
func (u *reservationUsers) mayUse(row *Reservation) bool {
	for role, used := range u.flatUse {
		isAllowed := role == "" || row.Role == HiddenRole || roles.Within(role, row.Role)
		if isAllowed && !used.Sub(row.Amounts).Equal(used) {
			return true
		}
	}
	return false
}

// reservationRows returns the row of one reservation, and then those of its volumes.
func (a *Agent) reservationRows(key string, reserved sdk.Resources, users *reservationUsers) []Reservation {
	whole := Reservation{AgentID: a.ID, Hostname: a.Name(), Type: "static", Labels: map[string]string{}, Resources: reserved, Calls: []json.RawMessage{}}
	for resource := range reserved.All() {
		whole.Role, whole.Principal = resource.ReservationRole(), resource.Principal()
		maps.Copy(whole.Labels, resource.Labels())
		if resource.IsDynamicallyReserved() {
			whole.Type = "dynamic"
		}
	}
	if a.DetailsUnknown || whole.Role == HiddenRole {
		whole.Type = "unknown"
	}
	rows := []Reservation{whole}
	for volume := range reserved.PersistentVolumes().All() {
		row := whole
		row.Volume, row.Resources, row.Labels = volume.VolumeID(), sdk.Of(volume), maps.Clone(whole.Labels)
		rows = append(rows, row)
	}
	for i := range rows {
		row := &rows[i]
		at := [2]string{key, row.Volume}
		row.Amounts, row.Tasks = Count(row.Resources), append([]string{}, users.tasks[at]...)
		// A shared volume is always free, so it is never in doubt by itself.
		isSharedInDoubt := !a.InDoubt.IsEmpty() && !row.Resources.Shared().IsEmpty()
		switch {
		case users.used[at] != nil:
			row.Use, row.Used = InUse, Count(users.used[at].total())
		case a.UseUnknown, users.inDoubt[at], isSharedInDoubt, users.mayUse(row):
			row.Use = MaybeUsed
		default:
			row.Use = Idle
		}
	}
	return rows
}
