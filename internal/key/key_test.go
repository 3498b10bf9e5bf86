package key

import (
	"bytes"
	"testing"
)

func TestKeysSortAsTheirFieldsDo(t *testing.T) {
	sorted := []*string{nil}
	for _, s := range []string{"", "\x00", "\x00\x00", "\x00\x01", "\x01", "a", "a\x00", "a\x00\x00b", "ab"} {
		sorted = append(sorted, &s)
	}
	var previous []byte
	for _, first := range sorted {
		for _, second := range sorted {
			k := String(String(nil, first), second)
			if bytes.Compare(previous, k) >= 0 {
				t.Fatalf("%q does not sort after %q", k, previous)
			}
			previous = k
		}
	}
}
