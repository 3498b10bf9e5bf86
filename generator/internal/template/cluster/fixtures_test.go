package cluster_test

import (
	"fmt"
	"strings"
	"testing"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/cluster"
	"github.com/allot/allot/generator/internal/template/placement"
)

// These are dumps of one small cluster. On a1 the role db has 4 of the 8 cpus
// reserved, and its task uses 3 of them. On a2 the rest is on offer to web.
const (
	stateDump = `{"flags": {"min_allocatable_resources": "cpus:0.5|mem:64", "fair_sharing_excluded_resource_names": "{ gpus }"},
	"domain": {"fault_domain": {"region": {"name": "east"}, "zone": {"name": "a"}}},
	"slaves": [
		{"id": "S1", "hostname": "a1", "pid": "slave(1)@10.0.0.1:5051", "active": true, "attributes": {"rack": "r1", "level": 3},
		 "capabilities": ["MULTI_ROLE", "HIERARCHICAL_ROLE", "RESERVATION_REFINEMENT"],
		 "domain": {"fault_domain": {"region": {"name": "east"}, "zone": {"name": "a"}}},
		 "resources": {"cpus": 8, "mem": 1000, "ports": "[80-89]"}, "used_resources": {"cpus": 3, "mem": 100, "ports": "[80-80]"},
		 "offered_resources": {}, "reserved_resources": {"db": {"cpus": 4, "ports": "[80-80]"}},
		 "unreserved_resources": {"cpus": 4, "mem": 1000, "ports": "[81-89]"}},
		{"id": "S2", "hostname": "a2", "active": true, "attributes": {"rack": "r2"},
		 "domain": {"fault_domain": {"region": {"name": "east"}, "zone": {"name": "b"}}},
		 "resources": {"cpus": 8, "mem": 1000}, "used_resources": {"cpus": 2.5, "mem": 200},
		 "offered_resources": {"cpus": 5.5, "mem": 800}, "reserved_resources": {}, "unreserved_resources": {"cpus": 8, "mem": 1000}},
		{"id": "S3", "hostname": "a3", "active": false, "deactivated": true, "drain_info": {"state": "DRAINED"},
		 "resources": {"cpus": 8, "mem": 1000}, "used_resources": {}, "offered_resources": {}, "reserved_resources": {}}],
	"frameworks": [
		{"id": "F1", "name": "postgres", "role": "db", "active": true, "used_resources": {"cpus": 3, "mem": 100, "ports": "[80-80]"}, "tasks": [
			{"id": "pg", "slave_id": "S1", "state": "TASK_RUNNING", "resources": {"cpus": 3, "mem": 100, "ports": "[80-80]"}},
			{"id": "old", "slave_id": "S1", "state": "TASK_KILLED", "resources": {"cpus": 1}}]},
		{"id": "F2", "name": "web", "roles": ["eng/web"], "capabilities": ["MULTI_ROLE"], "active": true, "used_resources": {"cpus": 2.5, "mem": 200},
		 "tasks": [{"id": "w", "slave_id": "S2", "executor_id": "pod", "role": "eng/web", "state": "TASK_RUNNING", "resources": {"cpus": 2, "mem": 200}}],
		 "executors": [{"executor_id": "pod", "slave_id": "S2", "role": "eng/web", "resources": {"cpus": 0.5}}],
		 "offers": [{"id": "O1", "slave_id": "S2", "allocation_info": {"role": "eng/web"}, "resources": {"cpus": 5.5, "mem": 800}}]}]}`
	quotaDump    = `{"infos": [], "configs": [{"role": "db", "limits": {"cpus": {"value": 6}}}, {"role": "eng", "limits": {"cpus": {"value": 4}}}]}`
	weightsDump  = `[{"role": "eng", "weight": 2}]`
	scheduleDump = `{"windows": [{"machine_ids": [{"hostname": "A1", "ip": "10.0.0.1"}],
		"unavailability": {"start": {"nanoseconds": 1803859200000000000}, "duration": {"nanoseconds": 7200000000000}}}]}`
)

// agentsReply is the reply to GET_AGENTS for a1 alone, which has its resources in full.
func agentsReply() string {
	return fmt.Sprintf(`{"type": "GET_AGENTS", "get_agents": {"agents": [{"active": true, "capabilities": [{"type": "MULTI_ROLE"}, {"type": "HIERARCHICAL_ROLE"}],
		"agent_info": {"id": {"value": "S1"}, "hostname": "a1", "attributes": [{"name": "rack", "type": "TEXT", "text": {"value": "r1"}}]},
		"total_resources": %s, "allocated_resources": %s}]}}`,
		asJSON("cpus:4; cpus(db):4; mem:1000; ports:[81-89]; ports(db):[80-80]", ""), asJSON("cpus(db):3; mem:100; ports(db):[80-80]", "db"))
}

func asJSON(resources, role string) []byte {
	parsed := sdk.MustParse(resources)
	if role != "" {
		parsed = must(parsed.Allocate(role))
	}
	return must(parsed.MarshalJSON())
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func read(t *testing.T, dumps ...string) *cluster.Cluster {
	t.Helper()
	c, err := cluster.New(parse(t, dumps...)...)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func parse(t *testing.T, texts ...string) []*cluster.Dump {
	t.Helper()
	var dumps []*cluster.Dump
	for _, text := range texts {
		dump, err := cluster.ParseDump([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		dumps = append(dumps, dump)
	}
	return dumps
}

// idle returns a cluster with an idle agent for each of the totals, named a1, a2 and so on.
func idle(totals ...string) *cluster.Cluster {
	c := &cluster.Cluster{}
	for i, total := range totals {
		c.Agents = append(c.Agents, cluster.Agent{ID: fmt.Sprint("a", i+1), Total: sdk.MustParse(total)})
	}
	return c
}

func guarantee(role, amounts string) cluster.Role {
	return cluster.Role{Name: role, Guarantees: sdk.MustParseQuantities(amounts)}
}

func constraints(text string) placement.Constraints { return placement.MustParseConstraints(text) }

// rules returns the likes of "2 short, 1 reserved".
func rules(reasons []cluster.Reason) string {
	var parts []string
	for _, reason := range reasons {
		parts = append(parts, fmt.Sprint(reason.Agents, " ", reason.Rule))
	}
	return strings.Join(parts, ", ")
}

// is compares how a value prints.
func is(t *testing.T, got any, want string) {
	t.Helper()
	if fmt.Sprint(got) != want {
		t.Errorf("got  %v\nwant %s", got, want)
	}
}

// mentions wants each part in how a value prints.
func mentions(t *testing.T, got any, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(fmt.Sprint(got), part) {
			t.Errorf("%q is not in %v", part, got)
		}
	}
}
