package sdk_test

import (
	"errors"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
)

// withFields returns a copy of m with more fields, given in protobuf's text format.
func withFields[M proto.Message](t *testing.T, m M, fields string) M {
	t.Helper()
	more := m.ProtoReflect().New().Interface()
	if err := (prototext.UnmarshalOptions{AllowPartial: true}).Unmarshal([]byte(fields), more); err != nil {
		t.Fatalf("%s: %v", fields, err)
	}
	return edited(m, func(m M) { proto.Merge(m, more) })
}

func verdictOn(operations ...*pb.Offer_Operation) sdk.Verdict {
	return sdk.Checker{}.CheckAccept(acceptOf([]string{"o"}, operations...), offerMessage("o", "f", "a", "web", "cpus:9; mem:999; disk:9"))
}

func wantCause(t *testing.T, what string, want sdk.Cause, verdict sdk.Verdict) {
	t.Helper()
	if got := verdict.Operations[len(verdict.Operations)-1].Cause; got != want {
		t.Errorf("%s: got %q (%v), want %q", what, got, verdict.Err(), want)
	}
}

func smallTask() *pb.TaskInfo { return sdk.NewCommandTask("t", "a", sdk.MustParse("cpus:1"), "true") }

func smallGroup(task *pb.TaskInfo) *pb.Offer_Operation {
	return sdk.LaunchGroupOp(sdk.NewDefaultExecutor("e", "f", sdk.MustParse("cpus:1; mem:32; disk:1")), task)
}

func TestCheckProbes(t *testing.T) {
	for fields, want := range map[string]sdk.Cause{
		`check {type:TCP tcp{port:1} timeout_seconds:0}`:                "",
		`check {type:COMMAND command{command{value:""}}}`:               "",
		`check {tcp{port:1}}`:                                           sdk.CauseCheckType,
		`check {type:TCP http{port:1}}`:                                 sdk.CauseCheckBody,
		`check {type:COMMAND command{command{shell:false}}}`:            sdk.CauseCheckCommand,
		`check {type:HTTP http{port:1 path:""}}`:                        sdk.CauseCheckPath,
		`check {type:TCP tcp{port:1} interval_seconds:-1}`:              sdk.CauseCheckNegativeTime,
		`check {type:TCP} health_check{type:UNKNOWN}`:                   sdk.CauseCheckBody,
		`health_check {type:HTTP http{port:1 scheme:"https"}}`:          "",
		`health_check {type:HTTP http{port:1 scheme:"" path:"x"}}`:      sdk.CauseCheckScheme,
		`health_check {type:HTTP http{port:1 path:"x"}}`:                sdk.CauseCheckPath,
		`health_check {type:COMMAND tcp{port:1}}`:                       sdk.CauseCheckBody,
		`health_check {type:UNKNOWN http{port:1}}`:                      sdk.CauseCheckType,
		`health_check {tcp{port:1}}`:                                    sdk.CauseCheckType,
		`health_check {http{port:1} command{value:"true"}}`:             sdk.CauseCheckType,
		`health_check {type:TCP tcp{port:1} grace_period_seconds:-0.1}`: sdk.CauseCheckNegativeTime,
		`health_check {type:TCP tcp{port:1} delay_seconds:-1}`:          sdk.CauseCheckNegativeTime,
		`health_check {type:TCP tcp{port:1} timeout_seconds:-inf}`:      sdk.CauseCheckNegativeTime,
	} {
		task := withFields(t, smallTask(), fields)
		wantCause(t, fields, want, verdictOn(sdk.LaunchOp(task)))
		wantCause(t, "in a group, "+fields, want, verdictOn(smallGroup(task)))
	}
}

func TestCheckHealthIsStricterInAGroup(t *testing.T) {
	const ownNetwork = ` container {type:MESOS network_infos{}}`
	for fields, inGroup := range map[string]sdk.Cause{
		`health_check {http{port:1} tcp{port:1}}`:                        sdk.CauseCheckType,
		`health_check {command{value:"true"}}`:                           sdk.CauseCheckType,
		`health_check {type:99 command{value:"true"}}`:                   sdk.CauseCheckType,
		`health_check {type:TCP tcp{port:1}}` + ownNetwork:               sdk.CauseHealthCheckOwnNetwork,
		`health_check {type:COMMAND command{value:"true"}}` + ownNetwork: "",
		`check {type:TCP tcp{port:1}}` + ownNetwork:                      "",
	} {
		task := withFields(t, smallTask(), fields)
		before := proto.CloneOf(task)
		wantCause(t, fields, "", verdictOn(sdk.LaunchOp(task)))
		wantCause(t, "in a group, "+fields, inGroup, verdictOn(smallGroup(task)))
		if !proto.Equal(before, task) {
			t.Errorf("checking changed the task to %v", task)
		}
	}
}

func TestCheckEnvironmentsWhereverTheyStand(t *testing.T) {
	for variable, want := range map[string]sdk.Cause{
		`value:""`:                 "",
		`type:99 value:"hunter2"`:  "",
		`type:SECRET secret{}`:     "",
		``:                         sdk.CauseVariableShape,
		`value:"hunter2" secret{}`: sdk.CauseVariableShape,
		`type:SECRET`:              sdk.CauseVariableShape,
		`type:UNKNOWN value:"v"`:   sdk.CauseVariableType,

		`type:SECRET secret{} value:"hunter2"`:                                      sdk.CauseVariableShape,
		`type:SECRET secret{type:VALUE}`:                                            sdk.CauseSecretShape,
		`type:SECRET secret{type:REFERENCE reference{name:"n"} value{data:"data"}}`: sdk.CauseSecretShape,
		`type:SECRET secret{value{data:"hunter2\x00"}}`:                             sdk.CauseSecretNullByte,
	} {
		command := `command {value:"true" environment{variables{name:"A" ` + variable + `}}}`
		executor := withFields(t, sdk.NewCustomExecutor("e", "f", sdk.Resources{}, "./run"), command)
		for place, task := range map[string]*pb.TaskInfo{
			"task":         withFields(t, smallTask(), command),
			"check":        withFields(t, smallTask(), `check {type:COMMAND command{`+command+`}}`),
			"health check": withFields(t, smallTask(), `health_check {`+command+`}`),
			"executor":     sdk.NewExecutorTask("t", "a", sdk.MustParse("cpus:1"), executor),
		} {
			verdict := verdictOn(sdk.LaunchOp(task))
			wantCause(t, place+": "+variable, want, verdict)
			if err := verdict.Err(); err != nil && strings.Contains(err.Error(), "hunter2") {
				t.Errorf("the error gives a value away: %v", err)
			}
		}
	}
}

func TestCheckContainers(t *testing.T) {
	volume := func(fields string) string { return `type:MESOS volumes {mode:RW container_path:"v" ` + fields + `}` }
	for container, want := range map[string]sdk.Cause{
		volume(`host_path:""`):                           "",
		volume(`source{type:SECRET secret{type:VALUE}}`): "",
		volume(``):                                                   sdk.CauseVolumeOrigins,
		volume(`image{type:APPC} source{}`):                          sdk.CauseVolumeOrigins,
		volume(`source{host_path{path:"/"}}`):                        sdk.CauseVolumeSourceType,
		volume(`source{type:HOST_PATH secret{}}`):                    sdk.CauseVolumeSourceBody,
		volume(`source{type:SANDBOX_PATH}`):                          sdk.CauseVolumeSourceBody,
		volume(`source{type:DOCKER_VOLUME}`):                         sdk.CauseVolumeSourceBody,
		volume(`source{type:CSI_VOLUME csi_volume{plugin_name:""}}`): sdk.CauseVolumeSourceBody,

		`type:DOCKER docker{image:"i" parameters{key:"name" value:"n"}}`: sdk.CauseDockerParameterName,
		`type:MESOS docker{image:"i" parameters{key:"name" value:"n"}}`:  "",
	} {
		fields := `container {` + container + `}`
		wantCause(t, fields, want, verdictOn(sdk.LaunchOp(withFields(t, smallTask(), fields))))
		executor := withFields(t, sdk.NewCustomExecutor("e", "f", sdk.Resources{}, "./run"), fields)
		wantCause(t, "executor: "+fields, want, verdictOn(sdk.LaunchOp(sdk.NewExecutorTask("t", "a", sdk.MustParse("cpus:1"), executor))))
	}
}

func TestExecutorsAreComparedAsAMasterDoes(t *testing.T) {
	const a, b = `variables{name:"A" value:"1"}`, `variables{name:"B" value:"2"}`
	environment := func(variables string) string { return `command {environment{` + variables + `}}` }
	docker := func(fields string) string { return `container {type:DOCKER docker{image:"i" ` + fields + `}}` }
	discovery := func(fields string) string { return `discovery {visibility:FRAMEWORK ` + fields + `}` }
	for _, c := range []struct {
		first, second string
		same          bool
	}{
		{environment(a + b), environment(b + a), true},
		{environment(a + b), environment(a + a), true},
		{environment(a + a), environment(a + b), false},
		{environment(a), environment(a + a), false},
		{`command {uris{value:"u"}}`, `command {uris{value:"u" cache:true extract:true}}`, true},
		{`command {uris{value:"u"}}`, `command {uris{value:"u" extract:false}}`, false},
		{``, `command {user:"root"}`, false},
		{``, `labels {labels{key:"k"}} shutdown_grace_period {nanoseconds:1} data:""`, true},
		{``, `data:"d"`, false},
		{``, `source:"s"`, false},
		{``, `container {type:MESOS}`, false},
		{`container {type:MESOS}`, `container {type:MESOS network_infos{name:"n"} mesos{image{type:APPC}}}`, true},
		{`container {type:MESOS volumes{mode:RW container_path:"v" host_path:"h"}}`, `container {type:MESOS volumes{mode:RO container_path:"v" host_path:"h"}}`, false},
		{docker(``), docker(`network:HOST volume_driver:"d"`), true},
		{docker(`port_mappings{host_port:1 container_port:1}`), docker(`port_mappings{host_port:1 container_port:2}`), false},
		{docker(`parameters{key:"k" value:"1"}`), docker(`parameters{key:"k" value:"2"}`), false},
		{``, discovery(``), true},
		{discovery(`ports{ports{number:1}}`), discovery(`ports{ports{number:1 labels{labels{key:"k"}}}}`), true},
		{discovery(`ports{ports{number:1}}`), discovery(`ports{ports{number:2}}`), false},
	} {
		launch := func(id, fields string) *pb.Offer_Operation {
			executor := withFields(t, sdk.NewCustomExecutor("e", "f", sdk.Resources{}, "./run"), fields)
			return sdk.LaunchOp(sdk.NewExecutorTask(id, "a", sdk.MustParse("cpus:1"), executor))
		}
		want := sdk.CauseExecutorDiffers
		if c.same {
			want = ""
		}
		wantCause(t, c.first+", then "+c.second, want, verdictOn(launch("t", c.first), launch("u", c.second)))
	}
}

func TestAMissingFieldFailsTheWholeCall(t *testing.T) {
	incomplete := withFields(t, smallTask(), `task_id{value:"u"} health_check {type:TCP tcp{}}`)
	verdict := verdictOn(sdk.LaunchOp(smallTask()), sdk.LaunchOp(incomplete))
	const path = "accept.operations[1].launch.task_infos[0].health_check.tcp.port"
	if verdict.Cause != sdk.CauseMissingField || !strings.Contains(verdict.Err().Error(), path) {
		t.Errorf("got %q and %v, want a missing %s", verdict.Cause, verdict.Err(), path)
	}
	if first := verdict.Operations[0].Tasks[0]; !errors.Is(first.Err, verdict.OffersErr) {
		t.Errorf("the complete task is %v", first.State)
	}

	// A draft may yet get the field.
	offer := sdk.OfferInfo{AgentID: "a"}.MustOffer(sdk.MustParse("cpus:1"))
	if err := (sdk.Checker{}).Check(offer, sdk.LaunchOp(incomplete)); err != nil {
		t.Error(err)
	}
}

func TestNilItemsAreRefusedInADraft(t *testing.T) {
	offer := sdk.OfferInfo{AgentID: "a"}.MustOffer(sdk.MustParse("cpus:1"))
	for _, edit := range []func(*pb.TaskInfo){
		func(task *pb.TaskInfo) { task.Container = &pb.ContainerInfo{Volumes: []*pb.Volume{nil}} },
		func(task *pb.TaskInfo) {
			task.Command.Environment = &pb.Environment{Variables: []*pb.Environment_Variable{nil}}
		},
		func(task *pb.TaskInfo) {
			task.Check = &pb.CheckInfo{Type: pb.CheckInfo_COMMAND.Enum(), Command: &pb.CheckInfo_Command{}}
		},
	} {
		if task := edited(smallTask(), edit); (sdk.Checker{}).Check(offer, sdk.LaunchOp(task)) == nil {
			t.Errorf("%v passes", task)
		}
	}
	wantCause(t, "a nil task", sdk.CauseMissingField, verdictOn(sdk.LaunchOp(nil)))
}
