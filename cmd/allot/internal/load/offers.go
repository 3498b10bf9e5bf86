package load

import (
	"github.com/allot/allot/cmd/allot/internal/cli"
	"github.com/allot/allot/cmd/allot/internal/input"
	"github.com/allot/allot/cmd/allot/internal/message"
	pb "github.com/allot/allot/gen/v1"
)

// Offers reads the file of offers at path, in any form of [message.Offers].
// The file's Wrap names it in errors that the caller finds later.
func Offers(a *cli.App, path string) ([]*pb.Offer, input.File, error) {
	file, err := a.In.Text(path, input.MaxMessageMiB)
	if err != nil {
		return nil, file, err
	}
	offers, err := OffersIn(a, file)
	return offers, file, err
}

// OffersIn is Offers for a file that has been read as text.
func OffersIn(a *cli.App, file input.File) ([]*pb.Offer, error) {
	offers, warnings, err := message.Offers(file.Data)
	for _, warning := range warnings {
		a.Warn("%s", warning)
	}
	return offers, file.Wrap(err)
}
