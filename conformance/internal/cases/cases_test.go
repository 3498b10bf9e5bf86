package cases

import (
	"os"
	"testing"

	"github.com/allot/allot/conformance/internal/recorded"
)

// The model judges generated cases, so it must first give Mesos's own answers.
func TestModelGivesMesosAnswers(t *testing.T) {
	for _, suite := range Suites {
		if !suite.Recorded {
			continue
		}
		t.Run(suite.Name, func(t *testing.T) {
			lines, err := recorded.Read[Object](os.DirFS("../../testdata"), "resources/"+suite.Name)
			if err != nil {
				t.Fatal(err)
			}
			if testing.Short() {
				lines = lines[:100]
			}
			declined := 0
			for _, line := range lines {
				mesos, err := suite.FromRecording(line)
				if err != nil {
					t.Fatal(err)
				}
				solved, err := suite.Solve(mesos.Input)
				if err != nil {
					t.Logf("%s: %v", mesos.ID, err)
					declined++
					continue
				}
				if wrong := mesos.Judge(solved.Want); wrong != nil {
					t.Errorf("%s: %v: %v", mesos.ID, mesos.ShowInput(), wrong)
				}
			}
			if declined > len(lines)/10 {
				t.Errorf("the model declined %d of %d cases", declined, len(lines))
			}
		})
	}
}
