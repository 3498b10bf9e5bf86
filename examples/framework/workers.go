package main

import (
	"errors"
	"fmt"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/sdk/v1"
)

var (
	worker   = sdk.MustParseRequest("cpus:1; mem:512; ports:2")
	executor = sdk.Executor{ID: "pool", Request: sdk.MustParseRequest("cpus:0.1; mem:32")}
)

// fitWorkers returns up to n tasks, and what they leave of the offer.
func fitWorkers(offer sdk.Offer, agent *sdk.AgentID, n int) ([]*pb.TaskInfo, sdk.Offer, error) {
	var tasks []*pb.TaskInfo
	for i := range n {
		fit, err := offer.FitWithExecutor(worker, executor)
		if short := new(sdk.FitError); errors.As(err, &short) {
			fmt.Println("no more workers:", short.Shortfalls)
			break
		} else if err != nil {
			return nil, offer, err
		}
		task := sdk.NewTask(fmt.Sprint("worker-", i), agent, fit.Taken)
		task.Executor = &pb.ExecutorInfo{
			ExecutorId: &pb.ExecutorID{Value: proto.String(executor.ID)},
			Resources:  fit.Executor.Proto(),
		}
		fmt.Println(task.GetName(), "listens on", fit.Picked("ports"))
		tasks, offer = append(tasks, task), fit.Remaining
	}
	return tasks, offer, nil
}
