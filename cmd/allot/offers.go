package main

import (
	"github.com/allot/allot/cmd/allot/internal/input"
	"github.com/allot/allot/cmd/allot/internal/message"
	pb "github.com/allot/allot/gen/v1"
)

// readOffers reads the file of offers at path, in any form of [message.Offers].
// The file's Wrap names it in errors that the caller finds later.
func (a *app) readOffers(path string) ([]*pb.Offer, input.File, error) {
	file, err := a.in.Text(path, maxMessageMiB)
	if err != nil {
		return nil, file, err
	}
	offers, err := a.offersIn(file)
	return offers, file, err
}

// offersIn is readOffers for a file that has been read as text.
func (a *app) offersIn(file input.File) ([]*pb.Offer, error) {
	offers, warnings, err := message.Offers(file.Data)
	for _, warning := range warnings {
		a.warn("%s", warning)
	}
	return offers, file.Wrap(err)
}
