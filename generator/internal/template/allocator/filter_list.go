package allocator

import (
	"slices"
	"sort"
	"time"

	sdk "github.com/allot/allot/generator/internal/template"
)

// A filterList is filters in order of expiry, of which none covers another. Under long
// refusals there are hundreds, so a search goes by their sketches.
type filterList struct {
	sketcher sketcher
	// filters and sketches have one element for each filter.
	filters  []filter
	sketches []sketch
}

// covering returns the filter in force that contains an offer and lasts longest, or nil.
func (l *filterList) covering(offer sdk.Resources, now time.Time) *filter {
	wanted := l.sketcher.sketch(offer)
	found := l.lastContaining(offer, &wanted)
	if found == nil || !now.Before(found.until) {
		return nil
	}
	return found
}

func (l *filterList) lastContaining(resources sdk.Resources, wanted *sketch) *filter {
	for i := len(l.sketches) - 1; i >= 0; i-- {
		if l.sketches[i].mayContain(wanted) && l.filters[i].refused.Contains(resources) {
			return &l.filters[i]
		}
	}
	return nil
}

// append adds a filter that lasts as long as any, and that neither covers nor is covered.
func (l *filterList) append(longest filter) {
	l.filters = append(l.filters, longest)
	l.sketches = append(l.sketches, l.sketcher.sketch(longest.refused))
}

// add adds a filter unless another covers it, and drops those that it covers or that have expired.
func (l *filterList) add(added filter, now time.Time) {
	sketched := l.sketcher.sketch(added.refused)
	if old := l.lastContaining(added.refused, &sketched); old != nil && old.covers(&added) {
		return
	}
	for i := len(l.sketches) - 1; i >= 0; i-- {
		if sketched.mayContain(&l.sketches[i]) && added.covers(&l.filters[i]) {
			l.delete(i, i+1)
		}
	}
	l.delete(0, l.countExpiredBy(now))

	place := l.countExpiredBy(added.until)
	l.filters = slices.Insert(l.filters, place, added)
	l.sketches = slices.Insert(l.sketches, place, sketched)
}

func (l *filterList) countExpiredBy(moment time.Time) int {
	return sort.Search(len(l.filters), func(i int) bool { return l.filters[i].until.After(moment) })
}

// takeLongest removes the filter that lasts longest from a list that is not empty.
func (l *filterList) takeLongest() filter {
	last := len(l.filters) - 1
	longest := l.filters[last]
	l.delete(last, last+1)
	return longest
}

func (l *filterList) delete(begin, end int) {
	l.filters = slices.Delete(l.filters, begin, end)
	l.sketches = slices.Delete(l.sketches, begin, end)
}
