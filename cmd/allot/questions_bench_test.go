package main

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/allot/allot/cmd/allot/internal/cli"
	"github.com/allot/allot/cmd/allot/internal/clitest"
)

// busyState returns a master's /state in which each agent runs two tasks.
func busyState(agents int) string {
	const (
		agent = `{"id":"S%[1]d","hostname":"h%[1]d","attributes":{"rack":"r%[2]d"},"active":true,
			"resources":{"cpus":32,"mem":131072,"ports":"[31000-32000]"},"used_resources":{"cpus":%[3]d,"mem":8192,"ports":"[31000-31001]"}}`
		task = `{"id":"t%[1]d","name":"app","slave_id":"S%[1]d","state":"TASK_RUNNING","resources":{"cpus":%[2]d,"mem":4096,"ports":"[%[3]d-%[3]d]"}}`
	)
	var listed, web, batch []string
	for i := range agents {
		cpus := 1 + i%15
		listed = append(listed, fmt.Sprintf(agent, i, i/40, 2*cpus))
		web = append(web, fmt.Sprintf(task, i, cpus, 31000))
		batch = append(batch, fmt.Sprintf(task, i, cpus, 31001))
	}
	return fmt.Sprintf(`{"slaves":[%s],"frameworks":[
		{"id":"F1","name":"web","role":"web","active":true,"tasks":[%s]},{"id":"F2","name":"batch","role":"batch","active":true,"tasks":[%s]}]}`,
		strings.Join(listed, ","), strings.Join(web, ","), strings.Join(batch, ","))
}

func timeCommand(b *testing.B, stdin string, args ...string) {
	b.ReportAllocs()
	for b.Loop() {
		var log strings.Builder
		if code := allot.Main(args, strings.NewReader(stdin), io.Discard, &log); code != cli.ExitYes {
			b.Fatalf("exit code %d: %s", code, &log)
		}
	}
}

// BenchmarkQuestions shows how the cost of each answer grows with the cluster.
// The scenarios have one new task for each agent.
func BenchmarkQuestions(b *testing.B) {
	for _, agents := range []int{5_000, 50_000} {
		text := busyState(agents)
		state := clitest.TempFile(b, "state.json", text)
		reserved := clitest.TempFile(b, "reserved.json", strings.ReplaceAll(text, `"attributes"`, `"reserved_resources":{"db":{"mem":1024}},"attributes"`))
		for _, question := range []struct {
			stdin string
			args  []string
		}{
			{"", []string{"usage", state, "--by", "rack"}},
			{"", []string{"fit", state, "cpus:2; mem:4Gi; ports:1", "--where", "rack:MAX_PER:100"}},
			{"", []string{"why", state, "web"}},
			{"", []string{"drain", state}},
			{"", []string{"reserved", reserved}},
			{fmt.Sprintf(`tasks: [{name: new, need: "cpus:2; ports:1", count: %d}]`, agents), []string{"place", "-", "--from", state}},
			{fmt.Sprintf(`{lose: [h7], frameworks: [{name: new, task: "cpus:2", tasks: %d}]}`, agents), []string{"simulate", "-", "--from", state}},
		} {
			b.Run(fmt.Sprintf("%s/agents=%d", question.args[0], agents), func(b *testing.B) { timeCommand(b, question.stdin, question.args...) })
		}
	}
}

// BenchmarkSimulatePort compares tasks that take any port with tasks that all want the same one.
func BenchmarkSimulatePort(b *testing.B) {
	const scenario = `
agents: [{count: 1500, resources: "cpus:16; mem:65536; ports:[31000-32000]"}]
frameworks: [{name: f, count: 150, task: "cpus:1; mem:1024; ports:%s"}]`
	b.Run("any", func(b *testing.B) { timeCommand(b, fmt.Sprintf(scenario, "1"), "simulate", "-") })
	b.Run("fixed", func(b *testing.B) { timeCommand(b, fmt.Sprintf(scenario, "[31000-31000]"), "simulate", "-") })
}
