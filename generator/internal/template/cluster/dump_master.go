package cluster

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	pb "github.com/allot/allot/gen/v1"
	sdk "github.com/allot/allot/generator/internal/template"
	"github.com/allot/allot/generator/internal/template/allocator"
	"github.com/allot/allot/internal/value/fixed"
	"github.com/allot/allot/internal/wire/flat"
	"github.com/allot/allot/internal/wire/jsondoc"
)

// settings is what the dumps say of the master itself.
type settings struct {
	domain sdk.Domain
	// options is nil if no dump has the master's flags.
	options *allocator.Options
	// unmodelled has a sentence for each flag that the answers take no account of.
	unmodelled []string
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
		r.settings.unmodelled = unmodelledIn(flags)
	}
}

// unmodelledFlags are those that change what a master offers, unless they have one of their usual values.
var unmodelledFlags = []struct {
	name   string
	usual  []string
	effect string
}{
	{"allocator", []string{"hierarchical", "HierarchicalDRF"}, "the answers follow Mesos's own allocator"},
	{"role_sorter", []string{"drf"}, "the answers order roles by their dominant shares"},
	{"user_sorter", []string{"drf"}, "the answers order roles by their dominant shares"},
	{"framework_sorter", []string{"drf"}, "the answers order frameworks by their dominant shares"},
	{"whitelist", []string{"*"}, "the answers count every agent, though only those on that list are offered"},
	{"roles", nil, "the answers allow any role, though only those may be used"},
}

func unmodelledIn(flags jsondoc.Object) []string {
	var sentences []string
	for _, flag := range unmodelledFlags {
		if value := textOf(flags.Get(flag.name)); value != "" && !slices.Contains(flag.usual, value) {
			sentences = append(sentences, fmt.Sprintf("the master's flag --%s=%.80s is not modelled: %s", flag.name, value, flag.effect))
		}
	}
	return sentences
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
	r.quotaGauges(o)
	return Metrics
}

// quotaGauges reads the gauges named allocator/mesos/quota/roles/ROLE/resources/NAME/guarantee
// and .../limit. Unlike /quota, they are not filtered by access lists.
func (r *reader) quotaGauges(o jsondoc.Object) {
	amounts := map[string]map[string][]flat.Item{}
	for _, member := range o.Members {
		rest, isQuota := strings.CutPrefix(member.Key, "allocator/mesos/quota/roles/")
		role, rest, _ := strings.Cut(rest, "/resources/")
		slash := strings.LastIndexByte(rest, '/')
		if !isQuota || slash <= 0 || !member.Value.Exists() {
			continue
		}
		amount, err := fixed.Parse(member.Value.Text())
		if err != nil {
			member.Value.Failf("%s %w", member.Value.Describe(), err)
		}
		if amounts[role] == nil {
			amounts[role] = map[string][]flat.Item{}
		}
		gauge := rest[slash+1:]
		amounts[role][gauge] = append(amounts[role][gauge], flat.Item{Name: rest[:slash], Amount: amount})
	}
	for _, role := range sortedKeys(amounts) {
		quota := &quotaRecord{guarantees: sumOfItems(amounts[role]["guarantee"]), limits: limitsOf(amounts[role]["limit"])}
		if !quota.guarantees.IsEmpty() || !quota.limits.IsUnlimited() {
			r.gaugedQuota = append(r.gaugedQuota, roleRecord{name: role, quota: quota})
		}
	}
}
