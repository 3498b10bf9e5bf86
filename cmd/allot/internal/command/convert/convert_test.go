package convert

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/allot/allot/cmd/allot/internal/cli"
	"github.com/allot/allot/cmd/allot/internal/clitest"
	"github.com/allot/allot/cmd/allot/internal/message"
	"github.com/allot/allot/internal/dev/sample"
	"github.com/allot/allot/internal/wire/mesosjson"
	"github.com/allot/allot/internal/wire/versions"
)

const (
	currentCPU = `{"name":"cpus","type":"SCALAR","scalar":{"value":1},"reservations":[{"type":"DYNAMIC","role":"db","principal":"ops"}]}`
	legacyCPU  = `{"name":"cpus","type":"SCALAR","scalar":{"value":1},"role":"db","reservation":{"principal":"ops"}}`
	v1Task     = `{"name":"t","task_id":{"value":"T"},"agent_id":{"value":"S"},"resources":[` + currentCPU + `]}`
	v0Task     = `{"name":"t","task_id":{"value":"T"},"slave_id":{"value":"S"},"resources":[` + legacyCPU + `]}`
)

func convert(t testing.TB, stdin, flags string) clitest.Outcome {
	return allot.Run(t, stdin, append([]string{"convert", "-"}, strings.Fields(flags)...)...)
}

func printsJSON(o clitest.Outcome, want string) clitest.Outcome {
	o.T.Helper()
	if diff := cmp.Diff(clitest.Decoded[any](clitest.Outcome{T: o.T, Stdout: want}), clitest.Decoded[any](o.Exits(cli.ExitYes))); diff != "" {
		o.T.Errorf("(-want +got)\n%s", diff)
	}
	return o
}

func TestConvert(t *testing.T) {
	launch := func(task string) string { return `{"type":"LAUNCH","launch":{"task_infos":[` + task + `]}}` }
	const offer = `{"id":{"value":"O"},"framework_id":{"value":"F"},"agent_id":{"value":"S"},"hostname":"h"}`
	for _, c := range []struct{ from, flags, want string }{
		{launch(v1Task), "--to v0 --reservations legacy", launch(v0Task)},
		{launch(v0Task), "--reservations current", launch(v1Task)},
		{"[" + legacyCPU + "," + currentCPU + "]", "", "[" + legacyCPU + "," + currentCPU + "]"},
		{legacyCPU, "--reservations endpoint", strings.TrimSuffix(currentCPU, "}") + `,"role":"db","reservation":{"principal":"ops"}}`},
		{`{"type":"OFFERS","offers":[` + offer + `]}`, "", `{"type":"OFFERS","offers":{"offers":[` + offer + `]}}`},
		{`{"offers":[` + offer + `]}`, "--json", `{"offers":[` + offer + `]}`},
		{`{"begin":"1","end":"2"}`, "--type value_range", `{"begin":1,"end":2}`},
		{`{"hostname":"h","checkpoint":true}`, "--to v0", `{"hostname":"h","checkpoint":true}`},
		{`{"value":"S"}`, "--type SlaveID", `{"value":"S"}`},
		{`[]`, "", `[]`},
	} {
		if got := printsJSON(convert(t, c.from, c.flags), c.want); got.Stderr != "" {
			t.Errorf("%s: %s", c.from, got.Stderr)
		}
	}
}

func TestConvertThroughBinary(t *testing.T) {
	binary := convert(t, v0Task, "--out binary --reservations current").Exits(cli.ExitYes).Stdout
	if json.Valid([]byte(binary)) || !strings.HasPrefix(binary, "\x0a\x01t\x12\x03\x0a\x01T") {
		t.Fatalf("got %q", binary)
	}
	printsJSON(convert(t, binary, "--in binary --type TaskInfo"), v1Task)

	binary += "\xf2\x01\x00" // It is field 30, which TaskInfo lacks.
	printsJSON(convert(t, binary, "--in binary --type TaskInfo"), v1Task).Logs("cannot carry #30\n")
	if got := convert(t, binary, "--in binary --type TaskInfo --out binary --to v0"); got.Stdout != binary || got.Stderr != "" {
		t.Errorf("got %q and %q", got.Stdout, got.Stderr)
	}
}

func TestConvertNamesWhatItCannotCarry(t *testing.T) {
	task := `{"horoscope":{},` + v1Task[1:]
	convert(t, "["+v1Task+","+task+","+task+"]", "").Logs("cannot carry [1].horoscope and 1 more like it\n")
	printsJSON(convert(t, `{"hostname":"h","checkpoint":true}`, ""), `{"hostname":"h"}`).Logs("cannot carry checkpoint\n")
	convert(t, `{"type":"OFFERS","at":1,"offers":{"inverse_offers":[]}}`, "").Logs("carry at\n", "carry offers.inverse_offers\n")
}

func TestConvertRefusals(t *testing.T) {
	stack := strings.Replace(currentCPU, `}]`, `},{"type":"DYNAMIC","role":"db/eu"}]`, 1)
	for _, c := range []struct{ from, flags, want string }{
		{"[" + currentCPU + "," + stack + "]", "--reservations legacy", "standard input: [1]: "},
		{`{"a":1}`, "", `found an object with the key "a"; expected an OFFERS event, one of AgentInfo`},
		{`{"slaves":[],"hostname":"h"}`, "", "for 'allot usage'"},
		{`[` + currentCPU + `,{"name":"x"}]`, "", `[1]: read as Resource: Resource lacks the required field "type"`},
		{currentCPU + currentCPU, "", "expected one JSON document"},
		{"[" + currentCPU + "," + currentCPU + "]", "--out binary", "binary holds one message, and there are 2"},
		{"\x0a\x01\xff", "", "add --in binary and --type"},
		{"\x0a\x01t", "", "add --in binary and --type"},
		{"\x0a\x01t", "--in binary", "add --type"},
		{"\x0a\x01t", "--in binary --type TaskInfo", "not a binary TaskInfo"},
		{currentCPU, "--type Nonesuch", `no message is called "Nonesuch"`},
		{currentCPU, "--out binary --json", "conflict"},
		{currentCPU, "--to v2", "expected one of v0, v1"},
	} {
		convert(t, c.from, c.flags).Refuses(c.want)
	}
}

func TestConvertTellsTheAPIs(t *testing.T) {
	const ids = `"executor_id":{"value":"E"},"framework_id":{"value":"F"}`
	for _, c := range []struct{ v1, v0 string }{
		{
			`{"type":"DRAIN_AGENT","drain_agent":{"agent_id":{"value":"S"},"max_grace_period":{"seconds":600,"nanos":5}}}`,
			`{"type":"DRAIN_AGENT","drain_agent":{"slave_id":{"value":"S"},"max_grace_period":{"nanoseconds":600000000005}}}`,
		},
		{`{"type":"GET_AGENT","get_agent":{"agent_info":{"hostname":"h"}}}`, `{"type":"GET_AGENT","get_agent":{"slave_info":{"hostname":"h"}}}`},
		{`{"type":"LAUNCH","launch":{"task":` + v1Task + `}}`, `{"type":"LAUNCH","launch":{"task":` + strings.Replace(v1Task, "agent_id", "slave_id", 1) + `}}`},
		{v1: `{"type":"AGENT_REMOVED","agent_removed":{"agent_id":{"value":"S"}}}`},
		{v1: `{"type":"GET_STATE","get_state":{"get_agents":{"recovered_agents":[{"hostname":"h"}]}}}`},
		{v1: `{"type":"TEARDOWN","teardown":{"framework_id":{"value":"F"}}}`},
		{v1: `{"type":"MESSAGE",` + ids + `,"message":{"data":"aGk="}}`},
		{v1: `{"type":"HEARTBEAT"}`},
		{v1: `{"type":"GET_OPERATIONS"}`},
		{v1: `{"windows":[{"unavailability":{"start":{"nanoseconds":1}}}]}`},
	} {
		if c.v0 == "" {
			c.v0 = c.v1
		}
		printsJSON(convert(t, c.v1, "--to v0"), c.v0)
		printsJSON(convert(t, c.v0, "--to v1"), c.v1)
	}
	convert(t, `{"type":"GET_OPERATIONS"}`, "--out binary").Refuses("may be any of master.Call, master.Response, agent.Call, agent.Response")
	convert(t, `{"status_code":200}`, "--type APIResult --to v0").Refuses("v0 has no message APIResult")
}

func TestConvertDoesNotGuessTheUnitOfAGracePeriod(t *testing.T) {
	const call = `{"type":"DRAIN_AGENT","drain_agent":{"agent_id":{"value":"S"},"max_grace_period":{"seconds":600}}}`
	binary := convert(t, call, "--out binary").Exits(cli.ExitYes).Stdout
	convert(t, binary, "--in binary --type master.Call").Refuses("add --from v0 or --from v1")
	printsJSON(convert(t, binary, "--in binary --type master.Call --from v1"), call)
}

// Each message goes from JSON to the other version's bytes, and from those back to JSON.
func TestConvertCarriesEveryMessage(t *testing.T) {
	for _, messageType := range sample.Types("v1") {
		name := versions.MessageName(messageType.Descriptor())
		other := "v0"
		if _, err := message.Find(other, name); err != nil {
			other = "v1"
		}
		data, _, err := mesosjson.Append(nil, sample.Full(messageType, 1, 1))
		if err != nil {
			t.Fatal(err)
		}
		there := convert(t, string(data), "--out binary --type "+name+" --to "+other).Exits(cli.ExitYes)
		back := printsJSON(convert(t, there.Stdout, "--in binary --type "+name+" --from "+other), string(data))
		if warnings := there.Stderr + back.Stderr; warnings != "" {
			t.Errorf("%s: %s", name, warnings)
		}
	}
}
