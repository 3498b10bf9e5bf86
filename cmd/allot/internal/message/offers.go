package message

import (
	"errors"
	"fmt"

	"github.com/allot/allot/cmd/allot/internal/shape"
	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/wire/flat"
	"github.com/allot/allot/internal/wire/jsondoc"
	sdk "github.com/allot/allot/sdk/v1"
)

const offerForms = "an offer, an array of offers, an OFFERS event or a scheduler's event stream"

// Offers reads a file of offers, in either version's names. Their resources are valid.
//
// The file is JSON: an offer, an array of them, an OFFERS event, a scheduler's
// event stream, a framework's offers as a master's /state lists them, or
// Marathon's queue. Or it is protobuf's text format, alone or within a log.
// A field that the file's form lacks, such as the hostname in /state, is empty.
func Offers(data []byte) (offers []*pb.Offer, warnings []string, err error) {
	stream, err := jsondoc.ParseStream(data)
	if err != nil {
		offers, textErr := offersInText(string(data))
		if errors.Is(textErr, errNoText) {
			return nil, nil, err
		}
		return offers, nil, textErr
	}
	reader := flat.Offers[pb.Offer, *pb.Offer]{Check: checkResources}
	otherEvents := 0
	for _, document := range stream.Documents {
		switch found := shape.Of(document); {
		case found == shape.Unknown && document.MaybeObject().Type() != "":
			otherEvents++
		case found == shape.Offers, found == shape.Unknown:
			reader.Read(document)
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
	if reader.OnlyAmounts {
		warnings = append(warnings, "these offers give only amounts, so all is taken to be unreserved and on the root disk")
	}
	return reader.List, warnings, nil
}

func checkResources(offer *pb.Offer) error {
	if _, err := sdk.FromProto(offer.Resources...); err != nil {
		return fmt.Errorf("offer %.80q: %w", offer.GetId().GetValue(), err)
	}
	return nil
}
