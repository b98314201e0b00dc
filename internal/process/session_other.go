//go:build !unix

package process

import "os/exec"

// OwnSession does nothing where there are no sessions.
func OwnSession(*exec.Cmd) {}
