package suite

import (
	"bytes"
	"encoding/json"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/allot/allot/conformance"
	"github.com/allot/allot/conformance/internal/recorded"
	"github.com/allot/allot/conformance/internal/suite/testee"
	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/sdk/v1"
)

// acceptInvalidResource is the one recorded call that the checker judges
// otherwise. A master misses that its ranges overlap, as they are in falling order.
const acceptInvalidResource = "reserve-ports-overlapping-spans-descending"

// An acceptMessage is a message in a recording, which has v1's names for fields.
type acceptMessage[M any, P interface {
	*M
	proto.Message
}] struct{ message P }

func (m *acceptMessage[M, P]) UnmarshalJSON(data []byte) error {
	m.message = new(M)
	_, err := sdk.DecodeJSON(data, m.message)
	return err
}

func acceptMessages[M any, P interface {
	*M
	proto.Message
}](list []acceptMessage[M, P]) []P {
	messages := make([]P, len(list))
	for i, m := range list {
		messages[i] = m.message
	}
	return messages
}

// An acceptCase is one ACCEPT call that was sent to a master, and what came of it.
type acceptCase struct {
	ID          string
	Framework   acceptMessage[pb.FrameworkInfo, *pb.FrameworkInfo]
	Agent       testee.Agent
	Offers      []acceptMessage[pb.Offer, *pb.Offer]
	OtherOffers []acceptMessage[pb.Offer, *pb.Offer]     `json:"other_offers"`
	OfferIDs    []acceptMessage[pb.OfferID, *pb.OfferID] `json:"offer_ids"`
	Operations  []acceptMessage[pb.Offer_Operation, *pb.Offer_Operation]
	Rescinded   []acceptMessage[pb.OfferID, *pb.OfferID]
	// Cause says why the call made the master abort, if it did.
	Cause string
}

func (c acceptCase) checker() sdk.Checker { return c.Agent.Checker(c.Framework.message) }

func (c acceptCase) judge(t *testing.T) sdk.Verdict {
	accept := &pb.Call_Accept{OfferIds: acceptMessages(c.OfferIDs), Operations: acceptMessages(c.Operations)}
	outstanding := append(acceptMessages(c.Offers), acceptMessages(c.OtherOffers)...)
	before := proto.CloneOf(accept)
	verdict := c.checker().CheckAccept(accept, outstanding...)
	if !proto.Equal(before, accept) {
		t.Fatalf("%s: the checker changed the call", c.ID)
	}
	return verdict
}

// CheckRecordedAcceptCalls wants a master's outcome and cause for every
// operation and task, and the same resources on the agent afterwards.
func CheckRecordedAcceptCalls(t *testing.T) {
	answer := func(suite string, request []byte) ([]byte, error) {
		// The launches on real agents are tried as drafts by CheckRecordedLaunches.
		if bytes.Contains(request, []byte(`"id":"accept-master-`)) {
			var c acceptCase
			wantSame(t, "reading the request", nil, json.Unmarshal(request, &c))
			c.wantCheckAgrees(t, c.judge(t))
		}
		return testee.Answer(suite, request)
	}
	options := conformance.Options{Suites: []string{"accept"}, Recorded: recorded.Folder(t, "master/accept")}
	conformance.Test(t, conformance.TesteeFunc(answer), options)
}

// acceptLeftToCaller has the causes that Check may pass, since they can lie in a
// field that the caller has yet to fill in.
var acceptLeftToCaller = map[sdk.Cause]bool{
	sdk.CauseCommandOrExecutor:   true,
	sdk.CauseExecutorCommand:     true,
	sdk.CauseExecutorType:        true,
	sdk.CauseExecutorFrameworkID: true,
}

// wantCheckAgrees holds Check to the verdict on the same call.
func (c acceptCase) wantCheckAgrees(t *testing.T, verdict sdk.Verdict) {
	if verdict.OffersErr != nil || len(c.OfferIDs) != len(c.Offers) {
		return
	}
	var offers []sdk.Offer
	for _, m := range acceptMessages(c.Offers) {
		info := ok(sdk.OfferFromProto(m))(t).Info()
		info.Role = verdict.Role
		offers = append(offers, ok(info.Offer(ok(sdk.FromProto(m.Resources...))(t)))(t))
	}
	got := c.checker().Check(ok(sdk.MergeOffers(offers...))(t), acceptMessages(c.Operations)...)

	want := verdict.Err()
	if refusal, isRefused := want.(*sdk.OperationError); isRefused && acceptLeftToCaller[refusal.Cause] { //nolint:errorlint // Err returns it unwrapped.
		return
	}
	if (got == nil) != (want == nil) || got != nil && got.Error() != want.Error() {
		t.Fatalf("%s: Check says %v, but CheckAccept says %v", c.ID, got, want)
	}
}

// CheckRecordedAbortsAreRefused wants a refusal of each call that made a master abort.
func CheckRecordedAbortsAreRefused(t *testing.T) {
	causes := map[string]sdk.Cause{
		"zero-amount":                 sdk.CauseZeroAmount,
		"task-id-twice-in-group":      sdk.CauseTaskIDTaken,
		"shared-volume-created-twice": sdk.CauseVolumeIDTaken,
		"mount-disk-twice":            sdk.CauseNotOffered,
	}
	recorded.Each(t, "master/aborts", func(t *testing.T, c acceptCase) {
		verdict := c.judge(t)
		for _, op := range verdict.Operations {
			if op.Err != nil && (op.Cause == causes[c.Cause] || causes[c.Cause] == "") {
				c.wantCheckAgrees(t, verdict)
				return
			}
		}
		t.Fatalf("%s aborts a master (%s), but the checker says: %v", c.ID, c.Cause, verdict.Err())
	})
}
