package suite

import (
	"encoding/json"
	"strconv"
	"strings"
	"testing"
	"time"

	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/mastertest"
)

// recordedFlags are those that a recorded master or agent was started with.
type recordedFlags map[string]json.RawMessage

func (flags recordedFlags) text(name string) string { return strings.Trim(string(flags[name]), `"`) }

func (flags recordedFlags) masterOptions(t *testing.T) mastertest.Options {
	options := mastertest.Options{Domain: sdk.Domain{Region: "east", Zone: "east-a"}}
	pings := 5
	for name := range flags {
		switch text := flags.text(name); name {
		case "allocation_interval":
			options.Allocator.Interval = mesosDuration(t, text)
		case "offer_timeout":
			options.OfferTimeout = mesosDuration(t, text)
		case "agent_ping_timeout":
		case "max_agent_ping_timeouts":
			pings = ok(strconv.Atoi(text))(t)
		case "min_allocatable_resources":
			options.Allocator.Minimum = []sdk.ResourceQuantities{}
			for alternative := range strings.FieldsFuncSeq(text, func(char rune) bool { return char == '|' }) {
				options.Allocator.Minimum = append(options.Allocator.Minimum, ok(sdk.ParseQuantities(alternative))(t))
			}
		default:
			t.Fatalf("the replay does not know the master's flag %s", name)
		}
	}
	options.AgentTimeout = time.Duration(pings) * flags.pingTimeout(t)
	return options
}

func (flags recordedFlags) pingTimeout(t *testing.T) time.Duration {
	if text := flags.text("agent_ping_timeout"); text != "" {
		return mesosDuration(t, text)
	}
	return 15 * time.Second
}

func mesosDuration(t *testing.T, text string) time.Duration {
	return ok(time.ParseDuration(strings.NewReplacer("secs", "s", "mins", "m", "hrs", "h").Replace(text)))(t)
}
