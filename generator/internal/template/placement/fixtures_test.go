package placement_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/mastertest"
	"github.com/allot/allot/generator/internal/template/placement"
)

// check panics on an error, so that examples can use it too.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got the error %v, want one with %q", err, part)
	}
}

// describe returns what an offer of one agent says, with attributes such as "rack:r1".
func describe(agent string, attributes ...string) sdk.OfferInfo {
	values := map[string]string{}
	for _, attribute := range attributes {
		name, value, _ := strings.Cut(attribute, ":")
		values[name] = value
	}
	return sdk.OfferInfo{
		ID: "offer-" + agent, FrameworkID: "shop", AgentID: agent, Hostname: agent, Role: "shop",
		Attributes: must(sdk.AttributesFromMap(values)),
	}
}

func offerOf(agent, resources string, attributes ...string) sdk.Offer {
	return describe(agent, attributes...).MustOffer(sdk.MustParse(resources))
}

func taskOf(id, request string, constraints ...string) placement.Task {
	return placement.Task{
		ID: id, Request: sdk.MustParseRequest(request), Command: "run",
		Constraints: placement.MustParseConstraints(strings.Join(constraints, ",")),
	}
}

func inGang(gang string, tasks ...placement.Task) []placement.Task {
	for i := range tasks {
		tasks[i].Gang = gang
	}
	return tasks
}

// where returns the likes of "db@a1 web@a2", sorted by task.
func where(result placement.Result) string {
	var pairs []string
	for _, placed := range result.Placed {
		pairs = append(pairs, placed.ID+"@"+placed.Agent.ID)
	}
	slices.Sort(pairs)
	return strings.Join(pairs, " ")
}

// database returns the stateful task "db", with a volume of some megabytes.
func database(size float64) placement.Task {
	task := taskOf("db", "cpus:1; mem:128")
	task.Volumes = []placement.Volume{{Path: "data", Size: size}}
	return task
}

// A rig is a scheduler that runs against a master.
type rig struct {
	*placement.Scheduler
	t      *testing.T
	master *mastertest.Master
	stream *mastertest.Stream
	config placement.Config
}

// newRig returns a rig with no scheduler yet, and agents a1, a2 and so on.
func newRig(t *testing.T, agents ...string) *rig {
	master := mastertest.MustNew(mastertest.Options{})
	for i, resources := range agents {
		master.MustAddAgent("a"+string(rune('1'+i)), resources)
	}
	return joinMaster(t, master, "shop")
}

// joinMaster returns a rig for one more framework in the role "shop".
func joinMaster(t *testing.T, master *mastertest.Master, name string) *rig {
	config := placement.Config{Framework: sdk.NewFrameworkInfo(name, "shop"), Store: &placement.MemoryStore{}, Now: master.Now}
	return &rig{t: t, master: master, config: config}
}

// start replaces the scheduler with a new one on the same store, and lets a minute pass.
func (r *rig) start(tasks ...placement.Task) {
	if r.stream != nil {
		r.stream.Close()
	}
	r.Scheduler = must(placement.NewScheduler(r.config, tasks...))
	r.stream = must(r.master.Connect(r.Subscribe()))
	r.stream.OnEvent(func(event *pb.Event) { r.send(r.Handle(event)) })
	r.master.Advance(time.Minute)
}

func (r *rig) send(calls []*pb.Call, err error) {
	check(err)
	for _, call := range calls {
		check(r.stream.Send(call))
	}
}

// do sends some calls, and lets a minute pass.
func (r *rig) do(calls []*pb.Call, err error) {
	r.send(calls, err)
	r.master.Advance(time.Minute)
}

// after lets some minutes pass after a change to the cluster.
func (r *rig) after(err error) {
	check(err)
	r.master.Advance(5 * time.Minute)
}

// wantStatus wants each task's status to start as given, and the master to have refused nothing.
func (r *rig) wantStatus(want ...string) {
	r.t.Helper()
	got := r.Status()
	startsWith := func(status placement.Status, start string) bool { return strings.HasPrefix(status.String(), start) }
	if !slices.EqualFunc(got, want, startsWith) {
		r.t.Errorf("got the tasks %v, want %q", got, want)
	}
	for _, refusal := range r.master.Refusals() {
		if refusal.Cause != mastertest.CauseUnknownExecutor {
			r.t.Error(refusal)
		}
	}
}

// reserved returns all that is reserved in the cluster.
func (r *rig) reserved() sdk.Resources {
	var sum sdk.Resources
	for _, agent := range r.master.Agents() {
		sum = sum.Add(agent.Total.Reserved())
	}
	return sum
}

func (r *rig) wantReserved(want string) {
	r.t.Helper()
	if got := r.reserved().Quantities(); !got.Equal(sdk.MustParse(want).Quantities()) {
		r.t.Errorf("the cluster has %v reserved, want %s", got, want)
	}
}

func (r *rig) wantUnchanged(before sdk.Resources) {
	r.t.Helper()
	if now := r.reserved(); before.IsEmpty() || !now.Equal(before) {
		r.t.Errorf("the reservations were %v, and are %v", before, now)
	}
}

func (r *rig) launchID(task int) string { return r.Status()[task].LaunchIDs[0] }
