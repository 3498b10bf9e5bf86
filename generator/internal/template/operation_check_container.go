package sdk

// This file has a master's rules for the environment and the container of a task
// or an executor. Its errors name variables, and never quote their values.

import (
	"bytes"
	"fmt"

	pb "github.com/allot/allot/gen/v1"
)

func checkEnvironment(command *pb.CommandInfo) error {
	for _, variable := range command.GetEnvironment().GetVariables() {
		if err := checkVariable(variable); err != nil {
			return fmt.Errorf("environment variable %.80q: %w", variable.GetName(), err)
		}
	}
	return nil
}

func checkVariable(variable *pb.Environment_Variable) error {
	hasValue := variable != nil && variable.Value != nil
	hasSecret := variable.GetSecret() != nil
	switch variable.GetType() {
	case pb.Environment_Variable_UNKNOWN:
		return refuse(CauseVariableType, "its type is UNKNOWN, not VALUE or SECRET")
	case pb.Environment_Variable_SECRET:
		if !hasSecret || hasValue {
			return refuse(CauseVariableShape, "the type SECRET needs a secret, and no value")
		}
		return checkVariableSecret(variable.Secret)
	}
	// A master also takes a type that it does not know for VALUE.
	if !hasValue || hasSecret {
		return refuse(CauseVariableShape, "the type VALUE, which is the default, needs a value, and no secret")
	}
	return nil
}

func checkVariableSecret(secret *pb.Secret) error {
	hasReference := secret.Reference != nil
	hasValue := secret.Value != nil
	switch {
	case secret.GetType() == pb.Secret_REFERENCE && (!hasReference || hasValue):
		return refuse(CauseSecretShape, "a secret of the type REFERENCE needs a reference, and no value")
	case secret.GetType() == pb.Secret_VALUE && (!hasValue || hasReference):
		return refuse(CauseSecretShape, "a secret of the type VALUE needs a value, and no reference")
	case bytes.IndexByte(secret.GetValue().GetData(), 0) >= 0:
		return refuse(CauseSecretNullByte, "its secret holds a null byte")
	}
	return nil
}

func isDocker(container *pb.ContainerInfo) bool {
	// DOCKER is the first value, so the getter would give it for no container at all.
	return container != nil && container.Type != nil && *container.Type == pb.ContainerInfo_DOCKER
}

func checkContainer(container *pb.ContainerInfo) error {
	for _, volume := range container.GetVolumes() {
		if err := checkMount(volume); err != nil {
			return fmt.Errorf("the container's volume at %.80q: %w", volume.GetContainerPath(), err)
		}
	}
	if !isDocker(container) {
		return nil
	}
	if container.Docker == nil {
		return refuse(CauseContainer, "a container of the type DOCKER needs the field docker")
	}
	for _, parameter := range container.Docker.Parameters {
		if parameter.GetKey() == "name" {
			return refuse(CauseDockerParameterName, `Docker's parameters cannot include "name", since the agent names the container`)
		}
	}
	return nil
}

// checkMount judges a volume of a container, which is not a persistent volume.
func checkMount(volume *pb.Volume) error {
	origins := 0
	for _, isGiven := range []bool{volume != nil && volume.HostPath != nil, volume.GetImage() != nil, volume.GetSource() != nil} {
		if isGiven {
			origins++
		}
	}
	switch {
	case origins != 1:
		return refuse(CauseVolumeOrigins, "it has %d of host_path, image and source, and needs exactly one", origins)
	case volume.Source != nil:
		return checkMountSource(volume.Source)
	}
	return nil
}

func checkMountSource(source *pb.Volume_Source) error {
	var hasBody bool
	switch source.GetType() {
	case pb.Volume_Source_DOCKER_VOLUME:
		hasBody = source.DockerVolume != nil
	case pb.Volume_Source_HOST_PATH:
		hasBody = source.HostPath != nil
	case pb.Volume_Source_SANDBOX_PATH:
		hasBody = source.SandboxPath != nil
	case pb.Volume_Source_SECRET:
		hasBody = source.Secret != nil
	case pb.Volume_Source_CSI_VOLUME:
		hasBody = source.CsiVolume != nil
	default:
		return refuse(CauseVolumeSourceType, "its source has no known type")
	}
	switch {
	case !hasBody:
		return lacksBodyFor(CauseVolumeSourceBody, source.GetType())
	case source.GetType() == pb.Volume_Source_CSI_VOLUME && source.CsiVolume.StaticProvisioning == nil:
		return refuse(CauseVolumeSourceBody, "its csi_volume needs the field static_provisioning")
	}
	return nil
}
