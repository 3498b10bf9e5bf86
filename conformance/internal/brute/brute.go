// Package brute decides whether small requests fit, by trying every way. It is
// the oracle for fitting in both SDKs, and shares no code with them.
package brute

import "strings"

// A Supply is a scalar, one copy of a disk, or one member of ranges or a set.
type Supply struct {
	Name, Member        string
	Size                int
	Role                string // It is "*" if the supply is unreserved.
	Revocable           bool
	Disk, Root, Profile string // Disk is "ROOT" if there is no source.
	Volume              string
	Whole, Shared       bool // A whole supply cannot be cut, and a shared one is never used up.
}

// A Demand is met from a single Supply. An amount of 3 is three demands of 1.
type Demand struct {
	Name, Member        string
	Size                int
	Role                string
	Revocable           bool
	Disk, Root, Profile string
	Volume              string
}

// Accepts reports whether d may be met from a supply in an offer to role, if the supply is large enough.
func (d Demand) Accepts(supply Supply, role string) bool {
	asksForDisk := d.Disk != "" || d.Profile != "" || d.Volume != ""
	if !asksForDisk && supply.Disk != "ROOT" {
		return false
	}
	reachable := role == "" || supply.Role == "*" || strings.HasPrefix(role+"/", supply.Role+"/")
	sameKind := d.Name == supply.Name && d.Revocable == supply.Revocable && d.Volume == supply.Volume
	sameDisk := allows(d.Disk, supply.Disk) && allows(d.Root, supply.Root) && allows(d.Profile, supply.Profile)
	return reachable && sameKind && sameDisk && allows(d.Member, supply.Member) && allows(d.Role, supply.Role)
}

// allows reports whether a field of a demand, which may be left open, is met.
func allows(wanted, got string) bool { return wanted == "" || wanted == got }

// Fits reports whether an offer to role can meet all the demands. It leaves the supplies as they were.
func Fits(supplies []Supply, demands []Demand, role string) bool {
	byName := map[string][]Demand{}
	for _, demand := range demands {
		byName[demand.Name] = append(byName[demand.Name], demand)
	}
	for _, named := range byName {
		if !meet(supplies, named, role, 0) {
			return false
		}
	}
	return true
}

// meet tries the first demand on each supply in turn, from the index first on.
func meet(supplies []Supply, demands []Demand, role string, first int) bool {
	if len(demands) == 0 {
		return true
	}
	demand, rest := demands[0], demands[1:]
	for i := first; i < len(supplies); i++ {
		supply := supplies[i]
		if supply.Size == 0 || supply.Size < demand.Size || !demand.Accepts(supply, role) {
			continue
		}
		// The order of equal demands means nothing, so the next need not look back.
		next := 0
		if len(rest) > 0 && rest[0] == demand {
			next = i
		}
		supplies[i].Size = supply.sizeAfter(demand)
		found := meet(supplies, rest, role, next)
		supplies[i] = supply
		if found {
			return true
		}
	}
	return false
}

func (s Supply) sizeAfter(demand Demand) int {
	switch {
	case !s.Whole:
		return s.Size - demand.Size
	case s.Shared:
		return s.Size
	default:
		return 0
	}
}
