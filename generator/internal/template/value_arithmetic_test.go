package sdk_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	sdk "github.com/allot/allot/generator/internal/template"
)

// wantValue compares texts as well, so that a fault in Equal hides nothing.
func wantValue(t *testing.T, what string, got sdk.Resources, want string) {
	t.Helper()
	if parsed := sdk.MustParse(want); !got.Equal(parsed) || got.String() != parsed.String() {
		t.Errorf("%s is %v, want %v", what, got, parsed)
	}
}

func wantErrorWith(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("the error is %v, want one with %q", err, part)
		}
	}
}

func TestArithmeticOfEachSortOfValue(t *testing.T) {
	const (
		mount   = "disk[MOUNT:/a]:64"
		shared  = "disk(a)[v:d]<SHARED>:64"
		largest = "mem:9223372036854775.807"
	)
	for _, c := range []struct {
		a, b, sum, difference string
		contains              bool
	}{
		{"", "cpus:1", "cpus:1", "", false},
		{"cpus:1", "", "cpus:1", "cpus:1", true},
		{"cpus:0.2", "cpus:0.1", "cpus:0.3", "cpus:0.1", true},
		{"cpus:1; mem:2", "cpus:1", "cpus:2; mem:2", "mem:2", true},
		{"cpus:4", "cpus(a):1", "cpus:4; cpus(a):1", "cpus:4", false},
		{largest, "mem:1", largest, "mem:9223372036854774.807", true},
		{"cpus:1; " + largest, largest, "cpus:1; " + largest, "cpus:1", true},
		{"ports:[1-5]", "ports:[3-9]", "ports:[1-9]", "ports:[1-2]", false},
		{"ports:[1-5]", "ports:[3-3]", "ports:[1-5]", "ports:[1-2, 4-5]", true},
		{"zones:{a, b}", "zones:{b, c}", "zones:{a, b, c}", "zones:{a}", false},
		{mount, "disk[MOUNT:/a]:32", mount + "; disk[MOUNT:/a]:32", mount, false},
		{mount, mount + ";" + mount, mount + ";" + mount + ";" + mount, "", false},
		{shared + "<2>", shared, shared + "<3>", shared, true},
		{shared + "<1000000>", shared, shared + "<1000000>", shared + "<999999>", true},
		{"cpus(a, p, {x, y}):2", "cpus(a, p, {y, x}):1", "cpus(a, p, {x, y}):3", "cpus(a, p, {x, y}):1", true},
	} {
		t.Run(c.a+" and "+c.b, func(t *testing.T) {
			a, b := sdk.MustParse(c.a), sdk.MustParse(c.b)
			wantValue(t, "the sum", a.Add(b), c.sum)
			wantValue(t, "the difference", a.Sub(b), c.difference)
			_, err := a.SubChecked(b)
			if a.Contains(b) != c.contains || errors.As(err, new(*sdk.MissingError)) == c.contains {
				t.Errorf("contains is %t, and subtracting gives the error %v", a.Contains(b), err)
			}

			var total sdk.Accumulator
			total.Add(a)
			if total.Contains(b) != c.contains {
				t.Errorf("the accumulator's contains is %t", total.Contains(b))
			}
			total.Sub(b)
			wantValue(t, "the accumulated difference", total.Resources(), c.difference)
			total.Reset()
			total.Add(a)
			total.Add(b)
			wantValue(t, "the accumulated sum", total.Resources(), c.sum)
		})
	}
}

// scalarsOf returns amounts[i] of the resource "r" followed by i.
func scalarsOf(amounts []int) string {
	var text strings.Builder
	for i, amount := range amounts {
		fmt.Fprintf(&text, "r%d:%d;", i, amount)
	}
	return text.String()
}

// Results feed the next step, so the short forms meet values that they made themselves.
func TestRunningTotalsAgainstPlainNumbers(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, names := range []int{1, 4, 40} {
		model := make([]int, names)
		var total sdk.Resources
		var accumulated sdk.Accumulator
		for step := range 150 {
			amounts := make([]int, names)
			contains := true
			for i := range amounts {
				amounts[i] = random.IntN(3)
				contains = contains && amounts[i] <= model[i]
			}
			operand := sdk.MustParse(scalarsOf(amounts))
			if step%3 == 0 {
				operand = operand.Add(operand).Sub(operand)
			}
			if total.Contains(operand) != contains || accumulated.Contains(operand) != contains {
				t.Fatalf("whether %v contains %v should be %t", total, operand, contains)
			}

			sign := 1
			if random.IntN(2) == 0 {
				total = total.Add(operand)
				accumulated.Add(operand)
			} else {
				sign = -1
				total = total.Sub(operand)
				accumulated.Sub(operand)
			}
			for i := range model {
				model[i] = max(model[i]+sign*amounts[i], 0)
			}
			wantValue(t, "the total", total, scalarsOf(model))
			wantValue(t, "the accumulated total", accumulated.Resources(), scalarsOf(model))
			if t.Failed() || accumulated.IsEmpty() != total.IsEmpty() {
				t.Fatalf("step %d went wrong with %v", step, operand)
			}
		}
	}
}
