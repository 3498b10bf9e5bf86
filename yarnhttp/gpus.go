package yarnhttp

import (
	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/sdk/v1/reservation"
)

// yarnGPUs is YARN's name for gpus.
const yarnGPUs = "yarn.io/gpu"

// gpuName returns what a plan calls gpus. Its capacity may use YARN's name.
func gpuName(plan *reservation.Plan) string {
	if plan.Config().Capacity.Thousandths(yarnGPUs) > 0 {
		return yarnGPUs
	}
	return "gpus"
}

// renameInStages renames a resource in every stage of a definition.
func renameInStages(definition *pb.YarnReservationDefinition, from, to string) {
	for _, stage := range definition.GetReservationRequests().GetReservationResources() {
		rename(stage.GetCapability(), from, to)
	}
}

// rename leaves a zero amount alone. Clients list every resource that they know,
// and a zero must not clash with an amount under the other name.
func rename(resource *pb.YarnResource, from, to string) {
	for _, entry := range resource.GetResourceValueMap() {
		if entry.GetKey() == from && entry.GetValue() != 0 {
			entry.Key = proto.String(to)
		}
	}
}
