package planner

import (
	"encoding/binary"
	"fmt"
	"slices"
	"time"

	"github.com/allot/allot/internal/booking/timeline"
)

// lastZoneYear is the year from which a zone keeps the offset that it has then.
const lastZoneYear = 2200

// A Zone is a time zone as it was known when a recurrence was booked. The booking
// keeps it, so its times are the same on every machine and in every release.
type Zone struct {
	*timeline.Zone
	Location *time.Location
}

// ZoneOf returns the clock changes of a location from 1970 on.
func ZoneOf(location *time.Location) (*Zone, error) {
	at := time.Unix(0, 0).In(location)
	_, offset := at.Zone()
	var changes []int64
	offsets := []int64{int64(offset) * 1000}
	for {
		_, next := at.ZoneBounds()
		if next.IsZero() || next.Year() >= lastZoneYear {
			break
		}
		// ZoneBounds can give the time itself at the end of a leap year.
		if !next.After(at) {
			next = at.Add(24 * time.Hour)
		}
		at = next
		if _, later := at.Zone(); later != offset {
			offset = later
			changes = append(changes, at.UnixMilli())
			offsets = append(offsets, int64(offset)*1000)
		}
	}
	zone, err := timeline.NewZone(changes, offsets)
	if err != nil {
		return nil, fmt.Errorf("the zone %.80q: %w", location, err)
	}
	return &Zone{zone, location}, nil
}

// RestoreZone returns the zone that had these clock changes and offsets, all in
// whole seconds. It needs no database of zones.
func RestoreZone(name string, changes, offsets []int64) (*Zone, error) {
	zone, err := timeline.NewZone(changes, offsets)
	if err != nil {
		return nil, fmt.Errorf("the zone %.80q: %w", name, err)
	}
	location, err := time.LoadLocationFromTZData(name, zoneFile(zone))
	if err != nil {
		return nil, fmt.Errorf("the zone %.80q: %w", name, err)
	}
	return &Zone{zone, location}, nil
}

// zoneFile writes a zone in the format of RFC 8536, the only one from which Go
// makes a location that has clock changes.
func zoneFile(zone *timeline.Zone) []byte {
	var times, kindOfEach, kinds []byte
	distinct := zone.Offsets[:1:1]
	for i, change := range zone.Changes {
		offset := zone.Offsets[i+1]
		if !slices.Contains(distinct, offset) {
			distinct = append(distinct, offset)
		}
		times = binary.BigEndian.AppendUint64(times, uint64(change/1000))
		kindOfEach = append(kindOfEach, byte(slices.Index(distinct, offset)))
	}
	for _, offset := range distinct {
		kinds = binary.BigEndian.AppendUint32(kinds, uint32(offset/1000))
		kinds = append(kinds, 0, 0) // It is not marked as summer time, and has no abbreviation.
	}
	header := func(changes, kinds, abbreviations int) []byte {
		header := append([]byte("TZif2"), make([]byte, 27)...)
		for _, count := range []int{changes, kinds, abbreviations} {
			header = binary.BigEndian.AppendUint32(header, uint32(count))
		}
		return header
	}
	return slices.Concat(header(0, 0, 0), header(len(zone.Changes), len(distinct), 1), times, kindOfEach, kinds, []byte{0})
}

// equal reports whether two zones, either of which may be nil, have the same name and clocks.
func (z *Zone) equal(other *Zone) bool {
	if z == nil || other == nil {
		return z == other
	}
	return z.Equal(other.Zone) && z.Location.String() == other.Location.String()
}
