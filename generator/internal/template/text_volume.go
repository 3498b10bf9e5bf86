package sdk

// What Resources.MarshalText says of a volume beyond Mesos's log form.

import (
	"errors"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/syntax/text"
)

// appendVolumeDetails appends what appendDisk leaves out. volumeJSON must have
// accepted the disk.
func appendVolumeDetails(b []byte, disk *pb.Resource_DiskInfo) []byte {
	whole, _ := volumeJSON(disk)
	if whole != "" {
		b = appendGroup(b, "volume: ", &whole)
	} else if disk.GetVolume().GetMode() == pb.Volume_RO && disk.Volume.HostPath == nil {
		b = append(b, "(mode: ro)"...)
	}
	if disk.Persistence != nil {
		b = appendGroup(b, "creator: ", disk.Persistence.Principal)
	}
	return b
}

// volumeJSON returns a disk's volume as JSON if its paths and mode do not say
// all, or if appendDisk leaves it out. That is rare, and otherwise it returns "".
func volumeJSON(disk *pb.Resource_DiskInfo) (string, error) {
	volume := disk.GetVolume()
	if volume == nil {
		return "", nil
	}
	isPrinted := disk.Source == nil || disk.Persistence != nil
	hasKnownMode := volume.GetMode() == pb.Volume_RW || volume.GetMode() == pb.Volume_RO
	if isPrinted && hasKnownMode && volume.Source == nil && volume.Image == nil {
		return "", nil
	}
	data, _, err := EncodeJSON(withoutSecrets(volume))
	return string(data), err
}

func withoutSecrets(volume *pb.Volume) *pb.Volume {
	volume = proto.CloneOf(volume)
	// The walk fails only if this function does.
	_ = protorange.Range(volume.ProtoReflect(), func(values protopath.Values) error {
		message, isMessage := values.Index(-1).Value.Interface().(protoreflect.Message)
		if !isMessage {
			return nil
		}
		switch holder := message.Interface().(type) {
		case *pb.Secret:
			holder.Value = nil
		case *pb.Credential:
			holder.Secret = nil
		}
		return nil
	})
	return volume
}

// parseVolumeDetails reads what appendVolumeDetails writes.
func parseVolumeDetails(s *text.Scanner, disk *pb.Resource_DiskInfo) {
	for s.Take("(") {
		at := s.Offset()
		switch {
		case s.Take("volume:"):
			disk.Volume = &pb.Volume{}
			_, err := DecodeJSON([]byte(s.Required(")", "a volume as JSON")), disk.Volume)
			s.Fail(at, errors.Unwrap(err))
		case disk.Volume != nil && s.Take("mode:"):
			s.Expect("ro")
			disk.Volume.Mode = pb.Volume_RO.Enum()
		case disk.Persistence != nil && s.Take("creator:"):
			disk.Persistence.Principal = proto.String(s.Required(")", "a principal"))
		default:
			s.Unexpected("the mode or creator of a volume; a role comes before the brackets")
		}
		s.Expect(")")
	}
}
