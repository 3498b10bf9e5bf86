package flat_test

import (
	"fmt"
	"strings"
	"testing"

	v0 "github.com/allot/allot/gen/v0"
	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/wire/flat"
	"github.com/allot/allot/internal/wire/jsondoc"
	sdk "github.com/allot/allot/sdk/v1"
)

func document(t *testing.T, text string) jsondoc.Value {
	t.Helper()
	value, err := jsondoc.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func TestResources(t *testing.T) {
	for text, want := range map[string]string{
		`{"cpus": -0.0001, "mem": "1Gi", "gpus": 0, "ports": ""}`:        "mem:1024 <nil>",
		`{"cpus_revocable": {"value": 2}, "disk": null}`:                 "cpus{REV}:2 <nil>",
		`{"ports": "[3-4, 1-2]", "zones": "{a, b}"}`:                     "ports:[1-4]; zones:{a, b} <nil>",
		`{"name": "cpus", "type": "SCALAR", "scalar": {"value": 3e-15}}`: "{} <nil>",
		`[{"name": "cpus", "role": "db", "scalar": 4, "ranges": []}]`:    "cpus(reservations: [(STATIC,db)]):4 <nil>",
		`[{"name": "ports", "ranges": [{"begin": 1, "end": 2}]}]`:        "ports:[1-2] <nil>",
		`{"cpus": -1}`:                      "cpus: the number -1 is negative",
		`{"cpus": "1Gi"}`:                   "has a unit",
		`{"ports": "[1-2] x"}`:              "the end",
		`{"": 1}`:                           "has no name",
		`[{"name": "rack", "text": "r1"}]`:  "a resource cannot be text",
		`[{"name": "cpus", "scalar": "x"}]`: "expected a number",
	} {
		value := document(t, text)
		var messages []*pb.Resource
		for _, message := range flat.Resources[pb.Resource](value) {
			messages = append(messages, message)
		}
		resources, _ := sdk.FromProto(messages...)
		if got := fmt.Sprint(resources, value.Err()); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestItemsSayWhetherAnAmountIsMissing(t *testing.T) {
	for text, want := range map[string]bool{
		`{"cpus": 0, "ports": ""}`: true, `{"cpus": null}`: false, `{"cpus": ""}`: false, `{"cpus": {"value": null}}`: false,
	} {
		if _, isWhole := flat.Items(document(t, text)); isWhole != want {
			t.Errorf("%s: got %v", text, isWhole)
		}
	}
}

func TestOffersFillEitherVersion(t *testing.T) {
	const (
		message = `{"id": {"value": "O"}, "framework_id": {"value": "F"}, "agent_id": {"value": "S"}, "hostname": "h",
			"resources": [{"name": "cpus", "type": "SCALAR", "scalar": {"value": 1e-13}}]}`
		listed = `{"id": "O", "framework_id": "F", "slave_id": "S", "allocation_info": {"role": "web"}, "resources": {"cpus": 4}}`
		queued = `{"offer": {"id": "O", "agentId": "S", "attributes": [{"name": "rack", "text": "r1"}], "resources": [{"name": "z", "set": ["a"]}]}}`
	)
	for text, want := range map[string]string{
		message: "[S] false <nil>",
		`{"offers": {"offers": [` + message + `]}}`:                          "[S] false <nil>",
		`{"name": "f", "offers": [` + listed + `]}`:                          "[S] true <nil>",
		`{"queue": [{"lastUnusedOffers": [` + queued + `,` + queued + `]}]}`: "[S] false <nil>",
		`{"type": "OFFERS", "offers": {}}`:                                   "[] false <nil>",
		`{"type": "UPDATE"}`:                                                 flat.OfferForms,
		`{"queue": [{}]}`:                                                    "embed=lastUnusedOffers",
	} {
		value := document(t, text)
		offers := flat.Offers[v0.Offer, *v0.Offer]{Check: func(*v0.Offer) error { return nil }}
		offers.Read(value)
		var agents []string
		for _, offer := range offers.List {
			agents = append(agents, offer.GetSlaveId().GetValue())
		}
		if got := fmt.Sprint(agents, offers.OnlyAmounts, value.Err()); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}
