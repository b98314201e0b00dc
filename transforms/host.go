package transforms

import (
	"cmp"
	"sync"
	"time"

	"github.com/driftfront/driftfront/internal/control"
	"github.com/driftfront/driftfront/internal/meter"
	"github.com/driftfront/driftfront/internal/settings"
	"github.com/driftfront/driftfront/internal/sink"
	"github.com/driftfront/driftfront/optim"
	"github.com/driftfront/driftfront/schemas"
	"github.com/driftfront/driftfront/transforms/internal/shard"
	"github.com/driftfront/driftfront/transforms/internal/snapshot"
)

const (
	// turnLimit ends a replay's bundle, since results leave only with its end.
	turnLimit = 100 * time.Millisecond
	// maxLag is how many messages of a stream may wait for a sink.
	maxLag = 32
	// Saving a shard may take a twentieth of the time.
	savingShare = 20
)

// host is a shard on a worker, with what the shard needs from the job.
type host struct {
	mu    sync.Mutex
	job   *control.Job
	cfg   OptimizeConfig
	index int
	shard *shard.Shard
	mark  mark
	out   outputs
	meter *meter.Stage
	// pace is nil unless the shard can ask for ticks.
	pace       *control.Pace
	leastDelay time.Duration

	baseBytes, logBytes int
	worked, rebaseCost  time.Duration

	stored        snapshot.Shard // if cfg has a location
	commits       bool
	snapshots     int64
	staged        string // the last snapshot's name
	savedRevision int64
	nextSnapshot  time.Time
}

// start builds the shard from Beam's state or, without a base, from its snapshot.
func (h *host) start(job *control.Job, fn *optimizeFn, index int, lastEpoch int64, base []byte, log [][]byte) (err error) {
	if h.job == nil {
		h.job, h.index, h.commits = job, index, fn.Commits
		h.meter = meter.Of(job).Stage(fn.Name, index)
		job.Own(h)
	}
	if err := h.closeShard(); err != nil {
		return err
	}
	if h.cfg, err = settings.Unpack[OptimizeConfig](fn.Config); err != nil {
		return err
	}
	if fn.Ticks && job.Local {
		h.pace = job.Pace(fn.Name, h.cfg.Shards)
		h.pace.Restart(index)
	}
	if h.cfg.Snapshot != "" {
		if h.stored, err = snapshotsOf(job, h.cfg.location(), index); err != nil {
			return err
		}
	}
	saved, err := shard.Load(base)
	if saved == nil {
		saved, err = latestSnapshot(job, h.cfg.location(), index, func(string, ...any) {}) // the launcher has warned
	}
	if err != nil {
		return err
	}
	if h.mark.Epoch, err = h.nextEpoch(max(lastEpoch, h.mark.Epoch)); err != nil {
		return err
	}
	if h.shard, err = shard.New(h.cfg.shard(index, fn.Inputs), h, h.mark.Epoch, saved); err != nil {
		return err
	}
	h.savedRevision, h.staged = 0, ""
	job.Ending().Expect(consumer{fn.Name, index})
	for key, p := range cmp.Or(saved, &shard.State{}).Problems {
		h.meter.Restored(key, p.Counters.Applied)
	}
	for _, element := range log {
		b, err := schemas.DecodeBatch(element)
		if err != nil {
			return err
		}
		h.shard.Receive(b)
	}
	return nil
}

// nextEpoch must not come from Beam's state alone, which rolls back. Without a
// store to count in, the clock serves; a replay that does not resume is epoch 1,
// so that it repeats.
func (h *host) nextEpoch(last int64) (int64, error) {
	switch {
	case h.cfg.Snapshot != "":
		return h.stored.NextEpoch(h.job.Aborted())
	case last == 0 && h.cfg.Mode == Replay:
		return 1, nil
	default:
		return max(last+1, time.Now().Unix()), nil
	}
}

// takeTick reports whether a tick is fresh. Unpaced ticks queue up behind a
// slice; their least delay so far stands for the offset between the clocks.
func (h *host) takeTick(made time.Time) bool {
	if h.pace != nil {
		h.pace.Received(h.index)
		return true
	}
	delay := time.Since(made)
	if h.leastDelay == 0 || delay < h.leastDelay {
		h.leastDelay = delay
	}
	return delay-h.leastDelay < 2*tickPeriod
}

// take gives the shard a tick or a batch, and a turn.
func (h *host) take(element []byte) error {
	made, tick := tickTime(element)
	if tick && !h.takeTick(made) || h.shard.Done() {
		return nil
	}
	if !tick {
		b, err := schemas.DecodeBatch(element)
		if err != nil {
			return err
		}
		h.meter.Received(b)
		h.shard.Receive(b)
	}
	turn := shard.Turn{Tick: tick}
	if h.pace != nil {
		// The next tick travels while this turn runs.
		h.pace.Want(h.index, h.shard.Wake())
		if turn.Limit = turnLimit; !tick {
			turn.Limit = time.Millisecond
		}
	}
	start := time.Now()
	if err := h.shard.Work(turn); err != nil {
		return err
	}
	if h.worked += time.Since(start); h.shard.Done() {
		h.meter.Ready() // a round with nothing new publishes nothing
	}
	if err := h.snapshot(); err != nil || h.pace == nil {
		return err
	}
	wake := h.shard.Wake()
	if h.unsaved() && (wake.IsZero() || h.nextSnapshot.Before(wake)) {
		wake = h.nextSnapshot
	}
	if h.pace.Want(h.index, wake); h.shard.Done() {
		h.pace.Done(h.index)
		h.job.Ending().Finish(consumer{h.cfg.Name, h.index}, h.settled())
	}
	return nil
}

func (h *host) unsaved() bool { return h.cfg.Snapshot != "" && h.shard.Revision() != h.savedRevision }

// snapshot saves the shard if that is due.
func (h *host) snapshot() error {
	start := time.Now()
	if !h.unsaved() || start.Before(h.nextSnapshot) && !h.shard.Done() {
		return nil
	}
	state, err := h.shard.Save(shard.SaveOptions{Algorithm: true})
	if err != nil {
		return err
	}
	h.snapshots++
	name, err := h.stored.Stage(h.job.Aborted(), h.mark.Epoch, h.snapshots, state)
	if err != nil {
		return err
	}
	h.savedRevision, h.nextSnapshot = h.shard.Revision(), start.Add(max(h.cfg.SnapshotEvery, savingShare*time.Since(start)))
	if !h.commits {
		return h.stored.Commit(h.job.Aborted(), name)
	}
	h.staged = name
	h.out.checkpoint(checkpoint{Shard: h.index, Name: name, Epoch: h.mark.Epoch, Needs: h.sequences()})
	return nil
}

// sequences returns the last sequence of each of the shard's streams.
func (h *host) sequences() map[string]int64 {
	results, rejections := h.shard.Sequences()
	streams := map[string]int64{sink.RejectionStream(h.index): rejections}
	for key, sequence := range results {
		streams[sink.ResultStream(key)] = sequence
	}
	return streams
}

// settled returns a check that all the shard has emitted so far is written and committed.
func (h *host) settled() func() bool {
	outlet, streams, epoch := h.job.Outlet(h.cfg.Name), h.sequences(), h.mark.Epoch
	stored, staged := h.stored, h.staged
	return func() bool {
		for stream, sequence := range streams {
			if outlet.Lag(stream, epoch, sequence) > 0 {
				return false
			}
		}
		return staged == "" || stored.Committed(h.job.Aborted(), staged)
	}
}

func (h *host) closeShard() error {
	if h.shard == nil {
		return nil
	}
	defer func() { h.shard = nil }()
	return h.shard.Close()
}

// Close leaves a shard alone that is still at work: the job has failed then.
func (h *host) Close() error {
	if !h.mu.TryLock() {
		return nil
	}
	defer h.mu.Unlock()
	return h.closeShard()
}

func (h *host) Now() time.Time { return time.Now() }

func (h *host) Stopping() bool { return h.job.Stopping().Err() != nil }

func (h *host) Publish(r schemas.Result, p optim.Problem) {
	if h.job.Observer != nil {
		h.job.Observer.Published(h.cfg.Name, r, p)
	}
	h.meter.Published(r)
	h.out.result(r)
}

func (h *host) Reject(r schemas.Rejections) {
	if h.job.Observer != nil {
		h.job.Observer.Rejected(r.Records)
	}
	h.meter.Rejected(len(r.Records))
	h.out.rejections(r)
}

func (h *host) ResultsBehind(key string, sequence int64) bool {
	return h.behind(sink.ResultStream(key), sequence)
}

func (h *host) RejectionsBehind(sequence int64) bool {
	return h.behind(sink.RejectionStream(h.index), sequence)
}

// behind is never true without paced ticks: nothing would wake the shard again.
func (h *host) behind(stream string, sequence int64) bool {
	return h.pace != nil && h.job.Outlet(h.cfg.Name).Lag(stream, h.mark.Epoch, sequence) >= maxLag
}

func (h *host) Consumed(source string, partition int, offset int64) {
	h.meter.Consumed(source, partition, offset)
	h.job.Feed(source).Consumed(consumer{h.cfg.Name, h.index}, partition, offset)
}

func (h *host) Warnf(format string, args ...any) { h.job.Warnf(h.cfg.Name, format, args...) }
