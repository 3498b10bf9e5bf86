package cluster

import (
	"slices"
	"strings"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/wire/jsondoc"
)

// A machine is what maintenance is planned for. Its hostname is in lower case.
type machine struct{ hostname, ip string }

func machineOf(v jsondoc.Value) machine {
	o := v.Object()
	return machine{hostname: strings.ToLower(textOf(o.Get("hostname"))), ip: textOf(o.Get("ip"))}
}

// isMachine reports whether o names a machine, and says nothing else.
func isMachine(o jsondoc.Object) bool {
	isOther := func(member jsondoc.Member) bool { return member.Key != "hostname" && member.Key != "ip" }
	return len(o.Members) > 0 && !slices.ContainsFunc(o.Members, isOther)
}

// A windowRecord is one machine's place in the maintenance schedule.
type windowRecord struct {
	machine
	window sdk.Unavailability
}

// schedule reads the windows of /maintenance/schedule.
func (r *reader) schedule(windows jsondoc.Value) Kind {
	r.says |= saysMaintenance
	r.windows = windowsIn(windows)
	return Schedule
}

func windowsIn(windows jsondoc.Value) []windowRecord {
	var records []windowRecord
	for item := range windows.Items() {
		o := item.Object()
		if !o.Has("unavailability") {
			item.Expected(`a window with an "unavailability"`)
		}
		window := windowOf(o.Get("unavailability"))
		for id := range o.Get("machine_ids").Items() {
			records = append(records, windowRecord{machineOf(id), window})
		}
	}
	return records
}

func windowOf(v jsondoc.Value) sdk.Unavailability {
	var message pb.Unavailability
	decode(v, &message)
	return sdk.UnavailabilityFromProto(&message)
}

// maintenanceStatus reads /maintenance/status.
func (r *reader) maintenanceStatus(o jsondoc.Object) Kind {
	for item := range o.Get("draining_machines").Items() {
		r.draining = append(r.draining, machineOf(item.Get("id")))
	}
	for item := range o.Get("down_machines").Items() {
		r.down = append(r.down, machineOf(item))
	}
	return MaintenanceStatus
}

// applyMaintenance tells the agents of a combined dump what is planned for their machines.
func (d *Dump) applyMaintenance() {
	if !d.says.has(saysMaintenance) {
		d.takeWindowsFromOffers()
	}
	if len(d.agents) == 0 || len(d.windows)+len(d.draining)+len(d.down)+len(d.changes.machines) == 0 {
		return
	}
	agentsOn := d.machineIndex()
	for _, record := range d.windows {
		for _, agent := range agentsOn(record.machine, true) {
			agent.window = record.window
		}
	}
	for _, id := range d.draining {
		for _, agent := range agentsOn(id, !d.says.has(saysMaintenance)) {
			agent.scheduled = true
		}
	}
	isDown := map[*agentRecord]bool{}
	for _, id := range d.down {
		// A machine that is down has no agent, unless the dumps are of different moments.
		for _, agent := range agentsOn(id, false) {
			isDown[agent] = true
		}
	}
	for _, change := range d.changes.machines {
		for _, agent := range agentsOn(change.machine, change.down) {
			isDown[agent] = change.down
			if !change.down {
				agent.window, agent.scheduled = sdk.Unavailability{}, false
			}
		}
	}
	for agent, down := range isDown {
		if down {
			agent.state = Down
		}
	}
}

// takeWindowsFromOffers makes up for a missing schedule. An offer in a reply to
// GET_STATE carries its agent's window.
func (d *Dump) takeWindowsFromOffers() {
	offered := map[string]sdk.Unavailability{}
	for _, holder := range d.holders {
		if !holder.window.IsZero() {
			offered[holder.agent] = holder.window
		}
	}
	for _, agent := range d.agents {
		agent.window = offered[agent.id]
	}
}

// machineIndex returns a function that finds the agents on a machine, and may warn if
// there are none. As in Mesos, both the hostname and the address must match.
func (d *Dump) machineIndex() func(id machine, warn bool) []*agentRecord {
	index := map[machine][]*agentRecord{}
	addressOf := map[string]string{}
	for _, agent := range d.agents {
		id := machine{strings.ToLower(agent.hostname), addressIn(agent.pid)}
		index[id] = append(index[id], agent)
		addressOf[id.hostname] = id.ip
	}
	return func(id machine, warn bool) []*agentRecord {
		isWhole := id.hostname != "" && id.ip != ""
		var agents []*agentRecord
		if isWhole {
			// Without a pid, an agent's address is not known, and its hostname decides.
			agents = slices.Concat(index[id], index[machine{hostname: id.hostname}])
		}
		name := strings.TrimSpace(id.hostname + " " + id.ip)
		switch {
		case len(agents) > 0 || !warn:
		case !isWhole:
			d.warnings.add("Mesos will match no agent to the machine %.80q, since maintenance needs both its hostname and its ip", name)
		case addressOf[id.hostname] != "":
			d.warnings.add("Mesos will match no agent to the machine %.80q, since the agent of that hostname has the ip %.80s", name, addressOf[id.hostname])
		default:
			d.warnings.add("maintenance is planned for the machine %.80q, which has no agent", name)
		}
		return agents
	}
}

// addressIn returns the IP address in the likes of "slave(1)@10.0.0.7:5051".
func addressIn(pid string) string {
	_, address, _ := strings.Cut(pid, "@")
	return address[:max(strings.LastIndexByte(address, ':'), 0)]
}
