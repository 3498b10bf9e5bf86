package main

import "github.com/allot/allot/cmd/allot/internal/clitest"

var allot = clitest.Program(groups)
