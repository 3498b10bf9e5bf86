package draw

import (
	"slices"

	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	"github.com/allot/allot/conformance/internal/cases"
	"github.com/allot/allot/conformance/internal/model"
	pb "github.com/allot/allot/gen/v1"
)

// A conversion draws an operation, with holdings to which it usually applies.
type conversion func(*rapid.T) (*pb.Offer_Operation, []*pb.Resource)

func applyInput(t *rapid.T) cases.Object {
	op, held := pick[conversion](t, reserve, unreserve, create, destroy, growVolume, shrinkVolume)(t)
	if oneIn(t, 5) {
		held = part(t, held)
	}
	if oneIn(t, 2) {
		held = append(held, scalar("gpus", 1), ports(t))
	}
	return cases.Object{"a": cases.Encode(shuffled(t, held)), "operation": cases.Encode(op)}
}

// refinement draws resources that are reserved as a base stack says, the part of
// them that an operation is about, and the reservation that it adds or removes.
func refinement(t *rapid.T) (held, operands model.Bag, top *pb.Resource_ReservationInfo) {
	reservations := stack(t)
	last := len(reservations) - 1
	whole := []*pb.Resource{scalar("cpus", amount(t)), scalar("mem", amount(t)), ports(t)}
	for _, one := range whole {
		one.Reservations = reservations[:last]
	}
	operands = model.Of(part(t, whole)...)
	if operands.Len() == 0 {
		operands = model.Of(whole[0])
	}
	return model.Of(whole...), operands, dynamicReservation(t, reservations[last].GetRole())
}

func pushed(resources model.Bag, reservation *pb.Resource_ReservationInfo) []*pb.Resource {
	result, _ := resources.Push(reservation) // The reservation was drawn to fit.
	return result.Messages()
}

func reserve(t *rapid.T) (*pb.Offer_Operation, []*pb.Resource) {
	held, operands, top := refinement(t)
	op := &pb.Offer_Operation{
		Type:    pb.Offer_Operation_RESERVE.Enum(),
		Reserve: &pb.Offer_Operation_Reserve{Resources: pushed(operands, top)},
	}
	if oneIn(t, 4) {
		// The operation moves resources from one reservation to another.
		former := dynamicReservation(t, top.GetRole()+"2")
		op.Reserve.Source = pushed(operands, former)
		return op, pushed(held, former)
	}
	return op, held.Messages()
}

func unreserve(t *rapid.T) (*pb.Offer_Operation, []*pb.Resource) {
	held, operands, top := refinement(t)
	op := &pb.Offer_Operation{
		Type:      pb.Offer_Operation_UNRESERVE.Enum(),
		Unreserve: &pb.Offer_Operation_Unreserve{Resources: pushed(operands, top)},
	}
	return op, append(pushed(held, top), subset(t, held.Scalars().Messages())...)
}

// plainDisks draws none, one or two of the disk that a volume is made from.
func plainDisks(t *rapid.T, of *pb.Resource) []*pb.Resource {
	return slices.Repeat([]*pb.Resource{model.PlainDisk(of)}, pick(t, 0, 1, 1, 2, 2))
}

func create(t *rapid.T) (*pb.Offer_Operation, []*pb.Resource) {
	volumes := []*pb.Resource{volume(t)}
	if oneIn(t, 4) {
		second := proto.CloneOf(volumes[0])
		second.Disk.Persistence.Id = proto.String("v3")
		volumes = append(volumes, second)
	}
	op := &pb.Offer_Operation{Type: pb.Offer_Operation_CREATE.Enum(), Create: &pb.Offer_Operation_Create{Volumes: volumes}}
	return op, plainDisks(t, volumes[0])
}

func destroy(t *rapid.T) (*pb.Offer_Operation, []*pb.Resource) {
	held := []*pb.Resource{volume(t)}
	op := &pb.Offer_Operation{Type: pb.Offer_Operation_DESTROY.Enum(), Destroy: &pb.Offer_Operation_Destroy{Volumes: held}}
	copies := 1
	if held[0].Shared != nil {
		copies = pick(t, 1, 1, 2, 3, 4)
	}
	return op, append(slices.Repeat(held, copies), plainDisks(t, held[0])...)
}

// resizable draws a volume that is neither shared nor on a MOUNT disk.
func resizable(t *rapid.T) *pb.Resource {
	drawn := volume(t)
	drawn.Shared = nil
	if drawn.Disk.Source.GetMount() != nil {
		drawn.Disk.Source = nil
	}
	return drawn
}

func growVolume(t *rapid.T) (*pb.Offer_Operation, []*pb.Resource) {
	grown := resizable(t)
	addition := model.PlainDisk(grown)
	addition.Scalar.Value = proto.Float64(pick(t, 0.1, 0.5, 64, 128))
	op := &pb.Offer_Operation{
		Type:       pb.Offer_Operation_GROW_VOLUME.Enum(),
		GrowVolume: &pb.Offer_Operation_GrowVolume{Volume: grown, Addition: addition},
	}
	return op, append(plainDisks(t, grown), grown)
}

func shrinkVolume(t *rapid.T) (*pb.Offer_Operation, []*pb.Resource) {
	shrunk := resizable(t)
	subtract := &pb.Value_Scalar{Value: proto.Float64(pick(t, 0.001, 0.1, 0.3, shrunk.Scalar.GetValue()/2))}
	op := &pb.Offer_Operation{
		Type:         pb.Offer_Operation_SHRINK_VOLUME.Enum(),
		ShrinkVolume: &pb.Offer_Operation_ShrinkVolume{Volume: shrunk, Subtract: subtract},
	}
	return op, append(plainDisks(t, shrunk), shrunk)
}
