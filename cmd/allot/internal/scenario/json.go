package scenario

import "github.com/allot/allot/internal/wire/jsondoc"

// parse reads JSON, or else YAML. YAML's parser would be slower on JSON, and
// refuses some of it, such as escaped surrogate pairs.
func parse(data []byte) (*node, error) {
	document, err := jsondoc.Parse(data)
	if err != nil {
		return parseYAML(data)
	}
	return fromJSON(document, 0)
}

func fromJSON(value jsondoc.Value, depth int) (*node, error) {
	n := &node{kind: kindOfJSON(value), line: value.Position().Line}
	switch {
	case n.isScalar():
		n.text = value.Text()
		return n, nil
	case depth == MaxDepth:
		return nil, tooDeep(n.line)
	case n.kind == list:
		for item := range value.Items() {
			if err := n.addJSON("", item, depth+1); err != nil {
				return nil, err
			}
		}
		return n, nil
	}
	for key, member := range value.Members() {
		if err := n.addJSON(key, member, depth+1); err != nil {
			return nil, err
		}
	}
	return n, n.checkKeys()
}

func (n *node) addJSON(key string, value jsondoc.Value, depth int) error {
	item, err := fromJSON(value, depth)
	if err != nil {
		return err
	}
	item.key = key
	n.items = append(n.items, item)
	return nil
}

func kindOfJSON(value jsondoc.Value) kind {
	switch {
	case value.IsObject():
		return mapping
	case value.IsArray():
		return list
	case value.IsString():
		return text
	case value.IsNumber():
		return number
	case value.IsNull():
		return null
	}
	return boolean
}
