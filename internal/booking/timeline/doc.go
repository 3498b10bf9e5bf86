// Package timeline sums loads over time, including loads that repeat without
// end. Times are milliseconds, intervals are half open, and an amount is a
// vector with one entry for each resource.
//
// Nothing here costs a step of time each. Five ideas keep the work small:
//
//   - Loads that happen once are in a tree that knows the least and the greatest
//     sum below each branch, so a question about a range costs the logarithm of
//     their number.
//   - A recurrence is stored once. [Timeline.Ceiling] bounds the sum as if each
//     held its peak all the time, which settles most questions in a roomy plan.
//   - Where that bound is too loose, the occurrences are unrolled into a second
//     tree. It is a cache: no answer, and no charge to a [Budget], depends on what
//     it holds.
//   - While nothing begins, the sum is never higher than it was one cycle
//     earlier. So one cycle stands for all the others, however far they reach.
//     Where loads follow the clocks of a [Zone], one clock change stands for all
//     that are like it.
//   - A search for room remembers what cannot start in each cell of time that it
//     passes, so the next one does not walk the same backlog again.
package timeline

// Forever lies after every time, yet is safe to add a length of time to.
const Forever = 1 << 60

// A Budget is the work that a caller will still pay for, in steps visited.
type Budget int64

// Spend pays for n steps, and reports whether the budget covered them.
func (b *Budget) Spend(n int) bool {
	*b -= Budget(n)
	return *b >= 0
}

// Spent reports whether some work was not covered.
func (b *Budget) Spent() bool { return *b < 0 }
