package mastererror

import (
	"errors"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	for message, want := range map[string]error{
		"Framework has been removed":                     ErrRemoved,
		"the framework has been removed":                 ErrRemoved,
		"Framework failed over":                          ErrTakenOver,
		"another scheduler has taken the framework over": ErrTakenOver,
		"Not authorized to perform action REGISTER":      ErrNotAuthorized,
		"Role 'framework removed' is invalid":            nil,
		"":                                               nil,
	} {
		err := Parse(message)
		if !errors.Is(errors.Unwrap(err), want) || !strings.Contains(err.Error(), message) {
			t.Errorf("%q gives %v, which wraps %v, want %v", message, err, errors.Unwrap(err), want)
		}
	}
}

func TestStaleRecordsCountAsATakeover(t *testing.T) {
	if !errors.Is(ErrStale, ErrTakenOver) || errors.Is(ErrTakenOver, ErrStale) {
		t.Errorf("%v does not wrap just %v", ErrStale, ErrTakenOver)
	}
}
