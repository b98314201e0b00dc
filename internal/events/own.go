package events

import (
	"github.com/driftfront/driftfront/optim/evacuation"
	"github.com/driftfront/driftfront/optim/placement"
)

// Own lists the problems' own kinds of change. A line here gives a kind its format
// in every source, and its place in shards and snapshots.
var Own = []Kind{
	Define[evacuation.Event]("building-events", "Passages and exits that close or reopen, fires, and readings of hazard and occupants."),
	Placement,
}

// Placement is the kind that a placement takes.
var Placement = Define[placement.Event]("placement-events", "Nodes that join, degrade, fail or return, and tasks that come, go or change their demand.").Composed()
