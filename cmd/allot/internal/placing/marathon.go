package placing

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/allot/allot/internal/wire/jsondoc"
	sdk "github.com/allot/allot/sdk/v1"
)

// What Marathon takes an app or a pod's executor to need, unless it says otherwise.
var (
	appDefaults      = map[string]float64{"cpus": 1, "mem": 128}
	executorDefaults = map[string]float64{"cpus": 0.1, "mem": 32, "disk": 10}
)

// readMarathon reads Marathon's JSON for an app, a pod or a group, a list of those, or a reply
// of its API that wraps them. It returns nil, and no error, for a file of any other kind.
func readMarathon(data []byte) (*Scenario, error) {
	document, notJSON := jsondoc.Parse(data)
	switch {
	case notJSON != nil && bytes.Contains(data, []byte(`"id"`)) && !bytes.Contains(data, []byte("tasks")):
		// Read as YAML, it would be blamed for its keys and not for its syntax.
		return &Scenario{}, notJSON
	case notJSON != nil, !isMarathons(document):
		return nil, nil //nolint:nilerr // The caller reads it as a scenario, and words its faults.
	}
	s := &Scenario{}
	s.addServices(document, "/")
	if len(s.Tasks) == 0 {
		document.Failf("found no app or pod")
	}
	return s, document.Err()
}

// isMarathons goes by keys that no scenario has.
func isMarathons(v jsondoc.Value) bool {
	o := v.First().Or(v).MaybeObject()
	return o.Get("id").IsString() && !o.Has("slaves") && !o.Has("resources") ||
		slices.ContainsFunc([]string{"app", "apps", "pods", "groups", "spec"}, func(key string) bool { return o.Has(key) })
}

// addServices adds the apps and pods in a value, whose ids may be relative to a group's.
func (s *Scenario) addServices(v jsondoc.Value, group string) {
	if v.IsArray() {
		for item := range v.Items() {
			s.addServices(item, group)
		}
		return
	}
	o := v.Object()
	id := o.Get("id").Text()
	if !strings.HasPrefix(id, "/") {
		id = path.Join(group, id)
	}
	switch {
	case o.Has("app"), o.Has("spec"):
		s.addServices(o.Get("app").Or(o.Get("spec")), group)
	case o.Has("apps"), o.Has("pods"), o.Has("groups"):
		for _, key := range []string{"apps", "pods", "groups"} {
			for item := range o.Get(key).Items() {
				// An empty group has nothing but its id, and is no app.
				if member := item.Object(); key != "groups" || member.Has("apps") || member.Has("pods") || member.Has("groups") {
					s.addServices(item, id)
				}
			}
		}
	case !o.Has("id"):
		v.Expected(`an app, a pod or a group, with an "id"`)
	case o.Has("containers"):
		s.Tasks = append(s.Tasks, podOf(v, id))
	default:
		s.Tasks = append(s.Tasks, appOf(v, id))
	}
}

func appOf(v jsondoc.Value, id string) Task {
	o := v.Object()
	container := o.Get("container").Object()
	needs := slices.Concat(amountsOf(o, appDefaults), appPorts(o, container), volumesOf(container.Get("volumes")))
	if o.Has("executor_resources") {
		needs = append(needs, amountsOf(o.Get("executor_resources").Object(), nil)...)
	}
	task := serviceOf(v, id, o.Get("instances"), o, needs)
	// Marathon names an app's tasks after its id, from the last part to the first.
	parts := strings.Split(strings.Trim(id, "/"), "/")
	slices.Reverse(parts)
	task.app = strings.Join(parts, ".")
	return task
}

// podOf returns one task that needs the sum of a pod's containers and its executor.
func podOf(v jsondoc.Value, id string) Task {
	o := v.Object()
	needs := slices.Concat(amountsOf(o.Get("executor_resources").Object(), executorDefaults), volumesOf(o.Get("volumes")))
	for item := range o.Get("containers").Items() {
		container := item.Object()
		if !container.Has("resources") {
			item.Expected(`a container with "resources"`)
		}
		needs = append(needs, amountsOf(container.Get("resources").Object(), nil)...)
		for endpoint := range container.Get("endpoints").Items() {
			if port := endpoint.Get("host_port"); port.Exists() {
				needs = append(needs, portOf(port))
			}
		}
	}
	return serviceOf(v, id, o.Get("scaling").Get("instances"), o.Get("scheduling").Get("placement").Object(), needs)
}

// serviceOf returns the task for an app or a pod. rules has its constraints and the roles that it accepts.
func serviceOf(v jsondoc.Value, id string, instances jsondoc.Value, rules jsondoc.Object, needs []sdk.Need) Task {
	task := Task{Name: id, role: v.Get("role").Text()}
	if instances.Exists() || instances.IsNull() {
		count := int(wholeNumberOf(instances, MaxTasks))
		task.Count = &count
	}
	if constraints := rules.Get("constraints"); constraints.Exists() {
		if err := task.Constraints.UnmarshalJSON(constraints.Bytes()); err != nil {
			constraints.Fail(err)
		}
	}

	var accepted []string
	for role := range rules.Get("accepted_resource_roles").Items() {
		accepted = append(accepted, role.Text())
	}
	if at := slices.IndexFunc(accepted, func(role string) bool { return role != "*" }); at >= 0 {
		task.role = cmp.Or(task.role, accepted[at])
	}
	if len(accepted) == 1 {
		for i := range needs {
			needs[i].Role = accepted[0]
		}
	}
	var err error
	task.Need.Request, err = sdk.NewRequest(needs...)
	if err != nil {
		v.Fail(err)
	}
	return task
}

func amountsOf(o jsondoc.Object, defaults map[string]float64) []sdk.Need {
	var needs []sdk.Need
	for _, name := range []string{"cpus", "mem", "disk", "gpus"} {
		need := sdk.Need{Name: name, Amount: defaults[name]}
		if amount := o.Get(name); amount.Exists() || amount.IsNull() {
			need.Amount = numberOf(amount)
		}
		needs = append(needs, need)
	}
	return needs
}

// appPorts returns the ports that an app takes on its agent. On the host's network those are its
// definitions, whose numbers count only with requirePorts. On any other they are its mappings.
func appPorts(app, container jsondoc.Object) []sdk.Need {
	docker := container.Get("docker").Object()
	mode := strings.ToLower(app.Get("networks").First().Get("mode").Or(docker.Get("network")).Text())
	mappings := container.Get("port_mappings").Or(docker.Get("port_mappings"))
	isBridged := strings.HasSuffix(mode, "bridge") || mode == "" && !app.Has("ip_address") && mappings.First().Exists()
	var needs []sdk.Need
	if isBridged || mode == "container" || mode == "user" || app.Has("ip_address") {
		if isBridged && !mappings.Exists() {
			return []sdk.Need{anyPort}
		}
		for mapping := range mappings.Items() {
			if port := mapping.Get("host_port"); port.Exists() || isBridged {
				needs = append(needs, portOf(port))
			}
		}
		return needs
	}
	definitions := app.Get("port_definitions").Or(app.Get("ports"))
	if !definitions.Exists() {
		return []sdk.Need{anyPort}
	}
	for definition := range definitions.Items() {
		need := anyPort
		if definition.IsObject() {
			definition = definition.Get("port")
		}
		if app.Get("require_ports").IsTrue() {
			need = portOf(definition)
		}
		needs = append(needs, need)
	}
	return needs
}

var anyPort = sdk.Need{Name: "ports", Amount: 1}

// portOf returns the need for one port. Zero, or none, stands for any.
func portOf(v jsondoc.Value) sdk.Need {
	if !v.Exists() {
		return anyPort
	}
	port := wholeNumberOf(v, math.MaxUint16)
	if port == 0 {
		return anyPort
	}
	return sdk.Need{Name: "ports", Spans: []sdk.Span{{Begin: port, End: port}}}
}

// volumesOf returns a need for one disk for each persistent volume in a list.
func volumesOf(list jsondoc.Value) []sdk.Need {
	var needs []sdk.Need
	for volume := range list.Items() {
		persistent := volume.Get("persistent").Object()
		if len(persistent.Members) == 0 {
			continue
		}
		need := sdk.Need{Name: "disk", Amount: numberOf(persistent.Get("size")), Profile: persistent.Get("profile_name").Text()}
		need.Disk = sdk.DiskType(strings.ToUpper(persistent.Get("type").Text()))
		if need.Disk == "" && need.Profile == "" {
			need.Disk = sdk.RootDisk
		}
		needs = append(needs, need)
	}
	return needs
}

func numberOf(v jsondoc.Value) float64 {
	number, err := strconv.ParseFloat(v.Text(), 64)
	if err != nil || !(number >= 0) {
		v.Expected("a number that is not negative")
	}
	return number
}

func wholeNumberOf(v jsondoc.Value, most float64) uint64 {
	number := numberOf(v)
	if number != math.Trunc(number) || number > most {
		v.Expected(fmt.Sprintf("a whole number up to %.0f", most))
	}
	if v.Err() != nil {
		return 0
	}
	return uint64(number)
}
