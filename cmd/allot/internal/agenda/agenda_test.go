package agenda

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

const head = "capacity: {vcores: 4, memory: 8Gi}\nnow_ms: 0\nsubmissions:"

// gang is a submission of one gang of cpus for an hour, with more keys for its definition.
func gang(cpus int, keys string) string {
	return fmt.Sprintf("\n- definition: {%s, reservation-requests: {reservation-request: "+
		"{capability: {vCores: 1, memory: 1Gi}, num-containers: %d, min-concurrency: %[2]d, duration: 1h}}}", keys, cpus)
}

// byHour is the key of a deadline, so many hours after time zero.
func byHour(hours int) string { return fmt.Sprintf("deadline: %d", hours*3_600_000) }

func tryRun(text string) (*Report, error) {
	read, err := Decode([]byte(text))
	if err != nil {
		return nil, err
	}
	return read.Run(true)
}

func run(t *testing.T, text string) *Report {
	t.Helper()
	report, err := tryRun(text)
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return report
}

func checkFates(t *testing.T, report *Report, want ...string) {
	t.Helper()
	var got []string
	for i, outcome := range report.Outcomes {
		if outcome.Fate != "" {
			got = append(got, fmt.Sprintf("%d %s by %d", i, outcome.Fate, outcome.FateBy))
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("got the fates %q, want %q", got, want)
	}
}

func checkTally(t *testing.T, report *Report, want Tally) {
	t.Helper()
	if got := report.Tally(); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestAShrinkThatOmitsAResourceEvicts(t *testing.T) {
	report := run(t, head+gang(1, byHour(2))+gang(1, byHour(2))+"\n- {op: shrink, capacity: {vcores: 3}}")
	checkFates(t, report, "0 evicted by 2", "1 evicted by 2")
	checkTally(t, report, Tally{Accepted: 2, Evicted: 2})
	if report.Tally().IsClean() || len(report.Warnings) != 1 || !strings.Contains(report.Warnings[0], "submissions[2]: the shrink omits mem") {
		t.Errorf("got the warnings %q", report.Warnings)
	}
}

func TestFates(t *testing.T) {
	const hour1 = "arrival: 3600000, "
	report := run(t, head+gang(2, hour1+byHour(2))+gang(2, hour1+byHour(2))+gang(1, byHour(9))+
		gang(2, hour1+byHour(4))+"\n  op: update\n  target: 1"+
		"\n- {op: delete, target: 2}\n- {op: delete, target: 2}\n- {op: advance, now_ms: 5}"+gang(9, byHour(2)))
	checkFates(t, report, "1 replaced by 3", "2 cancelled by 4")
	checkTally(t, report, Tally{Accepted: 4, Refused: 1, Cancelled: 1, Standing: 2})
	plain, err := report.JSON()
	if err != nil || plain.Submissions[5].Reason != "unknown_id" || plain.Submissions[2].Fate != Cancelled || len(plain.Submissions[2].Gangs) != 1 {
		t.Errorf("got %+v, %v", plain, err)
	}
}

func TestAMovedBookingHasItsNewPlace(t *testing.T) {
	const window = "arrival: 3600000, deadline: 10800000"
	report := run(t, "earliest: true\n"+head+gang(2, window)+gang(2, window)+"\n- {op: shrink, capacity: {vcores: 2, memory: 8Gi}}")
	checkTally(t, report, Tally{Accepted: 2, Moved: 1, Standing: 2})
	first, second := report.Outcomes[0], report.Outcomes[1]
	if !first.Booking.Start().Equal(second.Booking.Start()) || first.Final.Start().Equal(second.Final.Start()) {
		t.Errorf("they start at %v and %v", first.Final.Start(), second.Final.Start())
	}
}

func TestWarnings(t *testing.T) {
	withDuration := func(duration string) string { return strings.Replace(gang(1, byHour(24)), "1h", duration, 1) }
	for submissions, want := range map[string]string{
		withDuration("6"):                    "submissions[0]: duration 6 is read as 6 milliseconds",
		withDuration("18000"):                "duration 18000 is read as",
		withDuration("86400"):                "duration 86400 is read as",
		withDuration("6ms"):                  "",
		withDuration("600000"):               "",
		gang(1, byHour(1)+", period: 24"):    "period 24 is read as",
		gang(1, "deadline: 1800000000"):      "if it is Unix seconds, write 2027-01-15T08:00:00Z",
		gang(1, "deadline: 1800000000000"):   "",
		strings.Repeat(withDuration("6"), 5): "(and 2 more cases like this)",

		"\n- {op: advance, now_ms: 1800000000}":                                     "now_ms 1800000000 is read as milliseconds",
		"\n- {op: shrink, capacity: {vcores: 1, memory: 0}}":                        "",
		gang(1, byHour(1)) + "\n  queue: a" + gang(1, byHour(1)) + "\n  queue: b":   "against one capacity",
		strings.Repeat(gang(1, byHour(1))+"\n  reservation-id: reservation_1_1", 2): "submitted again",
	} {
		got := strings.Join(run(t, head+submissions).Warnings, "\n")
		if !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", submissions, got, want)
		}
	}
}

func TestRefusalsNameTheKey(t *testing.T) {
	for submission, want := range map[string]string{
		strings.Replace(gang(2, byHour(1)), "min-concurrency: 2, ", "", 1):         "stage 0: min-concurrency is missing",
		strings.Replace(gang(2, byHour(1)), "concurrency: 2", "concurrency: 0", 1): "is 0",
		strings.Replace(gang(2, byHour(1)), ", duration: 1h", "", 1):               "stage 0: duration is missing",
		gang(1, "arrival: 5"):             "deadline is missing",
		gang(1, byHour(1)+", period: 7d"): "max_period_ms to a multiple of every period, such as 7d",
		gang(1, byHour(1)+", period: 5h"): "such as 5d",
	} {
		if refusal := run(t, head+submission).Outcomes[0].Refusal; refusal == nil || !strings.Contains(refusal.Detail, want) {
			t.Errorf("%s: got %v, want %s", submission, refusal, want)
		}
	}
}

const submitBody = `{"queue": "night", "reservation-id": "reservation_1_0001", "reservation-definition": {"arrival": 0, "deadline": 3600000,
	"reservation-requests": {"reservation-request": [{"capability": {"vCores": 1}, "num-containers": 1, "min-concurrency": 1, "duration": 60000}]}}}`

func TestBodiesOfYARNAreEntries(t *testing.T) {
	report := run(t, `{"capacity": "cpus:1", "submissions": [{"user": "ana", "reservation-submission-context": `+submitBody+`},
		{"op": "update", `+submitBody[1:]+`, {"reservation-delete-context": {"reservation-id": "reservation_1_0001"}}]}`)
	checkFates(t, report, "0 replaced by 1", "1 cancelled by 2")
}

func TestBadScenarios(t *testing.T) {
	one := head + gang(1, byHour(1))
	for text, want := range map[string]string{
		submitBody:             "no capacity to book it against",
		"[" + submitBody + "]": "no capacity",
		`{"capacity": "cpus:1", ` + submitBody[1:]:                  "put the body in a list of submissions",
		one + "\nstep: 1":                                           "listed_order, earliest, submissions\x00",
		one + "\n  usr: ana":                                        "capacity, now_ms, end_ms\x00",
		one + "\n  now_ms: 1":                                       `submit takes no key "now_ms"`,
		one + "\n- {op: delete}":                                    `delete needs the key "target"`,
		one + "\n- {op: delete, reservation-id: x}":                 "no earlier entry submits",
		one + "\n- {op: shrink, capacity: {vcores: '1; memory:1'}}": "expected one amount",
		one + "\npolicy: {kind: no_overcommit, average_pct: 5}":     "no limits on users",
	} {
		if _, err := tryRun(text); err == nil || !strings.Contains(err.Error()+"\x00", want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestThePictureNamesTheLargestUser(t *testing.T) {
	longName := strings.Repeat("research-", 8)
	text := "capacity: {vcores: 64, memory: 64Gi}\nnow_ms: 0\nsubmissions:"
	for i := range 12 {
		text += gang(1, byHour(1)) + fmt.Sprintf("\n  user: a%d", i)
	}
	picture, _ := run(t, text+gang(40, byHour(1))+"\n  user: "+longName).Chart()
	svg, err := picture.SVG()
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{">" + longName + "<", ">3 others<", ">mem (GiB)<"} {
		if !strings.Contains(string(svg), want) {
			t.Errorf("the picture lacks %s", want)
		}
	}
	if memory := picture.Panels[1].Series[0]; memory.Points[0].Y != 40 {
		t.Errorf("got %v, want 40 GiB at first", memory)
	}
}

func TestThePictureShowsARecurrenceTwice(t *testing.T) {
	picture, isCut := run(t, head+gang(2, byHour(1)+", period: 2h")).Chart()
	if got := fmt.Sprint(picture.Panels[0].Series[0].Points); isCut || got != "[{0 2} {3.6e+06 0} {7.2e+06 2} {1.08e+07 0}]" {
		t.Errorf("got %s, cut: %t", got, isCut)
	}
	if _, isCut := run(t, head+gang(2, byHour(1)+", period: 2h")+gang(1, "arrival: 9000000000000, deadline: 9000003600000")).Chart(); !isCut {
		t.Error("the picture goes on for centuries")
	}
}

func TestSetEndKeepsTheStart(t *testing.T) {
	report := run(t, head+gang(4, "earliest: true")+
		"\n- {op: advance, now_ms: 1800000}"+
		"\n- {op: set_end, target: 0, end_ms: 7200000}"+
		gang(1, "earliest: true")+
		"\n- {op: set_end, target: 0, end_ms: 9000000}")
	checkFates(t, report, "0 replaced by 2")
	checkTally(t, report, Tally{Accepted: 2, Refused: 1, Standing: 2})
	extended, next := report.Bookings[0], report.Bookings[1]
	if extended.Start().UnixMilli() != 0 || extended.End().UnixMilli() != 7_200_000 || !next.Start().Equal(extended.End()) {
		t.Errorf("the bookings are %v and %v", extended, next)
	}
}
