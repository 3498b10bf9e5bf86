package sdk

// This file has a master's test of whether two executors are the same. It leaves
// out many fields, such as labels, networks, limits and what a secret holds, and
// takes a field that is unset to equal its default.

import (
	"bytes"
	"fmt"
	"slices"

	pb "github.com/allot/allot/gen/v1"
)

// difference names the first thing in which a master finds e to differ from the
// executor that it knows, in words that follow "it has". It is empty if they are equal.
func (e *executorToLaunch) difference(known *executorToLaunch) string {
	a, b := e.info, known.info
	haveFrameworkIDs := a.FrameworkId != nil && b.FrameworkId != nil
	switch {
	case e.id() != known.id():
		return "another id"
	case !e.resources.Equal(known.resources):
		return fmt.Sprintf("%q in place of %q", e.resources, known.resources)
	case (a.Type == nil) != (b.Type == nil) || a.GetType() != b.GetType():
		return "another type"
	case a.GetName() != b.GetName():
		return "another name"
	case haveFrameworkIDs && a.FrameworkId.GetValue() != b.FrameworkId.GetValue():
		return "another framework_id"
	case !sameCommand(a.Command, b.Command):
		return "another command"
	case !sameContainer(a.Container, b.Container):
		return "another container"
	case !bytes.Equal(a.Data, b.Data):
		return "other data"
	case a.GetSource() != b.GetSource():
		return "another source"
	case !sameDiscovery(a.Discovery, b.Discovery):
		return "another discovery"
	}
	return ""
}

// sameItems compares lists as a master does: they are of one length, and each
// item of a is somewhere in b. key returns the fields of an item that count.
func sameItems[T any, K comparable](a, b []T, key func(T) K) bool {
	if len(a) != len(b) {
		return false
	}
	inB := make(map[K]bool, len(b))
	for _, item := range b {
		inB[key(item)] = true
	}
	return !slices.ContainsFunc(a, func(item T) bool { return !inB[key(item)] })
}

// A keyedText is a label or a parameter.
type keyedText interface {
	GetKey() string
	GetValue() string
}

func keyAndValue[T keyedText](item T) [2]string {
	return [2]string{item.GetKey(), item.GetValue()}
}

func sameCommand(a, b *pb.CommandInfo) bool {
	type fetch struct {
		value, outputFile   string
		executable, extract bool
	}
	fetchOf := func(uri *pb.CommandInfo_URI) fetch {
		return fetch{uri.GetValue(), uri.GetOutputFile(), uri.GetExecutable(), uri.GetExtract()}
	}
	nameAndValue := func(variable *pb.Environment_Variable) [2]string {
		return [2]string{variable.GetName(), variable.GetValue()}
	}
	return a.GetValue() == b.GetValue() &&
		a.GetShell() == b.GetShell() &&
		a.GetUser() == b.GetUser() &&
		slices.Equal(a.GetArguments(), b.GetArguments()) &&
		sameItems(a.GetUris(), b.GetUris(), fetchOf) &&
		sameItems(a.GetEnvironment().GetVariables(), b.GetEnvironment().GetVariables(), nameAndValue)
}

func sameContainer(a, b *pb.ContainerInfo) bool {
	type mount struct {
		containerPath, hostPath string
		mode                    pb.Volume_Mode
	}
	mountOf := func(volume *pb.Volume) mount {
		return mount{volume.GetContainerPath(), volume.GetHostPath(), volume.GetMode()}
	}
	return a.GetType() == b.GetType() &&
		a.GetHostname() == b.GetHostname() &&
		sameItems(a.GetVolumes(), b.GetVolumes(), mountOf) &&
		sameDocker(a.GetDocker(), b.GetDocker())
}

func sameDocker(a, b *pb.ContainerInfo_DockerInfo) bool {
	type mapping struct {
		hostPort, containerPort uint32
		protocol                string
	}
	mappingOf := func(m *pb.ContainerInfo_DockerInfo_PortMapping) mapping {
		return mapping{m.GetHostPort(), m.GetContainerPort(), m.GetProtocol()}
	}
	return a.GetImage() == b.GetImage() &&
		a.GetNetwork() == b.GetNetwork() &&
		a.GetPrivileged() == b.GetPrivileged() &&
		a.GetForcePullImage() == b.GetForcePullImage() &&
		sameItems(a.GetPortMappings(), b.GetPortMappings(), mappingOf) &&
		sameItems(a.GetParameters(), b.GetParameters(), keyAndValue)
}

func sameDiscovery(a, b *pb.DiscoveryInfo) bool {
	type service struct {
		number         uint32
		name, protocol string
		visibility     pb.DiscoveryInfo_Visibility
	}
	serviceOf := func(port *pb.Port) service {
		return service{port.GetNumber(), port.GetName(), port.GetProtocol(), port.GetVisibility()}
	}
	return a.GetVisibility() == b.GetVisibility() &&
		a.GetName() == b.GetName() &&
		a.GetEnvironment() == b.GetEnvironment() &&
		a.GetLocation() == b.GetLocation() &&
		a.GetVersion() == b.GetVersion() &&
		sameItems(a.GetPorts().GetPorts(), b.GetPorts().GetPorts(), serviceOf) &&
		sameItems(a.GetLabels().GetLabels(), b.GetLabels().GetLabels(), keyAndValue)
}
