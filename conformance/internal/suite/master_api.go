package suite

import (
	"errors"
	"testing"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/mastertest"
)

const streamIDHeader = "Mesos-Stream-Id"

// A SchedulerAPI is how a replay reaches a master: directly, or through HTTP.
type SchedulerAPI interface {
	// Post sends a request, and returns once it has been answered.
	Post(SchedulerRequest) SchedulerResponse
	// Do runs a function that uses the master itself.
	Do(func(*mastertest.Master))
	// IsHTTP reports whether methods and all headers have their meaning.
	IsHTTP() bool
}

// A SchedulerRequest is a request to the scheduler API.
type SchedulerRequest struct {
	Method, Body string
	Headers      map[string]string
}

// A SchedulerResponse is the answer to a SchedulerRequest.
type SchedulerResponse struct {
	Status  int
	Headers map[string]string
	// Stream is nil unless the request opened one.
	Stream EventStream `json:"-"`
}

// An EventStream is the body of the answer to a SUBSCRIBE.
type EventStream interface {
	// Read returns the events that have come since the last Read, and whether the
	// stream has ended.
	Read() (events []*pb.Event, ended bool)
	// Close drops the connection.
	Close()
}

// A directAPI calls the master's methods, and so works in both versions.
type directAPI struct {
	t      *testing.T
	master *mastertest.Master
}

func (api directAPI) IsHTTP() bool                    { return false }
func (api directAPI) Do(use func(*mastertest.Master)) { use(api.master) }

func (api directAPI) Post(request SchedulerRequest) SchedulerResponse {
	call := &pb.Call{}
	if _, err := sdk.DecodeJSON([]byte(request.Body), call); err != nil {
		return SchedulerResponse{Status: 400}
	}
	response := SchedulerResponse{Status: 202}
	var err error
	switch call.GetType() {
	case pb.Call_SUBSCRIBE:
		response, err = api.subscribe(call)
	case pb.Call_UPDATE_FRAMEWORK:
		response.Status = 200
		err = api.master.Call(request.Headers[streamIDHeader], call)
	default:
		err = api.master.Call(request.Headers[streamIDHeader], call)
	}
	var refusal mastertest.Refusal
	if errors.As(err, &refusal) {
		return SchedulerResponse{Status: refusal.Status}
	}
	masterMust(api.t, err)
	return response
}

func (api directAPI) subscribe(call *pb.Call) (SchedulerResponse, error) {
	stream, err := api.master.Connect(call)
	if err != nil {
		return SchedulerResponse{}, err
	}
	return SchedulerResponse{Status: 200, Headers: map[string]string{streamIDHeader: stream.ID()}, Stream: directStream{stream}}, nil
}

type directStream struct{ *mastertest.Stream }

func (s directStream) Read() ([]*pb.Event, bool) { return s.Events(), s.Closed() }
