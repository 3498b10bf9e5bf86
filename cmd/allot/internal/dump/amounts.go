package dump

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/allot/allot/cmd/allot/internal/jsonview"
	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/fixed"
	"github.com/allot/allot/internal/quantity"
	"github.com/allot/allot/internal/text"
	sdk "github.com/allot/allot/sdk/v1"
)

// RevocableSuffix is how Mesos's flat maps keep revocable resources apart.
const RevocableSuffix = "_revocable"

// maxRemembered bounds reader.decoded.
const maxRemembered = 4096

// amounts reads a flat map or an array of resources. What is absent is empty.
func (r *reader) amounts(v jsonview.Value) Quantities {
	if v.IsArray() {
		return Count(r.resources(v))
	}
	var sum quantity.Builder
	for _, m := range flatMap(v) {
		sum.Add(m.Key, thousandths(m.Value))
	}
	return Quantities(sum.Vector())
}

// given is amounts, with nil for what is absent.
func (r *reader) given(v jsonview.Value) *Quantities {
	if !v.Exists() {
		return nil
	}
	return pointer(r.amounts(v))
}

func flatMap(v jsonview.Value) jsonview.Object {
	if v.Exists() && !v.IsObject() {
		v.Expected(`amounts such as {"cpus": 4} or an array of resources`)
	}
	members := v.Peek()
	for _, m := range members {
		if m.Key == "" {
			v.Fail(errors.New("a resource has no name"))
		}
	}
	return members
}

// thousandths reads one value of a flat map: a number, "[1-5, 9-9]", "{a, b}",
// or a Value.Scalar message.
func thousandths(v jsonview.Value) int64 {
	value := strings.TrimSpace(v.Peek().Get("value").Or(v).Text())
	if strings.HasPrefix(value, "[") || strings.HasPrefix(value, "{") {
		n, err := countMembers(value)
		if err != nil {
			v.Fail(fmt.Errorf("%.80q: %w", value, err))
		}
		return fixed.FromCount(n)
	}
	n, err := fixed.Parse(value)
	if err == nil {
		return n
	}
	// Mesos once summed doubles, which left the likes of -2.7e-17 on an idle agent.
	if f, failed := strconv.ParseFloat(value, 64); failed != nil || !(math.Abs(f) < 0.0005) {
		v.Fail(fmt.Errorf("%s %w", v.Describe(), err))
	}
	return 0
}

func countMembers(value string) (n uint64, err error) {
	s := text.NewScanner(value)
	if s.Peek() == '[' {
		n = s.Spans().Count()
	} else {
		n = uint64(len(s.Set()))
	}
	if s.Rest() != "" {
		s.Unexpected("the end")
	}
	_, err = s.Failure()
	return n, err
}

// limits reads a flat map in which zero is kept.
func limits(v jsonview.Value) sdk.ResourceLimits {
	amounts := map[string]float64{}
	for _, m := range flatMap(v) {
		if m.Value.Exists() {
			amounts[m.Key] = fixed.Float(thousandths(m.Value))
		}
	}
	l, err := sdk.LimitsFromMap(amounts)
	if err != nil {
		v.Fail(err)
	}
	return l
}

// resources reads an array of resources. Agents are much alike, so most items
// have been decoded before.
func (r *reader) resources(array jsonview.Value) sdk.Resources {
	var list []sdk.Resource
	for item := range array.Items() {
		resource, ok := r.decoded[string(item.Bytes())]
		if !ok {
			resource = r.decode(item)
		}
		list = append(list, resource)
	}
	return sdk.Of(list...)
}

func (r *reader) decode(item jsonview.Value) (resource sdk.Resource) {
	if !item.IsObject() {
		item.Expected("a resource")
	} else if err := resource.UnmarshalJSON(item.Bytes()); err != nil {
		item.Fail(cmp.Or(errors.Unwrap(err), err))
	} else {
		if len(r.decoded) == maxRemembered {
			clear(r.decoded)
		}
		r.decoded[string(item.Bytes())] = resource
	}
	return resource
}

// Count sums up resources of one agent as a flat map would. A port or a shared
// volume counts once, even if several reservations or roles have it.
func Count(resources sdk.Resources) Quantities {
	resources = resources.Unallocate()
	var sum quantity.Builder
	for suffix, part := range map[string]sdk.Resources{"": resources.NonRevocable(), RevocableSuffix: resources.Revocable()} {
		members := part.Filter(func(r sdk.Resource) bool { return r.Type() != pb.Value_SCALAR })
		for name, amount := range quantity.Vector(part.ScalarQuantities().Add(members.ToUnreserved().Quantities())).All() {
			sum.Add(name+suffix, amount)
		}
	}
	return Quantities(sum.Vector())
}

// idOf reads an id, which is a string in a dump and a message in a reply.
func idOf(v jsonview.Value) string { return v.Peek().Get("value").Or(v).Text() }
