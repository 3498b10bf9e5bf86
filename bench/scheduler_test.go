package bench

import (
	"fmt"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/placement"
)

// A scripted is a scheduler whose events are written by the benchmark, so that no
// master's work is timed. Each agent has room for ten tasks.
type scripted struct {
	*placement.Scheduler
	b      *testing.B
	now    time.Time
	offers int
}

const tasksPerAgent = 10

var scriptedTask = placement.Task{ID: "task", Command: "./run", Request: sdk.MustParseRequest("cpus:1; mem:512")}

// startScripted has so many of some tasks running, on agents that they fill. The events
// come in batches of fifty agents' worth, as a program takes all that wait.
func startScripted(b *testing.B, store placement.Store, running int, tasks []placement.Task) *scripted {
	s := &scripted{b: b, now: time.Unix(2e9, 0)}
	config := placement.Config{Framework: sdk.NewFrameworkInfo("shop", "shop"), Store: store, Now: func() time.Time { return s.now }}
	s.Scheduler = checked(placement.NewScheduler(config, tasks...))(b)
	s.Subscribe()
	subscribed := &pb.Event_Subscribed{FrameworkId: &pb.FrameworkID{Value: proto.String("shop")}, HeartbeatIntervalSeconds: proto.Float64(15)}
	s.handle(&pb.Event{Type: pb.Event_SUBSCRIBED.Enum(), Subscribed: subscribed})
	for agent := 0; agent < running/tasksPerAgent; {
		var offers, updates []*pb.Event
		for ; len(offers) < 50 && agent < running/tasksPerAgent; agent++ {
			offers = append(offers, s.offer("agent-"+strconv.Itoa(agent), tasksPerAgent))
		}
		for _, info := range s.handle(offers...) {
			updates = append(updates, updateOf(info, pb.TaskState_TASK_RUNNING))
		}
		s.handle(updates...)
	}
	s.now = s.now.Add(20 * time.Second)
	checked(s.Tick())(b)
	return s
}

// handle returns the tasks that some events lead to launching.
func (s *scripted) handle(events ...*pb.Event) (launched []*pb.TaskInfo) {
	for _, call := range checked(s.HandleAll(events...))(s.b) {
		for _, op := range call.GetAccept().GetOperations() {
			launched = append(launched, op.GetLaunch().GetTaskInfos()...)
		}
	}
	return launched
}

func (s *scripted) offer(agent string, tasks int) *pb.Event {
	s.offers++
	info := sdk.OfferInfo{ID: "offer-" + strconv.Itoa(s.offers), FrameworkID: "shop", AgentID: agent, Hostname: agent, Role: "shop"}
	offer := info.MustOffer(sdk.MustParse(fmt.Sprintf("cpus:%d; mem:%d; disk:%d", tasks, 512*tasks, 100*tasks)))
	return &pb.Event{Type: pb.Event_OFFERS.Enum(), Offers: &pb.Event_Offers{Offers: []*pb.Offer{offer.Proto()}}}
}

func updateOf(info *pb.TaskInfo, state pb.TaskState) *pb.Event {
	status := &pb.TaskStatus{TaskId: info.TaskId, AgentId: info.AgentId, State: state.Enum(), Source: pb.TaskStatus_SOURCE_EXECUTOR.Enum(), Uuid: []byte("0123456789abcdef")}
	return &pb.Event{Type: pb.Event_UPDATE.Enum(), Update: &pb.Event_Update{Status: status}}
}

// BenchmarkSchedulerReplace times the three events that replace a task: its end, the offer
// of its room, and the TASK_RUNNING of the next. The clock stands nearly still, so the
// reconciliation of every task, which comes each ten minutes, is not part of it.
func BenchmarkSchedulerReplace(b *testing.B) {
	for _, size := range []struct {
		running, waiting int
		constraints      string
	}{{200, 0, ""}, {10_000, 0, ""}, {200, 200, ""}, {200, 20_000, ""}, {200, 0, "hostname:MAX_PER:10"}, {10_000, 0, "hostname:MAX_PER:10"}} {
		name := fmt.Sprintf("running=%d/waiting=%d", size.running, size.waiting)
		if size.constraints != "" {
			name += "/constrained"
		}
		b.Run(name, func(b *testing.B) {
			task := scriptedTask
			task.Constraints = placement.MustParseConstraints(size.constraints)
			task.Restart = placement.RestartPolicy{Backoff: 1, MaxBackoff: 1}
			s := startScripted(b, nil, size.running, task.Times(size.running+size.waiting))
			var launches []*pb.TaskInfo
			for _, status := range s.Status()[:size.running] {
				launches = append(launches, sdk.NewCommandTask(status.LaunchIDs[0], status.Agent.ID, status.Resources, ""))
			}
			b.ReportAllocs()
			for i := 0; b.Loop(); i = (i + 1) % len(launches) {
				s.handle(updateOf(launches[i], pb.TaskState_TASK_LOST))
				s.now = s.now.Add(time.Microsecond)
				launches[i] = s.handle(s.offer(launches[i].GetAgentId().GetValue(), 1))[0]
				s.handle(updateOf(launches[i], pb.TaskState_TASK_RUNNING))
			}
		})
	}
}

// BenchmarkSchedulerEvents times an offer that nothing waits for, and the adding and
// removing of one task, among few and many that run.
func BenchmarkSchedulerEvents(b *testing.B) {
	for _, running := range []int{100, 10_000} {
		b.Run(fmt.Sprintf("offer/running=%d", running), func(b *testing.B) {
			s := startScripted(b, nil, running, scriptedTask.Times(running))
			b.ReportAllocs()
			for b.Loop() {
				s.handle(s.offer("agent-0", 1))
			}
		})
		b.Run(fmt.Sprintf("task/running=%d", running), func(b *testing.B) {
			s := startScripted(b, nil, running, scriptedTask.Times(running))
			b.ReportAllocs()
			for b.Loop() {
				checked(s.AddTasks(scriptedTask))(b)
				checked(s.RemoveTasks(scriptedTask.ID))(b)
			}
		})
	}
}

// BenchmarkSchedulerQueue times an offer that is too small, while 20,000 tasks wait and 200 run.
func BenchmarkSchedulerQueue(b *testing.B) {
	for name, vary := range map[string]func(task *placement.Task, i int){
		"alike": func(*placement.Task, int) {},
		"different": func(task *placement.Task, i int) {
			task.Request = sdk.MustParseRequest(fmt.Sprintf("cpus:2; mem:%d", 512+i))
		},
	} {
		b.Run(name, func(b *testing.B) {
			s := startScripted(b, nil, 200, scriptedTask.Times(200))
			waiting := placement.Task{ID: "large", Command: "./run", Request: sdk.MustParseRequest("cpus:2; mem:512")}.Times(20_000)
			for i := range waiting {
				vary(&waiting[i], i)
			}
			checked(s.AddTasks(waiting...))(b)
			s.handle(s.offer("agent-0", 1))
			b.ReportAllocs()
			for b.Loop() {
				s.handle(s.offer("agent-0", 1))
			}
		})
	}
}

// BenchmarkSchedulerStart times the start of stateful tasks with a FileStore, from
// NewScheduler until all run.
func BenchmarkSchedulerStart(b *testing.B) {
	task := scriptedTask
	task.Volumes = []placement.Volume{{Path: "data", Size: 100}}
	for _, count := range []int{100, 1000, 10_000} {
		b.Run(fmt.Sprintf("tasks=%d", count), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				s := startScripted(b, placement.FileStore(filepath.Join(b.TempDir(), "shop.json")), count, task.Times(count))
				if last, _ := s.StatusOf("task-" + strconv.Itoa(count-1)); last.State != placement.StateRunning {
					b.Fatal(last)
				}
			}
		})
	}
}
