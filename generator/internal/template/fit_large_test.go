package sdk_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	sdk "github.com/allot/allot/generator/internal/template"
)

// repeated returns a format applied to each number below count, joined by a separator.
func repeated(count int, separator string, format func(i int) string) string {
	parts := make([]string, count)
	for i := range parts {
		parts[i] = format(i)
	}
	return strings.Join(parts, separator)
}

func scatteredPorts(count, width int) string {
	return "ports:[" + repeated(count, ",", func(i int) string { return fmt.Sprintf("%d-%d", 10*i, 10*i+i%width) }) + "]"
}

func manyReservations(count int) string {
	return repeated(count, ";", func(i int) string {
		reservation := fmt.Sprintf("(reservations: [(DYNAMIC,%s,p%d)])", []string{"a", "a/b", "c"}[i%3], i)
		return fmt.Sprintf("cpus%s:1.5; ports%s:[%d-%d]", reservation, reservation, 9000-5*i, 9001-5*i)
	})
}

func TestLargeOffersFitAsAnyOther(t *testing.T) {
	slots := "slots:{" + repeated(150, ",", func(i int) string { return fmt.Sprint("s", i) }) + "}"
	requests := []string{
		"cpus:0.4", "cpus:2; ports:1", "ports:1", "ports:3", "ports:7; mem:1", "ports:0.5", "ports:900", "gpus:1",
		"slots:2", "ports:[100-100]", "cpus(a):1",
	}
	for name, text := range map[string]string{
		"scattered ports":      "cpus:40; mem:9; " + scatteredPorts(140, 3),
		"reservations":         "cpus:3; mem:9; ports:[1-30]; " + manyReservations(45),
		"a large set":          "cpus:40; slots(a):{z}; " + slots,
		"a port offered twice": "ports(a):[0-12]; " + scatteredPorts(140, 2),
		"a name of two types":  "ports:100; " + scatteredPorts(140, 1),
	} {
		random := rand.New(rand.NewPCG(1, 2))
		offer := offerOf(t, "a/b", text)
		// A policy that allows everything sends the fit the general way.
		general := offer.WithPolicy(sdk.Policy{Allow: func(sdk.Resource) bool { return true }})
		for range 120 {
			request := sdk.MustParseRequest(requests[random.IntN(len(requests))])
			got, err := offer.Fit(request)
			want, wantErr := general.Fit(request)
			offer, general = got.Remaining, want.Remaining
			if fmt.Sprint(err) != fmt.Sprint(wantErr) || !got.Taken.Equal(want.Taken) {
				t.Fatalf("%s: %v takes %v (%v), want %v (%v)", name, request, got.Taken, err, want.Taken, wantErr)
			}
			merged, err := sdk.MergeOffers(offer, offer.WithResources(sdk.Resources{}))
			if err != nil || !merged.Resources().Equal(general.Resources()) || !offer.Available().Equal(general.Available()) {
				t.Fatalf("%s: after %v there remains %v (%v), want %v", name, request, offer, err, general)
			}
		}
	}
}

func TestAFitDoesNotCopyALargeOffer(t *testing.T) {
	request := sdk.MustParseRequest("cpus:1; ports:1")
	for _, text := range []string{"cpus:1000; " + scatteredPorts(2000, 3), manyReservations(600)} {
		offer := mustFit(t, offerOf(t, "a/b", text), "cpus:1; ports:1").Remaining
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		const fits = 100
		for range fits {
			fit, err := offer.Fit(request)
			if err != nil {
				t.Fatal(err)
			}
			offer = fit.Remaining
		}
		runtime.ReadMemStats(&after)
		if each := (after.TotalAlloc - before.TotalAlloc) / fits; each > 4000 {
			t.Errorf("each fit allocates %d bytes", each)
		}
	}
}

func TestAnAccumulatorOfManyMembersWritesNoValue(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	text := scatteredPorts(40, 3) + "; slots:{" + repeated(40, ",", func(i int) string { return fmt.Sprint("s", i) }) + "}"
	start := sdk.MustParse(text)
	var total sdk.Accumulator
	total.Add(start)
	want, earlier, earlierText := start, start, start.String()
	for i := range 400 {
		port := random.IntN(400)
		operand := sdk.MustParse(fmt.Sprintf("ports:[%d-%d]; slots:{s%d}", port, port+random.IntN(6), random.IntN(60)))
		if i == 399 {
			operand = sdk.MustParse("ports:[0-1000]")
		}
		if i%2 == 0 {
			total.Add(operand)
			want = want.Add(operand)
		} else {
			total.Sub(operand)
			want = want.Sub(operand)
		}
		if earlier.String() != earlierText || !total.Resources().Equal(want) {
			t.Fatalf("after %v the total is %v, want %v; before, %s became %v", operand, total.Resources(), want, earlierText, earlier)
		}
		earlier = total.Resources()
		earlierText = earlier.String()
	}
	wantValue(t, "the first operand", start, text)
}
