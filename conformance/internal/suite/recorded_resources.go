package suite

// The answers recorded from Mesos are replayed by package conformance, as they
// are for any other implementation. This file adds what the SDK promises beyond
// the protocol.

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/allot/allot/conformance"
	protocol "github.com/allot/allot/conformance/internal/cases"
	"github.com/allot/allot/conformance/internal/model"
	"github.com/allot/allot/conformance/internal/recorded"
	"github.com/allot/allot/conformance/internal/suite/testee"
	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/sdk/v1"
)

// replayRecorded holds the SDK to every recorded answer of a suite. It shows
// each request to the further checks.
func replayRecorded(t *testing.T, suite string, further ...func(tb, recordedRequest)) {
	t.Helper()
	answer := func(suite string, request []byte) ([]byte, error) {
		for _, check := range further {
			var fields recordedRequest
			err := json.Unmarshal(request, &fields)
			check(t, ok(fields, err)(t))
		}
		// The SDK may decline no case, so an error of any sort fails the test.
		return ok(testee.Answer(suite, request))(t), nil
	}
	conformance.Test(t, conformance.TesteeFunc(answer), conformance.Options{
		Suites:        []string{suite},
		Protocol:      sdk.Protocol,
		SkipGenerated: true,
		Recorded:      recorded.Folder(t, "resources/"+suite),
	})
}

// A recordedRequest has the fields that the further checks read.
type recordedRequest struct {
	ID        string
	A, B      recordedResources
	Operation json.RawMessage
}

// CheckRecordedAlgebra replays sums, differences, containment and equality.
func CheckRecordedAlgebra(t *testing.T) { replayRecorded(t, "algebra") }

// CheckRecordedValidate replays which messages are valid.
func CheckRecordedValidate(t *testing.T) { replayRecorded(t, "validate") }

// CheckRecordedParse replays flag and JSON text.
func CheckRecordedParse(t *testing.T) { replayRecorded(t, "parse") }

// CheckRecordedFormat replays log text, and reads it back.
func CheckRecordedFormat(t *testing.T) {
	replayRecorded(t, "format", func(t tb, request recordedRequest) {
		parsed := ok(sdk.Parse(request.A.value(t).String()))(t)
		wantBag(t, request.ID+": parsed", model.Of(request.A...), parsed)
	})
}

// CheckRecordedSelect replays selections and changes of metadata.
func CheckRecordedSelect(t *testing.T) { replayRecorded(t, "select") }

// CheckRecordedPushReservation replays refining reservations.
func CheckRecordedPushReservation(t *testing.T) { replayRecorded(t, "push_reservation") }

// CheckRecordedApply replays the six conversions. One that fails returns the holdings as they were.
func CheckRecordedApply(t *testing.T) {
	replayRecorded(t, "apply", func(t tb, request recordedRequest) {
		operation := &pb.Offer_Operation{}
		ok(operation, decodeMessage(request.Operation, operation))(t)
		if got, err := request.A.value(t).Apply(operation); err != nil {
			wantBag(t, request.ID+": holdings after a failure", model.Of(request.A...), got)
		}
	})
}

// CheckRecordedShrink replays cutting a scalar down.
func CheckRecordedShrink(t *testing.T) { replayRecorded(t, "shrink") }

// CheckRecordedConvert replays the three reservation formats.
func CheckRecordedConvert(t *testing.T) { replayRecorded(t, "convert") }

// CheckRecordedFind replays whether amounts and very ports can be had from any
// role. A fit must also take just what was asked for, and lose nothing.
func CheckRecordedFind(t *testing.T) {
	replayRecorded(t, "find", func(t tb, request recordedRequest) {
		offer := ok(sdk.NewOffer(request.A.value(t)))(t)
		wanted := request.B.value(t)
		fit, err := offer.Fit(ok(testee.RequestFor(wanted))(t))
		fitWantConserved(t, offer, fit)
		if err == nil {
			wantResources(t, request.ID+": taken, without reservations", wanted.ToUnreserved(), fit.Taken.ToUnreserved())
		}
	})
}

// CheckRecordedQuantitiesOf replays the quantities of resources.
func CheckRecordedQuantitiesOf(t *testing.T) { replayRecorded(t, "quantities_of") }

// CheckRecordedQuantities replays arithmetic on quantities.
func CheckRecordedQuantities(t *testing.T) { replayRecorded(t, "quantities") }

// CheckRecordedLimits replays limits.
func CheckRecordedLimits(t *testing.T) { replayRecorded(t, "limits") }

// CheckRecordedWire replays the JSON of messages that arrive as bytes.
func CheckRecordedWire(t *testing.T) { replayRecorded(t, "wire") }

// A wireRecording is one message as bytes and as the JSON of both versions.
type wireRecording struct {
	Message string
	Bytes   []byte
	V0, V1  json.RawMessage
}

// CheckRecordedWireBackwards goes the ways that the protocol does not ask about:
// from a message to bytes, and from the JSON of either version to a message.
func CheckRecordedWireBackwards(t *testing.T) {
	recorded.Each(t, "resources/wire", func(t *testing.T, recording wireRecording) {
		binary := testee.NewMessage(recording.Message)
		if binary == nil {
			t.Fatalf("unknown message %q", recording.Message)
		}
		ok(binary, proto.Unmarshal(recording.Bytes, binary))(t)
		wantSame(t, "bytes written back", recording.Bytes, ok(proto.Marshal(binary))(t))

		written, skipped, err := sdk.EncodeJSON(binary)
		wantSame(t, "fields not written", nil, ok(skipped, err)(t))
		plain := testee.NewMessage(recording.Message)
		wantSame(t, "written JSON, read by protojson", binary, ok(plain, decodeMessage(written, plain))(t))

		for version, data := range map[string][]byte{"v0": recording.V0, "v1": recording.V1} {
			got := testee.NewMessage(recording.Message)
			skipped := ok(sdk.DecodeJSON(data, got))(t)
			if version != sdk.Protocol {
				// v0 has one field that v1 lacks.
				skipped = slices.DeleteFunc(skipped, func(path string) bool { return path == "checkpoint" })
			}
			wantSame(t, version+" fields not read", "", strings.Join(skipped, " "))
			wantSame(t, version+" JSON", protocol.WithoutDefaults(binary), protocol.WithoutDefaults(got))
		}
	})
}
