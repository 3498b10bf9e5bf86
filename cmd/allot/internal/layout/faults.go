package layout

import "fmt"

// Or returns an optional value, or else its default.
func Or[T any](value *T, otherwise T) T {
	if value == nil {
		return otherwise
	}
	return *value
}

// Between refuses an optional number that is given and out of its range.
func Between(key string, value *int, least, most int) error {
	if value != nil && (*value < least || *value > most) {
		return fmt.Errorf("%s is %d, but must be from %d to %d", key, *value, least, most)
	}
	return nil
}

// Within says which item of a list an error is about. It returns nil for nil.
func Within(list string, index int, name string, err error) error {
	switch {
	case err == nil:
		return nil
	case name == "":
		return fmt.Errorf("%s[%d]: %w", list, index, err)
	}
	return fmt.Errorf("%s[%d] (%.80s): %w", list, index, name, err)
}
