package quota

import (
	"slices"
	"strings"
	"testing"

	"github.com/allot/allot/internal/value/fixed"
	"github.com/allot/allot/internal/value/quantity"
)

const none = -1

func cpus(amount int64) *quantity.Vector {
	vector := quantity.Of(quantity.Item{Name: "cpus", Amount: amount})
	return &vector
}

// config gives a role a guarantee and a limit of cpus. The limit may be none.
func config(role string, guarantee, limit int64) Config {
	made := Config{Role: role, Guarantees: *cpus(guarantee)}
	if limit != none {
		made.Limits = quantity.LimitsOf(quantity.Item{Name: "cpus", Amount: limit})
	}
	return made
}

func newLedger(t *testing.T, nested bool, configs ...Config) *Ledger {
	t.Helper()
	ledger := &Ledger{Nested: nested}
	if refusal := ledger.Set(configs...); refusal != nil {
		t.Fatal(refusal.Err)
	}
	return ledger
}

func wantCPUs(t *testing.T, what string, got quantity.Vector, want int64) {
	t.Helper()
	if got.Get("cpus") != want {
		t.Errorf("%s: %d cpus, want %d", what, got.Get("cpus"), want)
	}
}

func TestHeadroomLeavesOutWhatIsNotPlain(t *testing.T) {
	ledger := newLedger(t, false, config("eng", 10, none))
	ledger.Reserve("eng/a", cpus(4))
	ledger.Hold(ledger.Open("eng"), &Usage{Plain: *cpus(2), Reserved: *cpus(1)})
	ledger.ReplaceFreeRevocable(cpus(0), cpus(5))

	cycle := ledger.Begin(*cpus(30), *cpus(3))
	wantCPUs(t, "need", cycle.Need, 10-4-2)
	wantCPUs(t, "room", cycle.Room, 30-3-3-5)
	wantCPUs(t, "spare", cycle.WithinSpare(*cpus(100)), 19-4)
	if spare := cycle.Spare("cpus"); spare != 15 {
		t.Errorf("%d is spare, want 15", spare)
	}
}

func TestAFlatLedgerCountsANestedRoleAfterTheCycle(t *testing.T) {
	ledger := newLedger(t, false, config("eng", 0, 6))
	parent, child := ledger.Open("eng"), ledger.Open("eng/a")

	cycle := ledger.Begin(*cpus(10), *cpus(0))
	if cycle.Binds(child) || !cycle.Binds(parent) {
		t.Error("the limit must bind eng alone")
	}
	cycle.Grant(child, cpus(4), cpus(0), &Usage{Plain: *cpus(4)})
	during := cycle.Limit(parent, "cpus").Left
	cycle.End()
	cycle = ledger.Begin(*cpus(10), *cpus(4))
	if after := cycle.Limit(parent, "cpus").Left; during != 6 || after != 2 {
		t.Errorf("the limit leaves %d during the cycle and %d after it, want 6 and 2", during, after)
	}
}

func TestANestedLedgerKeepsASiblingsGuaranteeWithinReach(t *testing.T) {
	ledger := newLedger(t, true, config("eng/a", 4, none), config("eng/b", 1, none), config("eng", 6, 8))
	holder := ledger.Open("eng/b")
	cycle := ledger.Begin(*cpus(20), *cpus(0))
	wantCPUs(t, "need", cycle.Need, 6)
	wantCPUs(t, "owed", cycle.Owed(holder), 2)
	if limit := cycle.Limit(holder, "cpus"); limit != (Limit{Left: 4, Role: "eng", Kept: 4}) {
		t.Errorf("the limit is %+v", limit)
	}

	cycle.Grant(holder, cpus(4), cpus(2), &Usage{Plain: *cpus(4)})
	wantCPUs(t, "need of eng", ledger.Status("eng").Need, 4)
	if left, limited := cycle.Limits(holder).Get("cpus"); left != 0 || !limited {
		t.Errorf("%d is left under the limits", left)
	}
	cycle.End()
	if neediest, needy := ledger.Neediest("cpus"), slices.Collect(ledger.Needy()); neediest != "eng/a" || !slices.Equal(needy, []string{"eng"}) {
		t.Errorf("the neediest role is %q, below %q", neediest, needy)
	}
}

func TestSetRefusesAnInvalidTreeAndChangesNothing(t *testing.T) {
	for cause, configs := range map[string][]Config{
		"above the limit of 0.001":           {config("ops", 2, 1)},
		"listed twice":                       {config("ops", 1, none), config("ops", 2, none)},
		`below "eng" would add up to 0.007`:  {config("eng/b", 3, none)},
		`below "eng" would add up to 0.004`:  {config("eng", 0, none)},
		`below "ops" would add up to`:        {config("ops/db", 1, none)},
		`for "eng/b/ci" would be above`:      {config("eng/b/ci", 0, 9)},
		`for "eng/a" would be above`:         {config("eng", 4, 4)},
		`below "eng" would pass the largest`: {config("eng/b", fixed.Max, none)},
	} {
		ledger := newLedger(t, true, config("eng", 6, 8), config("eng/a", 4, 5))
		refusal := ledger.Set(configs...)
		if refusal == nil || !strings.Contains(refusal.Err.Error(), cause) {
			t.Errorf("the refusal is %v, want one that says %q", refusal, cause)
		}
		wantCPUs(t, cause, ledger.Guaranteed(), 6)
		if roles := slices.Sorted(ledger.Roles()); !slices.Equal(roles, []string{"eng", "eng/a"}) {
			t.Errorf("%s: the roles are %q", cause, roles)
		}
	}
	if new(Ledger).Set(config("eng/a", 0, 1)) == nil {
		t.Error("a flat ledger takes quota for a nested role")
	}
}

func TestGuaranteesAreExactAgainAfterAnOverflow(t *testing.T) {
	ledger := newLedger(t, false, config("a", fixed.Max, none), config("b", 5, none))
	if refusal := ledger.Set(config("a", 0, none)); refusal != nil {
		t.Fatal(refusal.Err)
	}
	wantCPUs(t, "guaranteed", ledger.Guaranteed(), 5)
	wantCPUs(t, "need", ledger.Begin(*cpus(9), *cpus(0)).Need, 5)
}

func TestUnusedAccountsAreForgotten(t *testing.T) {
	ledger := newLedger(t, true, config("eng", 0, 6))
	holder, usage := ledger.Open("eng/a/ci"), &Usage{Plain: *cpus(2)}
	ledger.Hold(holder, usage)
	ledger.Reserve("ops/db", cpus(1))
	wantCPUs(t, "consumed", ledger.Status("eng").Consumed, 2)

	before := ledger.Loosening()
	ledger.Release(holder, usage)
	if ledger.Loosening() == before {
		t.Error("a release under a limit is no loosening")
	}
	ledger.Close(holder)
	ledger.Unreserve("ops/db", cpus(1))
	if refusal := ledger.Set(Config{Role: "eng"}); refusal != nil || len(ledger.accounts) > 0 {
		t.Errorf("%v; the accounts are %v", refusal, ledger.accounts)
	}
}
