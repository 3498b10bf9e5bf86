package cluster

import (
	"cmp"
	"strings"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/allocator"
	"github.com/allot/allot/internal/wire/jsondoc"
)

// settings is what the dumps say of the master itself.
type settings struct {
	domain sdk.Domain
	// options is nil if no dump has the master's flags.
	options *allocator.Options
}

// masterSettings reads the master's domain and flags, where o has them.
func (r *reader) masterSettings(o jsondoc.Object) {
	r.settings.domain = cmp.Or(domainOf(o), domainOf(o.Get("leader_info").Object()))
	if !o.Has("flags") {
		return
	}
	flags := namedValues(o.Get("flags"))
	options := allocator.MesosDefaults()
	options.OfferGPUsToAll = flags.Get("filter_gpu_resources").Text() == "false"
	for name := range strings.FieldsFuncSeq(flags.Get("fair_sharing_excluded_resource_names").Text(), isListSeparator) {
		options.FairnessExclude = append(options.FairnessExclude, name)
	}
	if minimum := flags.Get("min_allocatable_resources"); minimum.Exists() {
		options.Minimum = minimumOf(minimum)
	}
	if written := flags.Get("domain").Text(); r.settings.domain.IsZero() && written != "" {
		// The flag may also name a file, which then leaves the domain unknown.
		var domain pb.DomainInfo
		if _, err := sdk.DecodeJSON([]byte(written), &domain); err == nil {
			r.settings.domain = sdk.DomainFromProto(&domain)
		}
	}
	if o.Get("flags").Err() == nil {
		r.settings.options = &options
	}
}

// isListSeparator reports whether a character is part of the frame of "{ a, b }",
// which is how a master prints a flag that is a set.
func isListSeparator(character rune) bool { return strings.ContainsRune(",{} ", character) }

// minimumOf reads the likes of "cpus:0.01|mem:32".
func minimumOf(flag jsondoc.Value) []sdk.ResourceQuantities {
	var alternatives []sdk.ResourceQuantities
	for written := range strings.FieldsFuncSeq(flag.Text(), func(character rune) bool { return character == '|' }) {
		amounts, err := sdk.ParseQuantities(written)
		if err != nil {
			flag.Fail(err)
		}
		alternatives = append(alternatives, amounts)
	}
	return alternatives
}

// namedValues reads flags or metrics, which are an object in an endpoint and an
// array of names and values in a reply.
func namedValues(v jsondoc.Value) jsondoc.Object {
	if !v.IsArray() {
		return v.Object()
	}
	var all jsondoc.Object
	for item := range v.Items() {
		o := item.Object()
		all.Members = append(all.Members, jsondoc.Member{Key: o.Get("name").Text(), Value: o.Get("value")})
	}
	return all
}

func isMasterMetric(member jsondoc.Member) bool {
	return strings.HasPrefix(member.Key, "master/") || strings.HasPrefix(member.Key, "allocator/")
}

// metrics reads the gauges named master/frameworks/NAME/ID/roles/ROLE/suppressed.
// A master escapes any slash in NAME, but ROLE may hold some.
func (r *reader) metrics(o jsondoc.Object) Kind {
	r.suppressed = map[string][]string{}
	for _, member := range o.Members {
		rest, isFramework := strings.CutPrefix(member.Key, "master/frameworks/")
		rest, isSuppression := strings.CutSuffix(rest, "/suppressed")
		parts := strings.SplitN(rest, "/", 4)
		if !isFramework || !isSuppression || len(parts) < 4 || parts[2] != "roles" {
			continue
		}
		r.says |= saysSuppression
		if gauge := numberOf(member.Value); gauge != nil && *gauge != 0 {
			id, role := parts[1], parts[3]
			r.suppressed[id] = append(r.suppressed[id], role)
		}
	}
	return Metrics
}

// A windowRecord is one machine's place in the maintenance schedule.
type windowRecord struct {
	hostname, ip string
	window       sdk.Unavailability
}

// schedule reads the windows of /maintenance/schedule.
func (r *reader) schedule(windows jsondoc.Value) Kind {
	r.says |= saysMaintenance
	for item := range windows.Items() {
		o := item.Object()
		if !o.Has("unavailability") {
			item.Expected(`a window with an "unavailability"`)
		}
		window := windowOf(o.Get("unavailability"))
		for machine := range o.Get("machine_ids").Items() {
			id := machine.Object()
			r.windows = append(r.windows, windowRecord{hostname: textOf(id.Get("hostname")), ip: id.Get("ip").Text(), window: window})
		}
	}
	return Schedule
}

func windowOf(v jsondoc.Value) sdk.Unavailability {
	var message pb.Unavailability
	decode(v, &message)
	return sdk.UnavailabilityFromProto(&message)
}
