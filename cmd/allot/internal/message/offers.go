package message

import (
	"errors"
	"fmt"

	"google.golang.org/protobuf/proto"

	"github.com/allot/allot/cmd/allot/internal/shape"
	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/wire/jsondoc"
	sdk "github.com/allot/allot/sdk/v1"
)

const offerForms = "an offer, an array of offers, an OFFERS event or a scheduler's event stream"

// Offers reads a file of offers, in either version's names. Their resources are valid.
//
// The file is JSON: an offer, an array of them, an OFFERS event, a scheduler's
// event stream, a framework's offers as a master's /state lists them, or
// Marathon's queue. Or it is protobuf's text format, alone or within a log.
// A field that the file's form lacks, such as the hostname in /state, is unset.
func Offers(data []byte) (offers []*pb.Offer, warnings []string, err error) {
	stream, err := jsondoc.ParseStream(data)
	if err != nil {
		offers, textErr := offersInText(string(data))
		if errors.Is(textErr, errNoText) {
			return nil, nil, err
		}
		return offers, nil, textErr
	}
	reader := offerReader{queued: map[string]bool{}}
	otherEvents := 0
	for _, document := range stream.Documents {
		switch found := shape.Of(document); {
		case found == shape.Unknown && document.MaybeObject().Type() != "":
			otherEvents++
		case found == shape.Offers, found == shape.Unknown:
			reader.document(document)
		default:
			shape.Refuse(document, shape.Offers, offerForms)
		}
	}
	if otherEvents == len(stream.Documents) {
		shape.Refuse(stream.Documents[0], shape.Offers, offerForms)
	}
	if err := stream.Err(); err != nil {
		return nil, nil, err
	}
	if stream.CutShort {
		warnings = append(warnings, "the last event is cut short")
	}
	if reader.hasFlatAmounts {
		warnings = append(warnings, "these offers give only amounts, so all is taken to be unreserved and on the root disk")
	}
	return reader.offers, warnings, nil
}

// An offerReader gathers the offers of one file, and reports errors to the values that it reads.
type offerReader struct {
	offers         []*pb.Offer
	queued         map[string]bool // It has the ids of the offers in Marathon's queue.
	hasFlatAmounts bool
}

func (r *offerReader) document(value jsondoc.Value) {
	object := value.MaybeObject()
	offers := object.Get("offers")
	first := value.First().Or(value).MaybeObject()
	switch {
	case object.Get("queue").IsArray():
		r.queue(object.Get("queue"))
	case object.Has("last_unused_offers"):
		r.list(object.Get("last_unused_offers"))
	case offers.IsObject() && offers.Get("offers").Exists():
		r.list(offers.Get("offers"))
	case offers.IsObject() && len(offers.Object().WithoutNulls().Members) == 0:
		// Protobuf's JSON leaves out an empty list.
	case offers.Exists():
		r.list(offers)
	case value.IsArray() && (!value.First().Exists() || looksLikeOffer(first)):
		r.list(value)
	case looksLikeOffer(first):
		r.item(value)
	default:
		shape.Refuse(value, shape.Offers, offerForms)
	}
}

// looksLikeOffer admits an offer that lacks a field, so that the error names the field.
func looksLikeOffer(object jsondoc.Object) bool {
	isMessage := object.Get("resources").IsArray() || object.Get("framework_id").IsObject()
	isFlat := object.Has("id", "framework_id", "resources") && !object.Has("name")
	return isMessage || isFlat || object.Get("offer").IsObject()
}

// queue reads Marathon's launch queue.
func (r *offerReader) queue(queue jsondoc.Value) {
	listsOffers := !queue.First().Exists()
	for app := range queue.Items() {
		unused := app.Get("last_unused_offers")
		listsOffers = listsOffers || unused.Exists()
		r.list(unused)
	}
	if !listsOffers {
		queue.Failf("Marathon's queue lists no offers; ask for /v2/queue?embed=lastUnusedOffers")
	}
}

func (r *offerReader) list(array jsondoc.Value) {
	for item := range array.Items() {
		r.item(item)
	}
}

func (r *offerReader) item(value jsondoc.Value) {
	wrapped := value.MaybeObject().Get("offer")
	offer := r.offer(wrapped.Or(value))
	if wrapped.Exists() {
		// Marathon lists an offer once for each app that passed over it.
		if r.queued[offer.GetId().GetValue()] {
			return
		}
		r.queued[offer.GetId().GetValue()] = true
	}
	r.offers = append(r.offers, offer)
}

func (r *offerReader) offer(value jsondoc.Value) *pb.Offer {
	offer := &pb.Offer{}
	if object := value.MaybeObject(); object.Get("id").IsString() {
		offer = r.offerWithBareIDs(object)
	} else {
		decode(value, offer)
	}
	if err := checkResources(offer); err != nil {
		value.Fail(err)
	}
	return offer
}

// offerWithBareIDs reads an offer as a master's /state or Marathon writes it.
func (r *offerReader) offerWithBareIDs(object jsondoc.Object) *pb.Offer {
	resources := object.Get("resources")
	r.hasFlatAmounts = r.hasFlatAmounts || resources.IsObject()
	offer := &pb.Offer{
		Id:        &pb.OfferID{Value: textOf(object.Get("id"))},
		Hostname:  textOf(object.Get("hostname")),
		Resources: Resources(resources),
	}
	if id := textOf(object.Get("framework_id")); id != nil {
		offer.FrameworkId = &pb.FrameworkID{Value: id}
	}
	if id := textOf(object.Get("agent_id").Or(object.Get("slave_id"))); id != nil {
		offer.AgentId = &pb.AgentID{Value: id}
	}
	if role := textOf(object.Get("allocation_info").Get("role")); role != nil {
		offer.AllocationInfo = &pb.Resource_AllocationInfo{Role: role}
		for _, resource := range offer.Resources {
			resource.AllocationInfo = offer.AllocationInfo
		}
	}
	for item := range object.Get("attributes").Items() {
		offer.Attributes = append(offer.Attributes, readAttribute(item))
	}
	return offer
}

func readAttribute(value jsondoc.Value) *pb.Attribute {
	if hasBareValue(value.MaybeObject()) {
		return readBareValue(value)
	}
	attribute := &pb.Attribute{}
	decode(value, attribute)
	return attribute
}

// textOf returns a string field, which is nil if the value is absent.
func textOf(value jsondoc.Value) *string {
	if !value.Exists() {
		return nil
	}
	return proto.String(value.Text())
}

// checkResources clears the residues in an offer, and checks what is left.
func checkResources(offer *pb.Offer) error {
	for _, resource := range offer.Resources {
		clearResidue(resource)
	}
	if _, err := sdk.FromProto(offer.Resources...); err != nil {
		return fmt.Errorf("offer %.80q: %w", offer.GetId().GetValue(), err)
	}
	return nil
}
