package conformance_test

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/allot/allot/conformance"
	"github.com/allot/allot/conformance/reference"
	sdk "github.com/allot/allot/sdk/v1"
)

// This testee forgets that a shared volume can be held twice.
func ExampleRun() {
	answer := func(_ string, request []byte) ([]byte, error) {
		var in struct{ A sdk.Resources }
		if err := json.Unmarshal(request, &in); err != nil {
			return nil, err
		}
		return json.Marshal(map[string]string{"text": strings.ReplaceAll(in.A.String(), "<2>", "<1>")})
	}
	report, err := conformance.Run(conformance.TesteeFunc(answer), conformance.Options{Suites: []string{"format"}, SkipGenerated: true})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Failures[0])
	// Output:
	// FAIL format-1-130, shrunk
	//   input   a = disk[v1]<SHARED>:1<2>
	//   wanted  text = "disk[v1]<SHARED>:1<2>"
	//   got     text = "disk[v1]<SHARED>:1<1>"
}

func ExampleServe() {
	requests := strings.NewReader(`{"suite": "limits", "a": "cpus:4", "b": "", "quantities": "cpus:1"}`)
	if err := conformance.Serve(reference.V1(), requests, os.Stdout); err != nil {
		log.Fatal(err)
	}
	// Output:
	// {"contains":false,"equal":false,"allows":true,"remaining":{"cpus":3}}
}
