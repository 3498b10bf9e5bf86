package suite

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math"
	"strings"
	"testing"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/sdk/v1"
)

// CheckLogForms reads the text of every Mesos release, as people paste it.
func CheckLogForms(t *testing.T) {
	for text, want := range map[string]string{
		"cpus(*):1; mem(*):1.5e+06":                         "cpus:1; mem:1500000",
		"disk(db, ops)[v1:data]:64":                         "disk(reservations: [(DYNAMIC,db,ops)])[v1:data]:64",
		"cpus(db, ops, {a: b}):1":                           "cpus(reservations: [(DYNAMIC,db,ops,{a: b})]):1",
		"cpus(reservations: [(STATIC,a), (DYNAMIC,a/b)]):1": "cpus(reservations: [(STATIC,a),(DYNAMIC,a/b)]):1",
		"cpus(allocated: db):1":                             "cpus(allocated: db):1",
		"cpus(allocated:db):1":                              `cpus(reservations: [(STATIC,"allocated:db")]):1`,
		"cpus(db,ops):1":                                    `cpus(reservations: [(STATIC,"db,ops")]):1`,
		"disk[RAW(vendor,id,profile)]:64":                   "disk[RAW(vendor,id,profile)]:64",
		"\ufeff\r\n cpus : .5 ;\r\n\r\n;mem:+2e3;\t":        "cpus:0.5; mem:2000",
		"ports:[1-5, 3-9,11-11]":                            "ports:[1-9, 11-11]",
		"mem:9007199254740.993":                             "mem:9007199254740.993",
		"cpus:1.0005; mem:1.0004":                           "cpus:1.001; mem:1",
		"{}":                                                "{}",
		"\ufeff [ ]\r\n":                                    "{}",
	} {
		wantText(t, want, ok(sdk.Parse(text))(t))
	}
}

// CheckOffersInJSON reads each shape and spelling of offers.
func CheckOffersInJSON(t *testing.T) {
	const offer = `{"id":{"value":"o"},"framework_id":{"value":"f"},"agent_id":{"value":"a"},"hostname":"h","future":[{}],
		"resources":[{"name":"ports","type":"RANGES","ranges":{"range":[{"begin":1,"end":"18446744073709551615"}]},"role":"*"}]}`
	for _, key := range []string{"agent_id", "slave_id", "agentId", "slaveId"} {
		for _, shape := range []string{`O`, `[O]`, `{"offers":[O]}`, `{"type":"OFFERS","offers":[O]}`, "\ufeff{\"type\":\"OFFERS\",\r\n\"offers\":{\"offers\":[O]}}\r\n"} {
			at := strings.LastIndex(shape, "O")
			offers := ok(sdk.ParseOffers([]byte(shape[:at] + strings.Replace(offer, "agent_id", key, 1) + shape[at+1:])))(t)
			wantSame(t, "offers", 1, len(offers))
			wantSame(t, "agent", "a", sdk.AgentOf(offers[0]).GetValue())
			wantText(t, "ports:[1-18446744073709551615]", ok(sdk.FromProto(offers[0].Resources...))(t))
		}
	}
	for text, cause := range map[string]string{
		``:                        "unexpected end",
		"{\n\"a\":1,}":            "line 2, column 7",
		`7`:                       "found the number 7",
		`{"type":"HEARTBEAT"}`:    `type "HEARTBEAT"`,
		`{"slaves":[]}`:           `the key "slaves"`,
		"\xff\xfe{\x00":           "not UTF-8",
		`[{"id":{"value":"o"}}]`:  `[0]: Offer lacks the required field "framework_id"`,
		`{"offers":[{"id":"o"}]}`: `offers[0].id: expected an object, found the string "o"`,
		strings.Replace(offer, `"begin":1`, `"begin":-1`, 1):          "resources[0].ranges.range[0].begin",
		strings.Replace(offer, `"RANGES"`, `"SET"`, 1):                `invalid resource "ports"`,
		strings.Replace(offer, `"future":[{}]`, `"slave_id":null`, 1): "given twice",
	} {
		_, err := sdk.ParseOffers([]byte(text))
		wantError(t, text, err, cause)
		wantSame(t, "is a ParseError", true, errors.As(err, new(*sdk.ParseError)))
	}
}

// CheckFailedReadsChangeNothing gives bad input to everything that reads in place.
func CheckFailedReadsChangeNothing(t *testing.T) {
	r, single := sdk.MustParse("cpus:1"), one("cpus:1")
	quantities, limits := sdk.MustParseQuantities("cpus:1"), sdk.MustParseLimits("cpus:1")
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	flags.TextVar(&r, "resources", r, "")
	flags.TextVar(&quantities, "quantities", quantities, "")
	flags.TextVar(&limits, "limits", limits, "")
	flags.VisitAll(func(f *flag.Flag) { wantError(t, f.Name, f.Value.Set("mem:2;disk:x"), `"disk:x"`) })
	wantError(t, "resources", json.Unmarshal([]byte(`[{"name":"mem"}]`), &r), `"type"`)
	wantError(t, "resource", json.Unmarshal([]byte(`{"name":"mem","type":"SET"}`), &single), `"mem"`)
	wantError(t, "quantities", json.Unmarshal([]byte(`{"mem":2,"disk":-1}`), &quantities), `"disk"`, "negative")
	wantError(t, "limits", json.Unmarshal([]byte(`{"mem":2,"mem":3}`), &limits), "mem", "twice")
	for _, target := range []interface {
		json.Unmarshaler
		String() string
	}{&r, &single, &quantities, &limits} {
		wantText(t, "cpus:1", ok(target, target.UnmarshalJSON([]byte("null")))(t))
	}
	message := single.Proto()
	_, err := sdk.DecodeJSON([]byte(`{"name":"mem","type":"NONE"}`), message)
	wantError(t, "message", err, "type", `"NONE"`)
	wantSame(t, "message", single.Proto(), message)
}

// second keeps the error of a call.
func second[T any](_ T, err error) error { return err }

// CheckBadArguments gives nil, zero and impossible values to every entry point.
func CheckBadArguments(t *testing.T) {
	held, cpus := sdk.MustParse("cpus:1;"+sharedVolume), sdk.Scalar("cpus", 1)
	var zero sdk.Resource
	holed := one("cpus:1").Proto()
	holed.Reservations = []*pb.Resource_ReservationInfo{nil}
	for name, err := range map[string]error{
		"nil message":       second(sdk.FromProto(nil)),
		"empty message":     second(sdk.FromProto(&pb.Resource{})),
		"nil in a stack":    second(sdk.FromProto(holed)),
		"nil label":         second(cpus.Reserve("db", "", nil).Build()),
		"nil reservation":   second(held.PushReservation(nil)),
		"nil operation":     second(held.Apply(nil)),
		"bare operation":    second(held.Apply(&pb.Offer_Operation{Type: pb.Offer_Operation_CREATE.Enum()})),
		"launch":            second(held.Apply(&pb.Offer_Operation{Type: pb.Offer_Operation_LAUNCH.Enum(), Launch: &pb.Offer_Operation_Launch{}})),
		"create nothing":    second(held.Apply(sdk.CreateOp(zero))),
		"grow nothing":      second(held.Apply(sdk.GrowVolumeOp(zero, 1))),
		"shrink by NaN":     second(held.Apply(sdk.ShrinkVolumeOp(one(sharedVolume), math.NaN()))),
		"zero builder":      second(sdk.Builder{}.Shared().Build()),
		"edit of nothing":   second(zero.Edit().Build()),
		"shrink nothing":    second(one("ports:[1-2]").Shrink(1)),
		"infinite amount":   second(sdk.Scalar("cpus", math.Inf(1)).Build()),
		"amount of ranges":  second(one("ports:[1-2]").Edit().Amount(1).Build()),
		"mode of no volume": second(sdk.Scalar("disk", 1).ReadOnly().Build()),
		"bad role":          second(held.Allocate("a b")),
		"bad role, built":   second(cpus.Allocate("a b").Build()),
		"bad default role":  second(sdk.ParseWithRole("cpus:1", "")),
		"nil quantity":      second(sdk.QuantitiesFromProto(map[string]*pb.Value_Scalar{"cpus": nil})),
		"infinite limit":    second(sdk.LimitsFromMap(map[string]float64{"cpus": math.Inf(1)})),
		"nil to convert":    second(sdk.ConvertFormat((*pb.Offer)(nil), sdk.LegacyFormat)),
		"no such format":    second(sdk.ConvertFormat(&pb.Offer{}, 3)),
		"nil to decode":     second(sdk.DecodeJSON([]byte("{}"), nil)),
	} {
		wantError(t, name, err)
	}
	wantText(t, "{}", sdk.Of(zero))
	wantSame(t, "the zero Resource", "0 * true", fmt.Sprint(held.Count(zero), " ", zero.ReservationRole(), " ", zero.IsEmpty()))
}

// CheckLimitsOnInput goes just past each stated limit.
func CheckLimitsOnInput(t *testing.T) {
	for cause, text := range map[string]string{
		"128 MiB":              strings.Repeat(" ", 128<<20+1),
		"1000000 resources":    sharedVolume + "<1000000>; cpus:1",
		"from 1 to 1000000":    sharedVolume + "<1000001>",
		"4096":                 "cpus(" + strings.Repeat("a", 4097) + "):1",
		"100":                  "cpus(" + strings.Repeat("a/", 100) + "a):1",
		"exceeded max depth":   strings.Repeat("[", 100_000),
		"does not fit in 64 b": "ports:[1-18446744073709551616]",
	} {
		_, err := sdk.Parse(text)
		wantError(t, cause, err, cause)
		if len(err.Error()) > 600 {
			t.Errorf("the error about %s takes %d bytes", cause, len(err.Error()))
		}
	}
	many := sdk.MustParse(sharedVolume + "<600000>")
	wantSame(t, "copies", 1_000_000, many.Add(many).Count(one(sharedVolume)))
}
