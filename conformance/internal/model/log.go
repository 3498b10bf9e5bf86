package model

import (
	"fmt"
	"strings"

	pb "github.com/allot/allot/gen/v1"
)

// Log prints messages in the log form as they stand: in their order, unmerged,
// and valid or not. The copies of a shared volume alone are gathered, into a count.
func Log(resources ...*pb.Resource) string {
	var order []string
	copies := map[string]int{}
	for _, resource := range resources {
		entry := logIdentity(resource) + ":" + logValue(resource)
		if copies[entry] == 0 {
			order = append(order, entry)
		}
		if resource.Shared != nil {
			copies[entry]++
		}
	}
	for i, entry := range order {
		if count := copies[entry]; count > 0 {
			order[i] = fmt.Sprintf("%s<%d>", entry, count)
		}
	}
	return joinEntries(order)
}

func logIdentity(resource *pb.Resource) string {
	text := resource.GetName()
	if allocation := resource.AllocationInfo; allocation != nil {
		text += "(allocated: " + allocation.GetRole() + ")"
	}
	if resource.Role != nil || resource.Reservation != nil {
		// Releases before 1.4 printed the legacy fields in this way.
		parts := append([]string{resource.GetRole()}, logPrincipalAndLabels(resource.Reservation)...)
		text += "(" + strings.Join(parts, ", ") + ")"
	}
	if len(resource.Reservations) > 0 {
		var stack []string
		for _, reservation := range resource.Reservations {
			stack = append(stack, LogReservation(reservation))
		}
		text += "(reservations: [" + strings.Join(stack, ",") + "])"
	}
	if provider := resource.ProviderId; provider != nil {
		text += "(provider: " + provider.GetValue() + ")"
	}
	if resource.Disk != nil {
		text += "[" + logDisk(resource.Disk) + "]"
	}
	if resource.Revocable != nil {
		text += "{REV}"
	}
	if resource.Shared != nil {
		text += "<SHARED>"
	}
	return text
}

// LogReservation prints one reservation of a stack, as in "(DYNAMIC,db,ops)".
func LogReservation(reservation *pb.Resource_ReservationInfo) string {
	parts := append([]string{reservation.GetType().String(), reservation.GetRole()}, logPrincipalAndLabels(reservation)...)
	return "(" + strings.Join(parts, ",") + ")"
}

func logPrincipalAndLabels(reservation *pb.Resource_ReservationInfo) []string {
	var parts []string
	if reservation != nil && reservation.Principal != nil {
		parts = append(parts, reservation.GetPrincipal())
	}
	if labels := reservation.GetLabels(); labels != nil {
		parts = append(parts, logLabels(labels))
	}
	return parts
}

func logLabels(labels *pb.Labels) string {
	var pairs []string
	for _, label := range labels.Labels {
		pair := label.GetKey()
		if label.Value != nil {
			pair += ": " + label.GetValue()
		}
		pairs = append(pairs, pair)
	}
	return "{" + strings.Join(pairs, ", ") + "}"
}

func logDisk(disk *pb.Resource_DiskInfo) string {
	var parts []string
	if disk.Source != nil {
		parts = append(parts, logSource(disk.Source))
	}
	if disk.Persistence != nil {
		parts = append(parts, disk.Persistence.GetId())
	}
	text := strings.Join(parts, ",")
	if disk.Volume != nil {
		text += ":" + disk.Volume.GetContainerPath()
	}
	return text
}

func logSource(source *pb.Resource_DiskInfo_Source) string {
	text := source.GetType().String()
	if source.Vendor != nil || source.Id != nil || source.Profile != nil {
		text += fmt.Sprintf("(%s,%s,%s)", source.GetVendor(), source.GetId(), source.GetProfile())
	}
	if root := source.GetPath().GetRoot() + source.GetMount().GetRoot(); root != "" {
		text += ":" + root
	}
	if source.Metadata != nil {
		text += logLabels(source.Metadata)
	}
	return text
}

// logValue prints every value field that is set. A valid resource has one,
// which implies its type. Otherwise the type is printed too.
func logValue(resource *pb.Resource) string {
	var values []string
	if resource.Scalar != nil {
		values = append(values, decimal(resource.Scalar.GetValue()))
	}
	if resource.Ranges != nil {
		var spans []string
		for _, one := range resource.Ranges.Range {
			spans = append(spans, fmt.Sprintf("%d-%d", one.GetBegin(), one.GetEnd()))
		}
		values = append(values, "["+strings.Join(spans, ", ")+"]")
	}
	if resource.Set != nil {
		values = append(values, "{"+strings.Join(resource.Set.Item, ", ")+"}")
	}
	if !valueMatchesType(resource) {
		values = append(values, "(type "+resource.GetType().String()+")")
	}
	return strings.Join(values, " ")
}
