package mastertest

import (
	"cmp"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
)

// UpdateMaintenanceSchedule replaces the whole schedule, with the effects of
// [Master.ScheduleMaintenance]. An agent's machine has its host name and the ip
// 127.0.0.1, and both have to be given. A machine need not have an agent. One that
// is down has to stay in the schedule.
func (o *Operator) UpdateMaintenanceSchedule(schedule *pb.Schedule) error {
	m := o.master()
	windows := map[machineID]sdk.Unavailability{}
	var listed []machineID
	for _, window := range schedule.GetWindows() {
		ids, err := machineIDsOf(window.GetMachineIds())
		if err != nil {
			return err
		}
		if window.GetUnavailability().GetStart() == nil || window.GetUnavailability().GetDuration().GetNanoseconds() < 0 {
			return badRequestf("the window of %v needs a start, and no negative duration", ids[0])
		}
		for _, id := range ids {
			if _, found := windows[id]; found {
				return badRequestf("%v is in two windows", id)
			}
			windows[id] = sdk.UnavailabilityFromProto(window.GetUnavailability())
		}
		listed = append(listed, ids...)
	}
	planned := m.plannedMachines()
	for _, id := range planned {
		if _, found := windows[id]; !found && m.maintenance[id].down {
			return badRequestf("%v is down, so it has to stay in the schedule", id)
		}
	}

	for _, id := range slices.Concat(planned, listed) {
		m.plan(id, windows[id])
	}
	m.reschedule(func(a *agent) sdk.Unavailability { return windows[machineOfHost(a.hostname)] })
	return nil
}

// StartMaintenance takes down machines that are in the schedule, and their agents, as
// [Master.StartMaintenance] does.
func (o *Operator) StartMaintenance(machines ...*pb.MachineID) error {
	m := o.master()
	ids, err := m.machinesThatAre(false, machines)
	if err != nil {
		return err
	}
	for _, id := range ids {
		m.maintenance[id].down = true
	}
	for _, a := range m.agentsOn(ids) {
		if a.state != AgentGone && a.replacedBy == "" {
			m.takeDown(a)
		}
	}
	return nil
}

// StopMaintenance takes machines that are down out of the schedule, as
// [Master.StopMaintenance] does.
func (o *Operator) StopMaintenance(machines ...*pb.MachineID) error {
	m := o.master()
	ids, err := m.machinesThatAre(true, machines)
	if err != nil {
		return err
	}
	for _, a := range m.agentsOn(ids) {
		m.bringUp(a)
	}
	for _, id := range ids {
		delete(m.maintenance, id)
	}
	return nil
}

// MaintenanceSchedule returns the schedule, with one window for each span of time.
func (o *Operator) MaintenanceSchedule() *pb.Schedule {
	m := o.master()
	schedule := &pb.Schedule{}
	windows := map[[2]int64]*pb.Window{}
	for _, id := range m.plannedMachines() {
		span := m.maintenance[id].window
		key := [2]int64{span.Start.UnixNano(), span.End.UnixNano()}
		if windows[key] == nil {
			windows[key] = &pb.Window{Unavailability: span.Proto()}
			schedule.Windows = append(schedule.Windows, windows[key])
		}
		windows[key].MachineIds = append(windows[key].MachineIds, id.message())
	}
	return schedule
}

// MaintenanceStatus returns the machines that are down, and those that are scheduled
// with each framework's latest answer to an inverse offer.
func (o *Operator) MaintenanceStatus() *pb.ClusterStatus {
	m := o.master()
	answers := map[machineID][]*pb.InverseOfferStatus{}
	for _, a := range m.scheduled {
		id := machineOfHost(a.hostname)
		for _, n := range a.notices {
			if n.answer != nil {
				answers[id] = append(answers[id], proto.CloneOf(n.answer))
			}
		}
	}
	status := &pb.ClusterStatus{}
	for _, id := range m.plannedMachines() {
		if m.maintenance[id].down {
			status.DownMachines = append(status.DownMachines, id.message())
			continue
		}
		draining := &pb.ClusterStatus_DrainingMachine{Id: id.message(), Statuses: answers[id]}
		status.DrainingMachines = append(status.DrainingMachines, draining)
	}
	return status
}

func (m *Master) plannedMachines() []machineID {
	return slices.SortedFunc(maps.Keys(m.maintenance), func(a, b machineID) int {
		return cmp.Compare(m.maintenance[a].serial, m.maintenance[b].serial)
	})
}

func (m *Master) agentsOn(ids []machineID) []*agent {
	named := map[machineID]bool{}
	for _, id := range ids {
		named[id] = true
	}
	return slices.DeleteFunc(m.agentsByAge(), func(a *agent) bool { return !named[machineOfHost(a.hostname)] })
}

// machinesThatAre checks that machines are in the schedule, and are down or are not.
func (m *Master) machinesThatAre(down bool, machines []*pb.MachineID) ([]machineID, error) {
	ids, err := machineIDsOf(machines)
	if err != nil {
		return nil, err
	}
	for _, id := range ids {
		switch plan := m.maintenance[id]; {
		case plan == nil:
			return nil, badRequestf("%v is not in the maintenance schedule", id)
		case plan.down && !down:
			return nil, badRequestf("%v is down already", id)
		case !plan.down && down:
			return nil, badRequestf("%v is not down", id)
		}
	}
	return ids, nil
}

// machineIDsOf checks a list of machines, which may not be empty or name one twice.
func machineIDsOf(machines []*pb.MachineID) ([]machineID, error) {
	if len(machines) == 0 {
		return nil, badRequestf("no machine is named")
	}
	var ids []machineID
	seen := map[machineID]bool{}
	for _, machine := range machines {
		id := machineID{strings.ToLower(machine.GetHostname()), machine.GetIp()}
		_, err := netip.ParseAddr(id.ip)
		switch {
		case id == machineID{}:
			return nil, badRequestf("a machine has neither a hostname nor an ip")
		case id.ip != "" && err != nil:
			return nil, badRequestf("%.80q is not an ip", id.ip)
		case seen[id]:
			return nil, badRequestf("%v is named twice", id)
		}
		seen[id] = true
		ids = append(ids, id)
	}
	return ids, nil
}

func (id machineID) message() *pb.MachineID {
	message := &pb.MachineID{}
	if id.hostname != "" {
		message.Hostname = &id.hostname
	}
	if id.ip != "" {
		message.Ip = &id.ip
	}
	return message
}
