package placement

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"path"
	"regexp"
	"slices"
	"strings"
)

// checkProcesses refuses what a task says of its processes, if a master or an agent would.
func checkProcesses(task *Task) error {
	if !task.describesProcess() && !task.isGroup() {
		return nil
	}
	hasCommandParts := task.Image != Image{} || len(task.Env)+len(task.Secrets)+len(task.Files) > 0 || task.User != ""
	switch {
	case task.hasExecutor() && !task.isGroup() && hasCommandParts:
		return errors.New("it has an Executor, and so no command to give an Image, Env, Secrets, Files or User")
	case task.isGroup() && (len(task.Ports) > 0 || task.Health != HealthCheck{}):
		return errors.New("a group has its Ports and Health in its members")
	case task.isGroup() && task.Image.hasOwnNetwork() && task.Executor.ID != "":
		return errors.New("a group with a network of its own cannot share an executor, so its Executor can have no ID")
	case task.KillGrace < 0:
		return errors.New("its KillGrace is negative")
	case slices.Contains(slices.Collect(maps.Keys(task.Labels)), ""):
		return errors.New("one of its Labels has no key")
	}
	if err := errors.Join(checkImage(task, task.Image), checkVariables(task.Env, task.Secrets), checkFiles(task.Files)); err != nil {
		return err
	}
	for _, member := range task.members() {
		err := checkMember(task, &member)
		if err != nil && member.Name != "" {
			return fmt.Errorf("member %.80q: %w", member.Name, err)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func checkMember(task *Task, member *Member) error {
	if member.Image.Network != "" {
		return errors.New("its Image has a Network, which only the whole group can have")
	}
	ports := int(member.Request.Quantities().Get("ports"))
	return errors.Join(
		checkImage(task, member.Image),
		checkVariables(member.Env, member.Secrets),
		checkFiles(member.Files),
		checkPorts(member.Ports, ports, task.Image),
		checkHealth(member.Health, member.Ports, ports),
	)
}

func checkImage(task *Task, image Image) error {
	switch {
	case image.Name == "" && (image.Docker || image.Pull):
		return errors.New("its Image has no Name")
	case image.Docker && task.isGroup():
		return errors.New("a group cannot use Docker's containerizer")
	}
	return nil
}

// checkVariables never quotes a value, which may be a password.
func checkVariables(env map[string]string, secrets map[string]Secret) error {
	for _, name := range slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(env)), maps.Keys(secrets)))) {
		value, isPlain := env[name]
		secret, isSecret := secrets[name]
		switch {
		case name == "" || strings.ContainsAny(name, "=\x00"):
			return fmt.Errorf("%.80q cannot be the name of a variable", name)
		case isPlain && isSecret:
			return fmt.Errorf("the variable %.80q is in both Env and Secrets", name)
		case strings.ContainsRune(value+secret.Value, 0):
			return fmt.Errorf("the variable %.80q holds a zero byte", name)
		case isSecret && (secret.Name == "") == (secret.Value == ""):
			return fmt.Errorf("the secret %.80q needs either a Name or a Value", name)
		case secret.Key != "" && secret.Name == "":
			return fmt.Errorf("the secret %.80q has a Key but no Name", name)
		}
	}
	return nil
}

// checkFiles never quotes a URI, which may hold a password.
func checkFiles(files []File) error {
	for i, file := range files {
		switch {
		case file.URI == "":
			return fmt.Errorf("file %d has no URI", i+1)
		case file.Executable && file.Extract:
			return fmt.Errorf("file %d is both Executable and to Extract", i+1)
		case path.IsAbs(file.Name) || slices.Contains(strings.Split(file.Name, "/"), ".."):
			return fmt.Errorf("the name %.80q of file %d is not within the sandbox", file.Name, i+1)
		}
	}
	return nil
}

var portName = regexp.MustCompile(`^[A-Za-z0-9_-]*$`)

func checkPorts(ports []Port, requested int, image Image) error {
	switch {
	case len(ports) > requested:
		return fmt.Errorf("it has %d Ports, but its Request takes %d: ask for \"ports:%[1]d\"", len(ports), requested)
	case len(ports) > maxNumberedPorts:
		return fmt.Errorf("it has %d Ports, and the limit is %d", len(ports), maxNumberedPorts)
	}
	variables := map[string]bool{}
	for i, port := range ports {
		switch {
		case !portName.MatchString(port.Name):
			return fmt.Errorf(`the name %.80q of a port may have only letters, digits, "-" and "_"`, port.Name)
		case port.Name != "" && variables[port.variable()]:
			return fmt.Errorf("two of its ports would be in %.80s", port.variable())
		case port.Protocol != "" && port.Protocol != "tcp" && port.Protocol != "udp":
			return fmt.Errorf(`port %d has the protocol %.80q, which is neither "tcp" nor "udp"`, i+1, port.Protocol)
		case port.Container < 0 || port.Container > math.MaxUint16:
			return fmt.Errorf("port %d is mapped to %d, which is no port", i+1, port.Container)
		case port.Container != 0 && !image.hasOwnNetwork():
			return fmt.Errorf("port %d is mapped to %d, but the task's Image has no Network of its own", i+1, port.Container)
		}
		variables[port.variable()] = true
	}
	return nil
}

func checkHealth(health HealthCheck, ports []Port, requested int) error {
	kinds := 0
	for _, isSet := range []bool{health.HTTP != "", health.TCP, health.Command != ""} {
		if isSet {
			kinds++
		}
	}
	isNamed := func(port Port) bool { return port.Name == health.Port }
	switch {
	case health == HealthCheck{}:
		return nil
	case kinds != 1:
		return errors.New("its Health needs just one of HTTP, TCP and Command")
	case min(health.Delay, health.Interval, health.Timeout, health.Grace) < 0 || health.Failures < 0:
		return errors.New("its Health has a negative time or count")
	case health.HTTPS && health.HTTP == "":
		return errors.New("its Health has HTTPS, but no path in HTTP")
	case health.HTTP != "" && !strings.HasPrefix(health.HTTP, "/"):
		return fmt.Errorf("the path %.80q of its Health does not begin with a slash", health.HTTP)
	case health.Port != "" && !slices.ContainsFunc(ports, isNamed):
		return fmt.Errorf("its Health names the port %.80q, which is not among its Ports", health.Port)
	case health.Command == "" && requested == 0:
		return errors.New(`its Health needs a port, but its Request takes none: ask for "ports:1"`)
	}
	return nil
}
