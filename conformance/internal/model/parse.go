package model

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	pb "github.com/allot/allot/gen/v1"
)

var (
	entryPattern  = regexp.MustCompile(`^([^():\s]+)\s*(?:\(\s*([^()]*?)\s*\))?\s*:\s*(.*)$`)
	numberPattern = regexp.MustCompile(`^\+?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)
	spanPattern   = regexp.MustCompile(`^(\d+)\s*-\s*(\d+)$`)
)

// Parse reads the flag form or the JSON form, and reports whether it is valid.
// It does not read the log form.
func Parse(text, defaultRole string) (Bag, bool) {
	read := parseFlag
	if strings.HasPrefix(strings.TrimSpace(text), "[") {
		read = parseJSON
	}
	resources, wellFormed := read(text)
	if !wellFormed {
		return Bag{}, false
	}
	for _, resource := range resources {
		if resource.Role == nil && len(resource.Reservations) == 0 {
			resource.Role = &defaultRole
		}
		if Validate(resource) != nil {
			return Bag{}, false
		}
	}
	return Of(resources...), true
}

func parseJSON(text string) ([]*pb.Resource, bool) {
	var items []json.RawMessage
	if json.Unmarshal([]byte(text), &items) != nil {
		return nil, false
	}
	var resources []*pb.Resource
	for _, item := range items {
		resource := &pb.Resource{}
		if (protojson.UnmarshalOptions{DiscardUnknown: true}).Unmarshal(item, resource) != nil {
			return nil, false
		}
		resources = append(resources, resource)
	}
	return resources, true
}

// parseFlag returns a resource for each scalar, span and set. Spans come apart
// because they may overlap in a flag, and may not in a message.
func parseFlag(text string) ([]*pb.Resource, bool) {
	var resources []*pb.Resource
	for _, entry := range tokens(text, ";") {
		match := entryPattern.FindStringSubmatch(entry)
		if match == nil {
			return nil, false
		}
		name, role, value := match[1], match[2], match[3]
		parts, wellFormed := parseValue(value)
		if !wellFormed {
			return nil, false
		}
		for _, resource := range parts {
			resource.Name = &name
			if strings.Contains(entry, "(") {
				resource.Role = &role
			}
			resources = append(resources, resource)
		}
	}
	return resources, true
}

func parseValue(value string) ([]*pb.Resource, bool) {
	switch {
	case strings.HasPrefix(value, "[") && strings.HasSuffix(value, "]"):
		return parseSpans(value[1 : len(value)-1])
	case strings.HasPrefix(value, "{") && strings.HasSuffix(value, "}"):
		items := tokens(value[1:len(value)-1], ",")
		return []*pb.Resource{{Type: pb.Value_SET.Enum(), Set: &pb.Value_Set{Item: items}}}, true
	default:
		amount, isNumber := parseNumber(value)
		return []*pb.Resource{{Type: pb.Value_SCALAR.Enum(), Scalar: &pb.Value_Scalar{Value: &amount}}}, isNumber
	}
}

func parseSpans(list string) ([]*pb.Resource, bool) {
	// The empty resource lets the name and the role be checked when there is no span.
	resources := []*pb.Resource{{Type: pb.Value_RANGES.Enum(), Ranges: &pb.Value_Ranges{}}}
	for _, token := range tokens(list, ",") {
		match := spanPattern.FindStringSubmatch(token)
		if match == nil {
			return nil, false
		}
		begin, errBegin := strconv.ParseUint(match[1], 10, 64)
		end, errEnd := strconv.ParseUint(match[2], 10, 64)
		if errBegin != nil || errEnd != nil {
			return nil, false
		}
		resource := proto.CloneOf(resources[0])
		resource.Ranges.Range = []*pb.Value_Range{{Begin: &begin, End: &end}}
		resources = append(resources, resource)
	}
	return resources, true
}

func parseNumber(text string) (float64, bool) {
	amount, err := strconv.ParseFloat(text, 64)
	return amount, err == nil && numberPattern.MatchString(text)
}

// tokens splits text, trims the pieces and drops the empty ones.
func tokens(text, separator string) []string {
	var pieces []string
	for piece := range strings.SplitSeq(text, separator) {
		if trimmed := strings.TrimSpace(piece); trimmed != "" {
			pieces = append(pieces, trimmed)
		}
	}
	return pieces
}

// ParseQuantities reads "name:number" entries and sums the repeats. It reports whether they are valid.
func ParseQuantities(text string) (Amounts, bool) {
	quantities := Amounts{}
	for _, entry := range tokens(text, ";") {
		name, amount, valid := parseAmount(entry)
		if !valid {
			return nil, false
		}
		if amount > 0 {
			quantities[name] += amount
		}
	}
	return quantities, true
}

// ParseLimits reads "name:number" entries, in which no name may repeat. It reports whether they are valid.
func ParseLimits(text string) (Amounts, bool) {
	limits := Amounts{}
	for _, entry := range tokens(text, ";") {
		name, limit, valid := parseAmount(entry)
		if _, repeated := limits[name]; repeated || !valid {
			return nil, false
		}
		limits[name] = limit
	}
	return limits, true
}

func parseAmount(entry string) (name string, thousandths int64, valid bool) {
	name, value, _ := strings.Cut(entry, ":")
	name = strings.TrimSpace(name)
	amount, isNumber := parseNumber(strings.TrimSpace(value))
	return name, Thousandths(amount), isNumber && name != ""
}
