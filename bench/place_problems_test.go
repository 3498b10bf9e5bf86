package bench

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	sdk "github.com/allot/allot/sdk/v1"
	"github.com/allot/allot/sdk/v1/placement"
)

// A packingProblem is one line of problems.jsonl.gz.
type packingProblem struct {
	ID string
	// Kind is "fill" if there is more demand than supply, and otherwise "pack".
	Kind   string
	Agents []problemAgent
	Tasks  []problemTask
	// bound is a score that no placement can beat, or 0 if none is known.
	bound float64
}

type problemAgent struct {
	ID, Resources string
	Attributes    map[string]string
}

type problemTask struct {
	ID, Request string
	Models      []string
}

// packingProblems reads problems.jsonl.gz, and the bounds in baselines.json if
// that is there, from the folder that ALLOT_PLACEMENT names. Without that
// variable, it makes up problems of the same sizes.
func packingProblems(tb testing.TB) []packingProblem {
	folder := os.Getenv("ALLOT_PLACEMENT")
	if folder == "" {
		return []packingProblem{madeUpProblem("pack", 1523, 3356), madeUpProblem("fill", 1523, 8152)}
	}
	var baselines struct {
		Problems map[string]struct{ Bound float64 }
	}
	if data, err := os.ReadFile(filepath.Join(folder, "baselines.json")); err == nil {
		if err := json.Unmarshal(data, &baselines); err != nil {
			tb.Fatal(err)
		}
	}

	file := checked(os.Open(filepath.Join(folder, "problems.jsonl.gz")))(tb)
	defer func() { _ = file.Close() }()
	lines := json.NewDecoder(checked(gzip.NewReader(file))(tb))
	var problems []packingProblem
	for lines.More() {
		var problem packingProblem
		if err := lines.Decode(&problem); err != nil {
			tb.Fatal(err)
		}
		problem.bound = baselines.Problems[problem.ID].Bound
		problems = append(problems, problem)
	}
	return problems
}

// madeUpProblem returns a cluster of a few kinds of machine, most with gpus, and
// tasks of some hundred shapes, a third of which need certain models.
func madeUpProblem(kind string, agents, tasks int) packingProblem {
	machines := []struct{ resources, model string }{
		{"cpus:96;mem:393216;gpus:8", "A"}, {"cpus:96;mem:393216;gpus:8", "A"}, {"cpus:104;mem:524288;gpus:2", "B"},
		{"cpus:64;mem:262144;gpus:4", "C"}, {"cpus:32;mem:262144", ""},
	}
	models := [][]string{{"A"}, {"B", "C"}, {"A", "C"}}
	random := rand.New(rand.NewPCG(1, 1))
	problem := packingProblem{ID: fmt.Sprintf("made-up-%s-%d", kind, agents), Kind: kind}
	for i := range agents {
		machine := machines[random.IntN(len(machines))]
		agent := problemAgent{ID: fmt.Sprint("a", i), Resources: machine.resources}
		if machine.model != "" {
			agent.Attributes = map[string]string{"model": machine.model}
		}
		problem.Agents = append(problem.Agents, agent)
	}
	for i := range tasks {
		gpus := []int{0, 1, 1, 1, 1, 1, 1, 2}[random.IntN(8)]
		cpus := 2 * (1 + random.IntN(8)) * max(gpus, 1)
		task := problemTask{ID: fmt.Sprint("t", i), Request: fmt.Sprintf("cpus:%d;mem:%d;gpus:%d", cpus, cpus*1024*(2+random.IntN(4)), gpus)}
		if gpus > 0 && random.IntN(3) == 0 {
			task.Models = models[random.IntN(len(models))]
		}
		problem.Tasks = append(problem.Tasks, task)
	}
	return problem
}

// input returns some copies of the problem's agents and tasks, as Place takes them.
func (p packingProblem) input(tb testing.TB, copies int) placement.Problem {
	var problem placement.Problem
	for number := range copies {
		for _, agent := range p.Agents {
			id := fmt.Sprint(agent.ID, "-", number)
			info := sdk.OfferInfo{ID: "offer-" + id, FrameworkID: "framework", AgentID: id, Hostname: id, Role: "batch"}
			info.Attributes = checked(sdk.AttributesFromMap(agent.Attributes))(tb)
			problem.Offers = append(problem.Offers, info.MustOffer(sdk.MustParse(agent.Resources)))
		}
		for _, described := range p.Tasks {
			task := placement.Task{ID: fmt.Sprint(described.ID, "-", number), Request: sdk.MustParseRequest(described.Request), Command: "train"}
			if len(described.Models) > 0 {
				task.Constraints = placement.MustParseConstraints("model:LIKE:" + strings.Join(described.Models, "|"))
			}
			problem.Waiting = append(problem.Waiting, task)
		}
	}
	return problem
}
