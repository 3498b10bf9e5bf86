package suite

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/mastertest"
	"github.com/allot/allot/sdk/v1/placement"
)

// recordsTasks returns the tasks that every fixture was written with. The job had
// finished. Two more stateful tasks had been removed: "orphan" on a1, and "released"
// on c1, whose release was waiting for an offer.
func recordsTasks() []placement.Task {
	small := sdk.MustParseRequest("cpus:0.5; mem:64; ports:1")
	volumes := []placement.Volume{{Path: "data", Size: 100}, {Path: "log", Size: 10.5}}
	members := []placement.Member{{Name: "main", Request: small, Command: "./main"}, {Name: "side", Request: small, Command: "./side"}}
	return slices.Concat(
		placement.Task{ID: "web", Request: small, Command: "./web", Constraints: placement.MustParseConstraints("rack:UNIQUE")}.Times(2),
		placement.Task{ID: "rank", Request: small, Command: "./rank", Gang: "ring", Role: "shop"}.Times(2),
		placement.Task{ID: "pooled", Request: small, Executor: placement.Executor{ID: "pool", Request: small, Command: "./pool"}}.Times(2),
		[]placement.Task{
			{ID: "db", Request: small, Command: "./db", Volumes: volumes},
			{ID: "cache", Request: small, Command: "./cache", Keep: true},
			{ID: "pod", Volumes: volumes[:1], Group: members},
			{ID: "job", Request: small, Command: "./job", Once: true},
		},
	)
}

// recordsAPI returns the app that version 2 has too, with every field that it added. Its
// rollout from the command "./api" had stopped, at a surge that failed.
func recordsAPI() []placement.Task {
	return placement.Task{
		ID: "api", Request: sdk.MustParseRequest("cpus:0.5; ports:1"), Command: "./api --broken", Version: "1",
		Image: placement.Image{Name: "api", Network: "cni", Pull: true}, User: "api", KillGrace: time.Minute,
		Env: map[string]string{"MODE": "live"}, Labels: map[string]string{"team": "shop"},
		Secrets: map[string]placement.Secret{"KEY": {Name: "shop/api", Key: "key"}},
		Files:   []placement.File{{URI: "/opt/a.tgz", Name: "a.tgz", Extract: true, Cache: true}},
		Ports:   []placement.Port{{Name: "http", Container: 80, Protocol: "tcp"}},
		Health:  placement.HealthCheck{HTTP: "/", Port: "http", Delay: time.Second, Interval: time.Second, Timeout: time.Second, Grace: time.Second, Failures: 2},
		Restart: placement.RestartPolicy{Attempts: 1},
		Rollout: placement.RolloutPolicy{Surge: 1},
	}.Times(2)
}

// recordsCluster returns a master with the tasks and reservations that a fixture speaks of.
func recordsCluster(t *testing.T, fixture string) *mastertest.Master {
	master := mastertest.MustNew(mastertest.Options{Start: time.Date(2030, 1, 2, 0, 0, 0, 0, time.UTC)})
	for _, id := range []string{"a1", "b1", "c1"} {
		master.MustAddAgent(id, "cpus:16; mem:4096; disk:1000; ports:[31000-31100]", "rack:"+id[:1])
	}
	info := sdk.NewFrameworkInfo("shop", "shop")
	info.Checkpoint, info.FailoverTimeout = proto.Bool(true), proto.Float64(3600)
	stream := master.MustSubscribe(info)
	operations := map[string][]*pb.Offer_Operation{}
	for line := range bytes.Lines(ok(os.ReadFile(fixture + ".operations.jsonl"))(t)) {
		var accepted struct {
			Agent     string
			Operation []byte
		}
		operation := &pb.Offer_Operation{}
		placeSucceeds(t, json.Unmarshal(line, &accepted))
		placeSucceeds(t, proto.Unmarshal(accepted.Operation, operation))
		operations[accepted.Agent] = append(operations[accepted.Agent], operation)
	}
	for _, offer := range stream.Offers() {
		placeSucceeds(t, stream.Send(sdk.AcceptCall(offer, 0, operations[offer.AgentID()]...)))
	}
	for range 3 {
		stream.AcknowledgeAll()
		master.Advance(time.Second)
	}
	stream.Close()
	if refusals := master.Refusals(); len(refusals) > 0 {
		t.Fatalf("the master refused: %v", refusals)
	}
	return master
}

// recordsRun has a new scheduler run for two minutes.
func recordsRun(t *testing.T, master *mastertest.Master, store placement.Store, tasks []placement.Task) *placement.Scheduler {
	config := placement.Config{Framework: sdk.NewFrameworkInfo("shop", "shop"), Store: store, Now: master.Now}
	scheduler := ok(placement.NewScheduler(config, tasks...))(t)
	stream := ok(master.Connect(scheduler.Subscribe()))(t)
	stream.OnEvent(func(event *pb.Event) {
		for _, call := range ok(scheduler.Handle(event))(t) {
			placeSucceeds(t, stream.Send(call))
		}
	})
	master.Advance(2 * time.Minute)
	stream.Close()
	return scheduler
}

// CheckSchedulerRecordsKeepOpening takes over from the file of each released version.
// Nothing may restart, and all that was unfinished has to go on.
func CheckSchedulerRecordsKeepOpening(t *testing.T) {
	for name, tasks := range map[string][]placement.Task{"version-1": recordsTasks(), "version-2": append(recordsTasks(), recordsAPI()...)} {
		t.Run(name, func(t *testing.T) {
			fixture, path := filepath.Join("testdata", "scheduler", name), filepath.Join(t.TempDir(), "shop.json")
			placeSucceeds(t, os.WriteFile(path, ok(os.ReadFile(fixture+".json"))(t), 0o600))
			master := recordsCluster(t, fixture)
			running := func() (ids []string) {
				for _, task := range master.Tasks("framework-1") {
					ids = append(ids, task.ID)
				}
				return ids
			}
			before := running()

			// The second scheduler reads what the first has written.
			for range 2 {
				scheduler := recordsRun(t, master, placement.FileStore(path), tasks)
				if after := running(); len(before) < 10 || !slices.Equal(before, after) {
					t.Fatalf("%v ran, and now %v do", before, after)
				}
				for _, status := range scheduler.Status() {
					isAsItWas := status.State == placement.StateRunning && !status.Resources.IsEmpty() || status.String() == "job finished"
					if !isAsItWas || status.OutOfDate != (status.App == "api") || status.OutOfDate != strings.Contains(status.Note, "rollout has stopped") {
						t.Errorf("got %v", status)
					}
				}
				orphans, released := scheduler.Orphans(), ok(master.Agent("c1"))(t).Total.Reserved()
				if len(orphans) != 1 || orphans[0].Claim.TaskID != "orphan" || !released.IsEmpty() || len(scheduler.Releasing()) > 0 {
					t.Errorf("got the orphans %v, and %v is not torn down", orphans, released)
				}
			}

			// Each task that ends comes back as it ran, and on what it had.
			db := recordsRun(t, master, placement.FileStore(path), tasks).Status()[6]
			for _, id := range before {
				if !strings.HasPrefix(id, "api-0") && !strings.HasPrefix(id, "pod.side") {
					placeSucceeds(t, master.ReportTask("framework-1", id, pb.TaskState_TASK_GONE))
				}
			}
			statuses := recordsRun(t, master, placement.FileStore(path), tasks).Status()
			if after := running(); len(after) != len(before) || !statuses[6].Resources.Equal(db.Resources) {
				t.Errorf("%v ran, and now %v do, with %v", before, after, statuses)
			}
			if last := statuses[len(statuses)-1]; last.App == "api" {
				command := ok(master.TaskInfo("framework-1", last.LaunchIDs[0]))(t).Command
				if got := fmt.Sprint(command.GetValue(), len(command.Environment.Variables), len(command.Uris)); got != "./api4 1" {
					t.Errorf("%v has the command %v", last, command)
				}
			}
		})
	}
}
