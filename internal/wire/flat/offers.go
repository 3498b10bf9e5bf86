package flat

import (
	"google.golang.org/protobuf/proto"

	"github.com/allot/allot/internal/wire/jsondoc"
)

// OfferForms says what [Offers.Read] expects.
const OfferForms = "an offer, an array of offers or an OFFERS event"

// Offers gathers the Offer messages of some documents.
type Offers[T any, M Message[T]] struct {
	// Check validates an offer's resources.
	Check func(M) error
	// List has the offers so far. A required field that their form lacks, such as the
	// hostname in /state, is empty.
	List []M
	// OnlyAmounts says that some offer gives its resources as a flat map, which
	// drops reservations and disks.
	OnlyAmounts bool

	// queued has the ids of the offers in Marathon's queue.
	queued map[string]bool
}

// Read adds the offers of a document, which is an offer, an array of them, an OFFERS
// event, a framework as a master's /state lists it, or Marathon's queue.
func (o *Offers[T, M]) Read(document jsondoc.Value) {
	object := document.MaybeObject()
	offers := object.Get("offers")
	switch {
	case object.Type() != "" && object.Type() != "OFFERS":
		document.Expected(OfferForms)
	case object.Get("queue").IsArray():
		o.queue(object.Get("queue"))
	case object.Has("last_unused_offers"):
		o.list(object.Get("last_unused_offers"))
	case offers.IsObject() && offers.Get("offers").Exists():
		o.list(offers.Get("offers"))
	case offers.IsObject() && len(offers.Object().WithoutNulls().Members) == 0:
		// Protobuf's JSON leaves out an empty list.
	case offers.Exists():
		o.list(offers)
	case document.IsArray() && (!document.First().Exists() || looksLikeOffer(document.First().MaybeObject())):
		o.list(document)
	case looksLikeOffer(object):
		o.item(document)
	default:
		document.Expected(OfferForms)
	}
}

// looksLikeOffer admits an offer that lacks a field, so that the error names the field.
func looksLikeOffer(object jsondoc.Object) bool {
	isMessage := object.Get("id").IsObject() || object.Get("framework_id").IsObject() || object.Get("resources").IsArray()
	isFlat := object.Has("id", "framework_id", "resources") && !object.Has("name")
	return isMessage || isFlat || object.Get("offer").IsObject()
}

// queue reads Marathon's launch queue.
func (o *Offers[T, M]) queue(queue jsondoc.Value) {
	listsOffers := !queue.First().Exists()
	for app := range queue.Items() {
		unused := app.Get("last_unused_offers")
		listsOffers = listsOffers || unused.Exists()
		o.list(unused)
	}
	if !listsOffers {
		queue.Failf("Marathon's queue lists no offers; ask for /v2/queue?embed=lastUnusedOffers")
	}
}

func (o *Offers[T, M]) list(array jsondoc.Value) {
	for item := range array.Items() {
		o.item(item)
	}
}

func (o *Offers[T, M]) item(v jsondoc.Value) {
	if wrapped := v.MaybeObject().Get("offer"); wrapped.Exists() {
		v = wrapped
		// Marathon lists an offer once for each app that passed over it.
		id := v.MaybeObject().Get("id").String()
		if o.queued[id] {
			return
		}
		if o.queued == nil {
			o.queued = map[string]bool{}
		}
		o.queued[id] = true
	}
	offer := M(new(T))
	m := fields{offer.ProtoReflect()}
	if object := v.MaybeObject(); object.Get("id").IsString() && object.Has("resources") {
		o.OnlyAmounts = o.OnlyAmounts || object.Get("resources").IsObject()
		readWithBareIDs(object, m)
	} else {
		decode(v, m)
		resources := m.Get(m.named("resources")).List()
		for i := range resources.Len() {
			ClearResidue(resources.Get(i).Message().Interface())
		}
	}
	if err := o.Check(offer); err != nil {
		v.Fail(err)
	}
	o.List = append(o.List, offer)
}

// readWithBareIDs reads an offer as a master's /state or Marathon writes it.
func readWithBareIDs(object jsondoc.Object, offer fields) {
	agentField := "agent_id"
	if offer.named(agentField) == nil {
		agentField = "slave_id"
	}
	offer.within("id").setText("value", object.Get("id").Text())
	offer.within("framework_id").setText("value", object.Get("framework_id").Text())
	offer.within(agentField).setText("value", object.Get("agent_id").Or(object.Get("slave_id")).Text())
	offer.setText("hostname", object.Get("hostname").Text())

	role := object.Get("allocation_info").Get("role")
	allocate := func(m fields) {
		if role.Exists() {
			m.within("allocation_info").setText("role", role.Text())
		}
	}
	allocate(offer)
	eachResource(object.Get("resources"), func(_ jsondoc.Value, fill func(proto.Message)) bool {
		resource := offer.add("resources")
		fill(resource.Interface())
		allocate(resource)
		return true
	})
	for item := range object.Get("attributes").Items() {
		readValued(item, offer.add("attributes"))
	}
}
