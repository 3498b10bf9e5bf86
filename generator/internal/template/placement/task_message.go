package placement

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
)

// maxNumberedPorts keeps the environment of a task with a wide range of ports within
// what a process can be given.
const maxNumberedPorts = 1000

// A process is one member of a task, with the resources that it is launched on.
type process struct {
	task      *Task
	member    *Member
	position  int
	endpoints []Endpoint
}

// describesProcess reports whether the task says more of its process than a command.
func (t *Task) describesProcess() bool {
	return t.Image != Image{} || len(t.Env)+len(t.Secrets)+len(t.Files)+len(t.Labels)+len(t.Ports) > 0 ||
		t.User != "" || t.Health != HealthCheck{} || t.KillGrace != 0
}

// finish puts all that a task says into the messages of its members, which have their
// commands and resources, and into that of its executor if it has one.
func (t *Task) finish(infos []*pb.TaskInfo, executor *pb.ExecutorInfo, resources []sdk.Resources) {
	members := t.members()
	var mappings []*pb.NetworkInfo_PortMapping
	for i, info := range infos {
		p := process{task: t, member: &members[i], position: i, endpoints: endpointsOf(members[i].Ports, resources[i])}
		p.describe(info)
		if t.Prepare != nil {
			t.Prepare(info, resources[i])
		}
		if p.image().Name != "" && info.Command != nil && info.Command.GetValue() == "" {
			// Without a shell or a value, the image's own entry point runs.
			info.Command.Value = nil
			info.Command.Shell = proto.Bool(false)
		}
		if t.isGroup() {
			p.guardVolumes(info)
			mappings = append(mappings, p.mappings()...)
		}
	}
	if t.isGroup() && t.Image.hasOwnNetwork() && executor.Container == nil {
		// The members of a group share the network of their executor.
		network := &pb.NetworkInfo{Name: proto.String(t.Image.Network), PortMappings: mappings}
		executor.Container = &pb.ContainerInfo{Type: pb.ContainerInfo_MESOS.Enum(), NetworkInfos: []*pb.NetworkInfo{network}}
	}
}

// endpointsOf pairs the ports in some resources with what is said of them.
func endpointsOf(ports []Port, resources sdk.Resources) []Endpoint {
	if resources.Thousandths("ports") == 0 {
		return nil
	}
	var endpoints []Endpoint
	for _, span := range resources.Spans("ports") {
		for number := span.Begin; number <= span.End && len(endpoints) < maxNumberedPorts; number++ {
			var port Port
			if len(endpoints) < len(ports) {
				port = ports[len(endpoints)]
			}
			endpoints = append(endpoints, Endpoint{Name: port.Name, Host: int(number), Container: cmp.Or(port.Container, int(number))})
		}
	}
	return endpoints
}

func (p process) image() Image {
	if p.member.Image.Name != "" {
		return p.member.Image
	}
	return p.task.Image
}

func (p process) protocol(port int) *string {
	if port < len(p.member.Ports) && p.member.Ports[port].Protocol != "" {
		return proto.String(p.member.Ports[port].Protocol)
	}
	return proto.String("tcp")
}

func (p process) describe(info *pb.TaskInfo) {
	if info.Command != nil {
		p.describeCommand(info.Command)
	}
	info.Container = p.container()
	info.HealthCheck = p.healthCheck()
	info.Discovery = p.discovery()
	if p.task.KillGrace > 0 {
		info.KillPolicy = &pb.KillPolicy{GracePeriod: &pb.DurationInfo{Nanoseconds: proto.Int64(int64(p.task.KillGrace))}}
	}
	if len(p.task.Labels) > 0 {
		info.Labels = &pb.Labels{}
		for _, key := range slices.Sorted(maps.Keys(p.task.Labels)) {
			info.Labels.Labels = append(info.Labels.Labels, sdk.Label(key, p.task.Labels[key]))
		}
	}
}

func (p process) describeCommand(command *pb.CommandInfo) {
	if p.task.User != "" {
		command.User = proto.String(p.task.User)
	}
	command.Environment = p.environment()
	for _, file := range slices.Concat(p.task.Files, p.member.Files) {
		uri := &pb.CommandInfo_URI{Value: &file.URI, Executable: &file.Executable, Extract: &file.Extract, Cache: &file.Cache}
		if file.Name != "" {
			uri.OutputFile = &file.Name
		}
		command.Uris = append(command.Uris, uri)
	}
}

// environment returns the variables sorted by name, or nil. What the task says comes
// before its ports, and what the member says before both.
func (p process) environment() *pb.Environment {
	if len(p.endpoints)+len(p.task.Env)+len(p.task.Secrets)+len(p.member.Env)+len(p.member.Secrets) == 0 {
		return nil
	}
	variables := map[string]*pb.Environment_Variable{}
	set := func(name, value string) { variables[name] = &pb.Environment_Variable{Name: &name, Value: &value} }
	add := func(env map[string]string, secrets map[string]Secret) {
		for name, value := range env {
			set(name, value)
		}
		for name, secret := range secrets {
			variables[name] = &pb.Environment_Variable{Name: &name, Type: pb.Environment_Variable_SECRET.Enum(), Secret: secret.message()}
		}
	}
	for i, endpoint := range p.endpoints {
		set("PORT"+strconv.Itoa(i), strconv.Itoa(endpoint.Host))
		if endpoint.Name != "" {
			set(p.member.Ports[i].variable(), strconv.Itoa(endpoint.Host))
		}
	}
	add(p.task.Env, p.task.Secrets)
	add(p.member.Env, p.member.Secrets)

	environment := &pb.Environment{}
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		environment.Variables = append(environment.Variables, variables[name])
	}
	return environment
}

func (s Secret) message() *pb.Secret {
	if s.Name == "" {
		return &pb.Secret{Type: pb.Secret_VALUE.Enum(), Value: &pb.Secret_Value{Data: []byte(s.Value)}}
	}
	reference := &pb.Secret_Reference{Name: &s.Name}
	if s.Key != "" {
		reference.Key = &s.Key
	}
	return &pb.Secret{Type: pb.Secret_REFERENCE.Enum(), Reference: reference}
}

func (p process) mappings() []*pb.NetworkInfo_PortMapping {
	var mappings []*pb.NetworkInfo_PortMapping
	for i, endpoint := range p.endpoints {
		mappings = append(mappings, &pb.NetworkInfo_PortMapping{
			HostPort:      proto.Uint32(uint32(endpoint.Host)),
			ContainerPort: proto.Uint32(uint32(endpoint.Container)),
			Protocol:      p.protocol(i),
		})
	}
	return mappings
}

func (p process) container() *pb.ContainerInfo {
	image := p.image()
	joinsNetwork := image.hasOwnNetwork() && !p.task.isGroup()
	if image.Name == "" && !joinsNetwork {
		return nil
	}
	container := &pb.ContainerInfo{Type: pb.ContainerInfo_MESOS.Enum()}
	for _, volume := range p.volumes() {
		if volume.name() != volume.Path {
			// A host path that is relative is within the sandbox, where the agent puts the volume.
			mount := &pb.Volume{Mode: pb.Volume_RW.Enum(), HostPath: proto.String(volume.name()), ContainerPath: &volume.Path}
			container.Volumes = append(container.Volumes, mount)
		}
	}
	if image.Docker {
		p.describeDocker(container)
		return container
	}
	if image.Name != "" {
		docker := &pb.Image_Docker{Name: proto.String(image.Name)}
		container.Mesos = &pb.ContainerInfo_MesosInfo{Image: &pb.Image{Type: pb.Image_DOCKER.Enum(), Docker: docker, Cached: proto.Bool(!image.Pull)}}
	}
	if joinsNetwork {
		container.NetworkInfos = []*pb.NetworkInfo{{Name: proto.String(image.Network), PortMappings: p.mappings()}}
	}
	return container
}

func (p process) describeDocker(container *pb.ContainerInfo) {
	image := p.image()
	docker := &pb.ContainerInfo_DockerInfo{Image: &image.Name, ForcePullImage: &image.Pull}
	container.Type = pb.ContainerInfo_DOCKER.Enum()
	container.Docker = docker
	switch image.Network {
	case "", "host":
		docker.Network = pb.ContainerInfo_DockerInfo_HOST.Enum()
		return
	case "none":
		docker.Network = pb.ContainerInfo_DockerInfo_NONE.Enum()
		return
	case "bridge":
		docker.Network = pb.ContainerInfo_DockerInfo_BRIDGE.Enum()
	default:
		docker.Network = pb.ContainerInfo_DockerInfo_USER.Enum()
		container.NetworkInfos = []*pb.NetworkInfo{{Name: proto.String(image.Network)}}
	}
	for _, mapping := range p.mappings() {
		docker.PortMappings = append(docker.PortMappings, &pb.ContainerInfo_DockerInfo_PortMapping{
			HostPort:      mapping.HostPort,
			ContainerPort: mapping.ContainerPort,
			Protocol:      mapping.Protocol,
		})
	}
}

func (p process) healthCheck() *pb.HealthCheck {
	health := p.member.Health
	if health == (HealthCheck{}) {
		return nil
	}
	check := &pb.HealthCheck{
		DelaySeconds:       secondsOrNil(health.Delay),
		IntervalSeconds:    secondsOrNil(health.Interval),
		TimeoutSeconds:     secondsOrNil(health.Timeout),
		GracePeriodSeconds: secondsOrNil(health.Grace),
	}
	if health.Failures > 0 {
		check.ConsecutiveFailures = proto.Uint32(uint32(health.Failures))
	}
	if health.Command != "" {
		check.Type = pb.HealthCheck_COMMAND.Enum()
		check.Command = &pb.CommandInfo{Value: &health.Command, Environment: p.plainEnvironment()}
		return check
	}

	// The check runs in the task's own network. The task has been checked, so it has the port.
	at := 0
	if health.Port != "" {
		at = slices.IndexFunc(p.endpoints, func(endpoint Endpoint) bool { return endpoint.Name == health.Port })
	}
	port := proto.Uint32(uint32(p.endpoints[at].Container))
	if health.TCP {
		check.Type = pb.HealthCheck_TCP.Enum()
		check.Tcp = &pb.HealthCheck_TCPCheckInfo{Port: port}
		return check
	}
	check.Type = pb.HealthCheck_HTTP.Enum()
	check.Http = &pb.HealthCheck_HTTPCheckInfo{Port: port, Path: &health.HTTP}
	if health.HTTPS {
		check.Http.Scheme = proto.String("https")
	}
	return check
}

// plainEnvironment leaves out the secrets, since the master shows a task's health
// check to whoever may see the task.
func (p process) plainEnvironment() *pb.Environment {
	environment := p.environment()
	if environment != nil {
		isSecret := func(variable *pb.Environment_Variable) bool { return variable.Secret != nil }
		environment.Variables = slices.DeleteFunc(environment.Variables, isSecret)
	}
	return environment
}

func secondsOrNil(d time.Duration) *float64 {
	if d == 0 {
		return nil
	}
	return proto.Float64(d.Seconds())
}

// discovery tells the likes of Mesos-DNS of the ports that have names.
func (p process) discovery() *pb.DiscoveryInfo {
	var ports []*pb.Port
	for i, endpoint := range p.endpoints {
		if endpoint.Name != "" {
			ports = append(ports, &pb.Port{Number: proto.Uint32(uint32(endpoint.Host)), Name: &endpoint.Name, Protocol: p.protocol(i)})
		}
	}
	if ports == nil {
		return nil
	}
	return &pb.DiscoveryInfo{Visibility: pb.DiscoveryInfo_FRAMEWORK.Enum(), Name: proto.String(p.task.app()), Ports: &pb.Ports{Ports: ports}}
}

// volumes returns those that the member mounts.
func (p process) volumes() []Volume {
	return slices.DeleteFunc(slices.Clone(p.task.Volumes), func(volume Volume) bool { return volume.member(p.task) != p.position })
}

// A member of a group that finds no volume exits with this status and cause.
const (
	unattachedStatus = 97
	unattachedCause  = "its volume is not attached: the agent lacks the isolator volume/sandbox_path"
)

// guardVolumes has the command of a group's member fail if it lacks a volume. An agent
// without the isolator starts it all the same, and it would write to its sandbox. An
// agent that can run an image always has the isolator.
func (p process) guardVolumes(info *pb.TaskInfo) {
	command := info.GetCommand()
	if !command.GetShell() || command.GetValue() == "" || info.GetContainer().GetMesos().GetImage() != nil {
		return
	}
	for _, volume := range p.volumes() {
		path := "'./" + strings.ReplaceAll(volume.Path, "'", `'\''`) + "'"
		guard := fmt.Sprintf("test -d %s || { echo '%s' >&2; exit %d; }\n", path, unattachedCause, unattachedStatus)
		command.Value = proto.String(guard + command.GetValue())
	}
}
