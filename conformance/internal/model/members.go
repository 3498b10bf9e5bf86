package model

import (
	"math"
	"math/big"
	"slices"
)

// A span is the numbers from begin to end, both included.
type span struct{ begin, end uint64 }

func either(inA, inB bool) bool    { return inA || inB }
func onlyFirst(inA, inB bool) bool { return inA && !inB }

// combineItems returns, sorted, the items of a and b that keep accepts.
func combineItems(a, b []string, keep func(inA, inB bool) bool) []string {
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
	return slices.DeleteFunc(all, func(item string) bool { return !keep(slices.Contains(a, item), slices.Contains(b, item)) })
}

// combineSpans cuts the numbers wherever a span begins or ends, and asks of each
// piece whether it stays.
func combineSpans(a, b []span, keep func(inA, inB bool) bool) []span {
	var cuts []uint64
	for _, s := range slices.Concat(a, b) {
		// After the largest number comes 0, where a cut does no harm.
		cuts = append(cuts, s.begin, s.end+1)
	}
	cuts = slices.Compact(slices.Sorted(slices.Values(cuts)))
	var kept []span
	for i, begin := range cuts {
		end := uint64(math.MaxUint64)
		if i+1 < len(cuts) {
			end = cuts[i+1] - 1
		}
		if !keep(has(a, begin), has(b, begin)) {
			continue
		}
		if last := len(kept) - 1; last >= 0 && kept[last].end+1 == begin {
			kept[last].end = end
		} else {
			kept = append(kept, span{begin, end})
		}
	}
	return kept
}

func has(spans []span, n uint64) bool {
	return slices.ContainsFunc(spans, func(s span) bool { return s.begin <= n && n <= s.end })
}

// countSpans returns how many numbers the spans hold, which may be 2^64.
func countSpans(spans []span) *big.Int {
	n := big.NewInt(int64(len(spans)))
	for _, s := range spans {
		n.Add(n, new(big.Int).SetUint64(s.end-s.begin))
	}
	return n
}
