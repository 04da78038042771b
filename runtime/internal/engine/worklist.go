package engine

import (
	"weak"

	"github.com/commopt/commopt/runtime/internal/layout"
)

// A Worklist runs threads that can stop and resume, because the compiled code
// keeps their state: at a read whose element is not at hand, and at a Sync.
type Worklist struct {
	x       *Exec
	current []layout.Run
	missing []layout.Run
	synced  []layout.Run
	phased  bool // a phase has begun
	rounded bool // the phase's first round has begun
}

// Worklist returns one that holds all of this rank's threads.
func (x *Exec) Worklist() *Worklist {
	l := x.worklist.Value()
	if l == nil {
		l = new(Worklist)
		x.worklist = weak.Make(l)
	}
	*l = Worklist{x: x, current: append(l.current[:0], x.Runs()...), missing: l.missing[:0], synced: l.synced[:0]}
	return l
}

// Phase ends the previous phase, and reports whether any rank has threads for another.
func (l *Worklist) Phase() bool {
	if !l.phased {
		l.phased = true
		return true
	}
	l.current, l.synced, l.rounded = l.synced, l.current[:0], false
	return l.x.endPhase(len(l.current) > 0)
}

// Round fetches what the previous round missed, and reports whether any thread can go on.
func (l *Worklist) Round() bool {
	l.x.Open()
	if l.rounded {
		l.x.Thread.ID = unknownThread
		l.x.world.misses.fetch()
		l.current, l.missing = l.missing, l.current[:0]
	}
	l.rounded = true
	return len(l.current) > 0
}

// Runs returns the round's threads.
func (l *Worklist) Runs() []layout.Run { return l.current }

// Suspend puts a run's k-th thread in the next round.
func (l *Worklist) Suspend(r *layout.Run, k int) { l.missing = layout.AppendThread(l.missing, r, k) }

// Sync puts a run's k-th thread in the next phase.
func (l *Worklist) Sync(r *layout.Run, k int) { l.synced = layout.AppendThread(l.synced, r, k) }

// AtHand reports whether Get can return an element now. If not, the next round fetches it.
func (s *Share) AtHand(l *Worklist, tag, i, j, k int) bool {
	position := s.Position(i, j, k)
	if s.Holds(position) || s.cache.values.Get(position) != nil {
		return true
	}
	s.miss(s.world.arcIn(l.x.space, tag), position)
	return false
}
