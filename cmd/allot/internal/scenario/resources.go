package scenario

import (
	"fmt"
	"strconv"
	"strings"

	sdk "github.com/allot/allot/sdk/v1"
)

const resourceForms = "text such as cpus:2; mem:4Gi, or a mapping from names to values"

// decodeResources reads text, a mapping, or a list of messages.
func decodeResources(n *node, target *sdk.Resources) error {
	if n.kind == list {
		return target.UnmarshalJSON(n.appendJSON(nil))
	}
	return decodeEntries(n, target, sdk.ParseWithUnits)
}

// decodeEntries reads text, or a mapping whose keys are as in text, like cpus(db).
func decodeEntries[T any](n *node, target *T, parse func(string) (T, error)) error {
	entries, err := entriesOf(n)
	if err != nil {
		return err
	}
	*target, err = parse(entries)
	return err
}

// decodeAmounts is decodeEntries for a type in which a key is only a name. An
// amount that is null is left out.
func decodeAmounts[T any](n *node, target *T, parse func(string) (T, error)) error {
	quoted := *n
	quoted.items = nil
	for _, item := range n.items {
		if item.kind != null {
			amount := *item
			amount.key = strconv.Quote(item.key)
			quoted.items = append(quoted.items, &amount)
		}
	}
	return decodeEntries(&quoted, target, parse)
}

// entriesOf returns text as it is, and a mapping as "key:value; key:value".
func entriesOf(n *node) (string, error) {
	if n.kind == text {
		return n.text, nil
	}
	if n.kind != mapping {
		return "", expected(resourceForms, n)
	}
	entries := make([]string, len(n.items))
	for i, item := range n.items {
		value, ok := valueOf(item)
		if !ok {
			return "", fmt.Errorf("%.80s: %w", item.key, expected("one amount, or ranges such as [31000-32000]", item))
		}
		entries[i] = item.key + ":" + value
	}
	return strings.Join(entries, "; "), nil
}

// valueOf returns the value of one resource as text. YAML reads ranges that have
// no quotes as a list.
func valueOf(n *node) (value string, ok bool) {
	switch n.kind {
	case number, text:
		return n.digits(), !strings.Contains(n.text, ";")
	case list:
		ranges := make([]string, len(n.items))
		for i, item := range n.items {
			ranges[i], ok = valueOf(item)
			if !ok {
				return "", false
			}
		}
		return "[" + strings.Join(ranges, ", ") + "]", true
	}
	return "", false
}
