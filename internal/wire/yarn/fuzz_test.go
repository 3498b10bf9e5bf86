package yarn

import (
	"testing"

	pb "github.com/allot/allot/gen/v1"
)

// Whatever either reader takes must be written as a body that the strict one takes.
func FuzzReader(f *testing.F) {
	f.Add(`{"reservation-submission-context": {"queue": 7, "reservation-id": "reservation_1_0001", "reservation-definition": {"arrival": "5",
		"reservation-requests": {"reservation-request": {"capability": {"memory": 1, "resourceInformations":
		{"resourceInformation": [{"name": "gpus", "value": 2, "units": "k"}]}}, "duration": 6}}}}}`, false)
	f.Add(`{"reservation-definition": {"deadline": "2027-01-15T08:00:00Z", "period": "1d",
		"reservation-requests": {"reservation-request": [{"capability": {"mem": "1Gi", "cpus": "500m"}, "duration": "90m"}]}}}`, true)
	f.Fuzz(func(t *testing.T, text string, isRelaxed bool) {
		request := &pb.YarnReservationSubmissionRequest{}
		if err := (Reader{Relaxed: isRelaxed}).Unmarshal([]byte(text), request); err != nil {
			return
		}
		written, err := Marshal(request)
		if err != nil {
			return // A negative amount is read, for the plan to refuse.
		}
		if err := (Reader{}).Unmarshal(written, request); err != nil {
			t.Errorf("%s cannot be read back: %v", written, err)
		}
	})
}
