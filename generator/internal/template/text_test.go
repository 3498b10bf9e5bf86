package sdk_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/testing/protocmp"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
)

func TestLogFormIsReadAndPrinted(t *testing.T) {
	for given, want := range map[string]string{
		" cpus : 1.50 ;; cpus:.5":                   "cpus:2",
		"ports:[7-9,1-6]; zones:{b,a}":              "ports:[1-9]; zones:{a, b}",
		"mem(db, ops, {k: v}):1":                    "mem(reservations: [(DYNAMIC,db,ops,{k: v})]):1",
		"cpus(allocated: <none>){REV}:1":            "",
		"disk(provider: p)[RAW(vendor,id,fast)]:1":  "",
		"disk[PATH:/a<mount:/b>{k}]:1":              "",
		"disk(db)[MOUNT:/a,v:/h:c:ro]<SHARED>:1<2>": "disk(reservations: [(STATIC,db)])[MOUNT:/a,v:/h:c:ro]<SHARED>:1<2>",
		"disk[MOUNT:/a]:1<2>":                       "disk[MOUNT:/a]:1; disk[MOUNT:/a]:1",
		`"a\x1b:b":1`:                               "",
		"{}":                                        "",
	} {
		if want == "" {
			want = given
		}
		if got, err := sdk.Parse(given); err != nil || got.String() != want {
			t.Errorf("%s: got %v, %v; want %s", given, got, err, want)
		}
	}
}

func TestParseSaysWhatIsWrong(t *testing.T) {
	for given, want := range map[string]string{
		"cpus:1 0":                       `expected ";"`,
		"cpus(a)(b):1":                   "one role",
		"cpus(reservations: [(X,a)]):1":  "STATIC or DYNAMIC",
		"cpus:1<2>":                      "only a volume or a whole disk",
		"disk[MOUNT:/a]:1<0>":            "from 1 to",
		"disk[MOUNT:/a](mode: ro):1":     "the mode or creator of a volume",
		`disk(db)[v:c](volume: "{}"):1`:  "lacks the required field",
		"[\n" + `{"name":"é","type":7}]`: "line 2, column 1: [0]: ",
	} {
		_, err := sdk.Parse(given)
		if !errors.As(err, new(*sdk.ParseError)) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", given, err, want)
		}
	}
}

func diskOf(info string) sdk.Resources {
	return sdk.MustParse(`[{"name":"disk","type":"SCALAR","scalar":{"value":64},"role":"db","disk":{` + info + `}}]`)
}

func TestMarshalTextKeepsAllOfAVolume(t *testing.T) {
	for info, want := range map[string]string{
		`"persistence":{"id":"v"},"volume":{"mode":"RW","container_path":"c"}`:                                   "[v:c]:64",
		`"persistence":{"id":"v","principal":"o)ps"},"volume":{"mode":"RO","container_path":"c"}`:                `[v:c](mode: ro)(creator: "o)ps"):64`,
		`"persistence":{"id":"v"},"volume":{"mode":"RO","container_path":"c","host_path":"h"}`:                   "[v:h:c:ro]:64",
		`"persistence":{"id":"v"},"volume":{"mode":"RO","container_path":"c","source":{"type":"DOCKER_VOLUME"}}`: "[v:c](volume: ",
		`"source":{"type":"MOUNT"},"volume":{"mode":"RO","container_path":"c"}`:                                  "[MOUNT](volume: ",
	} {
		disk := diskOf(info)
		text, err := disk.MarshalText()
		if err != nil || !strings.Contains(string(text), want) {
			t.Errorf("got %s, %v; want %s", text, err, want)
		}
		var back sdk.Resources
		if err := back.UnmarshalText(text); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(disk.Proto(), back.Proto(), protocmp.Transform()); diff != "" {
			t.Errorf("%s (-want +got)\n%s", text, diff)
		}
		if strings.Contains(disk.String(), "](") {
			t.Errorf("String is not as Mesos prints it: %v", disk)
		}
	}
}

func TestMarshalTextHoldsNoSecret(t *testing.T) {
	const secret = "aHVudGVy"
	disk := diskOf(`"persistence":{"id":"v"},"volume":{"mode":"RO","container_path":"c",` +
		`"source":{"type":"SECRET","secret":{"type":"VALUE","value":{"data":"` + secret + `"}}},` +
		`"image":{"type":"DOCKER","docker":{"name":"i","credential":{"principal":"p","secret":"` + secret + `"}}}}`)
	if text, err := disk.MarshalText(); err != nil || strings.Contains(string(text), secret) {
		t.Errorf("got %s, %v", text, err)
	}
	if data, err := disk.MarshalJSON(); err != nil || strings.Count(string(data), secret) != 2 {
		t.Errorf("the resource itself lost a secret: %s, %v", data, err)
	}
}

func TestEncodeJSONSkipsAnEnumValueWithNoName(t *testing.T) {
	data, skipped, err := sdk.EncodeJSON(&pb.Offer_Operation{Type: pb.Offer_Operation_Type(99).Enum()})
	if err != nil || string(data) != "{}" || !slices.Equal(skipped, []string{"type"}) {
		t.Errorf("got %s, %q, %v", data, skipped, err)
	}
}

func TestParseOffersInEachWrapping(t *testing.T) {
	const offer = `{"id":{"value":"o"},"frameworkId":{"value":"f"},"slave_id":{"value":"a"},"hostname":"h"}`
	for data, want := range map[string]int{
		offer:                           1,
		`[` + offer + `,` + offer + `]`: 2,
		`{"offers":[` + offer + `]}`:    1,
		`{"type":"OFFERS","offers":{}}`: 0,
		`{"type":"OFFERS","offers":{"offers":[` + offer + `]}}`: 1,
	} {
		offers, err := sdk.ParseOffers([]byte(data))
		if err != nil || len(offers) != want || want > 0 && sdk.AgentOf(offers[0]).GetValue() != "a" {
			t.Errorf("%s: got %v, %v", data, offers, err)
		}
	}
	if _, err := sdk.ParseOffers([]byte(`{"type":"UPDATE"}`)); err == nil || !strings.Contains(err.Error(), `of type "UPDATE"`) {
		t.Errorf("got %v for another event", err)
	}
}
