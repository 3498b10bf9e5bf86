package when

import (
	"errors"
	"fmt"
	"time"

	"github.com/allot/allot/internal/syntax/units"
)

const day = 24 * time.Hour

var errNotPositive = errors.New("it must be more than zero")

// BookableLength reads a length of time that a plan can hold: a whole number of
// milliseconds, and more than zero.
func BookableLength(text string) (time.Duration, error) {
	length, err := wholeMilliseconds(text)
	if err == nil && length == 0 {
		err = errNotPositive
	}
	if err != nil {
		return 0, fmt.Errorf("%.80q is not a length of time: %w", text, err)
	}
	return length, nil
}

func wholeMilliseconds(text string) (time.Duration, error) {
	text, err := normalize(text)
	if err != nil {
		return 0, err
	}
	length, err := units.ParseLength(text)
	switch {
	case length < 0:
		return 0, errNotPositive
	case length%time.Millisecond != 0:
		return 0, errors.New("it is not a whole number of milliseconds")
	}
	return length, err
}
