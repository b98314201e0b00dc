package direct

import (
	"testing"

	"golang.org/x/sys/unix"
)

func TestTheJobPortIsBoundToLoopback(t *testing.T) {
	s, err := startServer()
	if err != nil || s.exposed != nil {
		t.Fatal(err, s.exposed)
	}
	fd, err := listener(s.port)
	if err != nil {
		t.Fatal(err)
	}
	if device, err := unix.GetsockoptString(fd, unix.SOL_SOCKET, unix.SO_BINDTODEVICE); device != "lo" {
		t.Errorf("the socket is bound to the device %q, %v", device, err)
	}
}
