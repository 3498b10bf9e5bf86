package message

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"

	v0 "github.com/allot/allot/gen/v0"
	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/wire/flat"
	"github.com/allot/allot/internal/wire/jsondoc"
	"github.com/allot/allot/internal/wire/recode"
)

var (
	offerStart    = regexp.MustCompile(`\b(?:(?:id|framework_id|agent_id|slave_id|resources)\s*:?\s*[{<]|hostname:\s*")`)
	listStart     = regexp.MustCompile(`\b(?:resources|volumes)\s*:?\s*[{<]\s*name:`)
	resourceStart = regexp.MustCompile(`\bname:\s*"[^"\n]*"\s*type:\s*(?:SCALAR|RANGES|SET)\b`)

	// repeatedInOffer has the fields that may recur without starting another offer.
	repeatedInOffer = []string{"resources", "attributes", "executor_ids"}
)

var (
	errNoText      = errors.New("found no message in protobuf's text format")
	errStrayAmount = errors.New("found a resource outside any message; if a line was wrapped or cut, paste it whole")
)

// textOptions skip the fields of Mesos's messages that allot's lack.
var textOptions = prototext.UnmarshalOptions{AllowPartial: true, DiscardUnknown: true, RecursionLimit: jsondoc.MaxMessageDepth}

func unmarshalText(text string, message proto.Message) error {
	if err := textOptions.Unmarshal([]byte(text), message); err != nil {
		return fmt.Errorf("in the protobuf text that starts here: %w", err)
	}
	return nil
}

// offersInText reads every offer in protobuf's text format that log holds.
func offersInText(log string) ([]*pb.Offer, error) {
	log = withoutLogMarks(log)
	if !listStart.MatchString(log) {
		return nil, errNoText
	}
	var offers []*pb.Offer
	for offset := 0; offset < len(log); {
		start := nextMatch(offerStart, log, offset)
		if stray := resourceStart.FindStringIndex(log[offset:start]); stray != nil {
			return nil, atLine(log, offset+stray[0], errStrayAmount)
		}
		end, err := endOfMessage(log, start, repeatedInOffer)
		if err != nil {
			return nil, err
		}
		// A log may also hold an id by itself, or a message of some other type.
		if listStart.MatchString(log[start:end]) {
			offer, err := unmarshalOffer(log[start:end])
			if err != nil {
				return nil, atLine(log, start, err)
			}
			offers = append(offers, offer)
		}
		offset = max(end, start+1)
	}
	return offers, nil
}

// nextMatch returns where pattern next matches from offset on, or the length of log.
func nextMatch(pattern *regexp.Regexp, log string, offset int) int {
	match := pattern.FindStringIndex(log[offset:])
	if match == nil {
		return len(log)
	}
	return offset + match[0]
}

// endOfMessage returns the end of the fields that begin at start. They end where
// other text begins, or where a field recurs that is not listed as repeated.
func endOfMessage(log string, start int, repeated []string) (int, error) {
	seen := map[string]bool{}
	for end := start; ; {
		field, err := fieldAt(log, end)
		if field.name == "" || seen[field.name] {
			return end, err
		}
		seen[field.name] = !slices.Contains(repeated, field.name)
		end = field.end
	}
}

// unmarshalOffer reads an offer in the names of either version. Each version's
// message skips the other's names, so the fuller reading is the right one.
func unmarshalOffer(text string) (*pb.Offer, error) {
	offer, older := &pb.Offer{}, &v0.Offer{}
	if err := unmarshalText(text, offer); err != nil {
		return nil, err
	}
	if err := unmarshalText(text, older); err != nil {
		return nil, err
	}
	if proto.Size(older) > proto.Size(offer) {
		converted, err := recode.To[pb.Offer](older)
		if err != nil {
			return nil, err
		}
		offer = converted
	}
	if offer.Id == nil {
		return nil, errors.New("found resources with no offer's id before them; if a line was wrapped or cut, paste it whole")
	}
	for _, resource := range offer.Resources {
		flat.ClearResidue(resource)
	}
	return offer, checkResources(offer)
}

// ResourcesInText reads the lists of resources in protobuf's text format that log
// holds. A list is a message's resources or volumes, or else bare resources.
func ResourcesInText(log string) (lists [][]*pb.Resource, err error) {
	log = withoutLogMarks(log)
	if !listStart.MatchString(log) {
		return bareResourcesInText(log)
	}
	for start := nextMatch(listStart, log, 0); start < len(log); {
		list, end, err := listAt(log, start)
		if err != nil {
			return nil, err
		}
		lists = append(lists, list)
		start = nextMatch(listStart, log, end)
		if stray := strayResource(log[end:start]); stray >= 0 {
			return nil, atLine(log, end+stray, errStrayAmount)
		}
	}
	return lists, nil
}

// strayResource returns the offset of a resource that follows a list but is not
// in a field of it, or -1. An attribute looks the same, but lies in a field.
func strayResource(text string) int {
	field, _ := fieldAt(text, 0)
	match := resourceStart.FindStringIndex(text)
	if field.name != "" || match == nil {
		return -1
	}
	return match[0]
}

// listAt reads the fields of one name that follow each other from start on.
func listAt(log string, start int) (list []*pb.Resource, end int, err error) {
	name := ""
	for end = start; ; {
		field, err := fieldAt(log, end)
		if err != nil {
			return nil, 0, err
		}
		if name != "" && field.name != name {
			return list, end, nil
		}
		resource, err := unmarshalResource(field.body)
		if err != nil {
			return nil, 0, atLine(log, end, err)
		}
		list = append(list, resource)
		name = field.name
		end = field.end
	}
}

// bareResourcesInText reads resources that lie in no other message, as in a Java list.
func bareResourcesInText(log string) ([][]*pb.Resource, error) {
	var list []*pb.Resource
	for start := nextMatch(resourceStart, log, 0); start < len(log); {
		end, err := endOfMessage(log, start, []string{"reservations"})
		if err != nil {
			return nil, err
		}
		resource, err := unmarshalResource(log[start:end])
		if err != nil {
			return nil, atLine(log, start, err)
		}
		list = append(list, resource)
		start = nextMatch(resourceStart, log, end)
	}
	if list == nil {
		return nil, nil
	}
	return [][]*pb.Resource{list}, nil
}

func unmarshalResource(text string) (*pb.Resource, error) {
	resource := &pb.Resource{}
	err := unmarshalText(text, resource)
	flat.ClearResidue(resource)
	return resource, err
}
