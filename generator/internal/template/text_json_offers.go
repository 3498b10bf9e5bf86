package sdk

import (
	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/wire/flat"
	"github.com/allot/allot/internal/wire/jsondoc"
)

// ParseOffers reads offers from JSON: one offer, an array of them, or an OFFERS
// event, whose offers may be one level deep or two. Spellings and limits are
// those of [DecodeJSON].
//
// It also reads offers as a master's /state and Marathon's launch queue write them.
// What those lack is empty, as the hostname is in /state. And /state gives only
// amounts, so that all counts as unreserved and on the root disk.
//
// The resources of each offer are valid, so [FromProto] accepts them. An amount
// that rounds to zero is zero. The error is a [*ParseError].
func ParseOffers(data []byte) ([]*pb.Offer, error) {
	document, err := jsondoc.Parse(data)
	if err != nil {
		return nil, jsonError(err)
	}
	offers := flat.Offers[pb.Offer, *pb.Offer]{Check: func(offer *pb.Offer) error {
		_, err := FromProto(offer.Resources...)
		return err
	}}
	offers.Read(document)
	if err := document.Err(); err != nil {
		return nil, jsonError(err)
	}
	return offers.List, nil
}

// AgentOf returns the id of the agent that an offer is from. The two protocol
// versions name that field differently, and this compiles with either.
func AgentOf(offer *pb.Offer) *AgentID { return offer.GetAgentId() }
