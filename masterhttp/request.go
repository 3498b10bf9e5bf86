package masterhttp

import (
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/wire/jsondoc"
	"github.com/allot/allot/internal/wire/mesosjson"
	sdk "github.com/allot/allot/sdk/v1"
)

// A requestError refuses a request before it reaches the master.
type requestError struct {
	status int
	err    error
}

func (e *requestError) Error() string { return e.err.Error() }

func refusef(status int, format string, args ...any) error {
	return &requestError{status, fmt.Errorf(format, args...)}
}

// A mediaType is one of the two encodings of calls and events.
type mediaType string

const (
	jsonType     mediaType = "application/json"
	protobufType mediaType = "application/x-protobuf"
)

func (h *Handler) readCall(w http.ResponseWriter, request *http.Request) (*pb.Call, error) {
	if request.Method != http.MethodPost {
		return nil, refusef(http.StatusMethodNotAllowed, "the method is %.80q, and has to be POST", request.Method)
	}
	encoding := mediaType(request.Header.Get("Content-Type"))
	if encoding == "" {
		return nil, refusef(http.StatusBadRequest, "the request has no Content-Type")
	}
	if encoding != jsonType && encoding != protobufType {
		return nil, refusef(http.StatusUnsupportedMediaType, "the Content-Type is %.80q, and has to be exactly %s or %s", encoding, jsonType, protobufType)
	}
	body, err := h.readBody(w, request)
	if err != nil {
		return nil, err
	}
	call, err := encoding.decode(body)
	if err != nil {
		return nil, refusef(http.StatusBadRequest, "the body is not a Call in %s: %w", encoding, err)
	}
	return call, nil
}

func (h *Handler) readBody(w http.ResponseWriter, request *http.Request) ([]byte, error) {
	limit := h.options.MaxRequestBytes
	tooLarge := refusef(http.StatusRequestEntityTooLarge, "the body is past the limit of %d bytes", limit)
	if request.ContentLength > limit {
		return nil, tooLarge
	}
	// A writer that has no deadlines, such as a test's recorder, has no client to wait for.
	connection := http.NewResponseController(w)
	_ = connection.SetReadDeadline(time.Now().Add(h.options.Timeout))
	body, err := io.ReadAll(http.MaxBytesReader(w, request.Body, limit))
	if errors.As(err, new(*http.MaxBytesError)) {
		return nil, tooLarge
	}
	if err != nil {
		return nil, refusef(http.StatusBadRequest, "read the body: %w", err)
	}
	_ = connection.SetReadDeadline(time.Time{})
	return body, nil
}

func (encoding mediaType) decode(body []byte) (*pb.Call, error) {
	call := &pb.Call{}
	if encoding == protobufType {
		return call, proto.Unmarshal(body, call)
	}
	// A key that Mesos would skip is skipped here too, or a scheduler that spells
	// its keys in camel case would pass its tests and fail on a real master.
	object, err := jsondoc.Parse(body)
	if err != nil {
		return nil, err
	}
	return call, mesosjson.DecodeExact(object, call)
}

func (encoding mediaType) encode(event *pb.Event) ([]byte, error) {
	if encoding == protobufType {
		return proto.Marshal(event)
	}
	data, _, err := sdk.EncodeJSON(event)
	return data, err
}

// streamEncoding chooses as Mesos does: JSON if the Accept header allows it.
func streamEncoding(request *http.Request) (mediaType, error) {
	accept := strings.Join(request.Header.Values("Accept"), ",")
	switch {
	case accept == "" || allows(accept, jsonType):
		return jsonType, nil
	case allows(accept, protobufType):
		return protobufType, nil
	}
	return "", refusef(http.StatusNotAcceptable, "the Accept header is %.80q, and has to allow %s or %s", accept, jsonType, protobufType)
}

// allows reports whether the most specific range in an Accept header that covers
// an encoding has a quality above zero.
func allows(accept string, encoding mediaType) bool {
	for _, covering := range []string{string(encoding), "application/*", "*/*"} {
		for item := range strings.SplitSeq(accept, ",") {
			name, parameters, err := mime.ParseMediaType(item)
			if err == nil && name == covering {
				quality, err := strconv.ParseFloat(parameters["q"], 64)
				return err != nil || quality > 0
			}
		}
	}
	return false
}
