//go:build go1.25

package conformance_test

import (
	"context"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/allot/allot/conformance/internal/recorded"
	"github.com/allot/allot/conformance/internal/suite"
	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/masterhttp"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/mastertest"
)

// The scheduler API exists only in v1, so this replay has no twin in v0.
func TestRecordedConversationsOverHTTP(t *testing.T) {
	recorded.Each(t, "master/conversations", func(t *testing.T, c suite.Conversation) {
		synctest.Test(t, func(t *testing.T) {
			c.Replay(t, func(master *mastertest.Master) suite.SchedulerAPI {
				handler, err := masterhttp.NewHandler(master, masterhttp.Options{})
				if err != nil {
					t.Fatal(err)
				}
				return handlerAPI{handler, t}
			})
		})
	})
}

// A handlerAPI gives requests to a handler with no socket between, so that
// synctest.Wait can tell when the handler has written all that it has.
type handlerAPI struct {
	*masterhttp.Handler
	t *testing.T
}

func (handlerAPI) IsHTTP() bool { return true }

func (api handlerAPI) Post(sent suite.SchedulerRequest) suite.SchedulerResponse {
	ctx, cancel := context.WithCancel(api.t.Context())
	request := httptest.NewRequestWithContext(ctx, sent.Method, masterhttp.Path, strings.NewReader(sent.Body))
	for name, value := range sent.Headers {
		request.Header.Set(name, value)
	}
	body := &recordIOBody{t: api.t, recorder: httptest.NewRecorder(), cancel: cancel}
	go func() {
		api.ServeHTTP(body.recorder, request)
		body.ended = true
	}()
	synctest.Wait()

	response := suite.SchedulerResponse{Status: body.recorder.Code, Headers: map[string]string{}}
	for name, values := range body.recorder.Header() {
		response.Headers[name] = values[0]
	}
	if response.Headers["Mesos-Stream-Id"] != "" {
		response.Stream = body
	}
	return response
}

type recordIOBody struct {
	t        *testing.T
	recorder *httptest.ResponseRecorder
	cancel   context.CancelFunc
	ended    bool
}

func (b *recordIOBody) Read() (events []*pb.Event, ended bool) {
	synctest.Wait()
	for b.recorder.Body.Len() > 0 {
		// A line with no end is no number either.
		line, _ := b.recorder.Body.ReadString('\n')
		size, err := strconv.Atoi(strings.TrimSuffix(line, "\n"))
		if err != nil {
			b.t.Fatal(err)
		}
		event := &pb.Event{}
		if _, err := sdk.DecodeJSON(b.recorder.Body.Next(size), event); err != nil {
			b.t.Fatal(err)
		}
		events = append(events, event)
	}
	return events, b.ended
}

func (b *recordIOBody) Close() {
	b.cancel()
	synctest.Wait()
}
