package bench

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/mesos/mesos-go/api/v1/lib/resources"

	sdk "github.com/allot/allot/sdk/v1"
)

// tenEntries is an offer in which the cpus come from two entries.
const tenEntries = `cpus:8; cpus(web):1.5; mem:16384; mem(web):4096; gpus:2; disk:100000; disk(web):5000;
	disk[MOUNT:/mnt/a]:500000; ports:[31000-32000]; ports(web):[8000-8100]`

func offerTo(tb testing.TB, role, text string) sdk.Offer {
	allocated, err := sdk.MustParse(text).Allocate(role)
	if err != nil {
		tb.Fatal(err)
	}
	offer, err := sdk.NewOffer(allocated)
	if err != nil {
		tb.Fatal(err)
	}
	return offer
}

func fitting(offer sdk.Offer, text string, fits bool) func(*testing.B) {
	return func(b *testing.B) {
		for request := sdk.MustParseRequest(text); b.Loop(); {
			if _, err := offer.Fit(request); (err == nil) != fits {
				b.Fatal("the error is ", err)
			}
		}
	}
}

// finding gives mesos-go less to do: it cannot pick ports, and does not say what remains or why not.
func finding(text string, fits bool) func(*testing.B) {
	return func(b *testing.B) {
		for offer, wants := toPeer(b, tenEntries), toPeer(b, text); b.Loop(); {
			if found := resources.Find(wants, offer...); (len(found) > 0) != fits {
				b.Fatal("found ", found)
			}
		}
	}
}

func BenchmarkFit(b *testing.B) {
	offer := offerTo(b, "web", tenEntries)
	b.Run("fits/allot", fitting(offer, "cpus:2; mem:1024; ports:3", true))
	b.Run("fits/mesos-go", finding("cpus(web):2; mem(web):1024; ports(web):[8000-8002]", true))
	b.Run("first", func(b *testing.B) {
		for held, request := offer.Resources(), sdk.MustParseRequest("cpus:2; mem:1024; ports:3"); b.Loop(); {
			offer, _ := sdk.NewOffer(held)
			if _, err := offer.Fit(request); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("short/allot", fitting(offer, "cpus:2; mem:65536; ports:3", false))
	b.Run("short/mesos-go", finding("cpus(web):2; mem(web):65536; ports(web):[8000-8002]", false))
}

// BenchmarkFitLarge takes half of an offer in which every entry has a reservation of its own.
func BenchmarkFitLarge(b *testing.B) {
	for _, n := range []int{5000, 50000} {
		var text strings.Builder
		for i, port := range rand.New(rand.NewPCG(1, 2)).Perm(n / 4) {
			fmt.Fprintf(&text, "cpus%[1]s:1; disk%[1]s[PATH:/p]:%[2]d; ports%[1]s:[%[3]d-%[3]d]; zones%[1]s:{z%[3]d};",
				fmt.Sprintf("(web, ops, {id: %d})", i), 1+port, 2*port)
		}
		request := fmt.Sprintf("cpus:%[1]d; ports:%[1]d; ports:[2-2]; zones:%[1]d; disk[PATH]:%[1]d; disk[PATH]:1", n/8)
		b.Run(fmt.Sprint(n), fitting(offerTo(b, "web", text.String()), request, true))
	}
}
