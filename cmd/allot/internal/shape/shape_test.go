package shape

import (
	"strings"
	"testing"

	"github.com/allot/allot/internal/wire/jsondoc"
)

func parse(t *testing.T, text string) jsondoc.Value {
	t.Helper()
	value, err := jsondoc.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func TestOf(t *testing.T) {
	for text, want := range map[string]Shape{
		`{"slaves": []}`:                                                  Dump,
		`{"subscribed": {"get_state": {}}}`:                               Dump,
		`{"roles": []}`:                                                   Dump,
		`{"roles": [], "name": "framework"}`:                              Unknown,
		`{"subscribed": {"framework_id": {}}}`:                            Unknown,
		`{"type": "OFFERS"}`:                                              Offers,
		`[{"frameworkId": {}, "hostname": "h"}]`:                          Offers,
		`[{"id": "O", "slave_id": "S", "resources": {}}]`:                 Offers,
		`[{"id": "T", "name": "task", "slave_id": "S", "resources": {}}]`: Unknown,
		`{"queue": []}`:                                                   Offers,
		`{"queue": "default"}`:                                            Unknown,
		`[{"name": "cpus", "type": "SCALAR"}]`:                            Resources,
		`7`:                                                               Unknown,
	} {
		if got := Of(parse(t, text)); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestRefusePointsOnlyToAnotherCommand(t *testing.T) {
	for own, want := range map[Shape]string{Offers: "for 'allot usage'; expected more", Dump: `found an object with the key "slaves"`} {
		value := parse(t, `{"slaves": []}`)
		Refuse(value, own, "more")
		if err := value.Err(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
