package jsonview

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"
)

// rebuild reads all of v, into what encoding/json would give.
func rebuild(v Value) any {
	switch {
	case v.IsObject():
		members := map[string]any{}
		for _, m := range v.Object() {
			members[m.Key] = rebuild(m.Value)
		}
		return members
	case v.IsArray():
		items := []any{}
		for item := range v.Items() {
			items = append(items, rebuild(item))
		}
		return items
	case !v.Exists():
		return nil
	case v.IsTrue() || v.IsFalse():
		return v.IsTrue()
	case v.first() == '"':
		return v.Text()
	}
	return json.Number(v.Text())
}

// FuzzParse has encoding/json as its oracle.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{` {"a\\" : [1,-2e3 , "]\"",{ }, [ ],null,true], "\u0062":{"c":false}} `, `7`, `"a`, `1{}2[]`, `[}`, `{"a":1,"a":2}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		s, err := Parse(data)
		if err != nil && json.Valid(data) {
			t.Fatal(err)
		} else if err != nil || !utf8.Valid(data) {
			return
		}
		for _, v := range s.Documents {
			var want any
			decoder := json.NewDecoder(bytes.NewReader(v.Bytes()))
			decoder.UseNumber()
			if err := decoder.Decode(&want); err != nil {
				t.Fatal(err)
			}
			if got := rebuild(v); s.Err() == nil && !reflect.DeepEqual(got, want) {
				t.Errorf("got %#v, want %#v", got, want)
			}
		}
	})
}

func TestFaultsSayWhere(t *testing.T) {
	for text, want := range map[string]string{
		"{}\n{\"é\": 1,}":          "line 2, column 9: bad JSON",
		"{}\nnonsense":             `line 2, column 1: expected JSON, found "nonsense"`,
		strings.Repeat("[", 20000): "exceeded max depth",
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q: got %v, want %s", text, err, want)
		}
	}
	s, _ := Parse([]byte("{}\n" + `{"x": 1, "agentId": [[], {"b": {"c": 1}}]}`))
	for item := range s.Documents[1].Get("agent_id").Items() {
		item.Peek().Get("b").Text()
	}
	const want = `line 2, column 32: agentId[1].b: expected a string or a number, found an object with the key "c"`
	if s.Err() == nil || s.Err().Error() != want {
		t.Errorf("got %v, want %s", s.Err(), want)
	}
}
