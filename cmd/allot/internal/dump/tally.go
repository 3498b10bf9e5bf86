package dump

import "github.com/allot/allot/internal/quantity"

// A Tally is a running sum. Unlike repeated Add, it stays cheap when each agent
// brings a resource name of its own.
type Tally struct{ builder quantity.Builder }

// Add adds q.
func (t *Tally) Add(q Quantities) {
	for name, amount := range quantity.Vector(q).All() {
		t.builder.Add(name, amount)
	}
}

// Take returns the sum and empties t.
func (t *Tally) Take() Quantities { return Quantities(t.builder.Vector()) }

// A ledger is a tally for each role or agent. A nil ledger stands for figures
// that the file does not give.
type ledger map[string]*Tally

func (l ledger) add(key string, q Quantities) {
	if l == nil || q.IsEmpty() {
		return
	}
	if l[key] == nil {
		l[key] = &Tally{}
	}
	l[key].Add(q)
}

// take returns the sum for key and empties it.
func (l ledger) take(key string) *Quantities {
	if l == nil {
		return nil
	}
	var q Quantities
	if t := l[key]; t != nil {
		q = t.Take()
	}
	return &q
}

// takeAll returns the sum for all keys and empties them.
func (l ledger) takeAll() *Quantities {
	var all Tally
	for _, t := range l {
		all.Add(t.Take())
	}
	return pointer(all.Take())
}

// sumOver adds up one figure of every agent. It is nil if any agent's is.
func sumOver(agents []Agent, figure func(*Agent) *Quantities) *Quantities {
	var sum Tally
	for i := range agents {
		q := figure(&agents[i])
		if q == nil {
			return nil
		}
		sum.Add(*q)
	}
	return pointer(sum.Take())
}

func pointer[T any](v T) *T { return &v }
