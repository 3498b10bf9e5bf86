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
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/allot/allot/internal/wire/jsondoc"
	"github.com/allot/allot/internal/wire/mesosjson"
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

// readCall reads a scheduler's or an operator's call.
func (h *Handler) readCall(w http.ResponseWriter, request *http.Request, call proto.Message) error {
	encoding := mediaType(request.Header.Get("Content-Type"))
	if encoding == "" {
		return refusef(http.StatusBadRequest, "the request has no Content-Type")
	}
	if encoding != jsonType && encoding != protobufType {
		return refusef(http.StatusUnsupportedMediaType, "the Content-Type is %.80q, and has to be exactly %s or %s", encoding, jsonType, protobufType)
	}
	body, err := h.readBody(w, request)
	if err != nil {
		return err
	}
	if err := encoding.decode(body, call); err != nil {
		return refusef(http.StatusBadRequest, "the body is not a Call in %s: %w", encoding, err)
	}
	return nil
}

func (h *Handler) readBody(w http.ResponseWriter, request *http.Request) ([]byte, error) {
	limit := h.options.MaxRequestBytes
	tooLarge := func() error {
		return refusef(http.StatusRequestEntityTooLarge, "the body is past the limit of %d bytes", limit)
	}
	if request.ContentLength > limit {
		return nil, tooLarge()
	}
	// A writer that has no deadlines, such as a test's recorder, has no client to wait for.
	connection := http.NewResponseController(w)
	_ = connection.SetReadDeadline(time.Now().Add(h.options.Timeout))
	body, err := io.ReadAll(http.MaxBytesReader(w, request.Body, limit))
	if errors.As(err, new(*http.MaxBytesError)) {
		return nil, tooLarge()
	}
	if err != nil {
		return nil, refusef(http.StatusBadRequest, "read the body: %w", err)
	}
	_ = connection.SetReadDeadline(time.Time{})
	return body, nil
}

func (encoding mediaType) decode(body []byte, call proto.Message) error {
	if encoding == protobufType {
		if err := (proto.UnmarshalOptions{AllowPartial: true}).Unmarshal(body, call); err != nil {
			return err
		}
		dropUnnamedEnums(call.ProtoReflect())
		return proto.CheckInitialized(call)
	}
	// A key that Mesos would skip is skipped here too, or a scheduler that spells
	// its keys in camel case would pass its tests and fail on a real master.
	object, err := jsondoc.Parse(body)
	if err != nil {
		return err
	}
	return mesosjson.DecodeExact(object, call)
}

// dropUnnamedEnums clears each enum field whose value has no name. Go keeps such a
// value, but to Mesos the field is absent, and so the call is bad if it is required.
func dropUnnamedEnums(message protoreflect.Message) {
	message.Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		switch {
		case field.IsMap():
			// No map of the protocol has an enum within it.
		case field.IsList() && field.Message() != nil:
			for i := range value.List().Len() {
				dropUnnamedEnums(value.List().Get(i).Message())
			}
		case field.Message() != nil:
			dropUnnamedEnums(value.Message())
		case field.Enum() != nil && !field.IsList() && field.Enum().Values().ByNumber(value.Enum()) == nil:
			message.Clear(field)
		}
		return true
	})
}

// appendMessage appends an event or a response to b.
func (encoding mediaType) appendMessage(b []byte, message proto.Message) ([]byte, error) {
	if encoding == protobufType {
		return proto.MarshalOptions{}.MarshalAppend(b, message)
	}
	b, _, err := mesosjson.Append(b, message)
	return b, err
}

// replyEncoding chooses as Mesos does: JSON if the Accept header allows it.
func replyEncoding(request *http.Request) (mediaType, error) {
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
