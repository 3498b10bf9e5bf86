package cases

import (
	"errors"
	"fmt"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/allot/allot/conformance/internal/model"
	pb "github.com/allot/allot/gen/v1"
)

// A reader gives the model the fields of a request, and keeps the first
// precondition that they break. Shrinking makes many such requests, and this is
// how it learns to pass them over.
type reader struct {
	input Object
	err   error
	// unusual says that it has read a resource which no cluster could hold.
	unusual bool
}

// require notes a precondition, and reports whether all have held so far.
func (r *reader) require(holds bool, otherwise string) bool {
	if !holds && r.err == nil {
		r.err = errors.New(otherwise)
	}
	return r.err == nil
}

func (r *reader) check(name string, err error) {
	if err != nil && r.err == nil {
		r.err = fmt.Errorf("%s: %w", name, err)
	}
}

func (r *reader) text(name string) string {
	text, err := readPlain[string](r.input[name])
	r.check(name, err)
	return text
}

func (r *reader) number(name string) float64 {
	number, err := readPlain[float64](r.input[name])
	r.check(name, err)
	return number
}

// message reads a message that has all its required fields.
func (r *reader) message(name string, into proto.Message) {
	r.check(name, protojson.Unmarshal(r.input[name], into))
}

// resource reads one valid resource.
func (r *reader) resource(name string) *pb.Resource {
	resource := &pb.Resource{}
	r.message(name, resource)
	r.requireValid(name, resource)
	return resource
}

// resources reads a list of valid resources.
func (r *reader) resources(name string) []*pb.Resource {
	resources, err := decodeResources(r.input[name])
	r.check(name, err)
	r.requireValid(name, resources...)
	if r.err != nil {
		return nil
	}
	return resources
}

func (r *reader) bag(name string) model.Bag { return model.Of(r.resources(name)...) }

func (r *reader) requireValid(name string, resources ...*pb.Resource) {
	for _, resource := range resources {
		r.check(name, proto.CheckInitialized(resource))
		r.check(name, model.Validate(resource))
		r.unusual = r.unusual || !IsUsual(resource)
	}
}

// requireUsual is for the suites in which Mesos leaves the answer open for other resources.
func (r *reader) requireUsual(name string, resources ...*pb.Resource) {
	r.requireValid(name, resources...)
	r.require(!r.unusual, "no cluster could hold one of the resources")
}

// usualBag reads a list of resources that a cluster could hold.
func (r *reader) usualBag(name string) model.Bag {
	resources := r.resources(name)
	r.requireUsual(name, resources...)
	return model.Of(resources...)
}

// IsUsual reports whether a cluster could hold a valid resource: its allocation
// has a role, its disk information says something, and only a volume is mounted.
func IsUsual(resource *pb.Resource) bool {
	if resource.AllocationInfo != nil && resource.AllocationInfo.Role == nil {
		return false
	}
	disk := resource.Disk
	return disk == nil || disk.Persistence != nil || disk.Source != nil && disk.Volume == nil
}
