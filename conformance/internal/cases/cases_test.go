package cases

import (
	"os"
	"testing"
)

// The model judges generated cases, so it must first give Mesos's own answers.
func TestModelGivesMesosAnswers(t *testing.T) {
	for _, suite := range Suites {
		if !suite.HasModel() || suite.recordings == nil {
			continue
		}
		t.Run(suite.Name, func(t *testing.T) {
			lines, err := suite.Recorded(os.DirFS("../../testdata"))
			if err != nil || len(lines) == 0 {
				t.Fatalf("%d cases: %v", len(lines), err)
			}
			if testing.Short() {
				lines = lines[:100]
			}
			declined := 0
			for _, mesos := range lines {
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
