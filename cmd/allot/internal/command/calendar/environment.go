package calendar

import (
	"cmp"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"strings"
	"time"
	_ "time/tzdata" // TZ and a viewer's zone must be known on a machine that has no zones installed.
)

// localZone returns the zone that TZ names, or else the machine's. Go takes one
// that it does not know for UTC without a word, which would put every typed time hours out.
func localZone() (*time.Location, error) {
	setting, isSet := os.LookupEnv("TZ")
	if !isSet {
		if zone, err := zoneInFile("/etc/localtime"); err == nil {
			return zone, nil
		}
		return time.Local, nil
	}
	name, load := strings.TrimPrefix(setting, ":"), time.LoadLocation
	if filepath.IsAbs(name) {
		load = zoneInFile
	}
	zone, err := load(name)
	if err != nil {
		return nil, fmt.Errorf("TZ is %.80q, which is not a known zone like Europe/Berlin; correct it, or unset it for this machine's zone", setting)
	}
	return zone, nil
}

// zoneInFile reads a zone, and names it after its place in the system's database.
// A repeat keeps that name, which tells others more than "Local" does.
func zoneInFile(path string) (*time.Location, error) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > 1<<20 {
		return nil, cmp.Or(err, os.ErrInvalid)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	target, _ := os.Readlink(path) // A file that is no link has only its own name.
	_, name, _ := strings.Cut(cmp.Or(target, path), "zoneinfo/")
	return time.LoadLocationFromTZData(cmp.Or(name, time.Local.String()), data)
}

// loginName returns the name of whoever runs the command, or "" if that is not known.
func loginName() string {
	if name := cmp.Or(os.Getenv("USER"), os.Getenv("LOGNAME"), os.Getenv("USERNAME")); name != "" {
		return name
	}
	account, err := user.Current()
	if err != nil {
		return ""
	}
	return account.Username
}
