package scenario

import (
	"encoding"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"time"

	"github.com/allot/allot/internal/syntax/units"
	"github.com/allot/allot/internal/wire/jsondoc"
)

func decodeText(n *node, target encoding.TextUnmarshaler) error {
	if !n.isScalar() {
		return expected("text", n)
	}
	return target.UnmarshalText([]byte(n.text))
}

func decodeDuration(n *node, target *time.Duration) error {
	length, err := units.ParseLength(n.text)
	if err != nil {
		return expected("a duration such as 90m or 2d", n)
	}
	*target = length
	return nil
}

func decodeScalar(n *node, target reflect.Value) error {
	switch {
	case target.Kind() == reflect.String:
		if !n.isScalar() {
			return expected("text", n)
		}
		target.SetString(n.text)
	case target.Kind() == reflect.Bool:
		if n.kind != boolean {
			return expected("true or false", n)
		}
		target.SetBool(n.isTrue())
	case target.CanFloat():
		value, err := strconv.ParseFloat(n.digits(), target.Type().Bits())
		if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
			return expected("a number", n)
		}
		target.SetFloat(value)
	case target.CanInt() || target.CanUint():
		return decodeInteger(n, target)
	default:
		return fmt.Errorf("cannot decode into a %s", target.Type())
	}
	return nil
}

func decodeInteger(n *node, target reflect.Value) error {
	value, err := strconv.ParseInt(jsondoc.WholeDigits(n.digits()), 10, 64)
	switch {
	case errors.Is(err, strconv.ErrSyntax) && !isWhole(n.digits()):
		return expected("a whole number", n)
	case err == nil && target.CanInt() && !target.OverflowInt(value):
		target.SetInt(value)
	case err == nil && target.CanUint() && value >= 0 && !target.OverflowUint(uint64(value)):
		target.SetUint(uint64(value))
	default:
		return fmt.Errorf("%s is out of range", n)
	}
	return nil
}

// isWhole reports whether text is a whole number, though it be as large as 1e30.
func isWhole(text string) bool {
	value, err := strconv.ParseFloat(text, 64)
	return err == nil && value == math.Trunc(value)
}

// digits returns a number's text. It may have been in quotes, as in protobuf's JSON.
func (n *node) digits() string {
	if n.kind == number {
		return n.decimal()
	}
	return n.text
}
