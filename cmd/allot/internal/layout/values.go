package layout

import (
	"errors"
	"fmt"
	"strings"

	"github.com/allot/allot/internal/wire/jsondoc"
	sdk "github.com/allot/allot/sdk/v1"
)

// Resources are written as text, as a list of messages, or as a mapping from
// names to values.
type Resources struct{ sdk.Resources }

// UnmarshalJSON reads any of the three.
func (r *Resources) UnmarshalJSON(data []byte) error {
	if strings.HasPrefix(string(data), "[") {
		return r.Resources.UnmarshalJSON(data)
	}
	text, err := asText(data, "cpus:2; mem:1024")
	if err != nil {
		return err
	}
	r.Resources, err = sdk.ParseWithUnits(text)
	return err
}

// A Need is what a task asks for, as text or as a mapping from names to values.
type Need struct{ sdk.Request }

// UnmarshalJSON reads either.
func (n *Need) UnmarshalJSON(data []byte) error {
	text, err := asText(data, "cpus:2; mem:1024")
	if err != nil {
		return err
	}
	n.Request, err = sdk.ParseRequest(text)
	return err
}

// Attributes are written as an agent's flag is, or as a mapping from names to values.
type Attributes struct{ sdk.Attributes }

// UnmarshalJSON reads either.
func (a *Attributes) UnmarshalJSON(data []byte) error {
	text, err := asText(data, "rack:r1;generation:3")
	if err != nil {
		return err
	}
	a.Attributes, err = sdk.ParseAttributes(text)
	return err
}

// asText returns a string's content, or a mapping as "name:value;name:value".
func asText(data []byte, example string) (string, error) {
	value, err := jsondoc.ParseFragment(data)
	switch {
	case err != nil:
		return "", err
	case value.IsString():
		return value.Text(), nil
	case !value.IsObject():
		return "", errors.New("want text such as " + example + ", or a mapping from names to values")
	}
	var entries []string
	for name, member := range value.Members() {
		text := memberText(member)
		if !member.Exists() {
			return "", fmt.Errorf("%.80q has no value; in braces, YAML needs a space after the colon", name)
		}
		if strings.ContainsAny(text, ";\n") {
			return "", fmt.Errorf("the value of %.80q holds a semicolon or a line end, which would begin another entry", name)
		}
		entries = append(entries, name+":"+text)
	}
	return strings.Join(entries, ";"), value.Err()
}

// memberText returns a value of a mapping as text. YAML reads ranges without
// quotes, as in [1-5, 8-9], as a list, so that is put together again.
func memberText(member jsondoc.Value) string {
	if !member.IsArray() {
		return member.Text()
	}
	var items []string
	for item := range member.Items() {
		items = append(items, item.Text())
	}
	return "[" + strings.Join(items, ",") + "]"
}
