package fit

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/allot/allot/cmd/allot/internal/cli"
	"github.com/allot/allot/cmd/allot/internal/clitest"
	sdk "github.com/allot/allot/sdk/v1"
)

const (
	exampleOffers = clitest.Project + "examples/offers.json"
)

func TestFitJSON(t *testing.T) {
	r := clitest.Decoded[fitReport](allot.Run(t, "", "fit", exampleOffers, "cpus:2;mem:1024;disk:5000;ports:3", "--json").Exits(cli.ExitYes))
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
	allot.Run(t, "", "fit", exampleOffers, "ports:[80-80]").Exits(cli.ExitNo).Prints("missing [80-80]", "Fits 0 of 4 offers")
	allot.Run(t, "", "fit", exampleOffers, "ports:[80-80]", "--json").Exits(cli.ExitNo).Prints(`"fits": false`)
	allot.Run(t, "", "fit", exampleOffers, "disk[MOUNT]:1").Exits(cli.ExitYes).Prints("disk[MOUNT:/mnt/ssd0]:500000")
	for _, none := range []string{`[]`, `{"type": "OFFERS", "offers": {}}`} {
		allot.Run(t, none, "fit", "-", "cpus:1").Exits(cli.ExitNo).Prints("Fits 0 of 0 offers\n")
	}
}

func TestFitReadsEveryShape(t *testing.T) {
	event := `{"type": "OFFERS", "offers": {"offers": [` + clitest.PlainOffer + `]}}`
	for text, offers := range map[string]int{
		clitest.PlainOffer:                                                                  1,
		"[" + clitest.PlainOffer + "]":                                                      1,
		`{"offers": [` + clitest.PlainOffer + `]}`:                                          1,
		`{"type": "OFFERS", "offers": [` + clitest.PlainOffer + `]}`:                        1,
		"41\n" + `{"type": "SUBSCRIBED", "subscribed": {}}` + "9\n" + event + "9\n" + event: 2,
	} {
		// Port 4 is there twice, and counts once on each agent.
		allot.Run(t, text, "fit", "-", "ports:[2-2]").Exits(cli.ExitYes).Prints(`h\x1b: fits`, fmt.Sprintf("On offer: ports:%d\n", 5*offers))
	}
	allot.Run(t, event+`{"type": "HEA`, "fit", "-", "ports:1").Exits(cli.ExitYes).Logs("cut short")
}

func TestFitRefusals(t *testing.T) {
	for text, want := range map[string]string{
		`{"slaves": 3}`:         "slaves: expected an array",
		`{"infos": []}`:         "no dump lists the agents",
		`{"type": "HEARTBEAT"}`: `found an object of type "HEARTBEAT"; expected an offer`,
		`[1]`:                   "found an array that starts with the number 1",
		`{"resources": []}`:     `Offer lacks the required field "id"`,
		strings.Replace(clitest.PlainOffer, `"end": 5`, `"end": 1`, 1): `invalid resource "ports"`,
	} {
		allot.Run(t, text, "fit", "-", "cpus:1").Refuses("standard input: ", want)
	}
	allot.Run(t, "", "fit", exampleOffers).Refuses("missing NEED")
	allot.Run(t, "", "fit", exampleOffers, " ").Refuses("NEED is empty")
	allot.Run(t, "", "fit", exampleOffers, "cpus:x").Refuses(`NEED: parse "cpus:x"`)
	allot.Run(t, "", "fit", exampleOffers, "ports:1.5").Refuses("whole numbers")
	allot.Run(t, "", "fit", "cpus:1", exampleOffers).Refuses("comes after the file")
}
