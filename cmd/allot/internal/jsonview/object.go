package jsonview

import (
	"errors"
	"fmt"
	"strings"
)

// An Object is the members of a JSON object, in their order.
type Object []Member

// A Member is a key and its value.
type Member struct {
	Key   string
	Value Value
}

// Object returns the members of an object. A repeated key is a fault.
func (v Value) Object() Object {
	if !v.IsObject() {
		if v.Exists() {
			v.Expected("an object")
		}
		return nil
	}
	members, seen := make(Object, 0, 8), map[string]bool{}
	var key Value
	for part := range v.parts {
		if key.stream == nil {
			key = part
			continue
		}
		name := key.Text()
		if seen[name] {
			part.Fail(errors.New("the key is given twice"))
		}
		members, seen[name], key = append(members, Member{name, part}), true, Value{}
	}
	return members
}

// Get returns v.Object().Get(key).
func (v Value) Get(key string) Value { return v.Object().Get(key) }

// Peek is Value.Object, except that what is no object has no members and is no fault.
func (v Value) Peek() Object {
	if !v.IsObject() {
		return nil
	}
	return v.Object()
}

// Get returns the value of a key such as agent_id. It also finds the key as
// protobuf's JSON spells it, agentId.
func (o Object) Get(key string) Value {
	for _, m := range o {
		if m.Key == key || isCamelCaseOf(m.Key, key) {
			return m.Value
		}
	}
	return Value{}
}

// Has reports whether every key has a value.
func (o Object) Has(keys ...string) bool {
	for _, key := range keys {
		if !o.Get(key).Exists() {
			return false
		}
	}
	return true
}

func isCamelCaseOf(camel, snake string) bool {
	for ; camel != "" && snake != ""; camel, snake = camel[1:], snake[1:] {
		if len(snake) > 1 && snake[0] == '_' && camel[0] == snake[1]-'a'+'A' {
			snake = snake[1:]
		} else if camel[0] != snake[0] {
			return false
		}
	}
	return camel == snake
}

// Type returns the type of an event or reply, such as "OFFERS", or "" if o has none.
func (o Object) Type() string {
	if v := o.Get("type"); v.first() == '"' {
		return v.Text()
	}
	return ""
}

func (o Object) describe() string {
	const most = 8
	switch {
	case len(o) == 0:
		return "an empty object"
	case o.Type() != "":
		return fmt.Sprintf("an object of type %.40q", o.Type())
	case len(o) == 1:
		return fmt.Sprintf("an object with the key %.40q", o[0].Key)
	}
	var keys []string
	for _, m := range o[:min(len(o), most)] {
		keys = append(keys, fmt.Sprintf("%.40q", m.Key))
	}
	if len(o) > most {
		keys = append(keys, "…")
	}
	return "an object with the keys " + strings.Join(keys, ", ")
}
