package paste

import (
	"regexp"
	"slices"
	"strings"

	"github.com/allot/allot/cmd/allot/internal/shape"
	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/wire/flat"
	"github.com/allot/allot/internal/wire/jsondoc"
	sdk "github.com/allot/allot/sdk/v1"
)

// jsonStart also admits a Python dict, which the JSON reader refuses by name. It
// does not admit {}, which is the empty list, a log's "[2027-01-15", or a
// command line written as an array of strings.
var jsonStart = regexp.MustCompile(`^\s*(?:\{\s*u?["']|\[\s*(?:[\[\]{]|\d+\s*[,\]]|\z))`)

// metricKey is a key of /metrics/snapshot, of GET_METRICS or of a container's statistics.
var metricKey = regexp.MustCompile(`^(?:master|slave|agent|allocator|system|registrar|containerizer|frameworks|scheduler|resource_providers?)/|` +
	`^(?:get_metrics|statistics|cpus_(?:user|system)_time_secs|mem_(?:rss|limit|total)_bytes)\z`)

// maxListDepth is deeper than any list of resources lies in a message of Mesos.
const maxListDepth = 12

// readJSON reads resources, or a message that holds one list of them.
func readJSON(text string) (sdk.Resources, error) {
	stream, err := jsondoc.ParseStream([]byte(text))
	if err != nil {
		return sdk.Resources{}, err
	}
	list := findList(stream.Documents[0])
	stream.ExpectOne()
	if stream.Err() == nil && list.IsString() {
		return parseList(list.Text()) // An agent's /flags gives the text of its flag.
	}
	var resources []sdk.Resource
	for place, message := range flat.Resources[pb.Resource](list) {
		resource, err := sdk.ResourceFromProto(message)
		if err != nil {
			place.Fail(err)
		}
		resources = append(resources, resource)
	}
	if err := stream.Err(); err != nil {
		return sdk.Resources{}, err
	}
	return sdk.Of(resources...), nil
}

// findList returns the value in document that is resources, or fails document.
func findList(document jsondoc.Value) jsondoc.Value {
	const expected = `a resource, an array of them, amounts such as {"cpus": 4}, or a message with one list of resources`
	object := document.First().Or(document).MaybeObject()
	if slices.ContainsFunc(object.Members, func(member jsondoc.Member) bool { return metricKey.MatchString(member.Key) }) {
		document.Failf("found metrics, as from /metrics/snapshot, which are not resources; give a master's /state to 'allot usage'")
	}
	found := shape.Of(document)
	if found == shape.Resources || document.MaybeObject().Has("name", "type") {
		return document
	}
	lists := listsIn(document, "", 0)
	switch {
	case found == shape.Dump, found == shape.Offers && len(lists) != 1:
		shape.Refuse(document, shape.Resources, expected)
	case len(lists) == 1:
		return lists[0].Value
	case len(lists) > 1:
		document.Failf("the message has several lists of resources, such as %.200q and %.200q; give just one", lists[0].Key, lists[1].Key)
	case slices.ContainsFunc(document.MaybeObject().Members, isNested):
		shape.Refuse(document, shape.Resources, expected)
	}
	return document
}

// isNested reports whether a member cannot be one of a flat map, whose values are
// at most as deep as {"value": 4}.
func isNested(member jsondoc.Member) bool {
	return member.Value.IsArray() || member.Value.IsObject() && !member.Value.Get("value").Exists()
}

// listsIn returns the lists of resources within value, each under its path.
func listsIn(value jsondoc.Value, path string, depth int) []jsondoc.Member {
	if depth > maxListDepth {
		return nil
	}
	var lists []jsondoc.Member
	if value.IsArray() {
		for item := range value.Items() {
			lists = append(lists, listsIn(item, path+"[]", depth+1)...)
		}
	}
	for _, member := range value.MaybeObject().Members {
		memberPath := strings.TrimPrefix(path+"."+member.Key, ".")
		if isList(member) {
			lists = append(lists, jsondoc.Member{Key: memberPath, Value: member.Value})
		} else {
			lists = append(lists, listsIn(member.Value, memberPath, depth+1)...)
		}
	}
	return lists
}

// isList goes by the key, so that the "source" of a reservation is not taken for
// what it asks for. A container has volumes too, but they are not resources.
func isList(member jsondoc.Member) bool {
	switch key := strings.ToLower(member.Key); {
	case key == "volumes":
		return shape.Of(member.Value) == shape.Resources
	case strings.HasSuffix(key, "resources"):
		// A call's body is under the likes of "reserve_resources".
		isBody := member.Value.MaybeObject().Has("resources")
		isText := member.Value.IsString() && strings.Contains(member.Value.Text(), ":")
		return !isBody && (member.Value.IsArray() || member.Value.IsObject() || isText)
	}
	return false
}
