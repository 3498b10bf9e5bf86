package usage

import (
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"

	"github.com/allot/allot/cmd/allot/internal/cli"
)

// largeDumps has the frame of a dump and one agent in it, in which %[1]d is the
// agent's number. Each agent has ports, a label and a resource name of its own.
var largeDumps = []struct{ name, frame, agent string }{
	{"slaves", `{"slaves":[%s]}`, `{"id":"S%[1]d","hostname":"h%[1]d","attributes":{"rack":%[1]d},"active":true,
		"resources":{"cpus":32,"mem":131072,"disk":500000,"gpus":0,"own%[1]d":1,"ports":"[1025-2180, 2182-32000]"},
		"used_resources":{"cpus":2.1,"mem":%[1]d,"disk":0,"gpus":0,"ports":"[%[1]d-%[1]d]"},
		"reserved_resources":{"r%[1]d":{"cpus":2}},
		"unreserved_resources":{"cpus":30,"mem":131072,"disk":500000,"own%[1]d":1,"ports":"[1025-2180, 2182-32000]"}}`},
	{"GET_STATE", `{"type":"GET_STATE","get_state":{"get_agents":{"agents":[%s]}}}`,
		`{"agent_info":{"id":{"value":"S%[1]d"},"hostname":"h%[1]d"},"active":true,"total_resources":[
		{"name":"cpus","type":"SCALAR","scalar":{"value":32}},{"name":"own%[1]d","type":"SCALAR","scalar":{"value":1}},
		{"name":"mem","type":"SCALAR","scalar":{"value":64},"reservations":[{"type":"DYNAMIC","role":"db","labels":{"labels":[{"key":"%[1]d"}]}}]},
		{"name":"ports","type":"RANGES","ranges":{"range":[{"begin":0,"end":65535}]}}],"allocated_resources":[
		{"name":"cpus","type":"SCALAR","scalar":{"value":2.1},"allocation_info":{"role":"web"}},
		{"name":"ports","type":"RANGES","ranges":{"range":[{"begin":%[1]d,"end":%[1]d}]},"allocation_info":{"role":"web"}}]}`},
}

func largeDump(frame, agent string, agents int) string {
	list := make([]string, agents)
	for i := range list {
		list[i] = fmt.Sprintf(agent, i)
	}
	return fmt.Sprintf(frame, strings.Join(list, ","))
}

func mustRunUsage(t testing.TB, text string) {
	if code := allot.Main([]string{"usage", "-"}, strings.NewReader(text), io.Discard, io.Discard); code != cli.ExitYes {
		t.Fatalf("exit code %d", code)
	}
}

func BenchmarkUsage(b *testing.B) {
	for _, d := range largeDumps {
		for _, agents := range []int{5_000, 50_000} {
			b.Run(fmt.Sprintf("%s/agents=%d", d.name, agents), func(b *testing.B) {
				text := largeDump(d.frame, d.agent, agents)
				b.SetBytes(int64(len(text)))
				b.ReportAllocs()
				for b.Loop() {
					mustRunUsage(b, text)
				}
			})
		}
	}
}

func TestUsageAllocatesInProportion(t *testing.T) {
	for _, d := range largeDumps {
		allocated := func(agents int) float64 {
			text := largeDump(d.frame, d.agent, agents)
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			mustRunUsage(t, text)
			runtime.ReadMemStats(&after)
			return float64(after.TotalAlloc - before.TotalAlloc)
		}
		if ratio := allocated(2000) / allocated(200); ratio > 15 {
			t.Errorf("%s: ten times the agents allocate %.1f times the bytes", d.name, ratio)
		}
	}
}
