// Package packing chooses agents for tasks that are plain amounts. It knows an
// agent as a vector of free amounts and a task as a vector of wanted ones, so it
// serves both versions of the protocol. Its answers are proposals: the caller
// still takes each task from a real offer.
//
// [Pack] decides for many tasks at once, and [ChooseGangs] says which gangs to give
// it. An [Index] finds the next agent for one task, and a [Census] says what all the
// agents lack for one.
package packing

// A Vector has an amount for each dimension, in thousandths. All the vectors of
// one problem have the same length.
type Vector []int64

// Contains reports whether v has at least demand in every dimension.
func (v Vector) Contains(demand Vector) bool {
	v = v[:len(demand)]
	for d, amount := range demand {
		if v[d] < amount {
			return false
		}
	}
	return true
}

// Add adds other to v in place.
func (v Vector) Add(other Vector) {
	for d, amount := range other {
		v[d] += amount
	}
}

// Sub subtracts other from v in place.
func (v Vector) Sub(other Vector) {
	for d, amount := range other {
		v[d] -= amount
	}
}

// raise makes v at least other in every dimension, in place.
func (v Vector) raise(other Vector) {
	for d, amount := range other {
		v[d] = max(v[d], amount)
	}
}

// Times returns how many times demand fits in v, up to limit.
func (v Vector) Times(demand Vector, limit int) int {
	times := int64(limit)
	for d, amount := range demand {
		if amount > 0 {
			times = min(times, v[d]/amount)
		}
	}
	return int(times)
}

// GPUs is the dimension that counts gpus. Every vector has it.
const GPUs = 0

// NewVectors returns zero vectors that share one array.
func NewVectors(count, dimensions int) []Vector {
	amounts := make([]int64, count*dimensions)
	vectors := make([]Vector, count)
	for i := range vectors {
		vectors[i] = amounts[i*dimensions : (i+1)*dimensions : (i+1)*dimensions]
	}
	return vectors
}

// A Shape is a number of tasks that are alike.
type Shape struct {
	Demand Vector
	Count  int
	// Allowed is the agents that the tasks may use. Shapes with the same rules
	// should share one Set.
	Allowed *Set
}

// A Problem is the input of [Pack].
type Problem struct {
	// Free has what each agent has left.
	Free []Vector
	// InUse marks the agents that hold a task already, and so cost nothing more.
	InUse  []bool
	Shapes []Shape
	// Final says that no more tasks follow, so room to spare is of no use.
	Final bool
}

// usableAgents returns the agents that some shape may use.
func (p *Problem) usableAgents() []int {
	union := Set{words: make([]uint64, (len(p.Free)+63)/64)}
	seen := map[*Set]bool{}
	for _, shape := range p.Shapes {
		if seen[shape.Allowed] {
			continue
		}
		seen[shape.Allowed] = true
		for i, word := range shape.Allowed.words {
			union.words[i] |= word
		}
		for _, agent := range shape.Allowed.few {
			union.add(agent)
		}
	}
	return union.Members()
}
