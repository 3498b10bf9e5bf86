package sdktest

import (
	"fmt"

	"pgregory.net/rapid"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/internal/value/role"
)

// Region is the region of every plausible agent. An allocator or a master that is
// to offer them has to be told that it is in this region too.
const Region = "region-1"

// An Agent is a machine that [PlausibleAgent] or [PlausibleCluster] has drawn.
type Agent struct {
	// ID is the value of the agent's id, such as "agent-1".
	ID string
	// Hostname is its host name, such as "agent-1.example".
	Hostname string
	// Resources is all that it has, as its --resources flag could give it.
	Resources sdk.Resources
	// Attributes has a "rack" such as "r1", and a "generation" from 1 to 4. An
	// agent with gpus also has a "model".
	Attributes sdk.Attributes
	// Domain has [Region], and one of the zones "a", "b" and "c". A rack lies in one zone.
	Domain sdk.Domain
}

// Info returns a as the message with which it would register.
func (a Agent) Info() *sdk.AgentInfo {
	return &sdk.AgentInfo{
		Id:         &sdk.AgentID{Value: &a.ID},
		Hostname:   &a.Hostname,
		Resources:  a.Resources.Proto(),
		Attributes: a.Attributes.Proto(),
		Domain:     a.Domain.Proto(),
	}
}

// A machine is a size of server that data centres and clouds have.
type machine struct {
	cpus, gigabytes, gpus int
	model                 string
}

// machines begins with the simplest, since rapid shrinks toward the first.
var machines = []machine{
	{cpus: 8, gigabytes: 32},
	{cpus: 16, gigabytes: 64},
	{cpus: 32, gigabytes: 128},
	{cpus: 4, gigabytes: 16},
	{cpus: 16, gigabytes: 128},
	{cpus: 64, gigabytes: 256},
	{cpus: 32, gigabytes: 256, gpus: 4, model: "T4"},
	{cpus: 96, gigabytes: 768, gpus: 8, model: "V100"},
}

var zones = []string{"a", "b", "c"}

// PlausibleAgent draws an agent like those of a real cluster: 4 to 96 cpus with
// memory to match, a root disk, and the ports from 31000 to 32000. Some have gpus
// or MOUNT disks. If roles are given, some have a quarter of their cpus, memory
// and root disk reserved for one of them.
func PlausibleAgent(roles ...string) *rapid.Generator[Agent] {
	return rapid.Custom(func(t *rapid.T) Agent {
		checkRoles(t, roles...)
		return drawAgent(t, rapid.IntRange(1, 1000).Draw(t, "agent"), roles)
	})
}

// PlausibleCluster draws from minAgents to maxAgents agents as [PlausibleAgent]
// does. Their ids count up from "agent-1", and they share six racks in three zones.
func PlausibleCluster(minAgents, maxAgents int, roles ...string) *rapid.Generator[[]Agent] {
	return rapid.Custom(func(t *rapid.T) []Agent {
		checkRoles(t, roles...)
		if minAgents < 0 || minAgents > maxAgents {
			t.Fatalf("sdktest cannot draw from %d to %d agents", minAgents, maxAgents)
		}
		agents := make([]Agent, rapid.IntRange(minAgents, maxAgents).Draw(t, "agents"))
		for i := range agents {
			agents[i] = drawAgent(t, i+1, roles)
		}
		return agents
	})
}

func checkRoles(t *rapid.T, names ...string) {
	for _, name := range names {
		if err := role.Validate(name); err != nil {
			t.Fatalf("sdktest: %v", err)
		}
	}
}

func drawAgent(t *rapid.T, number int, roles []string) Agent {
	server := pick(t, "machine", machines...)
	rack := pick(t, "rack", 1, 2, 3, 4, 5, 6)
	attributes := fmt.Sprintf("rack:r%d;generation:%d", rack, pick(t, "generation", 1, 2, 3, 4))
	if server.model != "" {
		attributes += ";model:" + server.model
	}
	id := fmt.Sprint("agent-", number)
	return Agent{
		ID:         id,
		Hostname:   id + ".example",
		Resources:  drawAgentResources(t, server, roles),
		Attributes: sdk.MustParseAttributes(attributes),
		Domain:     sdk.Domain{Region: Region, Zone: zones[(rack-1)%len(zones)]},
	}
}

func drawAgentResources(t *rapid.T, server machine, roles []string) sdk.Resources {
	reservedFor := role.Any
	if len(roles) > 0 && sometimes(t, "reserved") {
		reservedFor = pick(t, "role", roles...)
	}
	resources := []sdk.Resource{
		sdk.Ranges("ports", sdk.Span{Begin: 31000, End: 32000}).MustBuild(),
		sdk.Scalar("gpus", float64(server.gpus)).MustBuild(),
	}
	addScalar := func(name string, amount float64) {
		if reservedFor != role.Any {
			resources = append(resources, sdk.Scalar(name, amount/4).ReserveStatic(reservedFor).MustBuild())
			amount -= amount / 4
		}
		resources = append(resources, sdk.Scalar(name, amount).MustBuild())
	}
	addScalar("mem", float64(server.gigabytes-1)*1024) // The operating system keeps a gigabyte.
	addScalar("cpus", float64(server.cpus))
	addScalar("disk", pick(t, "disk", 100_000.0, 500_000, 2_000_000))

	if sometimes(t, "has MOUNT disks") {
		size := pick(t, "size", 500_000.0, 4_000_000)
		for i := range pick(t, "MOUNT disks", 1, 2, 4) {
			resources = append(resources, sdk.Scalar("disk", size).Mount(fmt.Sprint("/mnt/disk", i)).MustBuild())
		}
	}
	return sdk.Of(resources...)
}
