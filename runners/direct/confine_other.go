//go:build !linux

package direct

import "errors"

func confine(int) error { return errors.New("it can be confined to this machine only on Linux") }
