package brute

import (
	"slices"
	"testing"
)

func TestFits(t *testing.T) {
	cpus := func(size int, role string) Supply { return Supply{Name: "cpus", Size: size, Role: role, Disk: "ROOT"} }
	mount := func(size int) Supply { return Supply{Name: "disk", Size: size, Role: "*", Disk: "MOUNT", Whole: true} }
	shared := Supply{Name: "disk", Size: 5, Role: "a", Disk: "ROOT", Volume: "v", Whole: true, Shared: true}
	cpu, reservedCPU := Demand{Name: "cpus", Size: 1}, Demand{Name: "cpus", Size: 1, Role: "a"}
	disk := func(size int) Demand { return Demand{Name: "disk", Size: size, Disk: "MOUNT"} }
	volume := Demand{Name: "disk", Volume: "v"}
	for name, test := range map[string]struct {
		supplies []Supply
		demands  []Demand
		want     bool
	}{
		"a scalar is cut":                    {[]Supply{cpus(2, "*")}, []Demand{cpu, cpu}, true},
		"a scalar runs out":                  {[]Supply{cpus(1, "*")}, []Demand{cpu, cpu}, false},
		"a first choice is taken back":       {[]Supply{cpus(1, "a"), cpus(1, "*")}, []Demand{cpu, reservedCPU}, true},
		"another role is out of reach":       {[]Supply{cpus(1, "a/bc")}, []Demand{cpu}, false},
		"a whole disk serves one demand":     {[]Supply{mount(9)}, []Demand{disk(1), disk(1)}, false},
		"the large disk is kept for later":   {[]Supply{mount(9), mount(1)}, []Demand{disk(1), disk(9)}, true},
		"plain disk is not taken from MOUNT": {[]Supply{mount(9)}, []Demand{{Name: "disk", Size: 1}}, false},
		"a shared volume is not used up":     {[]Supply{shared}, []Demand{volume, volume}, true},
	} {
		before := slices.Clone(test.supplies)
		if got := Fits(test.supplies, test.demands, "a/b"); got != test.want {
			t.Errorf("%s: got %v", name, got)
		}
		if !slices.Equal(before, test.supplies) {
			t.Errorf("%s: the supplies became %v", name, test.supplies)
		}
	}
}
