package client

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/allot/allot/internal/wire/mastererror"
)

// These errors are wrapped by those that the package returns. Test for them with [errors.Is].
var (
	// ErrUnauthenticated is for 401: the credentials are missing or wrong.
	ErrUnauthenticated = errors.New("the credentials are missing or wrong")
	// ErrForbidden is for 403: the master's access lists deny the principal.
	ErrForbidden = errors.New("access is denied")
	// ErrNoLeader says that no master answered as a leader that has recovered.
	ErrNoLeader = errors.New("found no leading master")
	// ErrUntrusted says that a redirect named a master that may not get the credentials.
	ErrUntrusted = errors.New("it is not among the masters that may get the credentials; name it too, or trust it")
	// ErrDisconnected says that a stream has ended, and that a new one is needed.
	ErrDisconnected = errors.New("disconnected")
	// ErrUncertain says that a call failed, and may have arrived all the same.
	ErrUncertain = errors.New("the call may have arrived")
	// ErrBadReply is for a reply that is malformed, or past [Options.MaxReplyBytes].
	ErrBadReply = errors.New("bad reply")
	// ErrClosed says that the client or the stream was closed on this side.
	ErrClosed error = &verdict{errors.New("closed"), true}
)

// A FrameworkError is a master's ERROR event. Its one field, Message, has the master's
// words, and it wraps the error below that they stand for, if any.
type FrameworkError = mastererror.Error

// These are the kinds of [FrameworkError]. Package placement has the same values.
var (
	// ErrRemoved says that the framework was torn down, or outstayed its failover timeout.
	ErrRemoved = mastererror.ErrRemoved
	// ErrTakenOver says that another scheduler has subscribed with the framework's id.
	ErrTakenOver = mastererror.ErrTakenOver
	// ErrNotAuthorized says that the principal may not use the framework's roles.
	ErrNotAuthorized = mastererror.ErrNotAuthorized
)

// A StatusError is a master's refusal of a request.
type StatusError struct {
	// Master is the URL of the master that answered.
	Master string
	// Request is the type of the call, such as ACCEPT, or the likes of "GET /state".
	Request string
	// Status is the HTTP status.
	Status int
	// Message is the start of the reply's body. Its wording changes between releases.
	Message string

	// isStale says that a 403 means only that the stream is no longer the framework's.
	isStale bool
}

// Error returns the likes of `REVIVE to http://m1:5050: 400 Bad Request: "Framework cannot be found"`.
func (e *StatusError) Error() string {
	text := fmt.Sprintf("%s to %s: %d %s", e.Request, e.Master, e.Status, http.StatusText(e.Status))
	if cause := e.Unwrap(); cause != nil {
		text += ": " + cause.Error()
	}
	if e.Message != "" {
		text += fmt.Sprintf(": %q", e.Message)
	}
	return text
}

// Unwrap returns [ErrUnauthenticated], [ErrForbidden] or nil. A master also answers
// 403 to a call on a stream that it has closed, and that is not [ErrForbidden].
func (e *StatusError) Unwrap() error {
	switch {
	case e.Status == http.StatusUnauthorized:
		return ErrUnauthenticated
	case e.Status == http.StatusForbidden && !e.isStale:
		return ErrForbidden
	}
	return nil
}

// IsPermanent reports whether the same request would fail in the same way until a
// person steps in. That is so for wrong credentials, a refused call, a certificate
// that cannot be verified, and a framework that is removed, forbidden or taken over.
// After any other error, wait a little and try again, but see [ErrUncertain].
func IsPermanent(err error) bool {
	var outermost *verdict
	if errors.As(err, &outermost) {
		return outermost.isPermanent
	}
	var refusal *StatusError
	return errors.As(err, &refusal) && refusal.isPermanent()
}

func (e *StatusError) isPermanent() bool {
	switch e.Status {
	case http.StatusRequestTimeout, http.StatusTooManyRequests:
		return false
	case http.StatusNotImplemented:
		return true
	}
	return e.Status < http.StatusInternalServerError
}

// A verdict says whether an error is permanent, whatever the errors within it are.
type verdict struct {
	err         error
	isPermanent bool
}

func (v *verdict) Error() string { return v.err.Error() }
func (v *verdict) Unwrap() error { return v.err }

func permanentf(format string, args ...any) error {
	return &verdict{fmt.Errorf(format, args...), true}
}

func temporaryf(format string, args ...any) error {
	return &verdict{fmt.Errorf(format, args...), false}
}

// failures is what went wrong with each master in one round.
type failures []error

func (f failures) Error() string {
	texts := make([]string, len(f))
	for i, err := range f {
		texts[i] = err.Error()
	}
	return strings.Join(texts, "; ")
}

func (f failures) Unwrap() []error { return f }
