package source

import (
	"context"
	"sync"
	"time"

	"github.com/driftfront/driftfront/schemas"
)

// Live sends input that cannot be had again, such as what a person types. It is
// safe for concurrent use.
type Live struct {
	out *Output

	mu     sync.Mutex
	offset int64
}

// Live goes on from the furthest consumer's offset.
func (o *Output) Live(ctx context.Context) (*Live, error) {
	start, _ := o.Start(0)
	return &Live{out: o, offset: start.Ahead}, o.Send(ctx, schemas.Batch{From: start.Ahead, To: start.Ahead})
}

// Send passes on records as one step. Unless they have times of their own they
// take the present, so that of several such inputs the latest wins.
func (l *Live) Send(ctx context.Context, origin string, records []schemas.Record) (err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	d := Document{Origin: origin, From: l.offset, Received: time.Now().UnixMilli()}
	d.Records, d.Timed = InTimeOrder(records)
	l.offset, err = l.out.SendDocument(ctx, d)
	return err
}
