package message

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/allot/allot/internal/wire/jsondoc"
	"github.com/allot/allot/internal/wire/mesosjson"
	"github.com/allot/allot/internal/wire/versions"
)

// ReadBinary reads one message that the version from wrote, as one of the version to.
//
// Nearly all messages have the same bytes in both versions. For those from may be
// empty. For the rest, an empty from stands for the version that knows every
// field, and it is an error if the bytes mean one thing in v0 and another in v1.
func ReadBinary(data []byte, from, to, typeName string) (*Batch, error) {
	target, err := Find(to, typeName)
	if err != nil {
		return nil, err
	}
	var message proto.Message
	if from == "" && versions.BytesDiffer(versions.MessageName(target.Descriptor())) {
		message, err = unmarshalEither(data, target)
	} else {
		message, err = unmarshal(data, cmp.Or(from, to), target)
	}
	if err != nil {
		return nil, err
	}
	return &Batch{protocol: to, messages: []proto.Message{message}}, nil
}

// unmarshal reads bytes that have the field numbers of the version from.
func unmarshal(data []byte, from string, target protoreflect.MessageType) (proto.Message, error) {
	name := versions.MessageName(target.Descriptor())
	source, err := Find(from, name)
	if err != nil {
		return nil, err
	}
	message := target.New().Interface()
	data, err = versions.Rewrite(data, source.Descriptor(), target.Descriptor())
	if err == nil {
		err = proto.Unmarshal(data, message)
	}
	if err != nil {
		return nil, fmt.Errorf("not a binary %s: %w", name, err)
	}
	return message, nil
}

// ErrWhichVersion says that only the user can tell which version wrote some bytes.
var ErrWhichVersion = errors.New("its fields have other numbers or types in v0 than in v1, and the bytes do not tell which wrote them")

func unmarshalEither(data []byte, target protoreflect.MessageType) (proto.Message, error) {
	asV0, errV0 := unmarshal(data, "v0", target)
	asV1, errV1 := unmarshal(data, "v1", target)
	switch {
	case errV0 != nil:
		return asV1, errV1
	case errV1 != nil || proto.Equal(asV0, asV1):
		return asV0, errV0
	}
	switch knownToV0, knownToV1 := isAllKnown(asV0), isAllKnown(asV1); {
	case knownToV0 && !knownToV1:
		return asV0, nil
	case knownToV1 && !knownToV0:
		return asV1, nil
	}
	return nil, ErrWhichVersion
}

// isAllKnown reports whether message has no unknown field, at any depth.
func isAllKnown(message proto.Message) bool {
	_, skipped, err := mesosjson.Append(nil, message)
	return err == nil && len(skipped) == 0
}

// ReadJSON reads a message, an array of them or an OFFERS event, in the names of
// either version. If typeName is empty, the keys tell the type.
func ReadJSON(data []byte, protocol, typeName string) (*Batch, error) {
	stream, err := jsondoc.ParseStream(data)
	if err != nil {
		return nil, err
	}
	batch := &Batch{protocol: protocol}
	document := stream.Documents[0]
	object := document.MaybeObject()
	switch {
	case isOffersEvent(object) && wantsOffers(protocol, typeName):
		offers := batch.unwrapOffers(object)
		batch.decode(slices.Collect(offers.Items()), cmp.Or(typeName, "Offer"))
	case document.IsArray():
		batch.wrapper = array
		batch.decode(slices.Collect(document.Items()), typeName)
	default:
		batch.decode([]jsondoc.Value{document}, typeName)
	}
	stream.ExpectOne()
	if err := stream.Err(); err != nil {
		return nil, err
	}
	return batch, nil
}

func isOffersEvent(object jsondoc.Object) bool {
	return object.Type() == "OFFERS" || object.Has("offers") && !object.Has("name")
}

// wantsOffers reports whether the user asked for the offers themselves, and not
// for an event or another message that holds some.
func wantsOffers(protocol, typeName string) bool {
	named, err := Find(protocol, typeName)
	return err != nil || versions.MessageName(named.Descriptor()) == "Offer"
}

// unwrapOffers returns the array of offers, which lies one or two levels deep.
// The keys beside it are lost.
func (b *Batch) unwrapOffers(event jsondoc.Object) jsondoc.Value {
	b.wrapper = offerList
	if event.Type() != "" {
		b.wrapper = offersEvent
	}
	b.loseKeys("", event, "type", "offers")
	offers := event.Get("offers")
	if !offers.IsObject() {
		return offers
	}
	inner := offers.Object()
	b.loseKeys("offers.", inner, "offers")
	return inner.Get("offers")
}

func (b *Batch) loseKeys(prefix string, object jsondoc.Object, kept ...string) {
	for _, member := range object.Members {
		if !slices.Contains(kept, member.Key) {
			b.lost = append(b.lost, prefix+member.Key)
		}
	}
}

// guess returns a type for a message, and notes any others that would do as well.
func (b *Batch) guess(message jsondoc.Value) string {
	b.possibleTypes = typesOfUnion(message)
	if len(b.possibleTypes) == 0 {
		return guessType(message)
	}
	return b.possibleTypes[0]
}

func (b *Batch) decode(items []jsondoc.Value, typeName string) {
	if len(items) == 0 {
		return
	}
	if typeName == "" {
		typeName = b.guess(items[0])
	}
	messageType, err := Find(b.protocol, typeName)
	if err != nil {
		items[0].Fail(err)
	}
	if items[0].Err() != nil {
		return
	}
	for i, item := range items {
		message := messageType.New().Interface()
		skipped, err := mesosjson.Decode(item, message)
		if fault := new(jsondoc.Error); errors.As(err, &fault) {
			// The type may have been guessed wrongly, so the error names it.
			fault.Err = fmt.Errorf("read as %s: %w", typeName, fault.Err)
			return
		}
		b.messages = append(b.messages, message)
		b.loseIn(i, skipped)
	}
}
