package sdk

// This file is a shortcut for large offers, such as those with thousands of
// reservations or of gaps between their ports. Any other fit copies the offer, so
// many tasks would cost the square of its size.
//
// Under the default policy, bare amounts of one name are always taken in one order.
// So that order is worked out once, and what remains of the offer is its old entries
// and a place in that order. The result is that of [Offer.fit], since the order comes
// from the same candidates and pieces, and whatever is not a bare amount goes there.

import (
	"slices"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/fit/ports"
	"github.com/allot/allot/internal/value/fixed"
	"github.com/allot/allot/internal/value/spans"
)

// maxQuickMembers is how many spans or items an entry may have before the offer is large.
const maxQuickMembers = 128

// A takingOrder is all that bare amounts can take of one name. It is never written.
type takingOrder struct {
	name string
	// pieces are in the order of taking. The Holder of each is its entry's position in
	// the offer. A piece of a scalar has one number for each thousandth.
	pieces  []ports.Piece
	scalar  bool
	numbers numbering
}

// A takenPrefix says how much of an order has been taken: some whole pieces, and
// some numbers of the next.
type takenPrefix struct {
	order *takingOrder
	whole int
	part  uint64
}

func (o Offer) isLarge() bool {
	if len(o.entries) > maxQuickEntries {
		return true
	}
	for i := range o.entries {
		if members := o.entries[i].members; members != nil && members.len() > maxQuickMembers {
			return true
		}
	}
	return false
}

// fitInOrder meets bare amounts from a large offer, at the cost of what they take.
// It reports false wherever there is more to decide, or something is short.
func (o Offer) fitInOrder(needs []need) (Fit, bool) {
	if !o.isLarge() {
		return Fit{}, false
	}
	policy := o.terms.policy
	isNarrow := func(n need) bool { return !n.isAmountOnly() }
	if policy.Allow != nil || policy.Prefer != nil || policy.Rand != nil || slices.ContainsFunc(needs, isNarrow) {
		return Fit{}, false
	}
	after := *o.terms
	after.taken = slices.Clone(after.taken)
	var parts []part
	for i := range needs {
		prefix := o.prefixFor(&after, &needs[i])
		if prefix == nil {
			return Fit{}, false
		}
		pieces, met := prefix.extend(needs[i].n)
		if !met {
			return Fit{}, false
		}
		parts = prefix.order.appendParts(parts, pieces, o.entries)
	}
	return Fit{Taken: sumParts(parts), Remaining: Offer{o.entries, &after}}, true
}

// prefixFor returns the prefix in t for the name of a need, and adds it if it is the
// first. It returns nil if that name has no fixed order.
func (o Offer) prefixFor(t *terms, n *need) *takenPrefix {
	at := slices.IndexFunc(t.taken, func(prefix takenPrefix) bool { return prefix.order.name == n.name })
	if at >= 0 {
		return &t.taken[at]
	}
	order := o.takingOrderFor(n)
	if order == nil {
		return nil
	}
	t.taken = append(t.taken, takenPrefix{order: order})
	return &t.taken[len(t.taken)-1]
}

// takingOrderFor returns nil if taking something can change the order of the rest.
// That is so if the name has several types, or if two entries have the same member.
func (o Offer) takingOrderFor(n *need) *takingOrder {
	f := fitting{terms: o.terms}
	f.selectGroup(o.terms.group(n.name), o.entries, o.entries)
	if f.group.mixedTypes {
		return nil
	}
	f.chooseType(n)
	holders := f.candidates(nil, n)
	order := &takingOrder{name: n.name, scalar: f.valueType == pb.Value_SCALAR}
	if order.scalar {
		order.pieces = make([]ports.Piece, len(holders))
		for i, holder := range holders {
			order.pieces[i] = ports.Piece{Span: spans.Span{Begin: 1, End: uint64(f.left[holder.index].n)}, Holder: i}
		}
	} else {
		order.numbers = f.numbering()
		order.pieces = f.pieces(nil, holders, order.numbers)
		if !ports.AreDisjoint(order.pieces) {
			return nil
		}
		ports.SortByTier(order.pieces)
	}
	for i, piece := range order.pieces {
		order.pieces[i].Holder = f.group.begin + int(holders[piece.Holder].index)
	}
	return order
}

// extend takes an amount, in thousandths, and returns its pieces. It reports false if
// there is too little, or if that many members cannot be picked.
func (p *takenPrefix) extend(amount int64) (pieces []ports.Piece, met bool) {
	lacking := uint64(amount)
	if !p.order.scalar {
		lacking /= fixed.One
		if amount%fixed.One != 0 || lacking > maxPicks {
			return nil, false
		}
	}
	for lacking > 0 && p.whole < len(p.order.pieces) {
		piece := p.order.pieces[p.whole]
		piece.Begin += p.part
		if piece.End-piece.Begin < lacking {
			p.whole++
			p.part = 0
		} else {
			piece.End = piece.Begin + lacking - 1
			p.part += lacking
		}
		lacking -= piece.End - piece.Begin + 1
		pieces = append(pieces, piece)
	}
	return pieces, lacking == 0
}

// pieces returns all that has been taken, in a new array.
func (p *takenPrefix) pieces() []ports.Piece {
	pieces := slices.Clone(p.order.pieces[:p.whole])
	if p.part > 0 {
		last := p.order.pieces[p.whole]
		last.End = last.Begin + p.part - 1
		pieces = append(pieces, last)
	}
	return pieces
}

// appendParts appends one part for each entry that some pieces are of. It reorders them.
func (order *takingOrder) appendParts(parts []part, pieces []ports.Piece, entries []entry) []part {
	for position, held := range ports.ByHolder(pieces) {
		taken := entry{kind: entries[position].kind}
		if order.scalar {
			taken.n = int64(ports.Count(held))
		} else {
			taken.value = order.numbers.value(unitePieces(held))
		}
		parts = append(parts, part{position, taken})
	}
	return parts
}

// settled returns o with entries that lack what fitInOrder has taken.
func (o Offer) settled() Offer {
	if o.given().taken == nil {
		return o
	}
	entries := slices.Clone(o.entries)
	for _, prefix := range o.terms.taken {
		for _, taken := range prefix.order.appendParts(nil, prefix.pieces(), entries) {
			entries[taken.position].value = entries[taken.position].minus(taken.value)
		}
	}
	t := *o.terms
	t.taken = nil
	return Offer{entries, &t}
}
