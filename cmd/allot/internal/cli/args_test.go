package cli

import "testing"

func TestNeedArgs(t *testing.T) {
	check := NeedArgs("OFFERS", "NEED")
	for want, args := range map[string][]string{
		"missing OFFERS and NEED": {},
		"missing NEED":            {"a"},
		`unexpected argument "c" after OFFERS and NEED`: {"a", "b", "c"},
	} {
		if err := check(nil, args); err == nil || err.Error() != want {
			t.Errorf("%q: got %v, want %s", args, err, want)
		}
	}
}
