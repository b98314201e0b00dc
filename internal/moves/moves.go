// Package moves reads the plan in a placement's result.
package moves

import (
	"encoding/json"
	"fmt"

	"github.com/driftfront/driftfront/schemas"
)

// Move starts a task if it has no From, and stops it if it has no To.
type Move struct{ Task, From, To, Reason string }

// Action is start, stop or move.
func (m Move) Action() string {
	switch {
	case m.From == "":
		return "start"
	case m.To == "":
		return "stop"
	}
	return "move"
}

func (m Move) String() string {
	switch m.Action() {
	case "start":
		return fmt.Sprintf("start %s on %s", m.Task, m.To)
	case "stop":
		return fmt.Sprintf("stop %s on %s: %s", m.Task, m.From, m.Reason)
	}
	return fmt.Sprintf("move %s from %s to %s: %s", m.Task, m.From, m.To, m.Reason)
}

// Node has the percentage in use of each resource that has a limit.
type Node struct {
	Name                       string
	Health                     float64
	CPU, Memory, NetIn, NetOut *float64
}

// Plan is what a result says of its recommended placement.
type Plan struct {
	Nodes   []Node
	Tasks   []string
	Moves   []Move
	LeftOut []struct{ Task, Reason string }
	// LastPlan is nil unless the job puts its plans in force.
	LastPlan *struct {
		Number int64
		Moves  []Move
	}
}

// Of reports false for the result of another kind of problem.
func Of(r schemas.Result) (p Plan, ok bool) {
	if r.Details["view"] != "placement" {
		return p, false
	}
	data, err := json.Marshal(r.Details) // they may or may not have been through JSON
	return p, err == nil && json.Unmarshal(data, &p) == nil
}

// Lines describes at most that many moves, and counts the others.
func Lines(list []Move, most int) (lines []string) {
	for _, m := range list[:min(len(list), most)] {
		lines = append(lines, "  "+m.String())
	}
	if len(list) > most {
		lines = append(lines, fmt.Sprintf("  and %d more", len(list)-most))
	}
	return lines
}
