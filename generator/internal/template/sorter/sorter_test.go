package sorter_test

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/sorter"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func errorOf[T any](_ T, err error) error { return err }

// newSorter has the agent n1, and active clients.
func newSorter(t *testing.T, total string, clients ...string) *sorter.Sorter {
	s := sorter.New("gpus")
	must(t, s.AddAgent("n1", sdk.MustParseQuantities(total)))
	for _, client := range clients {
		must(t, s.AddClient(client), s.Activate(client))
	}
	return s
}

func wantOrder(t *testing.T, s *sorter.Sorter, want ...string) {
	t.Helper()
	first, _ := s.First()
	if got := s.Order(); !slices.Equal(got, want) || first != want[0] {
		t.Fatalf("the order is %q and the first is %q, want %q", got, first, want)
	}
}

func wantShare(t *testing.T, s *sorter.Sorter, path string, want float64) {
	t.Helper()
	if got, err := s.Share(path); err != nil || got != want {
		t.Fatalf("the share of %s is %v, %v; want %v", path, got, err, want)
	}
}

func TestOrderFollowsHoldingsAndWeights(t *testing.T) {
	s := newSorter(t, "cpus:10;mem:100", "a/x", "a/y", "b")
	must(t, s.Allocate("a/x", "n1", sdk.MustParse("cpus:4")), s.Allocate("b", "n1", sdk.MustParse("mem:30")))
	wantOrder(t, s, "b", "a/y", "a/x")
	must(t, s.SetWeight("a", 2))
	wantOrder(t, s, "a/y", "a/x", "b")
	must(t, s.Update("b", "n1", sdk.MustParse("mem:30"), sdk.MustParse("mem:10")))
	wantOrder(t, s, "b", "a/y", "a/x")
	must(t, s.Release("a/x", "n1", sdk.MustParse("cpus:4")), s.Deactivate("a/y"))
	wantOrder(t, s, "a/x", "b")
	must(t, s.RemoveClient("b"))
	wantOrder(t, s, "a/x")
	if !s.TotalAllocated().IsEmpty() {
		t.Errorf("%v is still allocated", s.TotalAllocated())
	}
}

func TestNamesThatAreExcludedOrHaveNoTotalDoNotCount(t *testing.T) {
	s := newSorter(t, "cpus:10;gpus:1", "a")
	must(t, s.Allocate("a", "n1", sdk.MustParse("cpus:2;gpus:1;slots:1")))
	wantShare(t, s, "a", 0.2)
}

func TestSharesFollowTheTotal(t *testing.T) {
	s := newSorter(t, "cpus:10", "a")
	must(t, s.Allocate("a", "n1", sdk.MustParse("cpus:5")), s.AddAgent("n2", sdk.MustParseQuantities("cpus:10")))
	wantShare(t, s, "a", 0.25)
	must(t, s.RemoveAgent("n2"))
	wantShare(t, s, "a", 0.5)
}

func TestASharedVolumeCountsOnceForAPath(t *testing.T) {
	s := newSorter(t, "disk:100", "a/x", "a/y")
	volume := sdk.MustParse("disk(a)[v:data]<SHARED>:40")
	must(t, s.Allocate("a/x", "n1", volume), s.Allocate("a/y", "n1", volume))
	wantShare(t, s, "a", 0.4)
	must(t, s.Release("a/x", "n1", volume))
	wantShare(t, s, "a", 0.4)
	wantShare(t, s, "a/x", 0)
}

func TestRefusalsChangeNothing(t *testing.T) {
	huge := sdk.MustParse("mem:6e15")
	s := newSorter(t, "mem:6e15", "a")
	must(t, s.Allocate("a", "n1", huge))
	for _, test := range []struct {
		err   error
		cause string
	}{
		{s.AddClient("a//b"), "empty part"},
		{s.SetWeight("a/.", 2), `"."`},
		{s.SetWeight("a", math.NaN()), "not positive and finite"},
		{s.AddAgent("n2", huge.Quantities()), "largest amount"},
		{s.Allocate("a", "n1", huge), "largest amount"},
		{s.Update("a", "n1", sdk.Resources{}, huge), "largest amount"},
	} {
		if test.err == nil || !strings.Contains(test.err.Error(), test.cause) {
			t.Errorf("the error is %v, want one that says %q", test.err, test.cause)
		}
	}
	for _, err := range []error{errorOf(s.Share("b")), errorOf(s.Allocated("b/.")), errorOf(s.Held("b")), s.RemoveAgent("n2")} {
		if !errors.Is(err, sorter.ErrNotFound) {
			t.Errorf("%v is not ErrNotFound", err)
		}
	}
	if err := s.Release("a", "n1", sdk.MustParse("cpus:1")); !errors.As(err, new(*sdk.MissingError)) {
		t.Errorf("%v is no MissingError", err)
	}
	if err := s.AddClient("a"); !errors.Is(err, sorter.ErrExists) {
		t.Errorf("%v is not ErrExists", err)
	}
	wantShare(t, s, "a", 1)
	if held, _ := s.Held("a"); !held["n1"].Equal(huge) {
		t.Errorf("a holds %v, want %v", held, huge)
	}
}

func TestAPickAllocatesNothing(t *testing.T) {
	s := newSorter(t, "cpus:1", "a", "b", "c", "a/x", "a/y", "a/x/p", "g/h/i")
	allocations := testing.AllocsPerRun(100, func() {
		first, _ := s.First()
		if err := s.Allocate(first, "n1", sdk.Resources{}); err != nil {
			t.Fatal(err)
		}
	})
	if allocations > 0 {
		t.Errorf("a pick made %v allocations", allocations)
	}
}
