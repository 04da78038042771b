package record

import (
	"slices"
	"time"

	"github.com/commopt/commopt/internal/job/control/profile"
	"github.com/commopt/commopt/internal/job/control/trace"
)

// A Reason says what a goroutine waits for.
type Reason struct {
	Cause profile.Cause
	Peer  int            // negative if there is none
	Arc   trace.Envelope // zero if there is none
}

// A Wait is one that has begun.
type Wait struct {
	Reason
	line  *line // nil if it is not recorded
	start time.Duration
	inPar bool
}

// BeginWait notes that the body waits in par's engine.
func (r *Recorder) BeginWait(reason Reason) Wait {
	return r.begin(Wait{Reason: reason, start: r.now(), line: r.parLine(), inPar: true})
}

// BeginCallerWait notes that some goroutine waits in a call of comm. One that
// the runtime started keeps none of the user's waiting, and is left out.
func (r *Recorder) BeginCallerWait(reason Reason) Wait {
	return r.begin(Wait{Reason: reason, start: r.now(), line: r.caller()})
}

func (r *Recorder) begin(w Wait) Wait {
	r.mu.Lock()
	defer r.mu.Unlock()
	if w.line == nil || r.ended {
		return Wait{}
	}
	if r.waiters++; r.waiters == 1 {
		r.since = max(r.since, w.start)
	}
	return w
}

// EndWait notes that a wait is over.
func (r *Recorder) EndWait(w Wait) {
	if w.line == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ended {
		return
	}
	now := r.now()
	if r.waiters--; r.waiters == 0 {
		r.waited, r.since = r.waited+now-r.since, now
	}
	length := now - w.start
	w.line.Wait[0] += length
	w.line.Causes[w.Cause] += length
	if w.inPar {
		r.blockWait += length
	}
	if w.Arc != (trace.Envelope{}) {
		r.arcWaits[w.Arc] += length
	}
	cause := slices.Index(r.log.Causes, w.Cause)
	if cause < 0 {
		cause, r.log.Causes = len(r.log.Causes), append(r.log.Causes, w.Cause)
	}
	r.add(trace.Event{Kind: trace.Wait, Start: w.start, End: now, Place: w.line.index, Cause: cause, Peer: w.Peer, Envelope: w.Arc})
}
