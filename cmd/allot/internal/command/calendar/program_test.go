package calendar

import "github.com/allot/allot/cmd/allot/internal/clitest"

var allot = clitest.With(New)
