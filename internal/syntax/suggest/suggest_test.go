package suggest

import "testing"

func TestName(t *testing.T) {
	known := []string{"cpus", "mem", "network_bandwidth", "ssd1", "Seats", "io"}
	for name, want := range map[string]string{
		"cpu":              "cpus",
		"CPUs":             "cpus",
		"cups":             "cpus",
		"mme":              "mem",
		"Memory":           "mem",
		"gpu":              "gpus",
		"port":             "ports",
		"disks":            "disk",
		"seats":            "Seats",
		"network-bandwdth": "",
		"network_bandwdth": "network_bandwidth",
		"cpus":             "",
		"gpus":             "",
		"Seats":            "",
		"tpus":             "",
		"ssd2":             "",
		"ip":               "",
		"":                 "",
	} {
		if got := Name(name, known); got != want {
			t.Errorf("Name(%q) = %q, want %q", name, got, want)
		}
	}
}
