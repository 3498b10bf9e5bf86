//go:build !unix

package program

import (
	"os"
	"os/exec"
)

// ownGroup does nothing, as this system has no process groups to kill.
func ownGroup(*exec.Cmd) {}

// killGroup kills the program alone. An error only says that it has already gone.
func killGroup(leader *os.Process) { _ = leader.Kill() }
