package bench

// Awkward inputs of any size. Each is timed at its usual size and at ten times that, which
// should take at most 15 times as long and as much memory.

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	sdk "github.com/allot/allot/sdk/v1"
	clusters "github.com/allot/allot/sdk/v1/cluster"
	"github.com/allot/allot/sdk/v1/placement"
)

// An awkwardShape makes an input of some size, and returns the job to time.
type awkwardShape struct {
	name    string
	size    int
	prepare func(b *testing.B, size int) (job func())
}

func BenchmarkShapes(b *testing.B) {
	for _, shape := range []awkwardShape{
		{"too-many-gangs", 500, placing(tooManyGangs)},
		{"gangs-one-a-host", 500, placing(gangsOneAHost)},
		{"gangs-past-a-rack", 500, placing(gangsPastARack)},
		{"mixed-gangs", 100, placing(mixedGangs)},
		{"pinned", 500, placing(pinnedTasks)},
		{"own-names", 500, placing(ownNames)},
		{"scattered-ports", 100, placing(scatteredPorts)},
		{"reservations", 500, placing(manyReservations)},
		{"even-zones", 500, placing(evenZones)},
		{"gangs-in-zones", 500, placing(gangsInZones)},
		{"one-port", 500, placing(onePort)},
		{"own-volumes", 500, placing(ownVolumes)},
		{"many-frameworks", 500, manyFrameworks},
		{"many-roles", 300, manyRoles},
		{"port-a-task", 300, portATask},
	} {
		for _, times := range []int{1, 10} {
			b.Run(fmt.Sprintf("%s/x%d", shape.name, times), func(b *testing.B) {
				job := shape.prepare(b, times*shape.size)
				b.ReportAllocs()
				for b.Loop() {
					job()
				}
			})
		}
	}
}

// A problemBuilder puts a placement problem together.
type problemBuilder struct {
	placement.Problem
	random *rand.Rand
}

func placing(build func(p *problemBuilder, size int)) func(*testing.B, int) func() {
	return func(b *testing.B, size int) func() {
		p := &problemBuilder{random: rand.New(rand.NewPCG(1, 1))}
		build(p, size)
		return func() { b.ReportMetric(float64(len(checked(placement.Place(p.Problem))(b).Placed)), "placed") }
	}
}

// addAgent adds an offer from the host "h0", "h1" and so on.
func (p *problemBuilder) addAgent(resources string, attributes ...sdk.Attribute) {
	host := fmt.Sprint("h", len(p.Offers))
	info := sdk.OfferInfo{ID: host, FrameworkID: "framework", AgentID: host, Hostname: host, Role: "web"}
	info.Attributes = sdk.NewAttributes(attributes...)
	p.Offers = append(p.Offers, info.MustOffer(sdk.MustParse(resources)))
}

// addRacks adds agents in racks of 20, and in three zones.
func (p *problemBuilder) addRacks(agents int) {
	for i := range agents {
		rack, zone := fmt.Sprint("r", i/20), fmt.Sprint("z", 3*i/agents)
		p.addAgent("cpus:32; mem:131072; ports:[31000-32000]", sdk.TextAttribute("rack", rack), sdk.TextAttribute("zone", zone))
	}
}

// addApp adds the tasks of a new app. The gang may be empty.
func (p *problemBuilder) addApp(count int, request, constraints, gang string) {
	task := placement.Task{
		ID:          fmt.Sprint("t", len(p.Waiting)),
		Command:     "run",
		Request:     sdk.MustParseRequest(request),
		Constraints: placement.MustParseConstraints(constraints),
		Gang:        gang,
	}
	p.Waiting = append(p.Waiting, task.Times(count)...)
}

// usualRequest returns one of 16 sizes of task.
func (p *problemBuilder) usualRequest() string {
	return fmt.Sprintf("cpus:%d; mem:%dGi", 1<<p.random.IntN(4), []int{1, 2, 8, 16}[p.random.IntN(4)])
}

func tooManyGangs(p *problemBuilder, agents int) {
	p.addRacks(agents)
	for i := range 4 * agents {
		p.addApp(4, p.usualRequest(), "", fmt.Sprint("g", i))
	}
}

func gangsOneAHost(p *problemBuilder, agents int) {
	p.addRacks(agents)
	for i := range 2 * agents {
		p.addApp(8, p.usualRequest(), "rack:CLUSTER, hostname:UNIQUE", fmt.Sprint("g", i))
	}
}

// gangsPastARack has gangs that each need one host more than a rack has.
func gangsPastARack(p *problemBuilder, agents int) {
	p.addRacks(agents)
	for i := range agents / 10 {
		p.addApp(21, fmt.Sprint("cpus:1; mem:", 100+i), "rack:CLUSTER, hostname:UNIQUE", fmt.Sprint("g", i))
	}
}

// mixedGangs has gangs that a rack has enough cpus for, but cannot divide among its hosts.
func mixedGangs(p *problemBuilder, agents int) {
	p.addRacks(agents)
	for i := range agents / 10 {
		for _, part := range []struct{ cpus, count int }{{17, 12}, {16, 10}, {9, 14}, {7, 20}} {
			p.addApp(part.count, fmt.Sprintf("cpus:%d; mem:%d", part.cpus, 100+i), "rack:CLUSTER", fmt.Sprint("g", i))
		}
	}
}

func pinnedTasks(p *problemBuilder, agents int) {
	p.addRacks(agents)
	for i := range agents {
		p.addApp(1, p.usualRequest(), fmt.Sprint("hostname:IS:h", i), "")
	}
}

// ownNames gives each agent a resource that no other has, and a task that needs it.
func ownNames(p *problemBuilder, agents int) {
	for i := range agents {
		p.addAgent(fmt.Sprintf("cpus:8; x%d:1", i))
		p.addApp(1, fmt.Sprintf("cpus:1; x%d:1", i), "", "")
	}
}

// oddPorts returns the first so many odd numbers, as ranges.
func oddPorts(count int) string {
	spans := make([]string, count)
	for i := range spans {
		spans[i] = fmt.Sprintf("%d-%d", 2*i+1, 2*i+1)
	}
	return "[" + strings.Join(spans, ",") + "]"
}

func scatteredPorts(p *problemBuilder, size int) {
	p.addAgent("cpus:100000; ports:" + oddPorts(10*size))
	p.addApp(5*size, "cpus:0.001; ports:1", "", "")
}

func manyReservations(p *problemBuilder, count int) {
	resources := make([]string, count)
	for i := range resources {
		resources[i] = fmt.Sprintf("cpus(reservations: [(DYNAMIC,web,p%d)]):1", i)
	}
	p.addAgent(strings.Join(resources, ";"))
	p.addApp(count, "cpus:1", "", "")
}

// evenZones has apps that spread over the zones, and some that want more zones than there are.
func evenZones(p *problemBuilder, agents int) {
	p.addRacks(agents)
	for i := range agents {
		p.addApp(6, p.usualRequest(), []string{"zone:GROUP_BY, hostname:UNIQUE", "zone:MAX_PER:1"}[i%2], "")
	}
}

func gangsInZones(p *problemBuilder, agents int) {
	p.addRacks(agents)
	for i := range 2 * agents {
		p.addApp(8, p.usualRequest(), "zone:CLUSTER, hostname:UNIQUE", fmt.Sprint("g", i))
	}
}

// onePort has more apps that want the same port than there are hosts for.
func onePort(p *problemBuilder, agents int) {
	p.addRacks(agents)
	for range agents {
		p.addApp(2, "cpus:1; ports:[31080-31080]", "rack:MAX_PER:1", "")
	}
}

// ownVolumes gives each agent a volume, and a task that names it.
func ownVolumes(p *problemBuilder, agents int) {
	for i := range agents {
		p.addAgent(fmt.Sprintf("cpus:8; disk(web)[v%d:data]:64", i))
		p.addApp(1, fmt.Sprintf("cpus:1; disk(volume: v%d)", i), "", "")
	}
}

type jsonObject = map[string]any

// stateOf returns a master's /state with agents that are alike, and one framework, "f0".
func stateOf(b *testing.B, agents int, total, used jsonObject, roles []string, tasks []jsonObject) []byte {
	list := make([]jsonObject, agents)
	for i := range list {
		list[i] = jsonObject{
			"id": fmt.Sprint("S", i), "hostname": fmt.Sprint("h", i), "active": true,
			"resources": total, "unreserved_resources": total, "reserved_resources": jsonObject{}, "used_resources": used,
		}
	}
	framework := jsonObject{"id": "F0", "name": "f0", "active": true, "roles": roles, "capabilities": []string{"MULTI_ROLE"}, "tasks": tasks}
	return checked(json.Marshal(jsonObject{"slaves": list, "frameworks": []jsonObject{framework}}))(b)
}

func manyFrameworks(b *testing.B, agents int) func() {
	random := rand.New(rand.NewPCG(1, 1))
	state := stateOf(b, agents, jsonObject{"cpus": 32, "mem": 131072, "ports": "[31000-32000]"}, jsonObject{}, []string{"r0"}, []jsonObject{})
	c := checked(clusters.Read(state))(b)
	var scenario clusters.Scenario
	for i := range agents / 10 {
		task := sdk.MustParseRequest(fmt.Sprintf("cpus:%d; mem:%d", 1+random.IntN(8), 1000+random.IntN(29000)))
		name := fmt.Sprint("w", i)
		scenario.Workloads = append(scenario.Workloads, clusters.Workload{Framework: name, Role: name, Task: task, Endless: true})
	}
	return func() { checked(c.Simulate(b.Context(), scenario))(b) }
}

func manyRoles(b *testing.B, agents int) func() {
	state := stateOf(b, agents, jsonObject{"cpus": 64, "mem": 262144}, jsonObject{}, numbered("r%d", agents/5), []jsonObject{})
	return func() { checked(checked(clusters.Read(state))(b).Why("f0"))(b) }
}

// portATask has one agent, on which each task holds a port that touches no other's.
func portATask(b *testing.B, count int) func() {
	tasks := make([]jsonObject, count)
	for i := range tasks {
		tasks[i] = jsonObject{
			"id": fmt.Sprint("t", i), "name": "t", "slave_id": "S0", "state": "TASK_RUNNING", "role": "r0",
			"resources": jsonObject{"cpus": 0.5, "ports": fmt.Sprintf("[%d-%d]", 2*i+1, 2*i+1)},
		}
	}
	total, used := jsonObject{"cpus": count, "ports": "[1-200000]"}, jsonObject{"cpus": count / 2, "ports": oddPorts(count)}
	state := stateOf(b, 1, total, used, []string{"r0"}, tasks)
	query := clusters.Query{Task: sdk.MustParseRequest("cpus:1")}
	return func() { checked(checked(clusters.Read(state))(b).Capacity(query))(b) }
}
