package suite

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/allot/allot/conformance/internal/model"
	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/sdktest"
)

// A machine holds one total three ways: as a value, in an accumulator and in the model.
type machine struct {
	held    sdk.Resources
	running sdk.Accumulator
	want    model.Bag
}

// CheckStateMachine runs random histories against the model.
func CheckStateMachine(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := &machine{}
		t.Repeat(map[string]func(*rapid.T){
			"add messages": m.addMessages, "add a part": m.addPart, "subtract": m.subtract,
			"apply": m.apply, "relabel": m.relabel, "": m.agree,
		})
	})
}

func (m *machine) add(r sdk.Resources, same model.Bag) {
	m.held, m.want = m.held.Add(r), m.want.Add(same)
	m.running.Add(r)
}

func (m *machine) replace(r sdk.Resources, same model.Bag) {
	m.held, m.want = r, same
	m.running.Reset()
	m.running.Add(r)
}

func (m *machine) addMessages(t *rapid.T) {
	messages := sdktest.Messages().Draw(t, "messages")
	m.add(ok(sdk.FromProto(messages...))(t), model.Of(messages...))
}

func (m *machine) addPart(t *rapid.T) {
	part := sdktest.PartOf(m.held).Draw(t, "part")
	m.add(part, bagOf(part))
}

func (m *machine) subtract(t *rapid.T) {
	taken := near(t, m.held)
	same := bagOf(taken)
	contains := m.want.Contains(same)
	wantSame(t, "contains", [2]bool{contains, contains}, [2]bool{m.held.Contains(taken), m.running.Contains(taken)})
	m.held, m.want = m.held.Sub(taken), m.want.Sub(same)
	m.running.Sub(taken)
}

func (m *machine) apply(t *rapid.T) {
	op := sdktest.Operation(m.held).Draw(t, "operation")
	want, applies := m.want.Apply(op)
	got, err := m.held.Apply(op)
	if applies != (err == nil) {
		t.Fatalf("error %v; the model says that it applies: %v", err, applies)
	}
	m.replace(got, want)
}

func (m *machine) relabel(t *rapid.T) {
	switch role := rapid.SampledFrom([]string{"", "*", "web"}).Draw(t, "role"); role {
	case "":
		m.replace(m.held.Unallocate(), m.want.Allocate(""))
	case "*":
		m.replace(m.held.ToUnreserved(), m.want.ToUnreserved())
	default:
		m.replace(ok(m.held.Allocate(role))(t), m.want.Allocate(role))
	}
}

func (m *machine) agree(t *rapid.T) {
	wantBag(t, "holdings", m.want, m.held)
	wantSame(t, "accumulator", m.held.String(), m.running.Resources().String())
	wantSame(t, "empty", m.want.Len() == 0, m.held.IsEmpty() && m.running.IsEmpty())
	wantSame(t, "quantities", m.want.Quantities(), thousandths(m.held.Quantities()))
}
