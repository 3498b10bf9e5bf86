package master

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/allot/allot/cmd/allot/internal/cli"
	"github.com/allot/allot/cmd/allot/internal/clitest"
	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/masterhttp"
	sdk "github.com/allot/allot/sdk/v1"
)

// A runningMaster is allot master on a free loopback port, with one framework.
type runningMaster struct {
	t        *testing.T
	url      string
	streamID string
	events   *bufio.Reader
	// stop interrupts the command, and returns what it left behind.
	stop func() clitest.Outcome
}

func startMaster(t *testing.T, stdin string, args ...string) *runningMaster {
	stdout, writer := io.Pipe()
	var stderr strings.Builder
	args = append([]string{"master", "--listen", "127.0.0.1:0"}, args...)
	ctx, interrupt := context.WithCancel(t.Context())
	done := make(chan int, 1)
	go func() {
		code := cli.Run(ctx, allot, args, strings.NewReader(stdin), writer, &stderr)
		writer.CloseWithError(errors.New(stderr.String()))
		done <- code
	}()

	m := &runningMaster{t: t, stop: func() clitest.Outcome {
		interrupt()
		code := <-done
		return clitest.Outcome{T: t, Code: code, Stderr: stderr.String()}.Exits(cli.ExitYes)
	}}
	if _, err := fmt.Fscanln(stdout, &m.url); err != nil || !strings.HasPrefix(m.url, "http://127.0.0.1:") {
		t.Fatalf("the first line is %q, with the error %v", m.url, err)
	}
	return m
}

func (m *runningMaster) post(path string, call *pb.Call, wantStatus int) {
	m.t.Helper()
	body, _, err := sdk.EncodeJSON(call)
	if err != nil {
		m.t.Fatal(err)
	}
	request, err := http.NewRequestWithContext(m.t.Context(), http.MethodPost, m.url+path, bytes.NewReader(body))
	if err != nil {
		m.t.Fatal(err)
	}
	request.Header.Set("Content-Type", "application/json")
	if m.streamID != "" {
		request.Header.Set("Mesos-Stream-Id", m.streamID)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		m.t.Fatal(err)
	}
	m.t.Cleanup(func() { _ = response.Body.Close() })
	if response.StatusCode != wantStatus {
		m.t.Fatalf("%v got the status %d, want %d", call.GetType(), response.StatusCode, wantStatus)
	}
	if call.GetType() == pb.Call_SUBSCRIBE {
		m.streamID = response.Header.Get("Mesos-Stream-Id")
		m.events = bufio.NewReader(response.Body)
	}
}

func (m *runningMaster) await(eventType pb.Event_Type) *pb.Event {
	m.t.Helper()
	for {
		var size int
		if _, err := fmt.Fscanln(m.events, &size); err != nil {
			m.t.Fatal(err)
		}
		record := make([]byte, size)
		if _, err := io.ReadFull(m.events, record); err != nil {
			m.t.Fatal(err)
		}
		event := &pb.Event{}
		if _, err := sdk.DecodeJSON(record, event); err != nil {
			m.t.Fatal(err)
		}
		if event.GetType() == eventType {
			return event
		}
	}
}

// firstOffers subscribes a framework in the role web.
func (m *runningMaster) firstOffers() []sdk.Offer {
	m.t.Helper()
	m.post(masterhttp.Path, sdk.SubscribeCall(sdk.NewFrameworkInfo("test", "web")), http.StatusOK)
	offers, err := sdk.OffersOf(m.await(pb.Event_OFFERS))
	if err != nil {
		m.t.Fatal(err)
	}
	return offers
}

func TestMasterRunsATaskAndLogsARefusal(t *testing.T) {
	m := startMaster(t, `
agents: [{name: a1, resources: "cpus:4; mem:4096", attributes: "rack:r1"}]
roles: [{name: web, limits: "cpus:2"}]
frameworks: [{name: simulated, task: "cpus:1"}]`, "-", "--interval", "10ms")
	offer := m.firstOffers()[0]
	if got := fmt.Sprint(offer.Resources().Unallocate().Quantities(), " ", offer.Attributes()); got != "cpus:2; mem:4096 rack:r1" {
		t.Errorf("the offer has %s", got)
	}
	good := sdk.NewCommandTask("t1", "a1", sdk.MustParse("cpus:1"), "exit 1")
	bad := sdk.NewCommandTask("\x1b[2J", "a1", sdk.MustParse("cpus:1"), "true")
	tooMuch := sdk.ReserveOp(sdk.Of(sdk.Scalar("cpus", 9).Reserve("web", "").MustBuild()))
	m.post("/master"+masterhttp.Path, sdk.AcceptCall(offer, 0, tooMuch, sdk.LaunchOp(good, bad)), http.StatusAccepted)
	m.await(pb.Event_UPDATE)
	if status := m.await(pb.Event_UPDATE).Update.Status; status.GetState() != pb.TaskState_TASK_RUNNING {
		t.Errorf("got %v, want t1 to run", status)
	}
	// Only an allocation cycle, and so the passing of time, brings this offer.
	m.await(pb.Event_OFFERS)
	m.post("/api/v2", sdk.ReviveCall(offer.FrameworkID()), http.StatusNotFound)

	o := m.stop().Logs("no authentication", "frameworks are not played", "operation 1 (RESERVE): not-offered: ", "bad-id", `404 Not Found: this master has nothing at "/api/v2"`)
	if strings.Contains(o.Stderr, "\x1b") || strings.Contains(o.Stderr, "warning") {
		t.Errorf("the log has an escape or a warning: %q", o.Stderr)
	}
}

func TestMasterStartsFromADump(t *testing.T) {
	dump := clitest.TempFile(t, "slaves.json", `{"slaves": [
		{"id": "s1", "hostname": "busy", "active": true, "resources": {"cpus": 4, "mem": 1024}, "used_resources": {"cpus": 3}},
		{"id": "s2", "hostname": "doomed", "active": true, "resources": {"cpus": 4, "mem": 1024}, "used_resources": {}}]}`)
	for scenario, want := range map[string]string{
		"": "busy cpus:1; mem:1024, doomed cpus:4; mem:1024",
		"{lose: [doomed], agents: [{name: z, resources: 'cpus:2'}]}": "busy cpus:1; mem:1024, z cpus:2",
	} {
		args := []string{"--from", dump}
		if scenario != "" {
			args = append(args, "-")
		}
		m := startMaster(t, scenario, args...)
		var got []string
		for _, offer := range m.firstOffers() {
			got = append(got, fmt.Sprint(offer.Hostname(), " ", offer.Resources().Quantities()))
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("with the scenario %q the offers are %q, want %q", scenario, got, want)
		}
		m.stop()
	}
}

func TestMasterOffersOnlyItsOwnRegion(t *testing.T) {
	const scenario = `agents:
- {name: a, resources: "cpus:1", domain: {region: east, zone: e1}}
- {name: b, resources: "cpus:1", domain: {region: west, zone: w1}}`
	for region, want := range map[string]string{"": "a", "west": "b"} {
		m := startMaster(t, scenario, "-", "--region", region, "--chaos", "1")
		if offers := m.firstOffers(); len(offers) != 1 || offers[0].Hostname() != want {
			t.Errorf("in the region %q the offers are %v, want one of %s", region, offers, want)
		}
		m.stop()
	}
}

func TestMasterWarnsOfAnyAddressButLoopback(t *testing.T) {
	for ip, warns := range map[string]bool{"127.0.0.1": false, "::1": false, "0.0.0.0": true, "::": true, "192.0.2.1": true} {
		var stderr strings.Builder
		// Nothing listens on this address: it is only announced.
		if err := announceMaster(cli.NewApp(nil, io.Discard, &stderr), &net.TCPAddr{IP: net.ParseIP(ip), Port: 5050}, "URL"); err != nil {
			t.Fatal(err)
		}
		if strings.Contains(stderr.String(), "warning: ") != warns {
			t.Errorf("%s: got %q", ip, stderr.String())
		}
	}
}

func TestMasterRefusesBadInput(t *testing.T) {
	const good = `agents: [{resources: "cpus:1"}]`
	master := func(stdin string, args ...string) clitest.Outcome {
		return allot.Run(t, stdin, append([]string{"master", "--listen", "127.0.0.1:0"}, args...)...)
	}
	master("").Refuses("missing FILE")
	master("roles: []", "-").Refuses("there are no agents")
	master("agnets: []", "-").Refuses("agnets", "agents")
	master(good+"\nroles: [{name: web, weight: -1}]", "-").Refuses("weight")
	master(good, "-", "--interval", "1ns").Refuses("--interval", "at least")
	master(good, "-", "--offer-timeout", "-1s").Refuses("--offer-timeout")
	master(good, "-", "--listen", "").Refuses("--listen")

	running := startMaster(t, good, "-")
	master(good, "-", "--listen", strings.TrimPrefix(running.url, "http://")).Refuses("listen tcp")
	running.stop()
}

func TestMasterPageIsTrue(t *testing.T) {
	clitest.CheckCode(t, clitest.Project, "docs/mastertest.md", "examples/testing/scheduler_test.go")
}
