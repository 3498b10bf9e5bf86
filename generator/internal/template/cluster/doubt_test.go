package cluster_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/allot/allot/generator/internal/template/cluster"
	"github.com/allot/allot/generator/internal/template/placement"
)

// twoAgents returns a /state in which 4 cpus are free and unreserved on each of two
// agents, after some replacements in the row of the first.
func twoAgents(replacements ...string) string {
	const row = `{"id": "S1", "hostname": "h1", "resources": {"cpus": 8}, "used_resources": {"cpus": 2},
		"reserved_resources": {"db": {"cpus": 2}}, "unreserved_resources": {"cpus": 6}}`
	first, second := strings.NewReplacer(replacements...).Replace(row), strings.NewReplacer("S1", "S2", "h1", "h2").Replace(row)
	return `{"slaves": [` + first + `, ` + second + `], "frameworks": [{"id": "F", "name": "f", "role": "web", "tasks": [
		{"id": "t1", "slave_id": "S1", "resources": {"cpus": 2}}, {"id": "t2", "slave_id": "S2", "resources": {"cpus": 2}}]}]}`
}

func replyAgent(id, registered, total, used string) string {
	return fmt.Sprintf(`{"agent_info": {"id": {"value": %q}, "hostname": %[1]q, "resources": %s}, "total_resources": %s, "allocated_resources": %s}`,
		id, asJSON(registered, ""), asJSON(total, ""), asJSON(used, "web"))
}

func agentList(agents ...string) string { return `{"agents": [` + strings.Join(agents, ",") + `]}` }

func TestWhatIsUnknownIsNeverFree(t *testing.T) {
	const used = `"used_resources": {"cpus": 2}`
	again := `6}}, {"id": "S1", "hostname": "h1", "resources": {"cpus": 8}, "used_resources": {"cpus": 5}, "unreserved_resources": {"cpus": 6}}`
	limit := `{"configs": [{"role": "ops", "limits": {"cpus": 5}}]}`
	badTask := strings.Replace(twoAgents(), `"S1", "resources": {"cpus": 2}`, `"S1", "resources": {"cpus": "x"}`, 1)
	for _, c := range []struct {
		name, role string
		dumps      []string
		want       string
	}{
		{"nothing", "", []string{twoAgents()}, "[8 8]"},
		{"an unreadable reservation", "", []string{twoAgents(`{"db": {"cpus": 2}}`, `{"db": 7}`)}, "[8 8]"},
		{"that for its role", "db", []string{twoAgents(`{"db": {"cpus": 2}}`, `{"db": {"cpus": null}}`)}, "[10 12]"},
		{"no readable part", "", []string{twoAgents(`{"cpus": 6}`, `7`)}, "[4 10]"},
		{"a hidden reservation", "", []string{twoAgents(`{"db": {"cpus": 2}}`, `{}`)}, "[8 8]"},
		{"a null amount", "", []string{twoAgents(used, `"used_resources": {"cpus": null}`)}, "[4 8]"},
		{"a null use", "", []string{twoAgents(used, `"used_resources": null`)}, "[4 8]"},
		{"less use than tasks", "", []string{twoAgents(used, `"used_resources": {"mem": 0}`)}, "[8 10]"},
		{"an unreadable domain", "", []string{twoAgents(used, used+`, "domain": 3`)}, "[4 8]"},
		{"an agent twice", "", []string{twoAgents(`6}}`, again)}, "[5 8]"},
		{"a host twice", "", []string{twoAgents(`6}}`, strings.Replace(again, "S1", "S9", 1))}, "[5 8]"},
		{"more use before", "", []string{twoAgents(used, `"used_resources": {"cpus": 5}`), twoAgents()}, "[5 8]"},
		{"more reserved before", "", []string{twoAgents(`{"cpus": 2}}, "un`, `{"cpus": 5}}, "un`, `{"cpus": 6}`, `{"cpus": 3}`), twoAgents()}, "[5 8]"},
		{"an agent in one dump only", "", []string{twoAgents(), twoAgents("S1", "S3", "h1", "h3")}, "[4 14]"},
		{"an unreadable task", "", []string{badTask}, "[8 10]"},
		{"whose role may be any", "ops", []string{badTask, limit}, "[3 5]"},
		{"unless the roles say", "ops", []string{badTask, limit, `{"roles": [{"name": "ops", "allocated": {"cpus": 1}}]}`}, "[4 5]"},
		{"and no stated use", "", []string{strings.Replace(badTask, used+",", "", 1)}, "[4 10]"},
		{"a filtered reply", "", []string{agentList(replyAgent("a", "cpus:8", "cpus:6", ""), replyAgent("b", "cpus:8", "cpus:8", ""))}, "[0 14]"},
		{"two replies", "", []string{agentList(replyAgent("a", "", "cpus:8", "cpus:5")), agentList(replyAgent("a", "", "cpus:8", ""))}, "[3 8]"},
		{"a reply beside the totals", "", []string{
			agentList(replyAgent("a", "cpus:8", "cpus:8", "")), `{"slaves": [{"id": "a", "resources": {"cpus": 8}, "used_resources": {"cpus": 7}}]}`,
		}, "[1 8]"},
		{"frameworks that use more", "", []string{`{"get_agents": ` + agentList(replyAgent("a", "cpus:8", "cpus:8", "")) +
			`, "get_frameworks": {"frameworks": [{"framework_info": {"id": {"value": "F"}}, "allocated_resources": ` + string(asJSON("cpus:3", "x")) + `}]}}`}, "[5 8]"},
		{"quota that only the metrics show", "", []string{twoAgents(), `{}`, `{"allocator/mesos/quota/roles/x/resources/cpus/guarantee": 5}`}, "[3 3]"},
		{"the master's region", "", []string{strings.Replace(twoAgents(used, used+`, "region": "a"`), `"h2"`, `"h2", "region": "b"`, 1)}, "[0 8]"},
	} {
		got := capacity(t, read(t, c.dumps...), "cpus:1", cluster.Query{Role: c.role})
		if fmt.Sprint([]int{got.Count, got.AtMost}) != c.want {
			t.Errorf("%s: got %d to %d, want %s", c.name, got.Count, got.AtMost, c.want)
		}
		d := read(t, c.dumps...)
		tasks := placement.Task{ID: "t", Request: got.Task, Role: c.role}.Times(20)
		placed := len(must(d.Place(t.Context(), cluster.Placing{Tasks: tasks})).Placed)
		report := simulate(t, d, endless("new", c.role, "cpus:1"))
		if running := report.Frameworks[len(report.Frameworks)-1].Running; placed != got.Count || running != got.Count {
			t.Errorf("%s: %d fit, but %d are placed and %d run", c.name, got.Count, placed, running)
		}
	}
	is(t, len(read(t, badTask).Agents[1].Tasks), "1")
}

func TestDumpsThatCannotBeTrustedAreRefused(t *testing.T) {
	_, err := cluster.Read([]byte(twoAgents()), []byte(twoAgents("S1", "S9")))
	mentions(t, err, "the host h1 is agent S1 in one dump and agent S9 in another")
	is(t, cluster.Summarize(parse(t, twoAgents(), twoAgents("S1", "S9"))...).Total, "cpus:16")
	if _, err := cluster.ParseDump([]byte(`{"leader": "master@h:5050", "slaves": [], "frameworks": []}`)); !errors.Is(err, cluster.ErrRecovering) {
		t.Errorf("got %v", err)
	}
}

func TestEventsAreApplied(t *testing.T) {
	task := func(id, agent, state, more string) string {
		return fmt.Sprintf(`{"type": "TASK_ADDED", "task_added": {"task": {"task_id": {"value": %q}, "framework_id": {"value": "F"},
			"agent_id": {"value": %q}, "state": %q, "resources": %s%s}}}`, id, agent, state, asJSON("cpus:3", "web"), more)
	}
	update := func(state string) string {
		return `{"type": "TASK_UPDATED", "task_updated": {"framework_id": {"value": "F"}, "state": "` + state + `", "status": {"task_id": {"value": "t"}}}}`
	}
	snapshot := `{"type": "SUBSCRIBED", "subscribed": {"get_state": {"get_tasks": {}, "get_agents": ` + agentList(replyAgent("a", "", "cpus:8", "")) + `}}}`
	added := task("t", "a", "TASK_STAGING", "")
	agent := `{"type": "AGENT_ADDED", "agent_added": {"agent": ` + replyAgent("b", "", "cpus:8", "cpus:3") + `}}`
	framework := `{"type": "FRAMEWORK_ADDED", "framework_added": {"framework": {"framework_info": {"id": {"value": "F"}}}}}`
	for i, c := range []struct{ events, want string }{
		{`{"type": "HEARTBEAT"}`, "[8 0]"},
		{framework + added + update("TASK_RUNNING"), "[5 1]"},
		{added + added, "[5 0]"},
		{added + update("TASK_KILLED") + update("TASK_KILLED"), "[8 0]"},
		{added + update("TASK_LOST") + update("TASK_RUNNING"), "[5 0]"},
		{added + update("TASK_UNREACHABLE"), "[0 0]"},
		{task("t", "a", "TASK_STAGING", `, "executor_id": {"value": "e"}`), "[0 0]"},
		{agent + task("t", "b", "TASK_RUNNING", ""), "[13 0]"},
		{agent + task("t", "b", "TASK_STAGING", ""), "[10 0]"},
		{agent + `{"type": "AGENT_REMOVED", "agent_removed": {"agent_id": {"value": "a"}}}`, "[5 0]"},
		{framework + `{"type": "FRAMEWORK_REMOVED", "framework_removed": {"framework_info": {"id": {"value": "F"}}}}`, "[8 0]"},
		{added + snapshot, "[8 0]"},
	} {
		got := read(t, snapshot+c.events)
		is(t, fmt.Sprint(i, []int{capacity(t, got, "cpus:1", cluster.Query{}).Count, len(got.Frameworks)}), fmt.Sprint(i, " ", c.want))
	}
	is(t, cluster.Summarize(parse(t, snapshot+`{"type": "NEWER"}`+added)...).EventsLeft, "1")
	_, err := cluster.ParseDump([]byte(snapshot + `{"type": "TASK_ADDED"}`))
	mentions(t, err, `lacks its "task_added"`)
}

func TestManyTasksKeepTheirOwnPorts(t *testing.T) {
	var tasks, ports []string
	for i := range 100 {
		ports = append(ports, fmt.Sprintf("%d-%[1]d", 2*i+1))
		tasks = append(tasks, fmt.Sprintf(`{"id": "%d", "slave_id": "S", "resources": {"cpus": 1, "ports": "[%s]"}}`, 2*i+1, ports[i]))
	}
	c := read(t, `{"slaves": [{"id": "S", "resources": {"cpus": 101, "ports": "[1-300]"}, "used_resources": {"cpus": 100, "ports": "[`+
		strings.Join(ports, ",")+`]"}}], "frameworks": [{"id": "F", "tasks": [`+strings.Join(tasks, ",")+`]}]}`)
	for _, task := range c.Agents[0].Tasks {
		is(t, task.Resources, fmt.Sprintf("cpus:1; ports:[%s-%[1]s]", task.ID))
	}
	is(t, []any{len(c.Agents[0].Tasks), c.Agents[0].Free().Quantities()}, "[100 cpus:1; ports:200]")
}
