// Package reference answers the conformance protocol with allot's own SDKs.
//
// They pass every case. Ask one to see what a right reply looks like, or wrap
// one and replace the suites that your own code implements.
package reference

import (
	"github.com/allot/allot/conformance"
	v0 "github.com/allot/allot/conformance/internal/gen/v0/testee"
	v1 "github.com/allot/allot/conformance/internal/suite/testee"
)

// V0 returns a testee that answers with sdk/v0. It is safe for concurrent use.
func V0() conformance.Testee { return conformance.TesteeFunc(v0.Answer) }

// V1 returns a testee that answers with sdk/v1. It is safe for concurrent use.
func V1() conformance.Testee { return conformance.TesteeFunc(v1.Answer) }
