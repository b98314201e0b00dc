package kafkaio

import (
	"time"

	"github.com/driftfront/driftfront/internal/record"
	"github.com/driftfront/driftfront/schemas"
)

// recordMessage returns the message of a general record. Without a key all of them
// share a partition, so that their order is kept.
func (w *topicWriter) recordMessage(r schemas.Record) (m outgoing, err error) {
	millis, object, err := record.Unpack(r.Payload)
	if err != nil {
		return m, err
	}
	if m.value = object; millis > 0 && w.Timestamps != "now" {
		m.time = time.UnixMilli(millis)
	}
	if w.Key == "" {
		return m, nil
	}
	key, err := record.Scan(object, w.Key)
	if key == nil && err == nil {
		w.env.Warnf("a record lacks the field %s, and is sent without a key", w.Key)
	} else if string(key) != "null" {
		m.key = record.Text(key)
	}
	return m, err
}
