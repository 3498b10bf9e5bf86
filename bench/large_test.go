package bench

import (
	"fmt"
	"testing"

	sdk "github.com/allot/allot/sdk/v1"
)

// BenchmarkLarge shows how cost grows with the reservations in one value.
func BenchmarkLarge(b *testing.B) {
	for _, n := range []int{5000, 50_000} {
		text := reservations(n / 4)
		x, y := sdk.MustParse(text), sdk.MustParse(text)
		messages := x.Proto()
		for name, work := range map[string]func(){
			"parse":     func() { sdk.MustParse(text) },
			"print":     func() { _ = x.String() },
			"add":       func() { x.Add(y) },
			"contains":  func() { x.Contains(y) },
			"fromProto": func() { _, _ = sdk.FromProto(messages...) },
			"proto":     func() { x.Proto() },
		} {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				for b.Loop() {
					work()
				}
			})
		}
	}
}
