// Package changes turns the payload of a record into the change that a problem takes.
package changes

import (
	"maps"
	"slices"

	"github.com/driftfront/driftfront/internal/spell"
	"github.com/driftfront/driftfront/optim"
	"github.com/driftfront/driftfront/optim/route"
	"github.com/driftfront/driftfront/schemas"
)

// Snapshots store kinds and payloads, so a kind's name and schema are for good.
var decoders = map[schemas.Kind]func(payload []byte) (optim.Change, error){
	schemas.KindMatrixUpdate: matrixUpdate,
}

// Decode returns the change that a payload of the given kind describes.
func Decode(kind schemas.Kind, payload []byte) (optim.Change, error) {
	decode, ok := decoders[kind]
	if !ok {
		var known []string
		for _, k := range slices.Sorted(maps.Keys(decoders)) {
			known = append(known, string(k))
		}
		return nil, spell.Unknown("type of change", string(kind), known)
	}
	return decode(payload)
}

func matrixUpdate(payload []byte) (optim.Change, error) {
	var u schemas.MatrixUpdate
	err := u.UnmarshalAvro(payload)
	return route.Update{Matrix: u.MatrixIdentifier, From: int(u.X), To: int(u.Y), Cost: u.Value}, err
}
