package sdk

import (
	"errors"
	"fmt"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/value/role"
	"github.com/allot/allot/internal/wire/jsondoc"
	"github.com/allot/allot/internal/wire/mesosjson"
)

var errNilMessage = errors.New("the message is nil")

func isNil(m proto.Message) bool { return m == nil || !m.ProtoReflect().IsValid() }

// DecodeJSON sets m from a JSON object in Mesos's spelling or protobuf's
// canonical one. It reads the names of either protocol version, such as
// agent_id and slave_id, as the same field or enum value.
//
// Like Mesos it skips unknown keys, and unknown names for an optional enum.
// skipped has their paths, such as "launch.task_infos[0].health_check". A required
// field that is missing, or more than 128 MiB of data, is an error. The error
// is a [*ParseError], and leaves m unchanged.
func DecodeJSON(data []byte, m proto.Message) (skipped []string, err error) {
	if isNil(m) {
		return nil, jsonError(errNilMessage)
	}
	document, err := jsondoc.Parse(data)
	if err != nil {
		return nil, jsonError(err)
	}
	decoded := m.ProtoReflect().New().Interface()
	skipped, err = mesosjson.Decode(document, decoded)
	if err != nil {
		return nil, jsonError(err)
	}
	proto.Reset(m)
	proto.Merge(m, decoded)
	return skipped, nil
}

// EncodeJSON returns m as JSON that Mesos and mesos-go read: fields under their
// protobuf names, enums by name and 64-bit integers as bare numbers.
//
// That JSON can hold neither an unknown field nor an enum value that has no name.
// skipped has their paths, and that of an unknown field ends in its number, such
// as "launch.task_infos[0].#8". It is an error if a required field is missing or
// would be skipped, or if a string is not UTF-8.
func EncodeJSON(m proto.Message) (data []byte, skipped []string, err error) {
	if isNil(m) {
		return nil, nil, fmt.Errorf("encode JSON: %w", errNilMessage)
	}
	data, skipped, err = mesosjson.Append(nil, m)
	if err != nil {
		return nil, nil, fmt.Errorf("encode JSON: %w", err)
	}
	return data, skipped, nil
}

func jsonError(err error) error {
	if err == nil {
		return nil
	}
	return &ParseError{Err: err}
}

// MarshalJSON returns [Resources.Proto] as an array, in the spelling of
// [EncodeJSON]. It holds all that a volume carries, secrets too, but no unknown
// fields.
func (r Resources) MarshalJSON() ([]byte, error) {
	b := []byte{'['}
	for resource := range r.All() {
		if len(b) > 1 {
			b = append(b, ',')
		}
		data, err := resource.MarshalJSON()
		if err != nil {
			return nil, err
		}
		b = append(b, data...)
	}
	return append(b, ']'), nil
}

// UnmarshalJSON reads an array of resources, or a string that [Parse] reads. On
// an error, or for null, r is unchanged.
func (r *Resources) UnmarshalJSON(data []byte) error {
	document, err := jsondoc.ParseFragment(data)
	if err != nil || document.IsNull() {
		return jsonError(err)
	}
	if document.IsString() {
		return assign(r)(Parse(document.Text()))
	}
	return assign(r)(parseJSON(document, role.Any))
}

func parseJSON(array jsondoc.Value, defaultRole string) (Resources, error) {
	p := parser{defaultRole: defaultRole}
	err := mesosjson.DecodeEach(array, func(m *pb.Resource) error {
		if len(p.entries) == maxResources {
			return errTooManyResources
		}
		v, err := valueOf(m)
		if err != nil {
			return invalid(m.GetName(), err)
		}
		return p.add(m, v, 1)
	})
	if err != nil {
		return Resources{}, jsonError(err)
	}
	return collect(p.entries), nil
}

// MarshalJSON returns r as one item of [Resources.MarshalJSON]. The zero Resource is null.
func (r Resource) MarshalJSON() ([]byte, error) {
	if r.kind == nil {
		return []byte("null"), nil
	}
	data, _, err := EncodeJSON(r.Proto())
	return data, err
}

// UnmarshalJSON reads one resource. On an error, or for null, r is unchanged.
func (r *Resource) UnmarshalJSON(data []byte) error {
	document, err := jsondoc.ParseFragment(data)
	if err != nil || document.IsNull() {
		return jsonError(err)
	}
	var m pb.Resource
	if _, err := mesosjson.Decode(document, &m); err != nil {
		return jsonError(err)
	}
	return jsonError(assign(r)(ResourceFromProto(&m)))
}
