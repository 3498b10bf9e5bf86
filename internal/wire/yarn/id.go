// Package yarn knows how YARN spells things: ids, amounts with units, and the
// JSON of its REST API. It reaches messages by reflection, so it serves both
// protocol versions and links neither.
package yarn

import (
	"fmt"
	"strconv"
	"strings"
)

// FormatID returns a reservation's id as text.
func FormatID(cluster, sequence int64) string {
	return fmt.Sprintf("reservation_%d_%04d", cluster, sequence)
}

// ParseID reads what FormatID writes, padded or not.
func ParseID(text string) (cluster, sequence int64, err error) {
	rest, prefixed := strings.CutPrefix(text, "reservation_")
	first, second, _ := strings.Cut(rest, "_")
	cluster, err1 := strconv.ParseInt(first, 10, 64)
	sequence, err2 := strconv.ParseInt(second, 10, 64)
	if !prefixed || err1 != nil || err2 != nil {
		return 0, 0, fmt.Errorf("%.80q is not a reservation id like reservation_1800000000000_0001", text)
	}
	return cluster, sequence, nil
}
