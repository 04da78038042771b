package rt

import (
	"weak"

	"github.com/commopt/commopt/runtime/internal/engine"
	"github.com/commopt/commopt/runtime/internal/layout"
)

// A Worklist runs threads that stop and resume, because the compiled code keeps their state:
// at a read whose element is not at hand, and at a Sync that not all threads reach together.
type Worklist struct {
	x       *engine.Exec
	current []layout.Run
	missing []layout.Run
	synced  []layout.Run
	phased  bool // a phase has begun
	rounded bool // the phase's first round has begun
}

// Worklist returns one that holds all of this rank's threads.
func (x *Exec) Worklist() *Worklist {
	last, _ := x.engine.Worklist.(weak.Pointer[Worklist])
	l := last.Value()
	if l == nil {
		l = new(Worklist)
		x.engine.Worklist = weak.Make(l)
	}
	*l = Worklist{x: &x.engine, current: append(l.current[:0], x.engine.Runs()...), missing: l.missing[:0], synced: l.synced[:0]}
	return l
}

// Phase ends the previous phase, and reports whether any rank has threads for another.
func (l *Worklist) Phase() bool {
	if !l.phased {
		l.phased = true
		return true
	}
	l.current, l.synced, l.rounded = l.synced, l.current[:0], false
	return l.x.EndPhase(len(l.current) > 0)
}

// Round fetches what the previous round missed, and reports whether any thread can go on.
func (l *Worklist) Round() bool {
	if l.x.Open(); l.rounded {
		l.x.Fetch()
		l.current, l.missing = l.missing, l.current[:0]
	}
	l.rounded = true
	return len(l.current) > 0
}

// Runs returns the round's threads.
func (l *Worklist) Runs() []Run { return asRuns(l.current) }

// Suspend puts r's k-th thread in the next round.
func (l *Worklist) Suspend(r *Run, k int) { l.missing = layout.AppendThread(l.missing, &r.run, k) }

// Sync puts r's k-th thread in the next phase.
func (l *Worklist) Sync(r *Run, k int) { l.synced = layout.AppendThread(l.synced, &r.run, k) }

// AtHand reports whether a's own Get or Row can return an element now. If not, the next round fetches it.
func AtHand[V any](l *Worklist, tag int, a Data[V], index ...int) bool {
	i, j, k := axes(index)
	return shareOf(a).AtHand(l.x, tag, i, j, k)
}
