package message

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

const (
	v1Update   = `{"type":"UPDATE","update":{"status":{"task_id":{"value":"T"},"state":"TASK_LOST","agent_id":{"value":"S"},"source":"SOURCE_AGENT","reason":"REASON_AGENT_REMOVED"}}}`
	v0Update   = `{"type":"UPDATE","update":{"status":{"task_id":{"value":"T"},"state":"TASK_LOST","slave_id":{"value":"S"},"source":"SOURCE_SLAVE","reason":"REASON_SLAVE_REMOVED"}}}`
	subscribe  = `{"type":"SUBSCRIBE","subscribe":{"framework_info":{"user":"u","name":"n"},"suppressed_roles":["web"]}}`
	shortOffer = `{"id":{"value":"O"},"framework_id":{"value":"F"},"agent_id":{"value":"S"},"hostname":"h"}`
)

func read(t *testing.T, text, protocol, typeName string) *Batch {
	t.Helper()
	batch, err := ReadJSON([]byte(text), protocol, typeName)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return batch
}

func checkJSON(t *testing.T, batch *Batch, want string) {
	t.Helper()
	if got, err := batch.JSON(); err != nil || string(got) != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}

func TestJSONTakesTheNamesOfTheVersion(t *testing.T) {
	checkJSON(t, read(t, v1Update, "v0", ""), v0Update)
	checkJSON(t, read(t, "["+v0Update+"]", "v1", ""), "["+v1Update+"]")
	checkJSON(t, read(t, `{"value":"S"}`, "v1", "slave_id"), `{"value":"S"}`)
	for _, same := range []string{
		subscribe,
		`{"framework_id":{"value":"F"},"type":"MESSAGE"}`,
		`{"type":"HEARTBEAT"}`,
		`{"task_id":{"value":"T"},"state":"TASK_RUNNING"}`,
		`{"type":"OFFERS","offers":{"offers":[` + shortOffer + `]}}`,
	} {
		checkJSON(t, read(t, same, "v1", ""), same)
	}
}

func TestBinaryIsRenumbered(t *testing.T) {
	for _, writer := range []string{"v0", "v1"} {
		data, err := read(t, subscribe, writer, "").Binary()
		if err != nil {
			t.Fatal(err)
		}
		for _, from := range []string{writer, ""} {
			for _, to := range []string{"v0", "v1"} {
				batch, err := ReadBinary(data, from, to, "Call")
				if err != nil {
					t.Fatalf("written by %s, from %q to %s: %v", writer, from, to, err)
				}
				checkJSON(t, batch, subscribe)
			}
		}
	}
}

func TestBinaryOfEitherVersionIsNotGuessed(t *testing.T) {
	// Field 3 is an empty role in v0, and empty constraints in v1.
	data := []byte("\x0a\x06\x0a\x01u\x12\x01n\x1a\x00")
	if _, err := ReadBinary(data, "", "v1", "Call.Subscribe"); !errors.Is(err, ErrWhichVersion) {
		t.Errorf("got %v", err)
	}
	if _, err := ReadBinary([]byte("\x0a\x09"), "", "v1", "Call"); err == nil {
		t.Error("read a call that is cut short")
	}
}

func TestAnOffersEventIsBinaryOnlyAsAWhole(t *testing.T) {
	event := `{"type":"OFFERS","offers":{"offers":[` + shortOffer + "," + shortOffer + `]}}`
	if _, err := read(t, event, "v1", "").Binary(); err == nil || !strings.Contains(err.Error(), "--type Event") {
		t.Errorf("got %v", err)
	}
	data, _ := read(t, event, "v0", "Event").Binary()
	batch, err := ReadBinary(data, "", "v1", "Event")
	if err != nil {
		t.Fatal(err)
	}
	checkJSON(t, batch, event)
}

func TestLosses(t *testing.T) {
	odd := `{"odd":1,` + shortOffer[1:]
	got := read(t, `{"type":"OFFERS","at":1,"offers":{"more":2,"offers":[`+odd+","+odd+`]}}`, "v1", "").Losses()
	if want := []string{"at", "offers.more", "offers[0].odd and 1 more like it"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestReformat(t *testing.T) {
	const head = `{"name":"cpus","type":"SCALAR","scalar":{"value":1},`
	for _, protocol := range []string{"v0", "v1"} {
		batch := read(t, head+`"role":"db"}`, protocol, "")
		if err := batch.Reformat("current"); err != nil {
			t.Fatal(err)
		}
		checkJSON(t, batch, head+`"reservations":[{"type":"STATIC","role":"db"}]}`)
	}
	err := read(t, "["+head+`"role":"-"}]`, "v1", "").Reformat("legacy")
	if err == nil || !strings.HasPrefix(err.Error(), "[0]: ") {
		t.Errorf("got %v", err)
	}
}

func TestReadJSONRefuses(t *testing.T) {
	for text, want := range map[string]string{
		`{"a":1}`:                   "or --type to name another message",
		`{"type":"KILL","kill":{}}`: `kill: read as Call: Kill lacks the required field "task_id"`,
		subscribe + subscribe:       "expected one JSON document",
	} {
		if _, err := ReadJSON([]byte(text), "v1", ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}
