// Package record owns a rank's clock: for -stats and -trace, it charges time and
// messages to the user's lines, and keeps the rank's log of events.
//
// A rank that records nothing has a nil Recorder. The methods that say so may
// be called on it, and then only compare it with nil.
package record

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/commopt/commopt/internal/job/control"
	"github.com/commopt/commopt/internal/job/control/profile"
	"github.com/commopt/commopt/internal/job/control/trace"
	"github.com/commopt/commopt/internal/job/control/traffic"
)

// A Recorder is safe for use from several goroutines.
type Recorder struct {
	// The wall clock, which processes share, is read once; then only the monotonic one.
	created time.Time
	offset  time.Duration
	limit   int

	// The body's own.
	current   *line // nil until a stack has been read for it
	inBlock   bool
	entered   time.Duration
	blockWait time.Duration
	work      work

	mu       sync.Mutex
	log      trace.Log
	ended    bool
	lines    lines
	channels map[trace.Envelope]trace.Channel
	arcWaits map[trace.Envelope]time.Duration

	waiters int // goroutines
	since   time.Duration
	waited  time.Duration // with at least one waiter
}

// New returns the recorder that an order asks for.
func New(order control.Recording) *Recorder {
	now := time.Now()
	return &Recorder{
		created: now, offset: now.Round(0).Sub(order.Epoch), limit: order.Events,
		channels: make(map[trace.Envelope]trace.Channel), arcWaits: make(map[trace.Envelope]time.Duration),
	}
}

func (r *Recorder) now() time.Duration { return r.offset + time.Since(r.created) }

// Begin notes that the body starts. r may be nil.
func (r *Recorder) Begin() {
	if r != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.log.Start = r.now()
	}
}

// End notes that the body has returned, unless that is known. r may be nil.
func (r *Recorder) End() {
	if r == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.ended {
		r.ended, r.log.End = true, r.now()
		if r.waiters > 0 {
			r.waited += r.log.End - r.since
		}
	}
}

// Step notes that par may have been called from another line. r may be nil.
func (r *Recorder) Step() {
	if r != nil && !r.inBlock {
		r.current = nil
	}
}

// Enter notes that a block starts. If Enter comes again before Leave, the first is forgotten. r may be nil.
func (r *Recorder) Enter() {
	if r != nil {
		r.enter()
	}
}

func (r *Recorder) enter() { r.Resume(Block{r.caller()}) }

// Leave notes that the block has ended. r may be nil.
func (r *Recorder) Leave(kind trace.Kind) {
	if r != nil {
		r.leave(kind)
	}
}

func (r *Recorder) leave(kind trace.Kind) {
	now, l := r.now(), r.current
	r.inBlock, r.current = false, nil
	if l == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	l.Compute[0] += now - r.entered - r.blockWait
	l.Runtime[0] += r.work.spent
	l.Rebuilt += r.work.rebuilt
	l.Logged += r.work.logged
	switch kind {
	case trace.Compiled:
		l.Compiled++
	case trace.Batched:
		l.Batched++
	}
	r.add(trace.Event{Kind: kind, Start: r.entered, End: now, Place: l.index})
}

// parLine returns the line for which par's engine works, or nil. Only the body may call it.
func (r *Recorder) parLine() *line {
	if r.current == nil && !r.inBlock {
		r.current = r.caller()
	}
	return r.current
}

// Charge counts a message of par's for the body's present line.
func (r *Recorder) Charge(bytes int64) { r.charge(r.parLine(), bytes) }

// ChargeCaller counts a message for the line that the calling goroutine came from.
func (r *Recorder) ChargeCaller(bytes int64) { r.charge(r.caller(), bytes) }

func (r *Recorder) charge(l *line, bytes int64) {
	if l != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		l.Messages++
		l.Bytes += bytes
	}
}

// Message logs that a message was sent to a peer, or has arrived from one.
func (r *Recorder) Message(kind trace.Kind, peer int, e trace.Envelope, bytes int64) {
	if r.limit > 0 {
		r.mu.Lock()
		defer r.mu.Unlock()
		now := r.now()
		r.add(trace.Event{Kind: kind, Start: now, End: now, Peer: peer, Envelope: e, Bytes: bytes})
	}
}

// Name says what the messages with an envelope are.
func (r *Recorder) Name(c trace.Channel) {
	r.mu.Lock()
	defer r.mu.Unlock()
	// A program may make communicators for ever, but has few arcs.
	if c.Package != "" || r.log.Kept < r.limit {
		r.channels[c.Envelope] = c
	}
}

func (r *Recorder) add(e trace.Event) {
	if r.limit > 0 {
		r.log.Add(e, r.limit)
	}
}

// Results returns what has been recorded, with a description of the binary if asked.
func (r *Recorder) Results(withBuild bool) (*profile.Rank, *trace.Log) {
	r.mu.Lock()
	defer r.mu.Unlock()
	rank, log := &profile.Rank{Time: profile.Time{Total: r.log.End - r.log.Start, Wait: r.waited}}, r.log
	if withBuild {
		rank.Build = profile.ThisBuild()
	}
	for _, l := range r.lines.all {
		copied := l.Line
		copied.Compute, copied.Wait, copied.Causes = slices.Clone(l.Compute), slices.Clone(l.Wait), maps.Clone(l.Causes)
		copied.Runtime = slices.Clone(l.Runtime)
		rank.Lines, log.Places = append(rank.Lines, copied), append(log.Places, l.Place)
	}
	for e, wait := range r.arcWaits {
		rank.Arcs = append(rank.Arcs, profile.ArcWaits{ArcTraffic: traffic.ArcTraffic{Package: r.channels[e].Package, Tag: e.Tag}, Wait: wait})
	}
	if r.limit == 0 {
		return rank, new(trace.Log)
	}
	log.Channels = slices.Collect(maps.Values(r.channels))
	return rank, &log
}
