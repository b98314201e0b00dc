package transforms

import (
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/driftfront/driftfront/internal/control"
	"github.com/driftfront/driftfront/internal/resume"
	"github.com/driftfront/driftfront/internal/settings"
	"github.com/driftfront/driftfront/internal/store"
	"github.com/driftfront/driftfront/transforms/internal/shard"
	"github.com/driftfront/driftfront/transforms/internal/snapshot"
)

const (
	// forwardIdentity marks a snapshot that holds places and no problem.
	forwardIdentity = "forward"
	// savePlaceEvery bounds what a killed job writes again.
	savePlaceEvery = time.Second
)

// openPlaces claims a forwarded source's snapshots, and returns where it left off.
func openPlaces(job *control.Job, location []byte, source string) (map[int]resume.Position, error) {
	places := map[int]resume.Position{}
	at, err := settings.Unpack[store.Location](location)
	if err != nil {
		return nil, err
	}
	saved, err := latestSnapshot(job, at, 0, func(format string, args ...any) { job.Warnf(source, format, args...) })
	if err != nil || saved == nil {
		return places, err
	}
	if saved.Identity != forwardIdentity {
		return nil, errors.New("the snapshot is that of an Optimize transform: name another location")
	}
	for _, place := range saved.Places {
		if place.Source == source {
			places[place.Partition] = place.Position
		}
	}
	return places, nil
}

// placeSaver saves a forwarded source's latest place, at a bounded rate.
type placeSaver struct {
	mu            sync.Mutex
	unsaved       *shard.State
	timer         *time.Timer
	job           *control.Job
	stored        snapshot.Shard
	epoch, number int64
}

// offer saves the places soon or, if they are the last, before it returns.
func (p *placeSaver) offer(job *control.Job, location []byte, source string, places map[int]resume.Position, last bool) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.job == nil {
		at, err := settings.Unpack[store.Location](location)
		if err == nil {
			p.stored, err = snapshotsOf(job, at, 0)
		}
		if err != nil {
			return err
		}
		p.job = job
		job.Own(p)
	}
	p.unsaved = &shard.State{Identity: forwardIdentity}
	for partition, position := range places {
		p.unsaved.Places = append(p.unsaved.Places, shard.Place{Source: source, Partition: partition, Position: position})
	}
	if last {
		return p.save()
	}
	if p.timer == nil {
		p.timer = time.AfterFunc(savePlaceEvery, func() {
			p.mu.Lock()
			defer p.mu.Unlock()
			p.timer = nil
			_ = job.Fail(p.save()) // it returns its argument
		})
	}
	return nil
}

func (p *placeSaver) save() error {
	if p.unsaved == nil {
		return nil
	}
	ctx := p.job.Aborted()
	data, err := p.unsaved.Encode()
	if err == nil && p.epoch == 0 {
		p.epoch, err = p.stored.NextEpoch(ctx)
	}
	var name string
	if p.unsaved, p.number = nil, p.number+1; err == nil {
		name, err = p.stored.Stage(ctx, p.epoch, p.number, data)
	}
	if err == nil {
		err = p.stored.Commit(ctx, name)
	}
	if err != nil {
		return fmt.Errorf("saving a snapshot: %w", err)
	}
	return nil
}

// Close keeps the timer from writing once the claim is gone.
func (p *placeSaver) Close() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.unsaved = nil
	return nil
}
