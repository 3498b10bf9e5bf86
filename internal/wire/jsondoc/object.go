package jsondoc

import "slices"

// An Object is the members of a JSON object, listed so that keys can be looked
// up in any order. The zero Object is empty.
type Object struct {
	// Members are in the order in which they were written. No key repeats.
	Members []Member

	value Value
}

// A Member is a key and its value.
type Member struct {
	Key   string
	Value Value
}

// Object lists the members of an object. It fails for a key that is given twice,
// and for any value but an object that exists.
func (v Value) Object() Object {
	object := Object{value: v}
	if v.IsObject() {
		object.Members = make([]Member, 0, fewMembers)
	}
	for key, value := range v.Members() {
		object.Members = append(object.Members, Member{key, value})
	}
	if repeat, found := firstRepeat(object.Members); found {
		repeat.Value.Failf("the key is given twice")
		object.Members = nil
	}
	return object
}

// fewMembers is as many as most objects have. Comparing all pairs of so few keys
// is quicker than making a set of them.
const fewMembers = 8

// firstRepeat returns the first member that has the key of an earlier one.
func firstRepeat(members []Member) (repeat Member, found bool) {
	if len(members) <= fewMembers {
		for i, member := range members {
			if slices.ContainsFunc(members[:i], func(earlier Member) bool { return earlier.Key == member.Key }) {
				return member, true
			}
		}
		return Member{}, false
	}
	seen := make(map[string]bool, len(members))
	for _, member := range members {
		if seen[member.Key] {
			return member, true
		}
		seen[member.Key] = true
	}
	return Member{}, false
}

// MaybeObject is [Value.Object] for probing a value of unknown shape. What is no
// object has no members, and is no error.
func (v Value) MaybeObject() Object {
	if !v.IsObject() {
		return Object{value: v}
	}
	return v.Object()
}

// Get is short for v.Object().Get(key). For several keys, keep the Object.
func (v Value) Get(key string) Value { return v.Object().Get(key) }

// Get returns the value of a key such as agent_id, which is absent if there is
// none. It also finds the key as protobuf's JSON spells it, agentId.
func (o Object) Get(key string) Value {
	for _, member := range o.Members {
		if member.Key == key || isCamelCaseOf(member.Key, key) {
			return member.Value
		}
	}
	return o.value.absent()
}

// isCamelCaseOf reports whether camel is snake, with each of its underscores
// either kept, or dropped for a capital letter.
func isCamelCaseOf(camel, snake string) bool {
	for camel != "" && snake != "" {
		switch {
		case len(snake) > 1 && snake[0] == '_' && camel[0] == snake[1]-'a'+'A':
			snake = snake[2:]
		case camel[0] == snake[0]:
			snake = snake[1:]
		default:
			return false
		}
		camel = camel[1:]
	}
	return camel == snake
}

// Has reports whether each of the keys has a value that is not null.
func (o Object) Has(keys ...string) bool {
	for _, key := range keys {
		if !o.Get(key).Exists() {
			return false
		}
	}
	return true
}

// WithoutNulls returns o without the members that are null, which in the JSON
// of Mesos and YARN means the same as leaving them out.
func (o Object) WithoutNulls() Object {
	o.Members = slices.DeleteFunc(slices.Clone(o.Members), func(member Member) bool { return member.Value.IsNull() })
	return o
}

// Type returns the string under the key "type", or "" if there is none. That is
// where Mesos's calls, events and replies say what they are, such as "OFFERS".
func (o Object) Type() string {
	if value := o.Get("type"); value.IsString() {
		return value.Text()
	}
	return ""
}
