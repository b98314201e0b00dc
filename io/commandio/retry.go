package commandio

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/driftfront/driftfront/internal/moves"
)

// owed is a move whose command has failed.
type owed struct {
	key string
	moves.Move
	err error
}

// supersede joins a move with the task's owed one, since the task never got there.
// It reports whether anything is left to do.
func (w *writer) supersede(key string, move moves.Move) (moves.Move, bool) {
	i := slices.IndexFunc(w.owed, func(o owed) bool { return o.key == key && o.Task == move.Task })
	if i < 0 {
		return move, true
	}
	if move.From = w.owed[i].From; move.From == move.To {
		move.From = "" // its node may have been down in between
	}
	w.owed = slices.Delete(w.owed, i, i+1)
	return move, move.From != move.To
}

// retry runs beside Write, so that a failing command holds up neither plans nor snapshots.
func (w *writer) retry(ctx context.Context) {
	pauses := backoff.NewExponentialBackOff()
	for {
		select {
		case <-ctx.Done():
			return
		case <-w.failed:
		}
		for pauses.Reset(); ; {
			select {
			case <-ctx.Done():
				return
			case <-time.After(pauses.NextBackOff()):
			}
			if w.payOff(ctx) {
				break
			}
		}
	}
}

// payOff tries each owed move once, and reports whether none is left.
func (w *writer) payOff(ctx context.Context) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.owed = slices.DeleteFunc(w.owed, func(o owed) bool {
		err := w.run(ctx, o.key, o.Move)
		if err != nil && ctx.Err() == nil {
			w.env.Warnf("%v; trying again", err)
		}
		return err == nil
	})
	return len(w.owed) == 0
}

// Close names the moves that were never made.
func (w *writer) Close() error {
	w.stop()
	w.retrying.Wait()
	var errs []error
	for _, o := range w.owed {
		errs = append(errs, fmt.Errorf("a move is still not made: %w", o.err))
	}
	return errors.Join(errs...)
}
