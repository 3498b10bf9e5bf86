// Package mastererror tells apart the ERROR events of a master, which carry only prose.
package mastererror

import (
	"errors"
	"fmt"
	"strings"
)

// An [Error] wraps one of these if its message says so.
var (
	ErrRemoved       = errors.New("the framework has been removed")
	ErrTakenOver     = errors.New("another scheduler has taken over")
	ErrNotAuthorized = errors.New("the framework is not authorized")
)

// ErrStale is how a scheduler that was cut off from the master learns of a takeover:
// its Store tells it. It stands here so that it is the same value in both SDKs.
var ErrStale error = staleError{}

type staleError struct{}

func (staleError) Error() string { return "this scheduler's records are out of date" }

func (staleError) Unwrap() error { return ErrTakenOver }

// An Error is what an ERROR event said.
type Error struct {
	// Message is the master's own text.
	Message string
	kind    error
}

// openings has how Mesos and mastertest begin each kind of message. Only a beginning
// counts, since other messages quote roles and ids, which may hold any word.
var openings = []struct {
	text string
	kind error
}{
	{"framework has been removed", ErrRemoved},
	{"framework removed", ErrRemoved},
	{"framework failed over", ErrTakenOver},
	{"another scheduler has taken", ErrTakenOver},
	{"not authorized", ErrNotAuthorized},
}

// Parse returns the error for the message of an ERROR event.
func Parse(message string) *Error {
	text := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(message)), "the ")
	for _, opening := range openings {
		if strings.HasPrefix(text, opening.text) {
			return &Error{Message: message, kind: opening.kind}
		}
	}
	return &Error{Message: message}
}

// Error quotes the message.
func (e *Error) Error() string { return fmt.Sprintf("the master says %.400q", e.Message) }

// Unwrap returns the kind of the error, or nil if it is of no known kind.
func (e *Error) Unwrap() error { return e.kind }
