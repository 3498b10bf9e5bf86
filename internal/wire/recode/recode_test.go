package recode_test

import (
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	v0 "github.com/allot/allot/gen/v0"
	v1 "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/wire/recode"
)

func TestToMovesRenumberedFields(t *testing.T) {
	old, err := recode.To[v0.Call](&v1.Call{Subscribe: &v1.Call_Subscribe{SuppressedRoles: []string{"web"}}})
	want := &v0.Call{Subscribe: &v0.Call_Subscribe{SuppressedRoles: []string{"web"}}}
	if err != nil || !proto.Equal(old, want) {
		t.Errorf("got %v and the error %v, want %v", old, err, want)
	}
}

func TestToKeepsNil(t *testing.T) {
	if got, err := recode.To[v0.Offer]((*v1.Offer)(nil)); got != nil || err != nil {
		t.Errorf("got %v and the error %v", got, err)
	}
}

// Labels and Label are messages as an old generator writes them, from protos
// that lack a label's value. They keep no unknown fields.
type (
	Labels struct {
		Labels []*Label `protobuf:"bytes,1,rep,name=labels"`
	}
	Label struct {
		Key *string `protobuf:"bytes,1,req,name=key"`
	}
)

func (m *Labels) Reset()       { *m = Labels{} }
func (*Labels) String() string { return "labels" }
func (*Labels) ProtoMessage()  {}
func (m *Label) Reset()        { *m = Label{} }
func (*Label) String() string  { return "label" }
func (*Label) ProtoMessage()   {}

// SlaveID codes itself, as gogo/protobuf's messages do.
type SlaveID struct{ data []byte }

func (m *SlaveID) Reset()                   { *m = SlaveID{} }
func (*SlaveID) String() string             { return "id" }
func (*SlaveID) ProtoMessage()              {}
func (m *SlaveID) Marshal() ([]byte, error) { return m.data, nil }
func (m *SlaveID) Unmarshal(data []byte) error {
	m.data = data
	return nil
}

func TestForeignGoesThroughAMessageThatCodesItself(t *testing.T) {
	theirs, ours := &SlaveID{}, &v1.AgentID{}
	if err := recode.Foreign(theirs, &v1.AgentID{Value: proto.String("a1")}); err != nil {
		t.Fatal(err)
	}
	if err := recode.Foreign(ours, theirs); err != nil || ours.GetValue() != "a1" {
		t.Errorf("got %v and the error %v", ours, err)
	}
}

func TestForeignMovesRenumberedFields(t *testing.T) {
	ours := &v1.Call_Subscribe{}
	err := recode.Foreign(ours, &v0.Call_Subscribe{SuppressedRoles: []string{"web"}})
	if err != nil || len(ours.SuppressedRoles) != 1 {
		t.Errorf("got %v and the error %v", ours, err)
	}
}

func TestForeignRefusals(t *testing.T) {
	key := &v1.Label{Key: proto.String("k")}
	keyAndValue := &v1.Label{Key: proto.String("k"), Value: proto.String("v")}
	newer := proto.CloneOf(key)
	newer.ProtoReflect().SetUnknown(protowire.AppendVarint(protowire.AppendTag(nil, 15, protowire.VarintType), 1))
	for want, src := range map[string]recode.Message{
		"the message is nil":                        (*v1.Labels)(nil),
		"Label and Labels are different messages":   key,
		"that type has no room for labels[1].value": &v1.Labels{Labels: []*v1.Label{key, keyAndValue}},
		"no room for labels[0].(field 15)":          &v1.Labels{Labels: []*v1.Label{newer}},
	} {
		if err := recode.Foreign(&Labels{}, src); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want one that says %q", err, want)
		}
	}
	theirs := &Labels{}
	if err := recode.Foreign(theirs, &v1.Labels{Labels: []*v1.Label{key}}); err != nil || *theirs.Labels[0].Key != "k" {
		t.Errorf("a label without a value gives the error %v", err)
	}
}
