package usage

import (
	"strings"
	"testing"

	"github.com/allot/allot/cmd/allot/internal/clitest"
	"github.com/allot/allot/cmd/allot/internal/output"
	"github.com/allot/allot/sdk/v1/cluster"
)

func example(t *testing.T, flags ...string) clitest.Outcome {
	return allot.Run(t, "", append([]string{"usage", clitest.ClusterDump("state")}, flags...)...)
}

func TestUsageFiltersAndSorts(t *testing.T) {
	for flags, want := range map[string]string{
		"--sort name --top 2":                           "a1 a2",
		"--sort name --reverse --top 2":                 "a8 a7",
		"--sort free:mem --top 2":                       "a1 a2",
		"--sort total --top 1":                          "a4",
		"--sort gpus --top 1":                           "a4",
		"--sort used --top 1":                           "a4",
		"--sort free --top 1":                           "a8",
		"--sort name --status inactive":                 "a7 a8",
		"--sort name --where rack:is:r1":                "a1 a2",
		"--sort name --without @zone:IS:east-a --top 1": "a5",
	} {
		var names []string
		for _, agent := range clitest.Decoded[usageReport](example(t, append(strings.Fields(flags), "--json")...)).ByAgent {
			names = append(names, strings.TrimSuffix(agent.Hostname, ".example.com"))
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("%s: got %s, want %s", flags, got, want)
		}
	}
	example(t, "--by", "framework", "--role", "eng").Prints("batch", "web")
	example(t, "--by", "gpu_model").Prints("example-100")
	example(t, "--role", "none").Logs("nothing is listed")
	example(t, "--where", "rack:IS:r9").Logs("no agent meets")
	example(t, "--where", "rakc:IS:r1").Refuses(`did you mean "rack"?`)
	example(t, "--where", "hostname:UNIQUE").Refuses("picks no agents")
	example(t, "--sort", "cpu").Refuses("did you mean cpus?")
	example(t, "--sort", "most:cpus").Refuses("expected name, used")
	example(t, "--top", "-1").Refuses("cannot be negative")
}

func TestALongAnswerIsCutToTheScreen(t *testing.T) {
	dump, err := cluster.ParseDump([]byte(clitest.ContentOf(t, clitest.ClusterDump("state"))))
	if err != nil {
		t.Fatal(err)
	}
	const height = 20
	for by, want := range map[string]string{"all": "of 8 agents", "framework": "3 of 3 frameworks", "rack": "4 of 4 groups", "none": "cpus_revocable"} {
		report, flags := usageReport{Usage: cluster.Summarize(dump)}, &usageFlags{by: by}
		if err := report.arrange(flags); err != nil {
			t.Fatal(err)
		}
		var shown strings.Builder
		report.printScreenful(output.NewPrinter(&shown, false), flags, height)
		if strings.Count(shown.String(), "\n") >= height || !strings.Contains(shown.String(), want) {
			t.Errorf("--by %s lacks %q, or is too tall:\n%s", by, want, &shown)
		}
	}
}
