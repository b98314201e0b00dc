package fileio

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// beingWritten reports that a process has the file open for writing: Linux then
// refuses a read lease. It can tell only for the user's own files on a local disk.
func beingWritten(f *os.File) bool {
	_, err := unix.FcntlInt(f.Fd(), unix.F_SETLEASE, unix.F_RDLCK)
	if err == nil {
		_, _ = unix.FcntlInt(f.Fd(), unix.F_SETLEASE, unix.F_UNLCK) // closing the file ends the lease too
	}
	return errors.Is(err, unix.EAGAIN)
}
