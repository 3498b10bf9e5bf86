package yarn

import (
	"fmt"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/value/fixed"
	"github.com/allot/allot/internal/value/quantity"
)

const submission = `{"queue":"night","reservation-id":"reservation_7_0001","reservation-definition":{"arrival":0,"deadline":7200000,` +
	`"reservation-requests":{"reservation-request-interpreter":1,"reservation-request":[{"capability":{"memory":2048,"vCores":1},` +
	`"num-containers":4,"min-concurrency":2,"duration":5400000}]},"reservation-name":"12","recurrence-expression":"172800000","priority":3}}`

func TestEachDialectGivesTheSameMessage(t *testing.T) {
	older := strings.NewReplacer(`:4`, `:"4"`, `:2048`, `:"2048"`, `[`, ``, `]`, ``, `"12"`, `12`, `"arrival":0`, `"arrival":null`)
	byHand := strings.NewReplacer(`7200000`, `"1970-01-01 02:00:00z"`, `5400000`, `"90m"`, `2048`, `"2Gi"`,
		`"recurrence-expression":"172800000"`, `"period":"2d"`)
	for body, reader := range map[string]Reader{
		submission:                 {},
		older.Replace(submission):  {},
		byHand.Replace(submission): {Relaxed: true},
		`{"reservation-submission-context":` + submission + `}`: {},
	} {
		var message pb.YarnReservationSubmissionRequest
		if err := reader.Unmarshal([]byte(body), &message); err != nil {
			t.Fatalf("%s: %v", body, err)
		}
		if got, err := Marshal(&message); err != nil || string(got) != submission {
			t.Errorf("%s\ngot %s, %v", body, got, err)
		}
	}
}

func TestARefusalNamesItsPlaceAndChangesNothing(t *testing.T) {
	for _, c := range []struct {
		isRelaxed      bool
		old, new, want string
	}{
		{false, `"queue"`, `"que"`, "line 1, column 8: que: unknown key; the keys here are queue, "},
		{false, `_7_`, `_x_`, "reservation-id: \"reservation_x_0001\" is not a reservation id"},
		{false, `5400000`, `"90m"`, "reservation-request[0].duration: expected a whole number"},
		{false, `"vCores"`, `"gpus"`, "capability.gpus: unknown key"},
		{false, `"night"`, `[]`, "queue: expected a string"},
		{false, `"vCores":1`, `"resourceInformations":{"resourceInformation":{"name":"gpus"}}`, "needs a name and a value"},
		{true, `5400000`, `"1us"`, "like 90m or 2d"},
		{true, `7200000`, `"2027-01-15 08:00"`, "with its zone"},
		{true, `"priority"`, `"period"`, "give either this or recurrence-expression"},
		{true, `"vCores"`, `"mem"`, "mem is given twice"},
		{true, `"vCores":1`, `"vCores":"1G"`, `does not take`},
	} {
		message := &pb.YarnReservationSubmissionRequest{Queue: proto.String("kept")}
		err := Reader{c.isRelaxed}.Unmarshal([]byte(strings.Replace(submission, c.old, c.new, 1)), message)
		if err == nil || !strings.Contains(err.Error(), c.want) || message.GetQueue() != "kept" {
			t.Errorf("%s: got %v and %v, want %s", c.new, message, err, c.want)
		}
	}
	for _, message := range []proto.Message{nil, &pb.Resource{}} {
		if _, err := Marshal(message); err == nil || (Reader{}).Unmarshal([]byte("{}"), message) == nil {
			t.Errorf("%T passed for a body", message)
		}
	}
}

func TestAnAnswerMayHaveMoreKeys(t *testing.T) {
	for body, isAnswer := range map[string]bool{`null`: true, `{}`: true, `{"reservations":[],"more":1}`: true, `{"RemoteException":{}}`: false} {
		if err := (Reader{}).Unmarshal([]byte(body), &pb.YarnReservationListResponse{}); (err == nil) != isAnswer {
			t.Errorf("%s: got %v", body, err)
		}
	}
}

func amountsIn(t *testing.T, body string) string {
	t.Helper()
	var stage pb.YarnReservationRequest
	if err := (Reader{Relaxed: true}).Unmarshal([]byte(body), &stage); err != nil {
		t.Fatal(err)
	}
	amounts, _, err := Quantities(stage.Capability.ProtoReflect())
	if err != nil {
		return err.Error()
	}
	var entries []string
	for name, amount := range amounts.All() {
		entries = append(entries, name+":"+fixed.String(amount))
	}
	return strings.Join(entries, " ")
}

func TestQuantities(t *testing.T) {
	listing := func(name, unit string, value int64) string {
		return fmt.Sprintf(`"resourceInformations":{"resourceInformation":[{"name":%q,"units":%q,"value":%d}]}`, name, unit, value)
	}
	for capability, want := range map[string]string{
		`"memory":1024,"vCores":"500m","gpus":2`:         "cpus:0.5 gpus:2 mem:1024",
		listing("memory-mb", "Gi", 2):                    "mem:2048",
		listing("fpga", "u", 1):                          "fpga:0.001",
		listing("fpga", "dozen", 1):                      `"fpga" has the unknown units "dozen"`,
		listing("fpga", "P", 1e6):                        `"fpga" is 1000000P, above the largest amount`,
		`"vCores":-1`:                                    `"vcores" is -1, which is negative`,
		`"gpus":1,` + listing("gpus", "", 1):             `"gpus" is given twice`,
		`"memory":1024,` + listing("memory-mb", "Gi", 2): `"mem" is given as both 1024 and 2048`,
	} {
		if got := amountsIn(t, `{"capability":{`+capability+`}}`); got != want {
			t.Errorf("%s: got %s, want %s", capability, got, want)
		}
	}
}

func TestFractionsSurviveJSON(t *testing.T) {
	amounts := quantity.Of(quantity.Item{Name: "cpus", Amount: 1500}, quantity.Item{Name: "gpus", Amount: 2000}, quantity.Item{Name: "mem", Amount: 250})
	stage := &pb.YarnReservationRequest{Capability: &pb.YarnResource{}}
	SetResource(stage.Capability.ProtoReflect(), amounts)
	body, err := Marshal(stage)
	if err != nil || !strings.Contains(string(body), `"memory":1,"vCores":2`) {
		t.Fatalf("got %s, %v; want the first two fields rounded up", body, err)
	}
	if got := amountsIn(t, string(body)); got != "cpus:1.5 gpus:2 mem:0.25" {
		t.Errorf("got %s from %s", got, body)
	}
}
