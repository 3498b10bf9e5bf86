package cluster

import (
	"encoding/json"
	"slices"
	"strings"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
)

// addFreeing gives the idle rows of one reservation their operations and calls.
func (a *Agent) addFreeing(rows []Reservation) error {
	whole := &rows[0]
	if whole.Type == "unknown" {
		return nil
	}
	var operations []*pb.Offer_Operation
	for i := range rows[1:] {
		if row := &rows[i+1]; row.Use == Idle {
			row.Free = []*pb.Offer_Operation{sdk.DestroyOp(slices.Collect(row.Resources.All())...)}
			operations = append(operations, row.Free...)
		}
	}
	if whole.Use == Idle && whole.Type == "dynamic" {
		bare, err := whole.Resources.Apply(operations...)
		if err != nil {
			return err
		}
		// One operation may name only the resources of one provider.
		byProvider := map[string]sdk.Resources{}
		for resource := range bare.All() {
			provider := resource.Proto().GetProviderId().GetValue()
			byProvider[provider] = byProvider[provider].Add(sdk.Of(resource))
		}
		for _, provider := range sortedKeys(byProvider) {
			whole.Free = append(whole.Free, sdk.UnreserveOp(byProvider[provider]))
		}
		operations = append(operations, whole.Free...)
	}
	if len(operations) == 0 {
		return nil
	}
	if err := a.checkOperations(whole, operations); err != nil {
		return err
	}
	for i := range rows {
		for _, operation := range rows[i].Free {
			call, err := operatorCall(a.ID, operation)
			if err != nil {
				return err
			}
			rows[i].Calls = append(rows[i].Calls, call)
		}
	}
	return nil
}

// checkOperations has the checker judge what an operator would do to a reservation.
func (a *Agent) checkOperations(whole *Reservation, operations []*pb.Offer_Operation) error {
	offer, err := a.offer(whole.Resources, whole.Role)
	if err != nil {
		return err
	}
	checker := sdk.Checker{
		Framework: sdk.FrameworkCapabilities{MultiRole: true, ReservationRefinement: true, SharedResources: true},
		Agent:     a.capabilities(), Volumes: whole.Resources,
	}
	return checker.Check(offer, operations...)
}

// operatorCall returns the JSON of the operator API's call for a DESTROY or an UNRESERVE.
// It is put together here, since no SDK links that API's messages.
func operatorCall(agentID string, operation *pb.Offer_Operation) (json.RawMessage, error) {
	name, key, messages := "UNRESERVE_RESOURCES", "resources", operation.GetUnreserve().GetResources()
	if operation.Destroy != nil {
		name, key, messages = "DESTROY_VOLUMES", "volumes", operation.GetDestroy().GetVolumes()
	}
	resources, err := sdk.FromProto(messages...)
	if err != nil {
		return nil, err
	}
	body := map[string]any{"agent_id": map[string]string{"value": agentID}, key: resources}
	return json.Marshal(map[string]any{"type": name, strings.ToLower(name): body})
}
