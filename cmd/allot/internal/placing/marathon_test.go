package placing

import (
	"fmt"
	"strings"
	"testing"

	"github.com/allot/allot/sdk/v1/cluster"
)

func TestMarathonsFilesAreTasks(t *testing.T) {
	const pod = `{"id": "p", "scaling": {"instances": 2}, "role": "r", "volumes": [{"name": "v", "persistent": {"size": 5, "type": "mount"}}, {"host": "/"}],
		"scheduling": {"placement": {"constraints": [{"fieldName": "hostname", "operator": "UNIQUE"}]}},
		"containers": [{"resources": {"cpus": 1, "mem": 8}, "endpoints": [{"hostPort": 0}, {"hostPort": 80}, {"containerPort": 1}]}, {"resources": {"cpus": 0.5, "mem": 8}}]}`
	const podTask = " x2 r cpus:1.6; disk[MOUNT]:5; disk:10; mem:48; ports:[80-80]; ports:1 hostname:UNIQUE"
	for text, want := range map[string]string{
		`{"id": "a"}`: "/a x1  cpus:1; mem:128; ports:1",
		"\ufeff" + `{"app": {"id": "/a/b", "instances": 0, "cpus": 0.5, "gpus": 1, "portDefinitions": [], "constraints": [["rack", "group_by", "2"]]}}`: "/a/b x0  cpus:0.5; gpus:1; mem:128 rack:GROUP_BY:2",
		`{"id": "a", "ports": [80, 0]}`: "/a x1  cpus:1; mem:128; ports:2",
		`{"id": "a", "portDefinitions": [{"port": 80}, {"port": 0}], "requirePorts": true}`:                                                                  "/a x1  cpus:1; mem:128; ports:[80-80]; ports:1",
		`{"id": "a", "ports": [1, 2, 3], "container": {"docker": {"network": "BRIDGE", "portMappings": [{"hostPort": 81}, {}]}}}`:                            "/a x1  cpus:1; mem:128; ports:[81-81]; ports:1",
		`{"id": "a", "networks": [{"mode": "container"}], "container": {"portMappings": [{"containerPort": 80}], "volumes": [{"persistent": {"size": 9}}]}}`: "/a x1  cpus:1; disk[ROOT]:9; mem:128",
		`{"id": "a", "ports": [], "acceptedResourceRoles": ["*"], "role": "r"}`:                                                                              "/a x1 r cpus(*):1; mem(*):128",
		`{"id": "a", "ports": [], "acceptedResourceRoles": ["public"]}`:                                                                                      "/a x1 public cpus(public):1; mem(public):128",
		`[{"spec": ` + pod + `}]`: "/p" + podTask,
		`{"id": "/g", "apps": [], "groups": [{"id": "empty"}, {"id": "h", "apps": [{"id": "../a", "ports": []}], "pods": [` + pod + `]}]}`: "/g/a x1  cpus:1; mem:128 | /g/h/p" + podTask,

		`{"id": "a", "cpus": null}`:       "cpus: expected a number",
		`{"id": "a",}`:                    "bad JSON",
		`{"apps": []}`:                    "found no app or pod",
		`{"apps": [{"cpus": 1}]}`:         `apps[0]: expected an app, a pod or a group, with an "id"`,
		`{"id": "a", "instances": 1.5}`:   "instances: expected a whole number",
		`{"id": "a", "mem": "x"}`:         "mem: expected a number",
		`{"id": "a", "gpus": 0.5}`:        "whole number",
		`{"id": "a", "containers": [{}]}`: `a container with "resources"`,
	} {
		s, err := Read([]byte(text))
		var tasks []string
		for _, task := range s.Tasks {
			tasks = append(tasks, strings.TrimSpace(fmt.Sprintf("%s x%d %s %v %v", task.Name, task.count(), task.role, task.Need, task.Constraints)))
		}
		if got := strings.Join(tasks, " | "); err == nil && got != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s:\ngot  %s, %v\nwant %s", text, got, err, want)
		}
	}
}

func TestSmallFilesDoNotExpandWithoutLimit(t *testing.T) {
	long := strings.Repeat("x", 5000)
	var many []string
	for i := range 1000 {
		many = append(many, fmt.Sprintf("r%d:1", i))
	}
	for _, text := range []string{
		`{agents: [{count: 200000, resources: "` + strings.Join(many, ";") + `"}], tasks: [{name: t, need: "r1:1"}]}`,
		`{agents: [{count: 200000, name: ` + long + `, resources: "cpus:1"}], tasks: [{name: t, need: "cpus:1"}]}`,
		`{agents: [{resources: "cpus:1"}], tasks: [{count: 500000, name: ` + long + `, need: "cpus:1"}]}`,
		`{agents: [{name: ` + strings.Repeat(long, 100) + `, resources: "cpus:1000"}], tasks: [{count: 1000, name: t, need: "cpus:1"}]}`,
	} {
		if _, err := place(text, &cluster.Cluster{}); err == nil || !strings.Contains(err.Error(), "expands past the limit") {
			t.Errorf("%.80s: got %.200v", text, err)
		}
	}
}
