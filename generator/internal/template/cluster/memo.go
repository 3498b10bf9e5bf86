package cluster

import "github.com/allot/allot/internal/wire/jsondoc"

// maxRemembered bounds the size of a memo.
const maxRemembered = 4096

// A memo remembers recent results. It forgets them all when it is full, so that
// input in which nothing repeats costs no lasting memory. The zero memo is empty.
type memo[K comparable, V any] map[K]V

func (m *memo[K, V]) remember(key K, value V) {
	if *m == nil {
		*m = memo[K, V]{}
	}
	if len(*m) == maxRemembered {
		clear(*m)
	}
	(*m)[key] = value
}

// readOnce returns read(v), or what that gave for the same JSON before.
func readOnce[V any](seen *memo[string, V], v jsondoc.Value, read func(jsondoc.Value) V) V {
	written := v.Bytes()
	if value, ok := (*seen)[string(written)]; ok {
		return value
	}
	value := read(v)
	if v.Err() == nil {
		seen.remember(string(written), value)
	}
	return value
}
