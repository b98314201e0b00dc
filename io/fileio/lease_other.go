//go:build !linux

package fileio

import "os"

// beingWritten cannot tell here, which leaves the quiet period to decide.
func beingWritten(*os.File) bool { return false }
