// Package loopback tells the names of this machine from those that others could use.
package loopback

import (
	"net/netip"
	"strings"
)

// Is reports whether a host's name or address can only mean this machine.
func Is(host string) bool {
	address, err := netip.ParseAddr(strings.Trim(host, "[]"))
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}
