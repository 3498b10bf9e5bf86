package jsondoc

import (
	"errors"
	"fmt"
)

// An Error says what is wrong with some input, and where.
type Error struct {
	// Position is zero if it is not known, or if the error is about the whole input.
	Position Position
	// Path is empty for a syntax error, and for an error about a whole document.
	Path Path
	// Err is the cause.
	Err error

	offset int // It is how many bytes of the input lie before the place.
}

// Error gives the position, the path and the cause, leaving out what is empty.
func (e *Error) Error() string {
	text := fmt.Sprint(e.Err)
	if len(e.Path) > 0 {
		text = e.Path.String() + ": " + text
	}
	if e.Position != (Position{}) {
		text = e.Position.String() + ": " + text
	}
	return text
}

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }

// Err returns the first error met anywhere in v's input. It is an [*Error] or nil.
func (v Value) Err() error {
	if v.in == nil {
		return nil
	}
	return v.in.err
}

// Fail makes cause the error of v's input, unless that has one already. The
// place given is v's or, if v is absent, that of the value that lacks it. The
// zero Value belongs to no input, so failing it has no effect.
func (v Value) Fail(cause error) {
	if v.in == nil || v.in.err != nil {
		return
	}
	err := &Error{Path: v.in.paths.find(v.in.data, v.start), Err: cause, offset: v.start}
	isWholeInput := len(err.Path) == 0 && !v.in.hasManyDocuments
	if !isWholeInput && !v.in.isFragment {
		err.Position = v.Position()
	}
	v.in.err = err
}

// Failf is [Value.Fail] with the formatting of fmt.Errorf.
func (v Value) Failf(format string, args ...any) {
	v.Fail(fmt.Errorf(format, args...))
}

// Expected fails because v is not what was wanted, which is the likes of "an array".
func (v Value) Expected(wanted string) {
	if v.Err() == nil {
		v.Failf("expected %s, found %s", wanted, v.Describe())
	}
}

// FailWithin is [Value.Fail] for an error that came from parsing v.Bytes() as an
// input of its own. A place that it gives is turned into one in v's input.
func (v Value) FailWithin(err error) {
	var inner *Error
	if !errors.As(err, &inner) {
		v.Fail(err)
		return
	}
	Value{in: v.in, start: v.start + inner.offset}.Fail(inner.Err)
}
