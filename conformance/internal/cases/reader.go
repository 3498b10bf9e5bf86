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

// requireValid also wants each resource to be one that a cluster could hold, so
// that a shrunk case does not turn on what Mesos leaves open.
func (r *reader) requireValid(name string, resources ...*pb.Resource) {
	for _, resource := range resources {
		r.check(name, proto.CheckInitialized(resource))
		r.check(name, model.Validate(resource))
		if allocation := resource.AllocationInfo; allocation != nil {
			r.require(allocation.Role != nil, "an allocation has no role")
		}
		if disk := resource.Disk; disk != nil {
			r.require(disk.Source != nil || disk.Persistence != nil, "disk information is empty")
			r.require(disk.Persistence != nil || disk.Volume == nil, "a disk is mounted but is no volume")
		}
	}
}
