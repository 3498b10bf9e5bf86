// Framework turns one offer into the operations for a database and its workers.
// docs/frameworks.md walks through it.
package main

import (
	"fmt"
	"log"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/sdk/v1"
)

const role, principal = "shop", "ops"

// accept returns the operations of an ACCEPT call for one offer.
func accept(message *pb.Offer, volumeMade bool) ([]*pb.Offer_Operation, error) {
	offer, err := sdk.OfferFromProto(message)
	if err != nil {
		return nil, err
	}
	agent := sdk.AgentOf(message)
	ops, left, err := launchDatabase(offer, agent, volumeMade)
	if err != nil {
		return nil, err
	}
	tasks, _, err := fitWorkers(left, agent, 5)
	if err != nil {
		return nil, err
	} else if len(tasks) > 0 {
		ops = append(ops, sdk.LaunchOp(tasks...))
	}
	checker := sdk.Checker{Principal: principal, Roles: []string{role}}
	return ops, checker.Check(offer, ops...)
}

const offered = "cpus:5; mem:8192; ports:[31000-31002, 31500-32000]; disk[MOUNT:/mnt/a]:50000"

// offerOf stands in for a master.
func offerOf(resources sdk.Resources) (*pb.Offer, error) {
	allocated, err := resources.Allocate(role)
	return &pb.Offer{AgentId: &pb.AgentID{Value: proto.String("agent-1")}, Resources: allocated.Proto()}, err
}

func main() {
	message, err := offerOf(sdk.MustParse(offered))
	if err != nil {
		log.Fatal(err)
	}
	ops, err := accept(message, false)
	if err != nil {
		log.Fatal(err)
	}
	for _, op := range ops {
		fmt.Println(op.GetType())
	}
}
