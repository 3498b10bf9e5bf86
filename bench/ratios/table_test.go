package main

import (
	"strings"
	"testing"
	"time"
)

func TestRender(t *testing.T) {
	got := samples{}
	got.read([]byte(`BenchmarkA/allot 10 50 ns/op 1 allocs/op 12 admitted
BenchmarkA/allot 10 9000 ns/op 1 allocs/op 12 admitted
BenchmarkA/allot 10 40 ns/op 1 allocs/op 12 admitted
BenchmarkA/peer 10 5500 ns/op 9 allocs/op
`))
	text, err := table{"a", []row{
		{name: "add", bench: "A/allot", against: []reference{peer("peer", "A/peer", 60), stated("Mesos", 400*time.Nanosecond, 10)}},
		{name: "admit", bench: "A/allot", unit: "admitted", against: []reference{{name: "YARN", stated: 10, inverse: true, atMost: 1.1}}},
	}}.render(got)
	want := `| add | 50 ns | 1 | peer: 5.5 µs | 110x | 60x |
| | | | Mesos (stated): 400 ns | 8x | 10x, **missed** |
| admit | 12 admitted |  | YARN: 10 admitted | 1.2x as much | at most 1.1x, **missed** |
`
	if err != nil || !strings.HasSuffix(text, want) {
		t.Errorf("got error %v and\n%s\nwant it to end in\n%s", err, text, want)
	}
	if _, err := (table{"a", []row{{bench: "B"}}}).render(got); err == nil {
		t.Error("a benchmark that did not run is no error")
	}
}
