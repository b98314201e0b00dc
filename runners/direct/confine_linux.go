package direct

import (
	"errors"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// confine binds the socket that listens on port to the loopback device.
func confine(port int) error {
	fd, err := listener(port)
	if err != nil {
		return err
	}
	return unix.BindToDevice(fd, "lo")
}

func listener(port int) (fd int, err error) {
	open, err := os.ReadDir("/proc/self/fd")
	if err != nil {
		return 0, err
	}
	for _, entry := range open {
		fd, _ := strconv.Atoi(entry.Name())
		if listening, _ := unix.GetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_ACCEPTCONN); listening == 0 {
			continue
		}
		address, _ := unix.Getsockname(fd)
		if a, ok := address.(*unix.SockaddrInet6); ok && a.Port == port {
			return fd, nil
		}
		if a, ok := address.(*unix.SockaddrInet4); ok && a.Port == port {
			return fd, nil
		}
	}
	return 0, errors.New("its socket was not found")
}
