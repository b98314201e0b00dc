package events

// Own lists the problems' own kinds of change. A line here gives a kind its format
// in every source, and its place in shards and snapshots.
var Own = []Kind{}
