package sdk

import (
	"slices"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/value/fixed"
	roles "github.com/allot/allot/internal/value/role"
)

// A Builder describes one resource, step by step:
//
//	sdk.Scalar("disk", 64).Reserve("db", "ops").Volume("v1", "data").Shared().Build()
//
// Each step returns a new Builder, so one may be the start of several. Nothing
// is checked until [Builder.Build].
type Builder struct {
	// msg is never written. It is nil in the zero Builder.
	msg *pb.Resource
	// size, if set, is the value in place of msg's. It keeps a large scalar exact.
	size *value
	// allocation is what is wrong with the role given to Allocate. A message
	// from a master may hold any role there, so validation does not look.
	allocation error
}

// Scalar starts a resource that is a number, such as cpus.
func Scalar(name string, amount float64) Builder {
	return Builder{msg: &pb.Resource{Name: &name, Type: pb.Value_SCALAR.Enum(), Scalar: &pb.Value_Scalar{Value: &amount}}}
}

// Ranges starts a resource that is a set of numbers, such as ports. The spans
// must not overlap.
func Ranges(name string, spans ...Span) Builder {
	ranges := &pb.Value_Ranges{}
	for _, s := range spans {
		ranges.Range = append(ranges.Range, &pb.Value_Range{Begin: &s.Begin, End: &s.End})
	}
	return Builder{msg: &pb.Resource{Name: &name, Type: pb.Value_RANGES.Enum(), Ranges: ranges}}
}

// Set starts a resource that is a set of strings. The items must not repeat.
func Set(name string, items ...string) Builder {
	return Builder{msg: &pb.Resource{Name: &name, Type: pb.Value_SET.Enum(), Set: &pb.Value_Set{Item: slices.Clone(items)}}}
}

// Edit starts a resource from r. That is the way to make a volume of an offered
// disk, which has to keep its reservations, source and allocation role.
func (r Resource) Edit() Builder { return Builder{msg: r.meta().message(), size: &r.size} }

func (b Builder) with(edit func(*pb.Resource)) Builder {
	b.msg = proto.CloneOf(b.msg)
	if b.msg == nil {
		b.msg = &pb.Resource{}
	}
	edit(b.msg)
	return b
}

func (b Builder) withDisk(edit func(*pb.Resource_DiskInfo)) Builder {
	return b.with(func(m *pb.Resource) {
		if m.Disk == nil {
			m.Disk = &pb.Resource_DiskInfo{}
		}
		edit(m.Disk)
	})
}

// Amount sets a scalar's value.
func (b Builder) Amount(amount float64) Builder {
	b.size = nil
	return b.with(func(m *pb.Resource) { m.Scalar = &pb.Value_Scalar{Value: &amount} })
}

// Thousandths sets a scalar's value exactly: 1500 for 1.5.
func (b Builder) Thousandths(amount int64) Builder {
	b = b.Amount(fixed.Float(amount))
	if amount >= 0 && b.msg.GetType() == pb.Value_SCALAR {
		b.size = &value{n: amount} // Otherwise Build finds the fault in the message.
	}
	return b
}

// Reserve pushes a [DynamicReservation].
func (b Builder) Reserve(role, principal string, labels ...*pb.Label) Builder {
	return b.with(func(m *pb.Resource) {
		m.Reservations = append(m.Reservations, DynamicReservation(role, principal, labels...))
	})
}

// ReserveStatic pushes a [StaticReservation].
func (b Builder) ReserveStatic(role string) Builder {
	return b.with(func(m *pb.Resource) { m.Reservations = append(m.Reservations, StaticReservation(role)) })
}

// Allocate sets the allocation role.
func (b Builder) Allocate(role string) Builder {
	b.allocation = roles.Validate(role)
	return b.with(func(m *pb.Resource) { m.AllocationInfo = &pb.Resource_AllocationInfo{Role: &role} })
}

// Revocable marks the resource as one that may be taken back.
func (b Builder) Revocable() Builder {
	return b.with(func(m *pb.Resource) { m.Revocable = &pb.Resource_RevocableInfo{} })
}

// Provider names the resource provider.
func (b Builder) Provider(id string) Builder {
	return b.with(func(m *pb.Resource) { m.ProviderId = &pb.ResourceProviderID{Value: &id} })
}

// Path makes a disk a PATH disk, which lies under root and can be divided.
func (b Builder) Path(root string) Builder {
	return b.Source(&pb.Resource_DiskInfo_Source{
		Type: pb.Resource_DiskInfo_Source_PATH.Enum(), Path: &pb.Resource_DiskInfo_Source_Path{Root: &root},
	})
}

// Mount makes a disk a MOUNT disk, which is the whole file system at root.
func (b Builder) Mount(root string) Builder {
	return b.Source(&pb.Resource_DiskInfo_Source{
		Type: pb.Resource_DiskInfo_Source_MOUNT.Enum(), Mount: &pb.Resource_DiskInfo_Source_Mount{Root: &root},
	})
}

// Source gives a disk any source, such as a BLOCK or RAW one with a profile.
func (b Builder) Source(source *pb.Resource_DiskInfo_Source) Builder {
	return b.withDisk(func(d *pb.Resource_DiskInfo) { d.Source = proto.CloneOf(source) })
}

// Volume makes a disk a persistent volume, which tasks mount at containerPath
// to read and write. Its creator is the principal of the last reservation so
// far, if that has one.
func (b Builder) Volume(id, containerPath string) Builder {
	var creator string
	if stack := b.msg.GetReservations(); len(stack) > 0 {
		creator = stack[len(stack)-1].GetPrincipal()
	}
	return b.withDisk(func(d *pb.Resource_DiskInfo) {
		d.Persistence = &pb.Resource_DiskInfo_Persistence{Id: &id, Principal: unlessEmpty(creator)}
		d.Volume = &pb.Volume{Mode: pb.Volume_RW.Enum(), ContainerPath: &containerPath}
	})
}

// Creator sets the principal that creates a volume. It goes after [Builder.Volume].
func (b Builder) Creator(principal string) Builder {
	return b.withDisk(func(d *pb.Resource_DiskInfo) {
		if d.Persistence == nil {
			d.Persistence = &pb.Resource_DiskInfo_Persistence{} // It has no id, so Build fails.
		}
		d.Persistence.Principal = unlessEmpty(principal)
	})
}

// ReadOnly has a task mount a volume only to read. It goes after [Builder.Volume].
func (b Builder) ReadOnly() Builder {
	return b.withDisk(func(d *pb.Resource_DiskInfo) {
		if d.Volume == nil {
			d.Volume = &pb.Volume{} // It has no path, so Build fails.
		}
		d.Volume.Mode = pb.Volume_RO.Enum()
	})
}

// Shared lets several tasks use a volume at once.
func (b Builder) Shared() Builder {
	return b.with(func(m *pb.Resource) { m.Shared = &pb.Resource_SharedInfo{} })
}

// Build returns the resource, or an error that wraps [ErrInvalid].
func (b Builder) Build() (Resource, error) {
	if b.allocation != nil {
		return Resource{}, invalid(b.msg.GetName(), b.allocation)
	}
	if b.size != nil {
		return newResource(b.msg, *b.size)
	}
	return ResourceFromProto(b.msg)
}

// MustBuild is [Builder.Build] for resources known to be valid. It panics on an error.
func (b Builder) MustBuild() Resource { return must(b.Build()) }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
