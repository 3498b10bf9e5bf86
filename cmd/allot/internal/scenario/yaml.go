package scenario

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Aliases may add MaxMiB in all. A value counts as its text and this many bytes more.
const valueCost = 32

func parseYAML(data []byte) (*node, error) {
	root := &node{line: 1}
	r := yamlReader{budget: MaxMiB << 20}
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return root, nil
		}
		if err != nil {
			return nil, fmt.Errorf("neither YAML nor JSON: %s%s", strings.TrimPrefix(err.Error(), "yaml: "), likelyCause(data))
		}
		n, err := r.value(document.Content[0], 0, false)
		switch {
		case err != nil:
			return nil, err
		case root.kind == null:
			root = n
		case n.kind != null:
			return nil, fmt.Errorf("line %d: expected one document, found a second", n.line)
		}
	}
}

// likelyCause names a common mistake that the parser's own message would not explain.
func likelyCause(data []byte) string {
	for _, s := range []struct{ pattern, cause string }{
		{"(?m)^```", "is a Markdown fence"},
		{`(?m)^ *\t+ *[^\s#]`, "is indented with a tab, where YAML needs spaces"},
		{`:\x{a0}`, "has a no-break space after its colon"},
	} {
		if at := regexp.MustCompile(s.pattern).FindIndex(data); at != nil {
			return fmt.Sprintf(" (line %d %s)", 1+lineEnds(data[:at[0]]), s.cause)
		}
	}
	return ""
}

type yamlReader struct {
	budget int // It is how many bytes aliases may still add.
}

func (r *yamlReader) value(y *yaml.Node, depth int, aliased bool) (*node, error) {
	if aliased {
		r.budget -= valueCost + len(y.Value)
		if r.budget < 0 {
			return nil, fmt.Errorf("line %d: aliases expand past the limit of %d MiB", y.Line, MaxMiB)
		}
	}
	switch {
	case y.Kind == yaml.AliasNode:
		return r.value(y.Alias, depth, true)
	case y.Kind == yaml.ScalarNode:
		return &node{kind: scalarKind(y), line: y.Line, text: y.Value}, nil
	case depth == MaxDepth:
		return nil, tooDeep(y.Line)
	}
	n := &node{kind: list, line: y.Line}
	for _, child := range y.Content {
		item, err := r.value(child, depth+1, aliased)
		if err != nil {
			return nil, err
		}
		n.items = append(n.items, item)
	}
	if y.Kind == yaml.MappingNode {
		return pairUp(n, y)
	}
	return n, nil
}

// pairUp makes a mapping of flat, which has y's keys and values in turn.
func pairUp(flat *node, y *yaml.Node) (*node, error) {
	n := &node{kind: mapping, line: flat.line}
	var bases []*node
	for i := 0; i < len(flat.items); i += 2 {
		key, value := flat.items[i], flat.items[i+1]
		merges := y.Content[i].ShortTag() == "!!merge"
		switch {
		case !key.isScalar():
			return nil, fmt.Errorf("line %d: expected a key, found %s", key.line, key)
		case value.kind == null && strings.Contains(key.text, ":"):
			return nil, fmt.Errorf("line %d: %.80q has no value; YAML needs a space after a colon", key.line, key.text)
		case merges && value.kind == list:
			bases = append(bases, value.items...)
		case merges:
			bases = append(bases, value)
		default:
			value.key, value.line = key.text, key.line
			n.items = append(n.items, value)
		}
	}
	return n, cmp.Or(n.checkKeys(), merge(n, bases))
}

// merge adds to n the keys of bases that it lacks, as "<<" asks.
func merge(n *node, bases []*node) error {
	if len(bases) == 0 {
		return nil
	}
	has := map[string]bool{}
	for _, item := range n.items {
		has[item.key] = true
	}
	for _, base := range bases {
		if base.kind != mapping {
			return fmt.Errorf("line %d: expected a mapping after <<, found %s", base.line, base)
		}
		for _, item := range base.items {
			if !has[item.key] {
				has[item.key] = true
				n.items = append(n.items, item)
			}
		}
	}
	return nil
}

// decimalPattern splits a number into its minus sign, whole part without leading
// zeros, fraction and exponent.
var decimalPattern = regexp.MustCompile(`^(?:\+|(-))?0*([0-9]*)(?:\.([0-9]*))?([eE][-+]?[0-9]+)?$`)

// scalarKind takes only decimals for numbers, so 010 is ten, and 0x10 and .inf are text.
func scalarKind(y *yaml.Node) kind {
	switch tag := y.ShortTag(); {
	case tag == "!!null":
		return null
	case tag == "!!bool" && (strings.EqualFold(y.Value, "true") || strings.EqualFold(y.Value, "false")):
		return boolean
	case (tag == "!!int" || tag == "!!float") && strings.ContainsAny(y.Value, "0123456789") &&
		decimalPattern.MatchString(strings.ReplaceAll(y.Value, "_", "")):
		return number
	}
	return text
}

// decimal returns a number as JSON spells it.
func (n *node) decimal() string {
	if strings.Trim(n.text, "0123456789") == "" && n.text[0] != '0' {
		return n.text
	}
	parts := decimalPattern.FindStringSubmatch(strings.ReplaceAll(n.text, "_", ""))
	return parts[1] + cmp.Or(parts[2], "0") + strings.TrimSuffix("."+parts[3], ".") + parts[4]
}
