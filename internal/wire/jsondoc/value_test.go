package jsondoc

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"
)

// tree reads all of a value into what encoding/json would make of it.
func tree(value Value) any {
	switch {
	case value.IsObject():
		members := map[string]any{}
		for key, member := range value.Members() {
			members[key] = tree(member)
		}
		return members
	case value.IsArray():
		items := []any{}
		for item := range value.Items() {
			items = append(items, tree(item))
		}
		return items
	case value.IsString():
		return value.Text()
	case value.IsNumber():
		return json.Number(value.Text())
	case value.IsNull():
		return nil
	}
	return value.IsTrue()
}

func FuzzAgreesWithEncodingJSON(f *testing.F) {
	for _, seed := range []string{
		`{"a":[1,-2.5e3,true,false,null,"x\"]\\"],"b":{"":{}},"\u00e9":[[],[[]]]}`,
		" [ \"\\ud83d\\ude00\" ,\r\n\t{ \"k\" : 0 } ] ", `7`, `"`, "3\n[1]2\n{", `[1]]`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if stream, err := ParseStream(data); err == nil {
			for _, document := range stream.Documents {
				tree(document)
				document.First().Expected("something else")
			}
		}
		value, err := Parse(data)
		if err != nil {
			return
		}
		decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(data, []byte("\ufeff"))))
		decoder.UseNumber()
		var want any
		if err := decoder.Decode(&want); err != nil {
			t.Fatal(err)
		}
		if got := tree(value); !reflect.DeepEqual(got, want) {
			t.Errorf("got %#v, want %#v", got, want)
		}
	})
}

func TestTheFirstErrorIsKeptAndEndsLoops(t *testing.T) {
	root := mustParse(t, "{\"é\": 0, \"slaves\": [{\"id\": 1},\n  {\"a.b\": {\"id\": []}}, {}]}")
	visited := 0
	for agent := range root.Get("slaves").Items() {
		visited++
		agent.Get("a.b").Get("id").Text()
	}
	root.Failf("a later error")
	wantError(t, root.Err(), `line 2, column 18: slaves[1]."a.b".id: expected a string or a number, found an empty array`)
	if visited != 2 {
		t.Errorf("visited %d agents, want 2", visited)
	}
}

func TestAnAbsentValueFailsAtItsParent(t *testing.T) {
	root := mustParse(t, `[{"a": null}]`)
	object := root.First().Object()
	if object.Has("a") || len(object.WithoutNulls().Members) != 0 || object.Get("b").Or(root).String() != root.String() {
		t.Error("a null or absent member counts as present")
	}
	object.Get("b").Expected("an id")
	wantError(t, root.Err(), "line 1, column 2: [0]: expected an id, found nothing")
}

func TestRepeatedKeysAreRefused(t *testing.T) {
	for _, size := range []int{1, 20} {
		var text strings.Builder
		for i := range size {
			fmt.Fprintf(&text, "\"k%d\":0,\n", i)
		}
		root := mustParse(t, "{"+text.String()+`"k0":1}`)
		root.Object()
		wantError(t, root.Err(), fmt.Sprintf("line %d, column 6: k0: the key is given twice", size+1))
	}
}

func TestGetFindsEitherSpelling(t *testing.T) {
	object := mustParse(t, `{"agentId": 1, "type": "OFFERS", "agent": 2}`).MaybeObject()
	if object.Get("agent_id").Text() != "1" || object.Get("agent_info").Exists() || object.Type() != "OFFERS" {
		t.Errorf("wrong look-ups in %v", object.Members)
	}
}

func TestFailWithinMovesThePlace(t *testing.T) {
	root := mustParse(t, "{\n\"offer\": {\"id\": 3}}")
	inner := mustParse(t, root.Get("offer").String())
	inner.Get("id").Failf("bad")
	root.Get("offer").FailWithin(inner.Err())
	wantError(t, root.Err(), "line 2, column 17: offer.id: bad")
}

func TestInt(t *testing.T) {
	for text, want := range map[string]string{
		`7`: "7 true", `"-7"`: "-7 true", `3.1e4`: "31000 true",
		`1.5`: "0 false", `2147483648`: "0 false", `true`: "0 false", `[1]`: "0 false",
	} {
		if got := fmt.Sprint(mustParse(t, text).Int(32)); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestDescribe(t *testing.T) {
	for text, want := range map[string]string{
		`null`:            "null",
		`"\u001b"`:        `the string "\x1b"`,
		`[[1]]`:           "an array of arrays",
		`[{}]`:            "an array that starts with an empty object",
		`{"a":1}`:         `an object with the key "a"`,
		`{"a":1,"b":2}`:   `an object with the keys "a", "b"`,
		`{"type":"PING"}`: `an object of type "PING"`,
	} {
		if got := mustParse(t, text).Describe(); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}
