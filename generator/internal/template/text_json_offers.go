package sdk

import (
	"fmt"
	"maps"
	"slices"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/mesosjson"
)

// ParseOffers reads offers from JSON: one offer, an array of them, or an OFFERS
// event, whose offers may be one level deep or two. Spellings and limits are
// those of [DecodeJSON].
//
// The resources of each offer are valid, so [FromProto] accepts them. The error
// is a [*ParseError].
func ParseOffers(data []byte) ([]*pb.Offer, error) {
	doc, err := mesosjson.Parse(data)
	if err != nil {
		return nil, jsonError(err)
	}
	offers, err := readOffers(doc, 0)
	return offers, jsonError(err)
}

// readOffers reads a value that lies under depth keys named "offers".
func readOffers(doc mesosjson.Document, depth int) ([]*pb.Offer, error) {
	const expected = "expected an offer, an array of offers or an OFFERS event"
	if doc.IsArray() {
		return readOfferArray(doc)
	} else if !doc.IsObject() {
		return nil, fmt.Errorf("%s, found %s", expected, doc.Describe())
	}
	members, err := doc.Members()
	if err != nil {
		return nil, err
	}
	inner, wraps := members["offers"]
	event, _ := members["type"].Text()
	has := func(key string) bool { return members[key].IsObject() }
	switch {
	case event != "" && event != "OFFERS":
		return nil, fmt.Errorf("%s, found an object of type %.40q", expected, event)
	case wraps && depth < 2:
		return readOffers(inner, depth+1)
	case depth == 1 && len(members) == 0:
		return nil, nil // protobuf's JSON leaves out an empty list
	case depth == 0 && (has("id") || has("framework_id") || has("frameworkId") || members["resources"].IsArray()):
		offer := &pb.Offer{}
		if _, err := doc.Decode(offer); err != nil {
			return nil, err
		}
		if _, err := FromProto(offer.Resources...); err != nil {
			return nil, err
		}
		return []*pb.Offer{offer}, nil
	}
	keys := slices.Sorted(maps.Keys(members))
	return nil, fmt.Errorf("%s, found an object with the keys %.40q", expected, keys[:min(len(keys), 8)])
}

func readOfferArray(doc mesosjson.Document) ([]*pb.Offer, error) {
	var offers []*pb.Offer
	err := mesosjson.DecodeEach(doc, func(offer *pb.Offer) error {
		offers = append(offers, offer)
		_, err := FromProto(offer.Resources...)
		return err
	})
	if err != nil {
		return nil, err
	}
	return offers, nil
}

// AgentOf returns the id of the agent that an offer is from. The two protocol
// versions name that field differently, and this compiles with either.
func AgentOf(offer *pb.Offer) *AgentID { return offer.GetAgentId() }
