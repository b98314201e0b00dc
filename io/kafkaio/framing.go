package kafkaio

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/driftfront/driftfront/internal/settings"
)

// Confluent's serializers put a zero byte and the schema's ID, as a big-endian
// 32-bit number, before each datum.
const (
	confluent  = "confluent"
	frameBytes = 5
)

var errFramed = errors.New("the message seems to have the framing of Confluent's schema registry: set framing to confluent")

func isFramed(value []byte) bool { return len(value) >= frameBytes && value[0] == 0 }

// frame returns what goes before a datum.
func (c WriteConfig) frame() []byte {
	if c.Framing != confluent {
		return nil
	}
	return binary.BigEndian.AppendUint32([]byte{0}, uint32(c.SchemaID))
}

// unframe returns the datum in a message's value.
func (c ReadConfig) unframe(value []byte) ([]byte, error) {
	switch {
	case c.Framing != confluent:
		return value, nil
	case !isFramed(value):
		return nil, errors.New("the message lacks the framing of Confluent's schema registry: a zero byte and a schema ID")
	}
	if id := binary.BigEndian.Uint32(value[1:]); c.SchemaID != 0 && id != uint32(c.SchemaID) {
		return nil, fmt.Errorf("the message has the schema ID %d, and schema_id is %d", id, c.SchemaID)
	}
	return value[frameBytes:], nil
}

func checkSchemaID(framing string, id int) error {
	if framing != confluent && id != 0 {
		return settings.Errorf("schema_id", "only the framing confluent has one")
	}
	return nil
}
