// Mesosgo answers the conformance protocol with mesos-go, to show the runner on
// an implementation that is not allot's. From the root of the repository:
//
//	go build -C bench -o /tmp/mesosgo ./mesosgo
//	go run ./cmd/conform --seed 1 -- /tmp/mesosgo
//
// It passes each request to mesos-go's own function and corrects nothing. What
// mesos-go has no function for is unsupported.
package main

import (
	"encoding/json"
	"errors"
	"log"
	"os"
	"reflect"

	"github.com/gogo/protobuf/proto"
	mesos "github.com/mesos/mesos-go/api/v1/lib"
	_ "github.com/mesos/mesos-go/api/v1/lib/agent" // Linking a package registers its messages.
	_ "github.com/mesos/mesos-go/api/v1/lib/executor"
	_ "github.com/mesos/mesos-go/api/v1/lib/master"
	filters "github.com/mesos/mesos-go/api/v1/lib/resourcefilters"
	"github.com/mesos/mesos-go/api/v1/lib/resources"
	_ "github.com/mesos/mesos-go/api/v1/lib/scheduler"
	"github.com/mesos/mesos-go/api/v1/lib/scheduler/operations"

	"github.com/allot/allot/conformance"
)

func main() {
	// Users of reservation stacks are meant to set this when they link.
	mesos.CapabilityReservationRefinement = "1"
	if err := conformance.Serve(conformance.TesteeFunc(answer), os.Stdin, os.Stdout); err != nil {
		log.Fatal(err)
	}
}

// A request has the fields of every suite that mesos-go supports.
type request struct {
	A, B        []mesos.Resource
	Resource    mesos.Resource
	Which, Role string
	Reservation mesos.Resource_ReservationInfo
	Operation   mesos.Offer_Operation
	Message     string
	Bytes       []byte
}

// A reply has the fields of an answer, which are of several types.
type reply map[string]any

var refusal = reply{"error": true}

// suites has a function for each supported suite. It returns nil to decline a request.
var suites = map[string]func(request) reply{
	"algebra":          algebra,
	"validate":         func(in request) reply { return reply{"valid": in.Resource.Validate() == nil} },
	"format":           func(in request) reply { return reply{"text": sum(in.A).String()} },
	"select":           selectPart,
	"push_reservation": func(in request) reply { return result(sum(in.A).PushReservation(in.Reservation)) },
	"apply":            apply,
	"find":             find,
	"wire":             wire,
}

func answer(suite string, line []byte) (data []byte, err error) {
	solve, supported := suites[suite]
	if !supported {
		return nil, errors.ErrUnsupported
	}
	var in request
	if json.Unmarshal(line, &in) != nil {
		return unreadable(suite)
	}
	// mesos-go panics where Mesos aborts, which the recordings have as an error.
	defer func() {
		if recover() != nil {
			data, err = json.Marshal(refusal)
		}
	}()
	out := solve(in)
	if out == nil {
		return nil, errors.ErrUnsupported
	}
	return json.Marshal(out)
}

// unreadable answers a request whose messages mesos-go's JSON reader refuses.
func unreadable(suite string) ([]byte, error) {
	if suite == "validate" {
		return json.Marshal(reply{"valid": false})
	}
	return json.Marshal(refusal)
}

// sum merges a list, which in a request may repeat a kind.
func sum(list []mesos.Resource) mesos.Resources { return mesos.Resources{}.Plus(list...) }

func result(list []mesos.Resource) reply { return reply{"result": list} }

func algebra(in request) reply {
	return reply{
		"sum":        sum(in.A).Plus(sum(in.B)...),
		"difference": sum(in.A).Minus(sum(in.B)...),
		"contains":   resources.ContainsAll(sum(in.A), sum(in.B)),
		"equal":      resources.Equivalent(sum(in.A), sum(in.B)),
	}
}

func selectPart(in request) reply {
	held := sum(in.A)
	switch in.Which {
	case "allocate":
		return result(held.Allocate(in.Role))
	case "unallocate":
		return result(held.Unallocate())
	case "to_unreserved":
		return result(held.ToUnreserved())
	case "pop_reservation":
		return result(held.PopReservation())
	}
	keep, supported := map[string]filters.Filter{
		"unreserved":         filters.Unreserved,
		"revocable":          filters.Revocable,
		"scalars":            filters.Scalar,
		"persistent_volumes": filters.PersistentVolumes,
		"reserved_to":        filters.ReservedByRole(in.Role),
		"reserved":           func(resource *mesos.Resource) bool { return resource.IsReserved("") },
		"non_revocable":      func(resource *mesos.Resource) bool { return !resource.IsRevocable() },
		"allocatable_to":     func(resource *mesos.Resource) bool { return resource.IsAllocatableTo(in.Role) },
	}[in.Which]
	if !supported {
		return nil
	}
	return result(filters.Select(keep, held...))
}

func apply(in request) reply {
	if in.Operation.GrowVolume != nil || in.Operation.ShrinkVolume != nil {
		return nil // For these two, mesos-go must be given the answer.
	}
	converted, err := operations.Apply(&in.Operation, sum(in.A), nil)
	if err != nil {
		return refusal
	}
	return result(converted)
}

func find(in request) reply {
	wanted := sum(in.B)
	return reply{"found": len(wanted) == 0 || len(resources.Find(wanted, sum(in.A)...)) > 0}
}

// newMessage returns an empty message from mesos-go's registry, or nil. It has
// more packages than the names of the suite do.
func newMessage(name string) proto.Message {
	for _, prefix := range []string{"mesos.", "mesos.scheduler.", "mesos.quota.", "mesos.maintenance.", "mesos.allocator."} {
		if pointer := proto.MessageType(prefix + name); pointer != nil {
			return reflect.New(pointer.Elem()).Interface().(proto.Message)
		}
	}
	return nil
}

func wire(in request) reply {
	message := newMessage(in.Message)
	if message == nil {
		return nil
	}
	if proto.Unmarshal(in.Bytes, message) != nil {
		return refusal
	}
	return reply{"v1": message}
}
