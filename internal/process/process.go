// Package process holds what differs between systems in starting a program.
package process
