package yarnhttp

import (
	"bytes"
	"errors"
	"io"
	"mime"
	"net/http"
	"os"
	"strings"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/wire/jsondoc"
	"github.com/allot/allot/sdk/v1/reservation"
)

const (
	maxBodyBytes = 1 << 20
	maxNameBytes = 1024
)

// A request is the body of submit, update or delete.
type request interface {
	proto.Message
	GetReservationId() *pb.YarnReservationId
}

// readRequest fills in message from the body, and returns the id that it names.
func readRequest(w http.ResponseWriter, r *http.Request, message request) (reservation.ID, error) {
	body, err := readBody(w, r)
	if err != nil {
		return reservation.ID{}, err
	}
	if err := reservation.UnmarshalREST(body, message); err != nil {
		return reservation.ID{}, explainBody(body, err)
	}
	if message.GetReservationId() == nil {
		return reservation.ID{}, badRequest.errorf("the body has no reservation-id; get one from new-reservation")
	}
	return reservation.IDFromProto(message.GetReservationId()), nil
}

func readBody(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	errTooLarge := tooLarge.errorf("the body is larger than the limit of %d MiB", maxBodyBytes>>20)
	if r.ContentLength > maxBodyBytes {
		return nil, errTooLarge
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBodyBytes))
	switch {
	case errors.As(err, new(*http.MaxBytesError)):
		return nil, errTooLarge
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, tooSlow.errorf("the body did not arrive in time")
	case err != nil:
		return nil, badRequest.errorf("cannot read the body: %v", err)
	case len(bytes.TrimSpace(body)) == 0:
		return nil, badRequest.errorf("the request has no body")
	}

	// A page's form can send the other types to any site without asking it first.
	if contentType := r.Header.Get("Content-Type"); contentType != "" {
		mediaType, _, _ := mime.ParseMediaType(contentType) // What cannot be parsed is not JSON either.
		if mediaType != "application/json" {
			return nil, unsupportedMedia.errorf("the body is labelled %.80q; send JSON with Content-Type: application/json", contentType)
		}
	}
	return bytes.TrimPrefix(body, []byte("\ufeff")), nil
}

// explainBody returns YARN's error for a body that could not be read. A
// malformed id has statuses of its own.
func explainBody(body []byte, cause error) error {
	if root, err := jsondoc.Parse(body); err == nil {
		fields := root.MaybeObject()
		if len(fields.Members) == 1 && fields.Members[0].Value.IsObject() {
			fields = fields.Members[0].Value.MaybeObject()
		}
		if id := fields.Get("reservation-id"); id.IsString() && id.Text() != "" {
			if _, err := parseID(id.Text()); err != nil {
				return err
			}
		}
	}
	return badRequest.errorf("%v", cause)
}

func parseID(text string) (reservation.ID, error) {
	id, err := reservation.ParseID(text)
	switch {
	case err == nil:
		return id, nil
	case strings.HasPrefix(text, "reservation_") && strings.Count(text, "_") == 2:
		return id, numberFormat.errorf("%v", err)
	}
	return id, malformedID.errorf("%v", err)
}

// checkDefinition makes the checks for which YARN has errors other than a plan's refusal.
func checkDefinition(message *pb.YarnReservationDefinition) error {
	if message == nil {
		return badRequest.errorf("the body has no reservation-definition")
	}
	if len(message.GetReservationName()) > maxNameBytes {
		return badRequest.errorf("the reservation-name is longer than the limit of %d bytes", maxNameBytes)
	}
	stages := message.GetReservationRequests().GetReservationResources()
	if len(stages) == 0 {
		return badRequest.errorf("the definition has no reservation-request")
	}
	interpreter := int32(message.GetReservationRequests().GetInterpreter())
	if _, isKnown := pb.YarnReservationRequestInterpreter_name[interpreter]; !isKnown {
		return unknownInterpreter.errorf("the reservation-request-interpreter is %d, and must be from 0 to 3", interpreter)
	}
	for i, stage := range stages {
		if stage.GetCapability() == nil {
			return noCapability.errorf("reservation-request %d has no capability", i)
		}
	}
	return nil
}

func acceptsOnlyXML(r *http.Request) bool {
	accept := strings.ToLower(strings.Join(r.Header.Values("Accept"), ","))
	return strings.Contains(accept, "xml") && !strings.Contains(accept, "json") && !strings.Contains(accept, "*")
}
