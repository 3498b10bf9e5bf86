package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	sdk "github.com/allot/allot/sdk/v1"
)

const (
	exampleOffers = "../../examples/offers.json"
	plainOffer    = `{"id": {"value": "O1"}, "frameworkId": {"value": "F"}, "slave_id": {"value": "S1"}, "hostname": "h\u001b", "resources": [
		{"name": "ports", "type": "RANGES", "ranges": {"range": [{"begin": "1", "end": "4"}]}},
		{"name": "ports", "type": "RANGES", "ranges": {"range": [{"begin": 4, "end": 5}]}, "role": "db"}]}`
)

func TestFitJSON(t *testing.T) {
	r := decoded[fitReport](allot(t, "", "fit", exampleOffers, "cpus:2;mem:1024;disk:5000;ports:3", "--json").exits(exitYes))
	first := r.Offers[0]
	want, _ := sdk.MustParse("cpus:0.5; cpus(web, deploy):1.5; mem:1024; disk:5000; ports:[31000-31001, 31004-31004]").Allocate("web")
	if !r.Fits || !first.Fits || !first.Taken.Resources.Equal(want) || !slices.Equal(first.Picked["ports"], []uint64{31000, 31001, 31004}) {
		t.Errorf("got %+v", first)
	}
	var got []string
	for _, offer := range r.Offers[1:] {
		for _, s := range offer.Shortfalls {
			got = append(got, fmt.Sprint(offer.Fits, " ", s.Name, " ", s.Wanted, s.Available, s.OutOfReach))
		}
	}
	if want := []string{
		"false cpus 2 0.5 map[revocable:6]", "false disk 5000 200 map[indivisible:500000]", "false mem 1024 768 map[]", "false ports 3 2 map[]",
	}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFitExitsOneIfNothingFits(t *testing.T) {
	allot(t, "", "fit", exampleOffers, "ports:[80-80]").exits(exitNo).prints("missing [80-80]", "Fits 0 of 4 offers")
	allot(t, "", "fit", exampleOffers, "ports:[80-80]", "--json").exits(exitNo).prints(`"fits": false`)
	allot(t, "", "fit", exampleOffers, "disk[MOUNT]:1").exits(exitYes).prints("disk[MOUNT:/mnt/ssd0]:500000")
	for _, none := range []string{`[]`, `{"type": "OFFERS", "offers": {}}`} {
		allot(t, none, "fit", "-", "cpus:1").exits(exitNo).prints("Fits 0 of 0 offers\n")
	}
}

func TestFitReadsEveryShape(t *testing.T) {
	event := `{"type": "OFFERS", "offers": {"offers": [` + plainOffer + `]}}`
	for text, offers := range map[string]int{
		plainOffer:                         1,
		"[" + plainOffer + "]":             1,
		`{"offers": [` + plainOffer + `]}`: 1,
		`{"type": "OFFERS", "offers": [` + plainOffer + `]}`:                                1,
		"41\n" + `{"type": "SUBSCRIBED", "subscribed": {}}` + "9\n" + event + "9\n" + event: 2,
	} {
		// Port 4 is there twice, and counts once on each agent.
		allot(t, text, "fit", "-", "ports:[2-2]").exits(exitYes).prints(`h\x1b: fits`, fmt.Sprintf("On offer: ports:%d\n", 5*offers))
	}
	allot(t, event+`{"type": "HEA`, "fit", "-", "ports:1").exits(exitYes).logs("cut short")
}

func TestFitRefusals(t *testing.T) {
	for text, want := range map[string]string{
		`{"slaves": 3}`:         "slaves: expected an array",
		`{"infos": []}`:         "no dump lists the agents",
		`{"type": "HEARTBEAT"}`: `found an object of type "HEARTBEAT"; expected an offer`,
		`[1]`:                   "found an array that starts with the number 1",
		`{"resources": []}`:     `Offer lacks the required field "id"`,
		strings.Replace(plainOffer, `"end": 5`, `"end": 1`, 1): `invalid resource "ports"`,
	} {
		allot(t, text, "fit", "-", "cpus:1").refuses("standard input: ", want)
	}
	allot(t, "", "fit", exampleOffers).refuses("missing NEED")
	allot(t, "", "fit", exampleOffers, " ").refuses("NEED is empty")
	allot(t, "", "fit", exampleOffers, "cpus:x").refuses(`NEED: parse "cpus:x"`)
	allot(t, "", "fit", exampleOffers, "ports:1.5").refuses("whole numbers")
	allot(t, "", "fit", "cpus:1", exampleOffers).refuses("comes after the file")
}
