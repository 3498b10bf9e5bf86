package jsondoc

import (
	"fmt"
	"strings"
)

// maxKeysDescribed is how many of an object's keys a description names.
const maxKeysDescribed = 8

// Describe says in a few words what v is, such as `the number 7` or `an object
// with the keys "a", "b"`. It cuts long text short, and never fails.
func (v Value) Describe() string {
	switch {
	case v.IsObject():
		return v.describeObject()
	case v.IsArray():
		return v.describeArray()
	case v.IsString():
		return fmt.Sprintf("the string %.40q", v.Text())
	case v.IsNumber():
		return fmt.Sprintf("the number %.40s", v.Bytes())
	case v.Bytes() == nil:
		return "nothing"
	}
	return v.String() // It is true, false or null.
}

func (v Value) describeArray() string {
	first := v.First()
	switch {
	case first.isAbsent:
		return "an empty array"
	case first.IsArray():
		return "an array of arrays"
	}
	return "an array that starts with " + first.Describe()
}

func (v Value) describeObject() string {
	var keys []string
	var typeName string
	v.in.members(v.start, func(key string, value Value) bool {
		if key == "type" && value.IsString() {
			typeName = value.Text()
		}
		if len(keys) < maxKeysDescribed {
			keys = append(keys, fmt.Sprintf("%.40q", key))
		} else if len(keys) == maxKeysDescribed {
			keys = append(keys, "…")
		}
		return true
	})
	switch {
	case typeName != "":
		return fmt.Sprintf("an object of type %.40q", typeName)
	case len(keys) == 0:
		return "an empty object"
	case len(keys) == 1:
		return "an object with the key " + keys[0]
	}
	return "an object with the keys " + strings.Join(keys, ", ")
}
