package jsondoc

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
)

func mustParse(t *testing.T, text string) Value {
	t.Helper()
	value, err := Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || err.Error() != want {
		t.Errorf("got the error %v\nwant %s", err, want)
	}
	if located := new(Error); !errors.As(err, &located) {
		t.Errorf("the error %v is no *Error", err)
	}
}

func TestSyntaxErrorsGiveThePlaceAndTheCause(t *testing.T) {
	for text, want := range map[string]string{
		" \n":                           "expected JSON, found nothing: unexpected end of JSON input",
		"not json\nat all":              `line 1, column 1: expected JSON, found "not json"`,
		"<html>":                        `line 1, column 1: expected JSON, found "<html>"`,
		"{\"a\": [1,\n":                 "line 2, column 1: the JSON is cut short",
		"{\r\n\"é€\": x}":               "line 2, column 7: bad JSON: invalid character 'x' looking for beginning of value",
		"\ufeff[1,]":                    "line 1, column 4: bad JSON: invalid character ']' looking for beginning of value",
		"[\"é\xff\"]":                   "line 1, column 4: the JSON is not UTF-8 text",
		`{} {}`:                         "line 1, column 4: bad JSON: invalid character '{' after top-level value",
		strings.Repeat("[", MaxDepth+1): "line 1, column 10001: bad JSON: invalid character '[' exceeded max depth",
	} {
		_, err := Parse([]byte(text))
		wantError(t, err, want)
	}
}

func TestASyntaxErrorWrapsThatOfEncodingJSON(t *testing.T) {
	_, err := Parse([]byte("[1"))
	if syntax := new(json.SyntaxError); !errors.As(err, &syntax) {
		t.Errorf("%v does not wrap a *json.SyntaxError", err)
	}
}

func TestInputPastTheLimitIsRefused(t *testing.T) {
	_, err := newInput(make([]byte, 1<<20+1), 1)
	wantError(t, err, "JSON of 1048577 bytes is past the limit of 1 MiB")
}

func TestAFragmentsErrorsHaveNoPosition(t *testing.T) {
	value, err := ParseFragment([]byte(`{"a": [true]}`))
	if err != nil {
		t.Fatal(err)
	}
	value.Get("a").First().Expected("a number")
	wantError(t, value.Err(), "a[0]: expected a number, found true")
}

func TestStreams(t *testing.T) {
	for _, test := range []struct {
		name, text, want string
		cutShort         bool
	}{
		{"one", "\ufeff {\"a\":1}\r\n", `{"a":1}`, false},
		{"lines", "{}\n[1]\n", "{} [1]", false},
		{"RecordIO", "2\n{}3\n[1]", "{} [1]", false},
		{"stopped in a record", "2\n{}9\n{\"a\":\"b\n", "{}", true},
		{"a number alone", "12", "12", false},
	} {
		stream, err := ParseStream([]byte(test.text))
		if err != nil {
			t.Errorf("%s: %v", test.name, err)
			continue
		}
		var documents []string
		for _, document := range stream.Documents {
			documents = append(documents, document.String())
		}
		if got := strings.Join(documents, " "); got != test.want || stream.CutShort != test.cutShort {
			t.Errorf("%s: got %s, cut short %v", test.name, got, stream.CutShort)
		}
	}
}

func TestBadStreams(t *testing.T) {
	for text, want := range map[string]string{
		"":         "expected JSON, found nothing",
		`{"a":`:    "line 1, column 6: the JSON is cut short",
		"{}\noops": `line 2, column 1: expected JSON, found "oops"`,
		"{}}":      `line 1, column 3: expected JSON, found "}"`,
	} {
		_, err := ParseStream([]byte(text))
		wantError(t, err, want)
	}
}

func TestTryKeepsAnErrorOutOfTheStream(t *testing.T) {
	stream, err := ParseStream([]byte("{\"a\": 1}\n{\"b\": 2}"))
	if err != nil {
		t.Fatal(err)
	}
	err = stream.Try(func() { stream.Documents[1].Get("b").Object() })
	wantError(t, err, "line 2, column 7: b: expected an object, found the number 2")
	if stream.Err() != nil {
		t.Errorf("the stream kept %v", stream.Err())
	}
	stream.ExpectOne()
	wantError(t, stream.Err(), "line 1, column 1: expected one JSON document, found more after this one; put several messages in an array")
}

func TestCommonMistakesAreNamed(t *testing.T) {
	for text, want := range map[string]string{"HTTP/1.1 200 OK\r\n\r\n{}": "HTTP headers", "[{u'a': 1}]": "Python dict"} {
		if _, err := ParseStream([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}
