package timeline

import (
	"encoding/binary"
	"iter"
	"slices"
)

// clocks is the zones whose clock changes move some occurrences.
type clocks []*Zone

// FollowsClocks reports whether any load follows the clocks of a zone.
func (t *Timeline) FollowsClocks() bool { return len(t.repeating.zones) > 0 }

// clocksWith returns the zones of the loads, and that of a repeat.
func (t *Timeline) clocksWith(repeat Repeat) clocks {
	zones := t.repeating.zones
	if repeat.local == nil || slices.ContainsFunc(zones, repeat.local.zone.Equal) {
		return zones
	}
	return append(slices.Clip(zones), repeat.local.zone)
}

// nextChange returns the first clock change after a time, or Forever.
func (c clocks) nextChange(from int64) int64 {
	next := int64(Forever)
	for _, zone := range c {
		next = min(next, firstAfter(zone.Changes, from))
	}
	return next
}

// A sight says which clock changes can make a difference to a span of time: those
// from behind before its start until ahead after its start.
type sight struct{ behind, ahead int64 }

// sightOf returns the sight of the occurrences of first, where the loads repeat
// every cycle. None of those lasts longer than that.
func sightOf(first Span, repeat Repeat, cycle int64) sight {
	margin := int64(maxJump)
	if repeat.local != nil {
		margin += max(repeat.local.start-first.Start, first.Start-repeat.local.start)
	}
	return sight{behind: cycle + margin, ahead: first.Length() + margin}
}

// calmUntil returns the first start from the given one on that has a clock change in sight.
func (c clocks) calmUntil(start int64, sight sight) int64 {
	return max(start, c.nextChange(start-sight.behind)-sight.ahead)
}

// unlike yields parts of starts, in order. Each start that it leaves out lies
// whole cycles after one that it yields, and has the same clock changes in sight.
//
// Each change is in sight for a while, and then nothing differs from one cycle to
// the next until another comes into sight. Few changes are unlike all before them,
// so centuries cost about as much as a few months.
func (c clocks) unlike(starts Span, cycle int64, sight sight) iter.Seq[Span] {
	return func(yield func(Span) bool) {
		change := c.nextChange(starts.Start + sight.ahead)
		calm := starts.Start
		if c.calmUntil(calm, sight) == calm {
			calm += sight.ahead + sight.behind
		}
		if !yield(Span{starts.Start, min(calm+cycle, change-sight.ahead, starts.End)}) {
			return
		}
		seen := map[string]bool{}
		var look []byte
		for change < Forever && change-sight.ahead < starts.End {
			next := c.nextChange(change)
			part := Span{change - sight.ahead, min(change+sight.behind+cycle, next-sight.ahead, starts.End)}
			look = appendNumbers(look[:0], floorMod(change, cycle), part.Length())
			look = c.appendChanges(look, Span{part.Start - sight.behind, change + 1})
			if !seen[string(look)] {
				seen[string(look)] = true
				if !yield(part) {
					return
				}
			}
			change = next
		}
	}
}

// appendChanges appends what each zone's clocks do during span, counted from its start.
func (c clocks) appendChanges(look []byte, span Span) []byte {
	for _, zone := range c {
		i := countUpTo(zone.Changes, span.Start)
		look = appendNumbers(look, zone.Offsets[i])
		for ; i < len(zone.Changes) && zone.Changes[i] < span.End; i++ {
			look = appendNumbers(look, zone.Changes[i]-span.Start, zone.Offsets[i+1])
		}
		look = appendNumbers(look, -1)
	}
	return look
}

func appendNumbers(text []byte, numbers ...int64) []byte {
	for _, number := range numbers {
		text = binary.AppendVarint(text, number)
	}
	return text
}

// Unlike yields parts of a stretch in which nothing begins but occurrences, in
// order. Over a length of time that starts anywhere else in the stretch and ends
// in it, the sum is nowhere higher than over one that starts earlier, in a part.
func (t *Timeline) Unlike(stretch Span, length int64) iter.Seq[Span] {
	cycle := t.Cycle(stretch.Start)
	return t.repeating.zones.unlike(stretch, cycle, sightOf(Span{0, length}, Once, cycle))
}
