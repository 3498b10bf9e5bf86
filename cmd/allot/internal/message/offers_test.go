package message

import (
	"fmt"
	"strings"
	"testing"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/sdk/v1"
)

const (
	offerJSON = `{"id": {"value": "O"}, "framework_id": {"value": "F"}, "slave_id": {"value": "S"}, "hostname": "h",
		"resources": [{"name": "cpus", "type": "SCALAR", "scalar": {"value": 4}}, {"name": "mem", "type": "SCALAR", "scalar": {"value": 1e-13}}]}`
	offerText = `id { value: "O" } framework_id { value: "F" } slave_id { value: "S" } hostname: "h" ` +
		`resources { name: "cpus" type: SCALAR scalar { value: 4.0 } role: "*" } url { scheme: "http" path: "/slave(1)}" }`
	flatOffer     = `{"id": "O", "framework_id": "F", "slave_id": "S", "allocation_info": {"role": "web"}, "resources": {"cpus": 4, "gpus": 0, "cpus_revocable": 1}}`
	marathonOffer = `{"offer": {"id": "O", "agentId": "S", "hostname": "h", "attributes": [{"name": "rack", "text": "r1", "ranges": [], "set": []}],
		"resources": [{"name": "ports", "role": "db", "ranges": [{"begin": 1, "end": 2}]}, {"name": "zones", "set": ["a"]}]}}`
)

func describe(offers []*pb.Offer) string {
	var lines []string
	for _, offer := range offers {
		resources, _ := sdk.FromProto(offer.Resources...)
		line := fmt.Sprintf("%s %s %s %v", offer.GetId().GetValue(), offer.GetAgentId().GetValue(), offer.GetHostname(), resources)
		for _, attribute := range offer.Attributes {
			line += " " + attribute.GetName() + "=" + attribute.GetText().GetValue()
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, " | ")
}

const one, two = "O S h cpus:4", "O S h cpus:4 | O S h cpus:4"

var offerFiles = map[string]string{
	"[]":                               "",
	`{"type": "OFFERS", "offers": {}}`: "",
	offerJSON:                          one,
	`{"name": "framework", "offers": [` + flatOffer + `]}`:                                                      "O S  cpus(allocated: web):4; cpus(allocated: web){REV}:1",
	`9 {"type": "HEARTBEAT"} 9 {"type": "OFFERS", "offers": {"offers": [` + offerJSON + `]}}`:                   one,
	`{"queue": [{"lastUnusedOffers": [` + marathonOffer + `]}, {"lastUnusedOffers": [` + marathonOffer + `]}]}`: "O S h ports(reservations: [(STATIC,db)]):[1-2]; zones:{a} rack=r1",

	offerText: one,
	strings.Replace(offerText, "slave_id", "agent_id", 1):                                           one,
	offerText + "\n\n" + offerText:                                                                  two,
	"[09:14] task id { value: \"T\" } got: [" + offerText + ", " + offerText + "] (Matcher:pool-3)": two,
	"type: OFFERS offers { offers { " + offerText + " } offers { " + offerText + " } }":             two,
	strings.NewReplacer(" {", ":<", " }", " >").Replace(offerText):                                  one,
	strings.ReplaceAll(" "+offerText, "} ", "}\r\nApr  8 06:10:44 n1 marathon[7]: "):                one,
}

func TestOffers(t *testing.T) {
	for text, want := range offerFiles {
		offers, _, err := Offers([]byte(text))
		if got := describe(offers); err != nil || got != want {
			t.Errorf("%s: got %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestOffersWarn(t *testing.T) {
	for text, want := range map[string]string{offerJSON + `{"ty`: "cut short", flatOffer: "taken to be unreserved"} {
		if _, warnings, _ := Offers([]byte(text)); len(warnings) != 1 || !strings.Contains(warnings[0], want) {
			t.Errorf("%s: got %q, want %s", text, warnings, want)
		}
	}
}

func TestOffersRefuses(t *testing.T) {
	for text, want := range map[string]string{
		"no offers today":          "expected JSON",
		"Apr  8 06:10:44 n1 m: {}": "syslog prefix",
		`{"slaves": []}`:           "for 'allot usage'",
		`{"type": "HEARTBEAT"}`:    `of type "HEARTBEAT"`,
		`{"a": 1}`:                 "expected an offer",
		`{"resources": []}`:        `lacks the required field "id"`,
		`{"queue": [{"app": {}}]}`: "embed=lastUnusedOffers",
		"\n" + offerText[:120]:     "line 2: the protobuf text is cut short",

		strings.Replace(flatOffer, "4", "-4", 1):                          "resources.cpus: ",
		strings.Replace(offerText, "4.0", "-4", 1):                        `offer "O": `,
		strings.Replace(offerText, "4.0", "4\n0", 1):                      "in the protobuf text",
		strings.Replace(offerText, "hostname", "host\nname", 1):           "wrapped",
		offerText + ` reso` + "\n" + `urces { name: "mem" type: SCALAR }`: "wrapped",
	} {
		if _, _, err := Offers([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func TestResourcesInText(t *testing.T) {
	const cpus = `name: "cpus" type: SCALAR scalar { value: 4 }`
	for text, want := range map[string]string{
		"nothing":                      "[]",
		offerText:                      "[1]",
		"[" + cpus + ", " + cpus + "]": "[2]",
		"resources { " + cpus + " } resources { " + cpus + " } executor { resources { " + cpus + " } }": "[2 1]",
	} {
		lists, err := ResourcesInText(text)
		lengths := []int{}
		for _, list := range lists {
			lengths = append(lengths, len(list))
		}
		if err != nil || fmt.Sprint(lengths) != want {
			t.Errorf("%s: got lists of %v, %v; want %s", text, lengths, err, want)
		}
	}
}

func FuzzOffers(f *testing.F) {
	for text := range offerFiles {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		offers, _, _ := Offers(data)
		for _, offer := range offers {
			if _, err := sdk.FromProto(offer.Resources...); err != nil {
				t.Errorf("an offer is invalid: %v", err)
			}
		}
	})
}
