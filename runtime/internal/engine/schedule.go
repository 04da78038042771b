package engine

import (
	"slices"
	"weak"

	"github.com/commopt/commopt/runtime/internal/digest"
	"github.com/commopt/commopt/runtime/internal/protocol"
	"github.com/commopt/commopt/runtime/internal/schedule"
)

// A Key digests what some indices depend on.
type Key struct {
	Identity digest.Digest // numbers, and which arrays
	State    digest.Digest // the versions of those arrays

	newest *Share // of those arrays
}

// With returns the key of two things together.
func (k Key) With(other Key) Key {
	if k.newest == nil || other.newest != nil && other.newest.seq > k.newest.seq {
		k.newest = other.newest
	}
	return Key{k.Identity.With(uint64(other.Identity)), k.State.With(uint64(other.State)), k.newest}
}

// Key returns the key of s's present contents.
func (s *Share) Key() Key { return Key{s.print(), digest.Digest(s.state.Version()), s} }

// A schedule is a gather whose owners have kept the requests, so that it can be
// repeated as a closed transfer. A scheduleRef is the part of it that the World keeps.
type scheduleRef struct {
	state  weak.Pointer[scheduleState]
	used   uint64 // the step
	key    Key    // without its array
	arc    *arc
	serial uint64
	lists  protocol.Lease // the owners have all the requests once this is settled
	closed bool
}

// schedulesPerArc is how many sets of indices an arc may take turns with, on one layout.
const schedulesPerArc = 4

// Schedule is Gather for indices that depend only on key, which changes on all ranks alike.
func (s *Share) Schedule(x *Exec, tag, reads int, key Key, inspector func([]schedule.Wants)) (*Copy, schedule.Gathered) {
	defer s.world.recorder.Work().End()
	w, a := x.world, x.world.arcIn(x.space, tag)
	place := x.print.With(uint64(s.space.print)).With(uint64(a.context)).Ints(tag, s.Type.QuickSize())
	key = x.withThreads(key)
	known := w.schedules.Get(place, func() *[]*scheduleRef { return new([]*scheduleRef) })
	k := slices.IndexFunc(*known, func(p *scheduleRef) bool { return p.key.Identity == key.Identity })

	var p *scheduleRef
	var state *scheduleState
	var c *Copy
	if k >= 0 && (*known)[k].key.State == key.State {
		p = (*known)[k]
		w.step("the indices used by the block", s.print().With(p.serial))
		state = s.stateOf(p, key)
	}
	if state != nil {
		if c = s.keptCopy(&state.route); c == nil {
			w.close(p)
			c = s.push(a, &state.route)
		}
	} else {
		w.step("the indices used by the block", s.print())
		if k < 0 && len(*known) == schedulesPerArc {
			k = 0
		}
		if k >= 0 {
			if old := w.retire((*known)[k]); old != nil {
				old.Release()
				old.route.Release()
				old.route.Dropped = true
			}
		}
		w.lastKeep++
		p = &scheduleRef{key: Key{Identity: key.Identity, State: key.State}, arc: a, serial: w.lastKeep}
		state = s.newSchedule(p, key)
		c = s.inspectAndRequest(x, a, &state.Inspection, &state.route, p.serial, reads, inspector)
		c.schedule = p
		s.keep(c)
	}
	if k >= 0 {
		*known = slices.Delete(*known, k, k+1)
	}
	*known, p.used = append(*known, p), w.now().Seq
	x.noteFailure(&state.Inspection)
	return c, state.Gathered(&c.Table)
}

// close completes p's route with the requests that this rank has answered.
func (w *World) close(p *scheduleRef) {
	w.inFlight.Free(p.arc, (*Copy).Wait)
	if p.closed {
		return
	}
	w.settle(&p.lists)
	w.monitor.closeSchedule(p)
	p.closed = true
	if state := p.state.Value(); state != nil {
		state.route.Sends, state.asked = state.asked, nil
		state.route.NotePeers()
	}
}

// retire returns p's state, if it still has one, which nothing keeps any more.
func (w *World) retire(p *scheduleRef) *scheduleState {
	w.countRebuilt()
	w.close(p)
	state := p.state.Value()
	if state != nil {
		delete(state.set, p.serial)
	}
	return state
}

func (w *World) dropSchedules(known *[]*scheduleRef) {
	for _, p := range *known {
		w.retire(p)
	}
}

// A scheduleState is the large part of a schedule. It takes all ranks to make one.
type scheduleState struct {
	schedule.Inspection
	route schedule.Route
	asked []schedule.Send // by other ranks, until the schedule is closed; under the monitor's lock
	set   scheduleSet
}

// A scheduleSet holds schedules, by their serial numbers.
type scheduleSet map[uint64]*scheduleState

// newSchedule gives p a state that lasts as long as the newest array in its key, without
// which nobody can ask for it again, or else as long as the layout of s.
func (s *Share) newSchedule(p *scheduleRef, key Key) *scheduleState {
	w, k := s.world, &s.space.plans().schedules
	if key.newest != nil {
		k = &key.newest.schedules
	}
	if *k == nil {
		*k = make(scheduleSet)
	}
	state := &scheduleState{set: *k}
	state.set[p.serial], p.state = state, weak.Make(state)
	w.monitor.openSchedule(p, state)
	return state
}

// stateOf returns p's, or nil on all ranks if one has lost it. That can be only
// if s is newer than p's last use, so that the layout may have had no array for a time.
func (s *Share) stateOf(p *scheduleRef, key Key) *scheduleState {
	state := p.state.Value()
	if key.newest == nil && s.seq > p.used && s.world.onAnyRank(state == nil) {
		return nil
	}
	return state
}

func (w *World) onAnyRank(holds bool) bool {
	if w.size == 1 {
		return holds
	}
	return w.passFence(protocol.Verdict{Alive: holds}).Alive
}
