package mastertest_test

import (
	"fmt"
	"slices"
	"strconv"
	"testing"
	"time"

	"pgregory.net/rapid"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/mastertest"
)

// A keeper is a scheduler that keeps a number of tasks alive, every other one under
// an executor. It knows only what its events tell it.
type keeper struct {
	t        rapid.TB
	stream   *mastertest.Stream
	wanted   int
	launched int
	alive    map[string]bool
	events   int
}

func startKeeper(t rapid.TB, master *mastertest.Master, wanted int, changes ...func(*pb.FrameworkInfo)) *keeper {
	info := sdk.NewFrameworkInfo("keeper", "web")
	for _, change := range changes {
		change(info)
	}
	k := &keeper{t: t, stream: master.MustSubscribe(info), wanted: wanted, alive: map[string]bool{}}
	k.stream.OnEvent(k.handle)
	return k
}

func (k *keeper) send(call *pb.Call) {
	if err := k.stream.Send(call); err != nil {
		k.t.Fatalf("%v", err)
	}
}

func (k *keeper) handle(event *pb.Event) {
	k.events++
	offers, err := sdk.OffersOf(event)
	if err != nil {
		k.t.Fatalf("%v", err)
	}
	for _, offer := range offers {
		k.answer(offer)
	}
	if status := event.GetUpdate().GetStatus(); status != nil {
		if status.GetState() == pb.TaskState_TASK_RUNNING {
			k.alive[status.TaskId.GetValue()] = true
		} else {
			delete(k.alive, status.TaskId.GetValue())
		}
	}
	if call := sdk.AcknowledgeCall(k.stream.FrameworkID(), event); call != nil {
		k.send(call)
	}
}

func (k *keeper) answer(offer sdk.Offer) {
	const refuse = 5 * time.Second
	if len(k.alive) >= k.wanted || !offer.Resources().Unallocate().Contains(small.Add(small)) {
		k.send(sdk.DeclineCall(refuse, offer))
		return
	}
	k.launched++
	id := "t" + strconv.Itoa(k.launched)
	task := sdk.NewCommandTask(id, offer.AgentID(), small, "true")
	if k.launched%2 == 0 {
		task = sdk.NewExecutorTask(id, offer.AgentID(), small, sdk.NewCustomExecutor("e", offer.FrameworkID(), small, "./run"))
	}
	k.alive[id] = true
	k.send(sdk.AcceptCall(offer, refuse, sdk.LaunchOp(task)))
}

func newCluster(agents int) *mastertest.Master {
	master := mastertest.MustNew(mastertest.Options{})
	for index := range agents {
		master.MustAddAgent(fmt.Sprint("a", index), "cpus:8; mem:8192; disk:1000; ports:[31000-32000]", fmt.Sprint("rack:r", index%5))
	}
	return master
}

// runChaos returns what happened, and checks the master's books once it is over.
func runChaos(t *testing.T, seed uint64) (incidents []mastertest.Incident, events int) {
	master := newCluster(4)
	keepers := []*keeper{startKeeper(t, master, 3), startKeeper(t, master, 3, checkpoint)}
	if err := master.StartChaos(mastertest.Chaos{Seed: seed, Interval: 10 * time.Second, Outage: 90 * time.Second}); err != nil {
		t.Fatal(err)
	}
	master.Advance(5 * time.Minute)
	master.StopChaos()
	master.Advance(time.Minute)

	for _, refusal := range master.Refusals() {
		if refusal.Cause != sdk.CauseOfferGone {
			t.Fatalf("seed %d: %v, after %v", seed, refusal, master.Incidents())
		}
	}
	for _, k := range keepers {
		running := map[string]bool{}
		for _, task := range master.Tasks(k.stream.FrameworkID()) {
			running[task.ID] = task.State == pb.TaskState_TASK_RUNNING
		}
		same(t, fmt.Sprint("the tasks that run with the seed ", seed), running, k.alive)
		same(t, "enough of them run", true, len(running) >= k.wanted)
		k.send(sdk.TeardownCall(""))
		events += k.events
	}
	last := master.MustSubscribe(sdk.NewFrameworkInfo("last"))
	offered := map[string]sdk.Resources{}
	for _, offer := range last.Offers() {
		offered[offer.AgentID()] = offer.Resources().Unallocate()
	}
	for _, agent := range master.Agents() {
		same(t, fmt.Sprintf("what %s offers with the seed %d", agent.ID, seed), agent.Total, offered[agent.ID])
	}
	return master.Incidents(), events
}

func TestChaosLosesNothingAndHidesNothing(t *testing.T) {
	seen := map[mastertest.Fault]bool{}
	for seed := range uint64(12) {
		incidents, _ := runChaos(t, seed)
		for _, incident := range incidents {
			seen[incident.Fault] = true
		}
	}
	same(t, "kinds of fault", 9, len(seen))
}

func TestChaosFollowsItsSeed(t *testing.T) {
	first, firstEvents := runChaos(t, 1)
	again, againEvents := runChaos(t, 1)
	other, _ := runChaos(t, 2)
	same(t, "incidents", first, again)
	same(t, "events", firstEvents, againEvents)
	same(t, "another seed gives the same", false, slices.Equal(first, other))
}

func TestBadChaos(t *testing.T) {
	master := newCluster(0)
	wantError(t, master.StartChaos(mastertest.Chaos{Interval: -1}), "between a millisecond and a year")
	wantError(t, master.StartChaos(mastertest.Chaos{Faults: []mastertest.Fault{"flood"}}), `no fault "flood"`)
}

// BenchmarkHour runs an hour of a cluster in which a fault comes every 30 seconds.
// Its framework keeps two tasks alive for each agent, and never suppresses offers:
// it declines each agent every five seconds.
func BenchmarkHour(b *testing.B) {
	for _, agents := range []int{100, 1000} {
		b.Run(fmt.Sprint("agents=", agents), func(b *testing.B) {
			for b.Loop() {
				master := newCluster(agents)
				startKeeper(b, master, 2*agents, checkpoint)
				if err := master.StartChaos(mastertest.Chaos{Seed: 1}); err != nil {
					b.Fatal(err)
				}
				master.Advance(time.Hour)
			}
		})
	}
}
