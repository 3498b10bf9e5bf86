package mastertest_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/mastertest"
)

func wantOperatorError(t *testing.T, err error, status int, part string) {
	t.Helper()
	var refused mastertest.OperatorError
	if !errors.As(err, &refused) || refused.Status != status {
		t.Errorf("got the error %v, want one with the status %d", err, status)
	}
	wantError(t, err, part)
}

func machine(hostname string) *pb.MachineID {
	return &pb.MachineID{Hostname: &hostname, Ip: proto.String("127.0.0.1")}
}

func (f *fixture) schedule(machines ...*pb.MachineID) *pb.Schedule {
	window := sdk.Unavailability{Start: f.Now().Add(time.Hour), End: f.Now().Add(2 * time.Hour)}
	return &pb.Schedule{Windows: []*pb.Window{{MachineIds: machines, Unavailability: window.Proto()}}}
}

func TestInverseOffers(t *testing.T) {
	f := newFixture(t, mastertest.Options{})
	operator := f.Operator()
	f.run("t1")
	f.must(operator.UpdateMaintenanceSchedule(f.schedule(machine("A1"))))
	f.wantWithin(time.Minute, "0s INVERSE_OFFERS")

	ids := []*pb.OfferID{operator.Frameworks()[0].InverseOffers[0].Id}
	f.send(&pb.Call{Type: pb.Call_DECLINE_INVERSE_OFFERS.Enum(), DeclineInverseOffers: &pb.Call_DeclineInverseOffers{InverseOfferIds: ids}})
	same(t, "the answer", pb.InverseOfferStatus_DECLINE, operator.MaintenanceStatus().DrainingMachines[0].Statuses[0].GetStatus())
	f.wantWithin(time.Minute, "5s INVERSE_OFFERS")

	f.send(sdk.KillCall("", "t1"))
	ids = []*pb.OfferID{operator.Frameworks()[0].InverseOffers[0].Id}
	f.send(&pb.Call{Type: pb.Call_ACCEPT_INVERSE_OFFERS.Enum(), AcceptInverseOffers: &pb.Call_AcceptInverseOffers{InverseOfferIds: ids}})
	f.wantWithin(time.Minute, "0s t1 KILLED")
	f.send(sdk.ReviveCall(""))
	f.must(operator.UpdateMaintenanceSchedule(nil))
	f.wantEvents("OFFERS a1", "INVERSE_OFFERS", "RESCIND", "RESCIND_INVERSE_OFFER", "OFFERS a1")
}

func TestMaintenanceOfMachines(t *testing.T) {
	f := newFixture(t, mastertest.Options{})
	operator := f.Operator()
	for part, machines := range map[string][]*pb.MachineID{
		"no machine": nil, "twice": {machine("a1"), machine("A1")}, "neither": {nil}, "not an ip": {{Ip: proto.String("x")}},
	} {
		wantOperatorError(t, operator.UpdateMaintenanceSchedule(f.schedule(machines...)), 400, part)
	}
	wantOperatorError(t, operator.StartMaintenance(machine("a1")), 400, "not in the maintenance schedule")

	schedule := f.schedule(machine("a1"), machine("a2"), &pb.MachineID{Hostname: proto.String("a3")})
	f.must(operator.UpdateMaintenanceSchedule(schedule))
	same(t, "the schedule is as given", true, proto.Equal(schedule, operator.MaintenanceSchedule()))
	f.MustAddAgent("a2", agentResources)
	f.MustAddAgent("a3", agentResources)
	same(t, "a2 and a3 have no window", []bool{false, true}, []bool{f.agent("a2").Unavailability.IsZero(), f.agent("a3").Unavailability.IsZero()})
	wantOperatorError(t, operator.DrainAgent("a1", nil), 400, "scheduled for maintenance")
	wantOperatorError(t, operator.StopMaintenance(machine("a1")), 400, "is not down")

	f.must(operator.StartMaintenance(machine("a1")))
	same(t, "what is down", "a1", operator.MaintenanceStatus().DownMachines[0].GetHostname())
	wantOperatorError(t, operator.StartMaintenance(machine("a1")), 400, "down already")
	wantOperatorError(t, operator.UpdateMaintenanceSchedule(nil), 400, "has to stay")
	wantError(t, f.AddAgent(mastertest.Agent{ID: "again", Hostname: "a1"}), "down for maintenance")
	f.must(operator.StopMaintenance(machine("a1")))
	f.must(f.ReconnectAgent("a1"))
	same(t, "machines in the schedule", 2, len(operator.MaintenanceSchedule().Windows[0].MachineIds))
}

func TestADrainEndsWithItsLastAcknowledgement(t *testing.T) {
	f := newFixture(t, behaving(mastertest.Behavior{StopsAfter: time.Hour}))
	operator := f.Operator()
	f.launch(group(command("t1", grace(time.Minute))))
	f.wantAcknowledged("t1 RUNNING")
	wantOperatorError(t, operator.ReactivateAgent("a1"), 400, "not deactivated")
	f.must(operator.DrainAgent("a1", &pb.DrainConfig{MaxGracePeriod: lengthOf(5 * time.Second)}))
	wantOperatorError(t, operator.ReactivateAgent("a1"), 400, "still draining")
	f.wantWithin(time.Minute, "5s t1 KILLED", "5s FAILURE e1")
	same(t, "the drain", pb.DrainState_DRAINED, operator.Agents()[0].Drain.GetState())
	f.must(operator.ReactivateAgent("a1"))

	f.run("t2")
	f.must(operator.DrainAgent("a1", &pb.DrainConfig{MarkGone: proto.Bool(true)}))
	f.wantWithin(time.Minute, "3s t2 GONE_BY_OPERATOR", "3s FAILURE")
	wantOperatorError(t, operator.DeactivateAgent("a1"), 400, "is gone")
	wantOperatorError(t, operator.MarkAgentGone("a2"), 404, "not found")
}

func TestQuotaAndWeights(t *testing.T) {
	f := newFixture(t, mastertest.Options{})
	operator := f.Operator()
	f.accept(sdk.LaunchOp(command("t1")))
	f.send(sdk.ReviveCall(""))
	f.stream.Events()
	limit := &pb.QuotaConfig{Role: proto.String("web"), Limits: sdk.MustParseLimits("cpus:0.5").Proto()}
	guarantee := &pb.QuotaConfig{Role: proto.String("db"), Guarantees: sdk.MustParseQuantities("cpus:5").Proto()}
	wantOperatorError(t, operator.UpdateQuota(false, limit), 400, "past the limits")
	wantOperatorError(t, operator.UpdateQuota(false, guarantee), 400, "the cluster has")
	weight := func(role string, value float64) *pb.WeightInfo { return &pb.WeightInfo{Role: &role, Weight: &value} }
	wantOperatorError(t, operator.UpdateWeights(weight("web", 2), weight("db", 0)), 400, "weight")
	f.must(operator.UpdateWeights(weight("db", 3)))
	f.wantEvents()
	same(t, "weights", "db 3 1", fmt.Sprint(operator.Weights()[0].GetRole(), " ", operator.Weights()[0].GetWeight(), len(operator.Weights())))

	f.must(operator.UpdateWeights(weight("web", 2)))
	f.Advance(time.Second)
	f.must(operator.UpdateQuota(true, guarantee))
	f.wantEvents("RESCIND", "OFFERS a1", "RESCIND")
	same(t, "the quota is as given", true, len(operator.Quota()) == 1 && proto.Equal(guarantee, operator.Quota()[0]))
}

func TestAnOperatorChangesReservations(t *testing.T) {
	f := newFixture(t, mastertest.Options{})
	operator := f.Operator()
	volume := reservedDisk(100).Volume("v1", "data").MustBuild()
	wantOperatorError(t, operator.Apply("a1", reserveDisk(5000)), 409, "")
	wantOperatorError(t, operator.Apply("a1", sdk.DestroyOp(volume)), 400, "no such volume")
	wantOperatorError(t, operator.Apply("a1", sdk.LaunchOp()), 400, "only change")
	f.wantEvents()
	f.must(operator.Apply("a1", reserveDisk(200)))
	f.must(operator.Apply("a1", sdk.CreateOp(volume)))
	wantOperatorError(t, operator.Apply("a1", sdk.CreateOp(volume)), 400, "v1")
	f.Advance(time.Second)
	f.wantEvents("RESCIND", "OFFERS a1")
	same(t, "offered volumes", sdk.Of(volume), f.stream.Offers()[0].Resources().Unallocate().PersistentVolumes())
}

func TestTheOperatorsViewOfAFramework(t *testing.T) {
	f := newFixture(t, mastertest.Options{}, checkpoint)
	operator := f.Operator()
	summary := func() string {
		view := operator.Frameworks()[0]
		text := fmt.Sprint(view.Connected, view.Recovered, view.Removed, view.Suppressed, view.Used.Quantities().Get("cpus"))
		for _, tasks := range [][]*pb.Task{view.Tasks, view.UnreachableTasks, view.CompletedTasks} {
			text += " |"
			for _, task := range tasks {
				text += fmt.Sprint(" ", task.TaskId.GetValue(), " ", task.GetState(), " ", len(task.Statuses))
			}
		}
		return text
	}
	f.run("t1")
	f.run("t2")
	f.must(f.FinishTask(frameworkID, "t1"))
	f.stream.AcknowledgeAll()
	same(t, "at first", "true false false [web] 1 | t2 TASK_RUNNING 1 | | t1 TASK_FINISHED 2", summary())
	f.must(f.LoseAgent("a1"))
	f.send(sdk.ReviveCall(""))
	same(t, "in a partition", "true false false [] 0 | | t2 TASK_UNREACHABLE 1 | t1 TASK_FINISHED 2", summary())

	leader := operator.Info().GetId()
	f.FailOver()
	same(t, "after a failover", "false true false [] 0 | | | t1 TASK_FINISHED 2", summary())
	same(t, "the leader is the same", false, leader == operator.Info().GetId())
	f.must(operator.Teardown(frameworkID))
	same(t, "after a teardown", "false false true [] 0 | | | t1 TASK_FINISHED 2 t2 TASK_KILLED 1", summary())
	wantOperatorError(t, operator.Teardown(frameworkID), 400, "not found")
}

func TestNoInverseOfferComesAfterItsAgentHasBeenAway(t *testing.T) {
	f := newFixture(t, mastertest.Options{}, checkpoint)
	f.run("t1")
	f.must(f.Operator().UpdateMaintenanceSchedule(f.schedule(machine("a1"))))
	f.must(f.DisconnectAgent("a1"))
	f.Advance(time.Second)
	f.must(f.ReconnectAgent("a1"))
	f.wantWithin(time.Minute, "0s INVERSE_OFFERS", "0s RESCIND_INVERSE_OFFER")
}
