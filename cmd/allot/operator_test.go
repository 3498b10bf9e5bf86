package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/allot/allot/client"
	"github.com/allot/allot/cmd/allot/internal/cli"
	"github.com/allot/allot/cmd/allot/internal/clitest"
	operator "github.com/allot/allot/gen/v1/master"
	"github.com/allot/allot/masterhttp"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/cluster"
	"github.com/allot/allot/sdk/v1/mastertest"
)

// liveCluster serves the example cluster as "allot master --from" does. It returns
// its address, and a function that lists the requests that it has had.
func liveCluster(t *testing.T) (address string, requests func() []string) {
	var paths []string
	for _, name := range exampleDumps {
		paths = append(paths, exampleDump(name))
	}
	c, err := cluster.ReadFiles(paths...)
	if err != nil {
		t.Fatal(err)
	}
	master, err := c.Master(mastertest.Options{})
	if err != nil {
		t.Fatal(err)
	}
	handler, err := masterhttp.NewHandler(master, masterhttp.Options{})
	if err != nil {
		t.Fatal(err)
	}
	var mu sync.Mutex
	var seen []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		var call operator.Call
		if len(body) > 0 && proto.Unmarshal(body, &call) != nil {
			t.Errorf("%s is no call", body)
		}
		mu.Lock()
		seen = append(seen, r.Method+" "+call.GetType().String())
		mu.Unlock()
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	t.Cleanup(handler.Close)
	return server.Listener.Addr().String(), func() []string {
		mu.Lock()
		defer mu.Unlock()
		return slices.Compact(slices.Sorted(slices.Values(seen)))
	}
}

var exampleDumps = []string{"state", "slaves", "quota", "weights", "maintenance"}

func exampleDump(name string) string { return "../../examples/cluster/" + name + ".json" }

func TestALiveMasterGivesWhatItsDumpsDo(t *testing.T) {
	address, requests := liveCluster(t)
	var files, fromFiles []string
	for _, name := range exampleDumps {
		files = append(files, exampleDump(name))
		fromFiles = append(fromFiles, "--from", exampleDump(name))
	}
	const tasks = `{role: ops, tasks: [{name: t, need: "cpus:2; mem:4Gi", count: 20}]}`
	const workload = `frameworks: [{name: t, role: ops, task: "cpus:2; mem:4Gi"}]`
	for _, c := range []struct {
		command, stdin string
		args, keys     []string
	}{
		{"usage", "", nil, []string{"total", "used", "free"}},
		{"fit", "", []string{"cpus:2; mem:4Gi", "--role", "ops"}, []string{"count", "at_most", "quota"}},
		{"fit", "", []string{"cpus:1", "--framework", "batch"}, []string{"count", "at_most"}},
		{"drain", "", nil, []string{"batches"}},
		{"reserved", "", []string{"--idle"}, []string{"reservations"}},
		{"why", "", []string{"web"}, []string{"agents"}},
		{"place", tasks, []string{"-"}, []string{"placed"}},
		{"simulate", workload, []string{"-"}, []string{"total", "used"}},
	} {
		live, saved := []string{address}, files
		if c.stdin != "" {
			live, saved = []string{"--from", "http://" + address}, fromFiles
		}
		ask := func(source []string) (map[string]json.RawMessage, int) {
			o := allot.Run(t, c.stdin, slices.Concat([]string{c.command, "--json"}, source, c.args)...)
			if strings.Contains(o.Stderr, "left out /") || strings.Contains(o.Stderr, "disagree") {
				t.Errorf("%s: %s", c.command, o.Stderr)
			}
			return clitest.Decoded[map[string]json.RawMessage](o), o.Code
		}
		got, gotCode := ask(live)
		want, wantCode := ask(saved)
		for _, key := range c.keys {
			if want[key] == nil || !bytes.Equal(got[key], want[key]) || gotCode != wantCode {
				t.Errorf("%s: %s is %s with exit code %d, want %s with %d", c.command, key, got[key], gotCode, want[key], wantCode)
			}
		}
	}
	for _, request := range requests() {
		if !strings.HasPrefix(request, "GET ") && !strings.HasPrefix(request, "POST GET_") {
			t.Errorf("it sent %s", request)
		}
	}

	change := clitest.TempFile(t, "change.json", `{"role": "ops", "limits": {"cpus": 8}}`)
	allot.Run(t, "", "fit", change, address, "cpus:2; mem:4Gi", "--role", "ops").Prints("3 tasks of")
}

func TestTheCommandsGiveOneAnswer(t *testing.T) {
	state, slaves, quota := exampleDump("state"), exampleDump("slaves"), exampleDump("quota")
	from := []string{"-", "--from", state, "--from", slaves, "--from", quota}
	allot.Run(t, "", "fit", state, slaves, quota, "cpus:2; mem:4Gi", "--role", "ops", "--count", "2").Exits(cli.ExitNo).Prints("1 task of")
	allot.Run(t, `{role: ops, tasks: [{name: t, need: "cpus:2; mem:4Gi", count: 20}]}`, append([]string{"place"}, from...)...).
		Exits(cli.ExitNo).Prints("Placed 1 of 20", "quota: the limits of ops")

	type totals struct{ Total, Used, Free sdk.ResourceQuantities }
	usage := clitest.Decoded[totals](allot.Run(t, "", "usage", state, slaves, "--json"))
	simulated := clitest.Decoded[totals](allot.Run(t, "rounds: 1", append([]string{"simulate", "--json"}, from...)...))
	if fmt.Sprint(usage) != fmt.Sprint(simulated) {
		t.Errorf("usage has %v, and simulate %v", usage, simulated)
	}
	allot.Run(t, "lose: [a2.example.com]", append([]string{"simulate"}, from...)...).Prints("LOST FOR GOOD", "gateway", "the port 443")

	const hint = `no agent has the field "zone"; did you mean "@zone"?`
	allot.Run(t, "", "usage", state, "--without", "zone:IS:east-a").Refuses(hint)
	allot.Run(t, "", "fit", state, "cpus:1", "--where", "zone:is:east-a").Refuses(hint)
	allot.Run(t, `lose: ["zone:UNLIKE:east-a"]`, append([]string{"simulate"}, from...)...).Refuses(hint)
	allot.Run(t, `tasks: [{name: t, need: "cpus:1", constraints: ["zone:GROUP_BY"]}]`, append([]string{"place"}, from...)...).Refuses(hint)
}

func TestEveryCommandReadsAFlatAmountAlike(t *testing.T) {
	const amounts = `{"cpus": -0.0001, "mem": "1Gi"}`
	allot.Run(t, amounts, "calc", "-", "==", "mem:1024").Exits(cli.ExitYes)
	allot.Run(t, `{"slaves": [{"id": "S", "resources": `+amounts+`}]}`, "usage", "-", "--json").Prints(`"mem": 1024`)
	offer := `{"id": "O", "framework_id": "F", "slave_id": "S", "resources": ` + amounts + `}`
	allot.Run(t, offer, "fit", "-", "mem:1024").Exits(cli.ExitYes)
	if offers, err := sdk.ParseOffers([]byte(offer)); err != nil || offers[0].GetResources()[0].GetScalar().GetValue() != 1024 {
		t.Errorf("got %v, %v", offers, err)
	}
}

// readLive is the manual's way to read a live cluster from Go.
func readLive(ctx context.Context, address string) (*cluster.Cluster, error) {
	masters, err := client.New(address, client.Options{})
	if err != nil {
		return nil, err
	}
	defer masters.Close()
	var dumps []*cluster.Dump
	err = masters.Read(ctx, func(leader *client.Leader) (err error) {
		dumps, err = cluster.Fetch(ctx, leader.Get)
		return err
	})
	if err != nil {
		return nil, err
	}
	return cluster.New(dumps...)
}

func TestGoReadsALiveCluster(t *testing.T) {
	address, _ := liveCluster(t)
	c, err := readLive(t.Context(), address)
	if err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(len(c.Agents), c.Role("ops").Limits, c.Warnings); got != "8 cpus:4; mem:8192 []" {
		t.Error(got)
	}
}
