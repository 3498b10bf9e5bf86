package promise

import (
	"strings"
	"testing"
)

func TestFindsEachFault(t *testing.T) {
	rules := Rules{Capacity: Amounts{"cpus": 10}, Step: 2, MaxPeriod: 20, Window: 10, Peak: 80, Average: 50}
	two := []Stage{{Amounts{"cpus": 3}, 2, 1}, {Amounts{"cpus": 3}, 1, 2}}
	with := func(interpreter int, batches ...Batch) Promise {
		return Promise{User: "a", Interpreter: interpreter, Stages: two, Arrival: 2, Deadline: 12, Batches: batches}
	}
	good := with(NoGap, Batch{0, 2, 4, 2}, Batch{1, 4, 6, 1})
	other := func(user string, cpus, start, end, period int64) []Promise {
		return []Promise{{user, All, []Stage{{Amounts{"cpus": cpus}, 1, end - start}}, start, end, period, 0, []Batch{{0, start, end, 1}}, nil}}
	}
	daily := good
	daily.Period = 20
	for _, c := range []struct {
		want   string
		p      Promise
		others []Promise
	}{
		{"", good, other("b", 4, 0, 20, 0)},
		{"wrong length", with(Any, Batch{0, 2, 3, 2}), nil},
		{"outside the window", with(Any, Batch{0, 11, 13, 2}), nil},
		{"has 1 gangs", with(Any, Batch{0, 2, 4, 1}), nil},
		{"1 of 2 stages", with(All, Batch{0, 2, 4, 2}), nil},
		{"2 of 2 stages", with(Any, good.Batches...), nil},
		{"starts before", with(Ordered, Batch{0, 4, 6, 2}, Batch{1, 2, 4, 1}), nil},
		{"gap", with(NoGap, Batch{0, 2, 4, 2}, Batch{1, 5, 7, 1}), nil},
		{"11 is booked", good, other("b", 5, 3, 4, 0)},
		{"11 is booked", daily, other("b", 5, 203, 204, 0)},
		{"a holds 9", good, other("a", 3, 3, 4, 0)},
		{"a averages", good, other("a", 8, 7, 12, 0)},
	} {
		err := rules.Placed(c.p, 0)
		if err == nil {
			err = rules.Kept(0, c.others, c.p)
		}
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("want %q, got %v", c.want, err)
		}
	}
	if _, ok := rules.Place(good, other("b", 8, 0, 6, 0), 0, 1); !ok {
		t.Error("found no placement after the other booking")
	}
	if p, ok := rules.Place(good, other("b", 8, 0, 9, 0), 0, 1); ok {
		t.Errorf("placed 4 ms of work in 3: %v", p.Batches)
	}
}

func TestWhatIsLostIsNotHeld(t *testing.T) {
	p := Promise{Stages: []Stage{{Amounts{"cpus": 3}, 1, 5}}, Deadline: 5, Period: 10, Batches: []Batch{{0, 0, 5, 1}}, Lost: []Loss{{12, 15}}}
	for at, want := range map[int64]int64{4: 3, 11: 3, 12: 0, 24: 3} {
		if got := At(at, p)["cpus"]; got != want {
			t.Errorf("at %d it holds %d, want %d", at, got, want)
		}
	}
}
