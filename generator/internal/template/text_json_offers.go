package sdk

import (
	"slices"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/wire/jsondoc"
	"github.com/allot/allot/internal/wire/mesosjson"
)

// ParseOffers reads offers from JSON: one offer, an array of them, or an OFFERS
// event, whose offers may be one level deep or two. Spellings and limits are
// those of [DecodeJSON].
//
// The resources of each offer are valid, so [FromProto] accepts them. The error
// is a [*ParseError].
func ParseOffers(data []byte) ([]*pb.Offer, error) {
	document, err := jsondoc.Parse(data)
	if err != nil {
		return nil, jsonError(err)
	}
	var offers []*pb.Offer
	for _, value := range findOffers(document, 0) {
		offer := &pb.Offer{}
		if _, err := mesosjson.Decode(value, offer); err != nil {
			break
		}
		if _, err := FromProto(offer.Resources...); err != nil {
			value.Fail(err)
		}
		offers = append(offers, offer)
	}
	if err := document.Err(); err != nil {
		return nil, jsonError(err)
	}
	return offers, nil
}

// findOffers returns the offers in a value that lies under depth keys named
// "offers". It fails a value of any other shape.
func findOffers(value jsondoc.Value, depth int) []jsondoc.Value {
	if value.IsArray() {
		return slices.Collect(value.Items())
	}
	object := value.MaybeObject().WithoutNulls()
	isOtherEvent := object.Type() != "" && object.Type() != "OFFERS"
	if value.IsObject() && !isOtherEvent {
		switch {
		case depth < 2 && object.Has("offers"):
			return findOffers(object.Get("offers"), depth+1)
		case depth == 1 && len(object.Members) == 0:
			return nil // Protobuf's JSON leaves out an empty list.
		case depth == 0 && looksLikeOffer(object):
			return []jsondoc.Value{value}
		}
	}
	value.Expected("an offer, an array of offers or an OFFERS event")
	return nil
}

// looksLikeOffer admits an offer that lacks a field, so that the error names the field.
func looksLikeOffer(object jsondoc.Object) bool {
	return object.Get("id").IsObject() || object.Get("framework_id").IsObject() || object.Get("resources").IsArray()
}

// AgentOf returns the id of the agent that an offer is from. The two protocol
// versions name that field differently, and this compiles with either.
func AgentOf(offer *pb.Offer) *AgentID { return offer.GetAgentId() }
