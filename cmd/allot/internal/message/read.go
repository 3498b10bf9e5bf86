package message

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/allot/allot/cmd/allot/internal/jsonview"
	v1 "github.com/allot/allot/sdk/v1"
)

// ReadBinary reads one message. Both versions have one wire format.
func ReadBinary(data []byte, protocol, typeName string) (*Batch, error) {
	t, err := Find(protocol, typeName)
	if err != nil {
		return nil, err
	}
	m := t.New().Interface()
	if err := proto.Unmarshal(data, m); err != nil {
		return nil, fmt.Errorf("not a binary %s: %w", typeName, err)
	}
	return &Batch{protocol: protocol, messages: []proto.Message{m}}, nil
}

// ReadJSON reads a message, an array of them or an OFFERS event. If typeName is
// empty, the keys tell the type.
func ReadJSON(data []byte, protocol, typeName string) (*Batch, error) {
	stream, err := jsonview.Parse(data)
	if err != nil {
		return nil, err
	}
	b := &Batch{protocol: protocol}
	v := stream.Documents[0]
	if o := v.Peek(); o.Type() == "OFFERS" || o.Has("offers") && !o.Has("name") {
		v, typeName = b.unwrapOffers(o), cmp.Or(typeName, "Offer")
	}
	items := []jsonview.Value{v}
	if v.IsArray() || b.wrapper != single {
		b.wrapper, items = max(b.wrapper, array), slices.Collect(v.Items())
	}
	b.decode(items, typeName)
	if stream.ExpectOne(); stream.Err() != nil {
		return nil, stream.Err()
	}
	return b, nil
}

// unwrapOffers returns the array in an OFFERS event or in its "offers".
func (b *Batch) unwrapOffers(o jsonview.Object) jsonview.Value {
	if b.wrapper = offerList; o.Type() != "" {
		b.wrapper = offersEvent
	}
	for prefix := ""; ; prefix += "offers." {
		for _, m := range o {
			if m.Key != "offers" && (m.Key != "type" || prefix != "") {
				b.lose(prefix + m.Key)
			}
		}
		inner := o.Get("offers")
		if !inner.IsObject() || prefix != "" {
			return inner
		}
		o = inner.Object()
	}
}

func (b *Batch) decode(items []jsonview.Value, typeName string) {
	if len(items) == 0 {
		return
	}
	if typeName == "" {
		typeName = guess(items[0])
	}
	t, err := Find(b.protocol, typeName)
	if err != nil {
		items[0].Fail(err)
		return
	}
	for i, item := range items {
		m := t.New().Interface()
		skipped, err := v1.DecodeJSON(item.Bytes(), m) // it reads any version's message
		if err != nil {
			item.Fail(fmt.Errorf("read as %s: %w", typeName, cmp.Or(errors.Unwrap(err), err)))
			return
		}
		b.messages = append(b.messages, m)
		b.loseIn(i, skipped)
	}
}
