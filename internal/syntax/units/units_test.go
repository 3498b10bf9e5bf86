package units

import (
	"strings"
	"testing"
	"time"

	"github.com/allot/allot/internal/value/fixed"
)

func TestAmount(t *testing.T) {
	for entry, want := range map[string]string{
		"mem:16Gi": "16384", "mem:16G": "16384", "mem:16GB": "16384", "memory:16 gib": "16384",
		"mem:512m": "512", "mem:0.1G": "102.4", "mem:1536Ki": "1.5", "mem:1048576B": "1",
		"disk:1.5T": "1572864", "disk:1e3M": "1000", "mem:0G": "0", "mem:100": "100",
		"cpus:500m": "0.5", "cpus:1m": "0.001", "gpus:2001m": "2.001", "cpus:1e3": "1000",
	} {
		resource, text, _ := strings.Cut(entry, ":")
		got, err := Amount(resource, text)
		if err != nil || fixed.String(got) != want {
			t.Errorf("%s: got %s, %v; want %s", entry, fixed.String(got), err, want)
		}
	}
}

func TestBadAmounts(t *testing.T) {
	for entry, want := range map[string]string{
		"mem:16X": "unknown unit", "mem:G": "not a decimal", "mem:0x1p4G": "not a decimal", "mem:1.2.3G": "not a decimal",
		"mem:-1G": "negative", "mem:1B": "rounds to zero", "mem:1e9P": "above the largest", "mem:1e999G": "above the largest",
		"cpus:2G": `"cpus" does not take`, "cpus:500M": "does not take", "cpus:inf": "not a decimal",
	} {
		resource, text, _ := strings.Cut(entry, ":")
		if _, err := Amount(resource, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", entry, err, want)
		}
	}
}

func TestParseLength(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"90m": 90 * time.Minute, "2d": 48 * time.Hour, "1.5d": 36 * time.Hour, " 1w 1d12h ": 204 * time.Hour,
		"+2 d": 48 * time.Hour, "-1d1ms": -day - time.Millisecond, "0": 0, "2 Weeks": 14 * day,
	} {
		if got, err := ParseLength(text); err != nil || got != want {
			t.Errorf("%q: got %v, %v; want %v", text, got, err, want)
		}
	}
	for _, text := range []string{"", "6", "d", "2d3", "2y", "1d-2h", "-+1d", "1 2d", "20000w", "106751d24h"} {
		if got, err := ParseLength(text); err == nil {
			t.Errorf("%q: got %v, want an error", text, got)
		}
	}
}

func FuzzUnits(f *testing.F) {
	for _, seed := range []string{"16Gi", "500m", "1d 12h", "1e3"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		bare, bareErr := fixed.Parse(text)
		for _, resource := range []string{"mem", "cpus"} {
			got, err := Amount(resource, text)
			if got < 0 || bareErr == nil && (err != nil || got != bare) {
				t.Errorf("%s:%s: got %d, %v", resource, text, got, err)
			}
		}
		if want, err := time.ParseDuration(text); err == nil {
			if got, _ := ParseLength(text); got != want {
				t.Errorf("%q: got %v, want %v", text, got, want)
			}
		} else if got, err := ParseLength(text); err == nil && got < 0 && !strings.Contains(text, "-") {
			t.Errorf("%q overflowed to %v", text, got)
		}
	})
}

func TestFormatLength(t *testing.T) {
	for length, want := range map[time.Duration]string{0: "0s", 90 * time.Minute: "1h30m", 36*time.Hour + time.Millisecond: "1d12h1ms"} {
		if got := FormatLength(length); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
