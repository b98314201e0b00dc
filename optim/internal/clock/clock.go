// Package clock derives the time of a dynamic problem from its changes.
package clock

import (
	"fmt"

	"github.com/driftfront/driftfront/optim"
)

// Slots is the highest slot that a Clock uses.
//
// The latest time must win, while a host keeps the last change to a slot. So
// successive environments take turns through many slots, where a late tick
// cannot replace a timely one.
const Slots = 1024

// maxTime keeps the benchmark functions finite.
const maxTime = 1e15

// Clock computes t = Start + floor(max(counter - Delay, 0) / Frequency) / Severity,
// which is the equation of Farina, Deb and Amato when Start and Delay are 0.
type Clock struct {
	Severity, Frequency, Delay int
	Start                      float64

	reached float64
}

// Time returns the latest time that any change has named.
func (c *Clock) Time() float64 { return max(c.Start, c.reached) }

// Concerns reports whether change is one for a Clock.
func Concerns(change optim.Change) bool {
	switch change := change.(type) {
	case optim.Tick:
		return true
	case optim.Parameter:
		return change.Name == "t"
	}
	return false
}

func (c *Clock) read(change optim.Change) (float64, optim.Slot) {
	if tick, ok := change.(optim.Tick); ok {
		environment := max(int64(tick)-int64(c.Delay), 0) / int64(c.Frequency)
		return c.Start + float64(environment)/float64(c.Severity), optim.Slot(1 + environment%Slots)
	}
	t := change.(optim.Parameter).Value
	return t, optim.Slot(1 + uint64(t*float64(c.Severity)+0.5)%Slots)
}

// Check is optim.Problem's Check for a change that concerns the clock.
func (c *Clock) Check(change optim.Change) (optim.Slot, error) {
	if tick, ok := change.(optim.Tick); ok && tick < 0 {
		return 0, fmt.Errorf("counter %d is negative", tick)
	}
	switch t, slot := c.read(change); {
	case !(t >= 0 && t <= maxTime):
		return 0, fmt.Errorf("t %g is out of range: time runs from 0 to %g", t, maxTime)
	case t <= c.Time():
		return optim.Ineffective, nil
	default:
		return slot, nil
	}
}

// Apply makes a change that passed Check.
func (c *Clock) Apply(change optim.Change) {
	t, _ := c.read(change)
	c.reached = max(c.reached, t)
}
