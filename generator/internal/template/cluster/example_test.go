package cluster_test

import (
	"context"
	"fmt"
	"log"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/cluster"
)

const exampleState = `{"slaves": [
	{"id": "S1", "hostname": "a1", "resources": {"cpus": 8, "mem": 16384}, "used_resources": {"cpus": 1, "mem": 14336}},
	{"id": "S2", "hostname": "a2", "resources": {"cpus": 8, "mem": 16384}, "used_resources": {"cpus": 5, "mem": 1024}}],
"frameworks": [{"id": "F1", "name": "web", "role": "web", "tasks": [
	{"id": "cache", "slave_id": "S1", "resources": {"cpus": 1, "mem": 14336}},
	{"id": "front", "slave_id": "S2", "resources": {"cpus": 5, "mem": 1024}}]}]}`

// The totals have room for four of these tasks, but the agents have room for one.
func ExampleCluster_Capacity() {
	c, err := cluster.Read([]byte(exampleState))
	if err != nil {
		log.Fatal(err)
	}
	capacity, err := c.Capacity(cluster.Query{Task: sdk.MustParseRequest("cpus:2; mem:4Gi")})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(capacity.Count, "fits, and strands", capacity.Stranded)
	for _, stop := range capacity.Stops {
		fmt.Println(stop.Example+":", stop.Text)
	}
	// Output:
	// 1 fits, and strands cpus:8; mem:13312
	// a2: not enough cpus free
	// a1: not enough mem free
}

// Before Mesos 1.9 a guarantee was also a limit.
func ExampleCluster_Why() {
	quota := `{"infos": [{"role": "web", "guarantee": [
		{"name": "cpus", "type": "SCALAR", "scalar": {"value": 6}},
		{"name": "mem", "type": "SCALAR", "scalar": {"value": 15360}}]}]}`
	c, err := cluster.Read([]byte(exampleState), []byte(quota))
	if err != nil {
		log.Fatal(err)
	}
	diagnosis, err := c.Why("web")
	if err != nil {
		log.Fatal(err)
	}
	reason := diagnosis.Roles[0].Reasons[0]
	fmt.Println(reason.Rule, "on", reason.Agents)
	fmt.Println(reason.Remedy)
	// Output:
	// limit on 2
	// raise the limits of web, or end some of its tasks
}

// The task of a lost agent is launched again where there is room.
func ExampleCluster_Simulate() {
	c, err := cluster.Read([]byte(exampleState))
	if err != nil {
		log.Fatal(err)
	}
	var scenario cluster.Scenario
	scenario.Lose = func(agent cluster.Agent) bool { return agent.Hostname == "a1" }
	report, err := c.Simulate(context.Background(), scenario)
	if err != nil {
		log.Fatal(err)
	}
	web := report.Frameworks[0]
	fmt.Printf("%s lost %d and runs %d, which leaves %v\n", web.Name, web.Lost, web.Running, report.Free)
	// Output: web lost 1 and runs 2, which leaves cpus:2; mem:1024
}
