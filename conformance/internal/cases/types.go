package cases

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/allot/allot/conformance/internal/model"
	pb "github.com/allot/allot/gen/v1"
	"github.com/allot/allot/internal/wire/versions"
)

// A valueType says how the JSON of a field is shown and compared.
type valueType struct {
	show func(json.RawMessage) string
	// same reports whether got means what want does. Its error explains a
	// difference that showing the two may not make plain.
	same func(want, got json.RawMessage) (bool, error)
	// optional says that a reply may leave the field out.
	optional bool
}

func optional(judged valueType) valueType {
	judged.optional = true
	return judged
}

// newType builds a type from the way to read, print and compare its values.
// Types that occur in requests alone need no compare.
func newType[T any](what string, read func(json.RawMessage) (T, error), show func(T) string, compare func(want, got T) (bool, error)) valueType {
	return valueType{
		show: func(data json.RawMessage) string {
			value, err := read(data)
			if err != nil {
				return string(data)
			}
			return show(value)
		},
		same: func(wantData, gotData json.RawMessage) (bool, error) {
			if bytes.Equal(wantData, gotData) {
				return true, nil
			}
			want, errWant := read(wantData)
			got, errGot := read(gotData)
			if errWant != nil || errGot != nil {
				return false, fmt.Errorf("it is not %s", what)
			}
			return compare(want, got)
		},
	}
}

var (
	boolType      = newType("true or false", readPlain[bool], strconv.FormatBool, equal)
	numberType    = newType("a number", readPlain[json.Number], json.Number.String, nil)
	textType      = newType("a string", readPlain[string], strconv.Quote, equal)
	amountsType   = newType("an object of numbers", readAmounts, model.Amounts.String, sameAmounts)
	resourcesType = newType("a list of resources", decodeResources, showResources, sameResources)
	resourceType  = newType("a resource", readResource, showResource, sameResource)
	// In a formatted resource it also matters which fields hold the reservations.
	formattedType    = newType("a resource or null", readResource, showResource, sameFormatted)
	reservationType  = newType("a reservation", readReservation, model.LogReservation, nil)
	operationType    = newType("an operation", readOperation, showOperation, nil)
	namesType        = newType("a list of names", readNames, showNames, sameNames)
	capabilitiesType = newType("a list of capabilities", readCapabilities, showNames, sameNames)
)

// readPlain refuses null, which encoding/json would read as false or as nothing.
func readPlain[T any](data json.RawMessage) (T, error) {
	var value T
	if string(data) == "null" {
		return value, errors.New("it is null")
	}
	err := json.Unmarshal(data, &value)
	return value, err
}

func equal[T comparable](want, got T) (bool, error) { return want == got, nil }

func readAmounts(data json.RawMessage) (model.Amounts, error) {
	var numbers map[string]float64
	err := json.Unmarshal(data, &numbers)
	amounts := model.Amounts{}
	for name, number := range numbers {
		amounts[name] = model.Thousandths(number)
	}
	return amounts, err
}

func sameAmounts(want, got model.Amounts) (bool, error) { return maps.Equal(want, got), nil }

func showResources(resources []*pb.Resource) string { return model.Log(resources...) }

// sameResources ignores order, the splitting of spans and all that is not
// identity. It does not forgive an invalid entry, nor entries that are empty or
// unmerged, unless Mesos's own answer has as many.
func sameResources(want, got []*pb.Resource) (bool, error) {
	for _, resource := range got {
		if err := model.Validate(resource); err != nil {
			return false, fmt.Errorf("%s is invalid: %w", model.Log(resource), err)
		}
	}
	if !model.Of(want...).Equal(model.Of(got...)) {
		return false, nil
	}
	if countWholeEntries(got) > countWholeEntries(want) {
		return false, errors.New("it has entries that are empty or should have merged")
	}
	return true, nil
}

// countWholeEntries leaves out the entries that hold spans, which may be split in any way.
func countWholeEntries(resources []*pb.Resource) int {
	count := 0
	for _, resource := range resources {
		if len(resource.GetRanges().GetRange()) == 0 {
			count++
		}
	}
	return count
}

// readResource returns nil for null or for nothing.
func readResource(data json.RawMessage) (*pb.Resource, error) {
	if data == nil || string(data) == "null" {
		return nil, nil
	}
	resource := &pb.Resource{}
	return resource, lenient.Unmarshal(data, resource)
}

func showResource(resource *pb.Resource) string {
	if resource == nil {
		return "null"
	}
	return model.Log(resource)
}

func sameResource(want, got *pb.Resource) (bool, error) {
	if want == nil || got == nil {
		return want == got, nil
	}
	return sameResources([]*pb.Resource{want}, []*pb.Resource{got})
}

func sameFormatted(want, got *pb.Resource) (bool, error) {
	if want != nil && got != nil && !model.SameFormat(want, got) {
		return false, errors.New("its reservation is in other fields")
	}
	return sameResource(want, got)
}

func readReservation(data json.RawMessage) (*pb.Resource_ReservationInfo, error) {
	reservation := &pb.Resource_ReservationInfo{}
	return reservation, lenient.Unmarshal(data, reservation)
}

func readOperation(data json.RawMessage) (*pb.Offer_Operation, error) {
	operation := &pb.Offer_Operation{}
	return operation, lenient.Unmarshal(data, operation)
}

// operands returns the resources that an operation is about.
func operands(op *pb.Offer_Operation) []*pb.Resource {
	resources := slices.Concat(
		op.GetReserve().GetResources(), op.GetUnreserve().GetResources(),
		op.GetCreate().GetVolumes(), op.GetDestroy().GetVolumes(),
		[]*pb.Resource{op.GetGrowVolume().GetVolume(), op.GetShrinkVolume().GetVolume()},
	)
	return slices.DeleteFunc(resources, func(resource *pb.Resource) bool { return resource == nil })
}

func showOperation(op *pb.Offer_Operation) string {
	text := op.GetType().String() + " " + model.Log(operands(op)...)
	if source := op.GetReserve().GetSource(); len(source) > 0 {
		text += " from " + model.Log(source...)
	}
	if addition := op.GetGrowVolume().GetAddition(); addition != nil {
		text += " by " + model.Log(addition)
	}
	if subtract := op.GetShrinkVolume().GetSubtract(); subtract != nil {
		text += fmt.Sprint(" by ", subtract.GetValue())
	}
	return text
}

func readNames(data json.RawMessage) ([]string, error) {
	var names []string
	err := json.Unmarshal(data, &names)
	return names, err
}

// A Capability is the JSON of the three messages of that name.
type Capability struct {
	Type string `json:"type,omitempty"`
}

func readCapabilities(data json.RawMessage) ([]string, error) {
	var capabilities []Capability
	err := json.Unmarshal(data, &capabilities)
	var names []string
	for _, capability := range capabilities {
		names = append(names, capability.Type)
	}
	return names, err
}

func showNames(names []string) string { return "[" + strings.Join(names, ", ") + "]" }

func sameNames(want, got []string) (bool, error) {
	return slices.Equal(inOneSpelling(want), inOneSpelling(got)), nil
}

// inOneSpelling sorts names, and takes a capability's names in v0 and v1 for one.
func inOneSpelling(names []string) []string {
	var spelt []string
	for _, name := range names {
		spelt = append(spelt, max(name, versions.OtherValueName(name)))
	}
	slices.Sort(spelt)
	return spelt
}
