// Package brute decides whether small requests fit, by trying every way. It is
// the oracle for fitting in both SDKs, and shares no code with them.
package brute

import "strings"

// A Supply is a scalar, one copy of a disk, or one member of ranges or a set.
type Supply struct {
	Name, Member        string
	Size                int
	Role                string // "*" if it is unreserved
	Revocable           bool
	Disk, Root, Profile string // Disk is "ROOT" if there is no source
	Volume              string
	Whole, Shared       bool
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

// Accepts reports whether d may be met from s in an offer to role, if s is large enough.
func (d Demand) Accepts(s Supply, role string) bool {
	like := func(want, got string) bool { return want == "" || want == got }
	if d.Disk+d.Profile+d.Volume == "" && s.Disk != "ROOT" {
		return false
	}
	reachable := role == "" || s.Role == "*" || strings.HasPrefix(role+"/", s.Role+"/")
	return reachable && d.Name == s.Name && d.Revocable == s.Revocable && d.Volume == s.Volume &&
		like(d.Member, s.Member) && like(d.Role, s.Role) && like(d.Disk, s.Disk) && like(d.Root, s.Root) && like(d.Profile, s.Profile)
}

// Fits reports whether an offer to role can meet all the demands.
func Fits(supplies []Supply, demands []Demand, role string) bool {
	byName := map[string][]Demand{}
	for _, d := range demands {
		byName[d.Name] = append(byName[d.Name], d)
	}
	for _, demands := range byName {
		if !try(supplies, demands, role, 0) {
			return false
		}
	}
	return true
}

// try meets the first demand from each supply in turn, starting at from.
func try(supplies []Supply, demands []Demand, role string, from int) bool {
	if len(demands) == 0 {
		return true
	}
	d := demands[0]
	for i := from; i < len(supplies); i++ {
		s := supplies[i]
		if s.Size == 0 || s.Size < d.Size || !d.Accepts(s, role) {
			continue
		}
		if !s.Whole {
			supplies[i].Size -= d.Size
		} else if !s.Shared {
			supplies[i].Size = 0
		}
		next := 0
		if len(demands) > 1 && demands[1] == d {
			next = i
		}
		found := try(supplies, demands[1:], role, next)
		if supplies[i] = s; found {
			return true
		}
	}
	return false
}
