package scenario

import (
	"bytes"
	"encoding/json"
	"fmt"
)

// A jsonReader turns well-formed JSON into nodes. YAML's parser would be slower,
// and refuses some JSON, such as escaped surrogate pairs.
type jsonReader struct {
	decoder      *json.Decoder
	data         []byte
	offset, line int // of the last token's end
}

func parseJSON(data []byte) (*node, error) {
	r := jsonReader{decoder: json.NewDecoder(bytes.NewReader(data)), data: data, line: 1}
	r.decoder.UseNumber()
	return r.value(0)
}

func (r *jsonReader) next() json.Token {
	token, _ := r.decoder.Token() // the JSON is well formed
	end := int(r.decoder.InputOffset())
	r.line += bytes.Count(r.data[r.offset:end], []byte("\n"))
	r.offset = end
	return token
}

func (r *jsonReader) value(depth int) (*node, error) {
	token := r.next()
	n := &node{line: r.line}
	switch token := token.(type) {
	case bool:
		n.kind, n.text = boolean, fmt.Sprint(token)
	case json.Number:
		n.kind, n.text = number, string(token)
	case string:
		n.kind, n.text = text, token
	case json.Delim:
		if n.kind = list; token == '{' {
			n.kind = mapping
		}
		return n, r.fill(n, depth)
	}
	return n, nil
}

func (r *jsonReader) fill(n *node, depth int) error {
	if depth == MaxDepth {
		return tooDeep(n.line)
	}
	for r.decoder.More() {
		var key string
		if n.kind == mapping {
			key, _ = r.next().(string)
		}
		item, err := r.value(depth + 1)
		if err != nil {
			return err
		}
		item.key = key
		n.items = append(n.items, item)
	}
	if r.next(); n.kind == mapping {
		return n.checkKeys()
	}
	return nil
}
