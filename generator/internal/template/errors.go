package sdk

import (
	"errors"
	"fmt"
)

// ErrInvalid is wrapped by the error for a resource that Mesos would refuse.
var ErrInvalid = errors.New("invalid resource")

func invalid(name string, cause error) error {
	return fmt.Errorf("%w %.80q: %w", ErrInvalid, name, cause)
}

// A ParseError says why text could not be read.
type ParseError struct {
	// Input is the entry that failed, cut short if it is long. It is empty for
	// JSON, where Err gives the line and column or the path to the field.
	Input string
	// Offset is how many bytes of the whole text lie before the fault. It is
	// zero for JSON.
	Offset int
	// Err is the cause.
	Err error
}

// Error quotes the entry and gives the cause and the position.
func (e *ParseError) Error() string {
	if e.Input == "" {
		return fmt.Sprintf("parse: %v", e.Err)
	}
	return fmt.Sprintf("parse %q: %v (at offset %d)", e.Input, e.Err, e.Offset)
}

// Unwrap returns the cause.
func (e *ParseError) Unwrap() error { return e.Err }

// A MissingError reports that something was to be taken from resources that do
// not contain it.
type MissingError struct {
	// Missing is the part that is not there.
	Missing Resources
}

// Error lists what is missing.
func (e *MissingError) Error() string { return "missing " + e.Missing.String() }
