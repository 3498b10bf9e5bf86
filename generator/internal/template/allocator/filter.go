package allocator

import (
	"slices"
	"time"

	sdk "github.com/allot/allot/generator/internal/template"
)

// A filter keeps a seat from being offered what it has declined, or any part of that.
type filter struct {
	refused sdk.Resources
	until   time.Time
}

// Mesos's stand-ins for a refusal that is negative or too long.
const (
	defaultRefusal = 5 * time.Second
	longestRefusal = 365 * 24 * time.Hour
)

func (a *Allocator) addFilter(h *holding, refused sdk.Resources, refuse time.Duration) {
	if refuse < 0 {
		refuse = defaultRefusal
	}
	g, until := h.agent, a.now().Add(max(min(refuse, longestRefusal), a.options.Interval))
	h.filters = append(h.filters, filter{refused, until})
	if !g.filtered || until.Before(g.expiry) {
		g.filtered, g.expiry = true, until
	}
}

// refuses reports whether one filter contains all of offer, and when the last
// such filter expires. h may be nil.
func (h *holding) refuses(offer sdk.Resources, now time.Time) (until time.Time, refused bool) {
	if h == nil {
		return until, false
	}
	until = now
	for _, f := range h.filters {
		if f.until.After(until) && f.refused.Contains(offer) {
			until, refused = f.until, true
		}
	}
	return until, refused
}

// dropFilters drops those of a seat's or an agent's holdings.
func (a *Allocator) dropFilters(list []*holding) {
	// Backwards, because tidying moves the last holding into the gap.
	for _, h := range slices.Backward(list) {
		if len(h.filters) > 0 {
			h.filters, h.agent.quiet = nil, 0
			a.tidy(h)
		}
	}
}

// expireFilters drops an agent's filters whose time has come.
func (a *Allocator) expireFilters(g *agent, now time.Time) {
	if !g.filtered || now.Before(g.expiry) {
		return
	}
	g.filtered, g.quiet = false, 0
	for _, h := range slices.Backward(g.holdings.list) {
		h.filters = slices.DeleteFunc(h.filters, func(f filter) bool { return !now.Before(f.until) })
		for _, f := range h.filters {
			if !g.filtered || f.until.Before(g.expiry) {
				g.filtered, g.expiry = true, f.until
			}
		}
		a.tidy(h)
	}
}
