package placement_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/mastertest"
	"github.com/allot/allot/generator/internal/template/placement"
)

// A world is a master with a scheduler that ticks, whose calls may be lost and whose
// tasks behave as their commands say.
type world struct {
	*placement.Scheduler
	t        *testing.T
	master   *mastertest.Master
	stream   *mastertest.Stream
	config   placement.Config
	stopTick func()
	// lose says which calls never arrive.
	lose func(*pb.Call) bool
	// behave, if set, has the first word on what a task does.
	behave func(mastertest.Launch) mastertest.Behavior
	// sent counts calls and operations by type. launches and errs have what has happened so far.
	sent     map[string]int
	launches []launched
	errs     []error
}

type launched struct {
	mastertest.Launch
	at time.Time
}

const machine = "cpus:4; mem:4096; disk:9000; ports:[31000-31009]"

// newWorld has agents of one size, each in the rack that is the first letter of its name.
func newWorld(t *testing.T, agents ...string) *world {
	w := &world{t: t}
	w.master = mastertest.MustNew(mastertest.Options{Domain: sdk.Domain{Region: "east", Zone: "e1"}, OnLaunch: w.onLaunch})
	w.add(agents...)
	w.sent = map[string]int{}
	w.config = placement.Config{Framework: sdk.NewFrameworkInfo("shop", "shop"), Store: &placement.MemoryStore{}, Now: w.master.Now}
	return w
}

func (w *world) add(agents ...string) *world {
	for _, name := range agents {
		w.master.MustAddAgent(name, machine, "rack:"+name[:1])
	}
	return w
}

// twin returns a world for a second scheduler, with the same master and Config.
func (w *world) twin() *world {
	return &world{t: w.t, master: w.master, config: w.config, sent: map[string]int{}}
}

func (w *world) onLaunch(launch mastertest.Launch) mastertest.Behavior {
	w.launches = append(w.launches, launched{launch, w.master.Now()})
	switch command := launch.Task.GetCommand().GetValue(); {
	case w.behave != nil:
		return w.behave(launch)
	case strings.Contains(command, "crash"):
		return mastertest.Behavior{Exits: true, RunsFor: 2 * time.Second, ExitCode: 1}
	case strings.Contains(command, "sick"):
		return mastertest.Behavior{Unhealthy: true}
	case strings.Contains(command, "slow"):
		return mastertest.Behavior{StartsAfter: 30 * time.Second}
	}
	return mastertest.Behavior{}
}

// start replaces the scheduler, as after a crash, and lets half a minute pass.
func (w *world) start(tasks ...placement.Task) *world {
	w.crash()
	w.Scheduler = must(placement.NewScheduler(w.config, tasks...))
	w.connect()
	return w.wait(30 * time.Second)
}

func (w *world) crash() {
	if w.stream != nil {
		w.stream.Close()
		w.stream.OnEvent(nil)
		w.stopTick()
	}
}

func (w *world) connect() {
	w.stream = must(w.master.Connect(w.Subscribe()))
	w.stream.OnEvent(func(event *pb.Event) { w.send(w.Handle(event)) })
	w.send(w.Tick())
}

// loseStore has the next scheduler begin with nothing but the framework's id.
func (w *world) loseStore() *world {
	w.config.Framework.Id = &pb.FrameworkID{Value: proto.String(w.FrameworkID())}
	w.config.Store = &placement.MemoryStore{}
	return w
}

func (w *world) send(calls []*pb.Call, err error) *world {
	if err != nil {
		w.errs = append(w.errs, err)
	}
	for _, call := range calls {
		w.sent[call.GetType().String()]++
		for _, op := range call.GetAccept().GetOperations() {
			w.sent[op.GetType().String()]++
		}
		if w.lose == nil || !w.lose(call) {
			_ = w.stream.Send(call) // A closed stream loses the call, as on a network.
		}
	}
	if w.stopTick != nil {
		w.stopTick()
	}
	w.stopTick = func() {}
	if next := w.NextTick(); !next.IsZero() {
		if !next.After(w.master.Now()) {
			w.t.Fatalf("the next tick is at %v, which is not in the future", next)
		}
		w.stopTick = w.master.AfterFunc(next.Sub(w.master.Now()), func() { w.send(w.Tick()) })
	}
	return w
}

// set changes the tasks, which has to succeed.
func (w *world) set(tasks ...placement.Task) *world { return w.send(must(w.SetTasks(tasks...)), nil) }

// loseNext loses the next calls that are of a type, or have an operation of that type.
func (w *world) loseNext(kind string, count int) *world {
	w.lose = func(call *pb.Call) bool {
		hasIt := func(op *pb.Offer_Operation) bool { return op.GetType().String() == kind }
		if count == 0 || call.GetType().String() != kind && !slices.ContainsFunc(call.GetAccept().GetOperations(), hasIt) {
			return false
		}
		count--
		return true
	}
	return w
}

func (w *world) wait(d time.Duration) *world {
	w.master.Advance(d)
	return w
}

// after lets some time pass after a change to the cluster.
func (w *world) after(err error, d time.Duration) *world {
	check(err)
	return w.wait(d)
}

func (w *world) status(id string) placement.Status {
	status, found := w.StatusOf(id)
	if !found {
		w.t.Fatalf("%s is not among %v", id, w.Status())
	}
	return status
}

func (w *world) fail(id string) error {
	return w.master.FailTask(w.FrameworkID(), w.status(id).LaunchIDs[0])
}

func (w *world) finish(id string) error {
	return w.master.FinishTask(w.FrameworkID(), w.status(id).LaunchIDs[0])
}

// want wants a status for each pattern, in which a star stands for any text.
func (w *world) want(patterns ...string) *world {
	w.t.Helper()
	if got := w.Status(); !slices.EqualFunc(got, patterns, func(status placement.Status, pattern string) bool { return matches(status.String(), pattern) }) {
		w.t.Fatalf("got %q, want %q; the errors are %v", got, patterns, w.errs)
	}
	return w
}

func matches(text, pattern string) bool {
	parts := strings.Split(pattern, "*")
	text, found := strings.CutPrefix(text, parts[0])
	for _, part := range parts[1:] {
		if !found {
			return false
		}
		_, text, found = strings.Cut(text, part)
	}
	return found && (text == "" || strings.HasSuffix(pattern, "*"))
}

func (w *world) wantCount(what string, got, want int) *world {
	w.t.Helper()
	if got != want {
		w.t.Fatalf("got %d %s, want %d; the tasks are %q", got, what, want, w.Status())
	}
	return w
}

// running returns the commands that the master has running, sorted.
func (w *world) running() (commands []string) {
	for _, task := range w.master.Tasks(w.FrameworkID()) {
		if task.State == pb.TaskState_TASK_RUNNING {
			commands = append(commands, must(w.master.TaskInfo(w.FrameworkID(), task.ID)).GetCommand().GetValue())
		}
	}
	slices.Sort(commands)
	return commands
}

func (w *world) wantRunning(commands ...string) *world {
	w.t.Helper()
	if got := w.running(); !slices.Equal(got, commands) {
		w.t.Fatalf("the master runs %q, want %q; the tasks are %q", got, commands, w.Status())
	}
	return w
}

// fewestRunning lets some time pass, and returns how few tasks ran meanwhile, and how many.
func (w *world) fewestRunning(d time.Duration) (fewest, most int) {
	fewest = len(w.running())
	for end := w.master.Now().Add(d); w.master.Now().Before(end); w.wait(500 * time.Millisecond) {
		fewest, most = min(fewest, len(w.running())), max(most, len(w.running()))
	}
	return fewest, most
}

// volumes returns the likes of "a1/data:100" for each volume in the cluster.
func (w *world) volumes() (list []string) {
	for _, agent := range w.master.Agents() {
		for volume := range agent.Total.PersistentVolumes().All() {
			list = append(list, fmt.Sprintf("%s/%s:%v", agent.ID, volume.ContainerPath(), volume.Amount()))
		}
	}
	return list
}

func (w *world) wantVolumes(want ...string) *world {
	w.t.Helper()
	if got := w.volumes(); !slices.Equal(got, want) {
		w.t.Fatalf("got the volumes %q, want %q; the tasks are %q, and %v are released", got, want, w.Status(), w.Releasing())
	}
	return w
}

func service(id, command string) placement.Task {
	return with(taskOf(id, "cpus:1"), func(t *placement.Task) { t.Command = command })
}

func job(id, request string) placement.Task {
	return with(taskOf(id, request), func(t *placement.Task) { t.Once = true })
}

func ranked(priority int, task placement.Task) placement.Task {
	task.Priority = priority
	return task
}
