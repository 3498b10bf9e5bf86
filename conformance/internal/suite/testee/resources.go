package testee

import (
	"errors"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/sdk/v1"
)

type pair struct{ A, B sdk.Resources }

type result struct {
	Result sdk.Resources `json:"result"`
}

func resultOf(resources sdk.Resources, err error) (result, error) { return result{resources}, err }

type algebraReply struct {
	Sum        sdk.Resources `json:"sum"`
	Difference sdk.Resources `json:"difference"`
	Contains   bool          `json:"contains"`
	Equal      bool          `json:"equal"`
}

func algebra(in pair) (algebraReply, error) {
	return algebraReply{in.A.Add(in.B), in.A.Sub(in.B), in.A.Contains(in.B), in.A.Equal(in.B)}, nil
}

type oneResource struct{ Resource message[*pb.Resource] }

func validate(in oneResource) (map[string]bool, error) {
	_, err := sdk.FromProto(in.Resource.value)
	return map[string]bool{"valid": err == nil}, nil
}

type parseRequest struct {
	Text        string
	DefaultRole string `json:"default_role"`
}

type parseReply struct {
	result
	AgentFlag bool `json:"agent_flag"`
}

func parse(in parseRequest) (parseReply, error) {
	parsed, err := sdk.ParseWithRole(in.Text, in.DefaultRole)
	return parseReply{result{parsed}, parsed.CheckAgentFlag() == nil}, err
}

func format(in struct{ A sdk.Resources }) (map[string]string, error) {
	return map[string]string{"text": in.A.String()}, nil
}

type selectRequest struct {
	A           sdk.Resources
	Which, Role string
}

var (
	selections = map[string]func(sdk.Resources) sdk.Resources{
		"reserved":           sdk.Resources.Reserved,
		"unreserved":         sdk.Resources.Unreserved,
		"to_unreserved":      sdk.Resources.ToUnreserved,
		"shared":             sdk.Resources.Shared,
		"non_shared":         sdk.Resources.NonShared,
		"revocable":          sdk.Resources.Revocable,
		"non_revocable":      sdk.Resources.NonRevocable,
		"scalars":            sdk.Resources.Scalars,
		"persistent_volumes": sdk.Resources.PersistentVolumes,
		"unallocate":         sdk.Resources.Unallocate,
	}
	selectionsByRole = map[string]func(sdk.Resources, string) sdk.Resources{
		"reserved_to":          sdk.Resources.ReservedTo,
		"reserved_to_subtree":  sdk.Resources.ReservedToSubtree,
		"allocatable_to":       sdk.Resources.AllocatableTo,
		"allocated_to_subtree": sdk.Resources.AllocatedToSubtree,
	}
)

func selectPart(in selectRequest) (result, error) {
	switch {
	case in.Which == "allocate":
		return resultOf(in.A.Allocate(in.Role))
	case in.Which == "pop_reservation":
		return resultOf(in.A.PopReservation())
	case selections[in.Which] != nil:
		return result{selections[in.Which](in.A)}, nil
	case selectionsByRole[in.Which] != nil:
		return result{selectionsByRole[in.Which](in.A, in.Role)}, nil
	default:
		return result{}, errors.ErrUnsupported
	}
}

type pushRequest struct {
	A           sdk.Resources
	Reservation message[*pb.Resource_ReservationInfo]
}

func pushReservation(in pushRequest) (result, error) {
	return resultOf(in.A.PushReservation(in.Reservation.value))
}

type applyRequest struct {
	A         sdk.Resources
	Operation message[*pb.Offer_Operation]
}

// apply uses Resources.Apply, which is the conversion alone. Offer.Apply would add a master's checks.
func apply(in applyRequest) (result, error) { return resultOf(in.A.Apply(in.Operation.value)) }

type shrinkRequest struct {
	Resource sdk.Resource
	To       float64
}

func shrink(in shrinkRequest) (map[string]sdk.Resource, error) {
	shrunk, err := in.Resource.Shrink(in.To)
	return map[string]sdk.Resource{"result": shrunk}, err
}

func convert(in oneResource) (map[string]message[*pb.Resource], error) {
	formats := map[string]sdk.Format{"current": sdk.CurrentFormat, "endpoint": sdk.EndpointFormat, "legacy": sdk.LegacyFormat}
	reply := map[string]message[*pb.Resource]{}
	for name, format := range formats {
		converted, _ := sdk.ConvertFormat(in.Resource.value, format) // A failure gives nil, which the reply has as null.
		reply[name] = message[*pb.Resource]{converted}
	}
	return reply, nil
}

// RequestFor returns the request for the amounts and the very members of some resources, from any role.
func RequestFor(resources sdk.Resources) (sdk.Request, error) {
	var needs []sdk.Need
	for wanted := range resources.All() {
		need := sdk.Need{Name: wanted.Name(), Spans: wanted.Spans(), Items: wanted.Items(), Revocable: wanted.IsRevocable()}
		if wanted.Type() == pb.Value_SCALAR {
			need.Amount = wanted.Amount()
		}
		needs = append(needs, need)
	}
	return sdk.NewRequest(needs...)
}

func find(in pair) (map[string]bool, error) {
	offer, errOffer := sdk.NewOffer(in.A)
	request, errRequest := RequestFor(in.B)
	if err := errors.Join(errOffer, errRequest); err != nil {
		return nil, err
	}
	_, err := offer.Fit(request)
	return map[string]bool{"found": err == nil}, nil
}
