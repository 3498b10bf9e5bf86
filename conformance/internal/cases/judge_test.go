package cases

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/gen/v1/master"
)

func object(t *testing.T, text string) Object {
	t.Helper()
	var decoded Object
	if err := json.Unmarshal([]byte(text), &decoded); err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return decoded
}

func solved(t *testing.T, suite string, input Object) Case {
	t.Helper()
	question, err := Named(suite).Solve(input)
	if err != nil {
		t.Fatal(err)
	}
	return question
}

// wantVerdicts maps each reply to a text in what is wrong with it. The empty text says that it is right.
func wantVerdicts(t *testing.T, question Case, verdicts map[string]string) {
	t.Helper()
	for reply, want := range verdicts {
		wrong := question.Judge(object(t, reply))
		if (wrong == nil) != (want == "") || !strings.Contains(fmt.Sprint(wrong), want) {
			t.Errorf("%s: got %v, want %q", reply, wrong, want)
		}
	}
}

func cpus(amount string) string {
	return `{"name":"cpus","type":"SCALAR","scalar":{"value":` + amount + `}}`
}

func ports(begin, end string) string {
	return `{"name":"ports","type":"RANGES","ranges":{"range":[{"begin":` + begin + `,"end":` + end + `}]}}`
}

func TestJudgeResources(t *testing.T) {
	result := func(entries ...string) string { return `{"result":[` + strings.Join(entries, ",") + `]}` }
	question := solved(t, "parse", object(t, `{"text":"cpus:2;ports:[1-4]","default_role":"*"}`))
	flagged := func(reply string) string { return `{"agent_flag":true,` + reply[1:] }
	wantVerdicts(t, question, map[string]string{
		flagged(result(ports("3", `"4"`), cpus("2.0001"), ports("1", "2"))): "",
		flagged(result(cpus("2.001"), ports("1", "4"))):                     "cpus:2.001",
		flagged(result(cpus("1"), cpus("1"), ports("1", "4"))):              "should have merged",
		flagged(result(cpus("2"), ports("4", "1"))):                         "is invalid",
		flagged(`{"result":7}`):                                             "not a list of resources",
		result(cpus("2"), ports("1", "4")):                                  "the reply lacks it",
		`{"error":true}`:                                                    "an error",
	})
}

func TestJudgeErrors(t *testing.T) {
	question := solved(t, "quantities", object(t, `{"a":"cpus:x","b":""}`))
	wantVerdicts(t, question, map[string]string{
		`{"error":true}`: "", `{"error":"no number"}`: "", `{"error":false}`: "an error", `{"sum":{"cpus":0}}`: "sum cpus:0",
	})
}

func TestJudgeCapabilities(t *testing.T) {
	question := solved(t, "capabilities", object(t, `{"of":"master","capabilities":[{"type":"QUOTA_V2"},{},{"type":"AGENT_UPDATE"},{"type":"QUOTA_V2"}]}`))
	const written = `"written":[{"type":"QUOTA_V2"},{"type":"AGENT_UPDATE"}]}`
	wantVerdicts(t, question, map[string]string{
		`{"has":["QUOTA_V2","AGENT_UPDATE"],` + written:            "",
		`{"has":["QUOTA_V2","AGENT_UPDATE","QUOTA_V2"],` + written: "has",
		`{"has":["QUOTA_V2","AGENT_UPDATE"],"written":[]}`:         "written",
	})
}

func wireCase(t *testing.T, message proto.Message) Case {
	t.Helper()
	input, err := WireInput(message)
	if err != nil {
		t.Fatal(err)
	}
	return solved(t, wire, input)
}

func TestJudgeWire(t *testing.T) {
	question := wireCase(t, &pb.FrameworkInfo{
		User: proto.String("u"), Name: proto.String("n"), WebuiUrl: proto.String("w"),
		Capabilities: []*pb.FrameworkInfo_Capability{{Type: pb.FrameworkInfo_Capability_MULTI_ROLE.Enum()}},
	})
	const right = `{"user":"u","name":"n","webui_url":"w","capabilities":[{"type":"MULTI_ROLE"}]}`
	wantVerdicts(t, question, map[string]string{
		right:                                "",
		`{"v0":` + right + `}`:               "",
		`{"checkpoint":false,` + right[1:]:   "",
		`{"checkpoint":true,` + right[1:]:    "checkpoint",
		`{"v0":` + right + `,"v1":{}}`:       "v1",
		strings.Replace(right, "_u", "U", 1): `should be "webui_url"`,

		strings.Replace(right, `"MULTI_ROLE"`, "6", 1): "the name of an enum value",
	})
}

func TestJudgeLengthsOfTimeAndBytes(t *testing.T) {
	drain := wireCase(t, &master.Call_DrainAgent{AgentId: &pb.AgentID{Value: proto.String("a")}, MaxGracePeriod: durationpb.New(1500 * time.Millisecond)})
	const inV0, inV1 = `{"slave_id":{"value":"a"},"max_grace_period":`, `{"agent_id":{"value":"a"},"max_grace_period":`
	wantVerdicts(t, drain, map[string]string{
		inV1 + `{"seconds":"1","nanos":500000000}}`: "",
		inV0 + `{"nanoseconds":1500000000}}`:        "",
		inV0 + `{"nanoseconds":1}}`:                 "nanoseconds",
		inV1 + `{"seconds":1}}`:                     "nanos",
		inV1 + `"1.500s"}`:                          "an object of seconds and nanos",
	})
	wantVerdicts(t, wireCase(t, &pb.Secret_Value{Data: []byte{0xfb}}), map[string]string{`{"data":"+w=="}`: "", `{"data":"-w"}`: "standard base64"})
}

func TestJudgeAccept(t *testing.T) {
	const volume = `{"name":"disk","type":"SCALAR","scalar":{"value":1},"disk":{"persistence":{"id":"v"}},"shared":{}}`
	call, err := readAcceptCall(acceptSuite, object(t, `{"id":"x","operations":[],"after":{"total":[`+cpus("2")+`],"used":[`+volume+`]},
		"offers":[{"id":{"value":"o"},"agent_id":{"value":"a"},"resources":[`+cpus("2")+`]}],"offer_ids":[{"value":"o"}],
		"results":[{"outcome":"refused","why":"role"},{"tasks":[]},{"tasks":[{"task_id":"t","outcome":"launched"}]}]}`))
	if shown := fmt.Sprint(call.ShowInput()); err != nil || !strings.Contains(shown, "o of a: cpus:2") || strings.Contains(string(call.Request()), "refused") {
		t.Fatalf("%v: %s", err, shown)
	}
	const launches = `{"tasks":[]},{"tasks":[{"outcome":"launched"}]}]}`
	const results = `"results":[{"outcome":"refused"},` + launches
	wantVerdicts(t, call, map[string]string{
		`{` + results: "",
		`{"results":[{"outcome":"refused","cause":"role"},` + launches:      "",
		`{"used":[` + volume + `,` + volume + `],"rescinded":[],` + results: "",
		`{"results":[{"outcome":"refused","cause":"overlap"},` + launches:   "refused overlap",
		`{"results":[{"outcome":"applied"},` + launches:                     "applied",
		`{"results":[` + launches:                                           "results",
		`{"total":[` + cpus("1") + `],` + results:                           "total",
		`{"used":[],` + results:                                             "used",
		`{"rescinded":[{"value":"p"}],` + results:                           "rescinded",
		`{}`:             "the reply lacks it",
		`{"error":true}`: "an error",
	})
}

func TestLaunchesAreJudgedAsTheMasterDid(t *testing.T) {
	launch := func(task, result string) Case {
		line := `{"id":"x","framework":{"roles":["web"]},"operation":{"launch":{"task_infos":[` + task + `]}},"result":` + result + `}`
		read, err := readLaunch(acceptSuite, object(t, line))
		if err != nil {
			t.Fatal(err)
		}
		return read
	}
	const launched, refused = `{"results":[{"tasks":[{"outcome":"launched"}]}]}`, `{"error":true}`
	wantVerdicts(t, launch(`{}`, `{"by":"agent","state":"TASK_FAILED"}`), map[string]string{launched: "", refused: "launched"})
	wantVerdicts(t, launch(`{}`, `{"by":"http"}`), map[string]string{launched: "an error", refused: ""})
	wantVerdicts(t, launch(`{}`, `{"by":"master","state":"TASK_ERROR","why":"docker-body"}`), map[string]string{launched: "TASK_ERROR container"})
	wantVerdicts(t, launch(`{"health_check":{"consecutive_failures":-1}}`, `{}`), map[string]string{launched: "", refused: "", `{"results":[]}`: "launched"})
}

func TestKindsThatPrintAlikeAreShownAsJSON(t *testing.T) {
	disk := func(source string) string {
		return `[{"name":"disk","type":"SCALAR","scalar":{"value":1},"disk":{"source":{"type":"MOUNT"` + source + `}}}]`
	}
	for other, want := range map[string]string{`,"mount":{}`: `"mount":{}`, `,"mount":{"root":"/a"}`: "disk[MOUNT:/a]:1"} {
		question := solved(t, "algebra", object(t, `{"a":`+disk("")+`,"b":`+disk(other)+`}`))
		if shown := fmt.Sprint(question.ShowInput()); !strings.Contains(shown, want) {
			t.Errorf("got %s, want %s", shown, want)
		}
	}
}

func TestSmallerCasesKeepThePreconditions(t *testing.T) {
	reserved := `{"reservations":[{"type":"DYNAMIC","role":"db"}],` + cpus("2")[1:]
	unreserve := solved(t, "apply", object(t, `{"a":[`+reserved+`],"operation":{"type":"UNRESERVE","unreserve":{"resources":[`+reserved+`]}}}`))
	agent := wireCase(t, &pb.AgentInfo{Hostname: proto.String("h"), Port: proto.Int32(9)})
	for want, question := range map[string]Case{"UNRESERVE cpus(reservations: [(DYNAMIC,db)]):": unreserve, `"AgentInfo"`: agent} {
		count := 0
		for smaller := range question.Smaller() {
			count++
			if shown := fmt.Sprint(smaller.ShowInput()); !strings.Contains(shown, want) || !smaller.ModelAgrees() {
				t.Errorf("%s lacks %s, or has the wrong answer", shown, want)
			}
		}
		if count == 0 {
			t.Errorf("nothing is smaller than %v", question.ShowInput())
		}
	}
}
