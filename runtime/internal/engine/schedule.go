package engine

import (
	"weak"

	"github.com/commopt/commopt/runtime/internal/digest"
	"github.com/commopt/commopt/runtime/internal/exchange"
	"github.com/commopt/commopt/runtime/internal/protocol"
	"github.com/commopt/commopt/runtime/internal/schedule"
)

// A Key digests what some indices depend on.
type Key struct {
	Identity digest.Digest // numbers, and which arrays
	State    digest.Digest // the versions of those arrays

	newest, largest *Share // of those arrays; a Lists counts as larger than any array
}

// With returns the key of two things together.
func (k Key) With(other Key) Key {
	if k.newest == nil || other.newest != nil && other.newest.seq > k.newest.seq {
		k.newest = other.newest
	}
	if k.largest == nil || other.largest != nil && k.largest.Type.Row == nil && (other.largest.Type.Row != nil || other.largest.bytes() > k.largest.bytes()) {
		k.largest = other.largest
	}
	return Key{k.Identity.With(uint64(other.Identity)), k.State.With(uint64(other.State)), k.newest, k.largest}
}

// Key returns the key of s's present contents.
func (s *Share) Key() Key { return Key{s.Identity(), digest.Digest(s.state.Version()), s, s} }

func (s *Share) bytes() int {
	if s == nil {
		return 0
	}
	return s.Bytes()
}

// A schedule is a gather whose owners have kept the requests, so that it can be
// repeated as a closed transfer. A scheduleRef is the part of it that the World keeps.
type scheduleRef struct {
	state    weak.Pointer[scheduleState]
	used     uint64        // the step
	versions digest.Digest // of the arrays in its key
	arc      *exchange.Arc
	serial   uint64
	lists    protocol.Lease // the owners have all the requests once this is settled
	closed   bool
}

// A shelf has the schedules of one arc, on one layout.
type shelf = schedule.Shelf[*scheduleRef]

// Schedule is Gather for indices that depend only on key, which changes on all ranks alike.
func (s *Share) Schedule(x *Exec, tag, reads int, key Key, ways schedule.Ways, inspector func([]schedule.Wants)) (*Copy, schedule.Gathered) {
	defer s.world.Recorder.Work().End()
	w, a := x.world, x.world.ArcIn(x.space, tag)
	method := s.method(a, ways)
	place := x.print.With(uint64(s.space.print)).With(uint64(a.Context)).Ints(tag, s.Type.QuickSize())
	key = x.withThreads(key)
	key.State = key.State.With(digest.Bits(method.Shared)) // the slots of one way are no use to the other
	known := w.schedules.Get(place, func() *shelf { return new(shelf) })
	p, found := known.Take(key.Identity)

	var state *scheduleState
	var c *Copy
	if found && p.versions == key.State {
		w.step("the indices used by the block", s.Identity().With(p.serial))
		state = s.stateOf(p, key)
	}
	if state != nil {
		if c = s.keptCopy(&state.route); c == nil {
			w.close(p)
			c = s.push(a, &state.route)
		}
		if in := state.Due(); in != nil {
			x.inspect(in, s.Layout, reads, inspector)
			in.Number(s.Layout, s.Type.QuickSize())
		}
		state.Reuse(&c.Table)
	} else {
		w.step("the indices used by the block", s.Identity())
		if !found {
			p, found = known.MakeRoom(key.Identity, func() bool {
				return !w.onAnyRank(2*bytesOn(known) > schedule.Allowance(s.bytes(), key.largest.bytes()))
			})
		}
		if found {
			if old := w.retire(p); old != nil {
				old.Release()
				old.route.Release()
				old.route.Dropped = true
			}
		}
		w.lastKeep++
		p = &scheduleRef{versions: key.State, arc: a, serial: w.lastKeep}
		state = s.newSchedule(p, key)
		state.Method = method
		c = s.inspectAndRequest(x, a, &state.Inspection, &state.route, p.serial, reads, inspector)
		c.schedule = p
		s.keep(c)
	}
	known.Put(key.Identity, p)
	p.used = w.Now().Seq
	x.noteFailure(&state.Inspection)
	return c, state.Gathered(&c.Table)
}

// close completes p's route with the requests that this rank has answered.
func (w *World) close(p *scheduleRef) {
	w.inFlight.Free(p.arc, (*Copy).Wait)
	if p.closed {
		return
	}
	w.Settle(&p.lists)
	w.registry.closeSchedule(p)
	p.closed = true
	if state := p.state.Value(); state != nil {
		state.route.Sends, state.asked = state.asked, nil
		state.route.NotePeers()
	}
}

// retire returns p's state, if it still has one, which nothing keeps any more.
func (w *World) retire(p *scheduleRef) *scheduleState {
	w.Node().CountRebuilt()
	w.close(p)
	state := p.state.Value()
	if state != nil {
		delete(state.set, p.serial)
	}
	return state
}

func (w *World) dropSchedules(known *shelf) {
	for _, p := range known.Schedules {
		w.retire(p)
	}
}

func bytesOn(known *shelf) (n int64) {
	for _, p := range known.Schedules {
		if state := p.state.Value(); state != nil {
			n += state.Bytes(state.route.Size)
		}
	}
	return n
}

// A scheduleState is the large part of a schedule. It takes all ranks to make one.
type scheduleState struct {
	schedule.Inspection
	route schedule.Route
	asked []schedule.Send // by other ranks, until the schedule is closed; under the registry's lock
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
	w.registry.openSchedule(p, state)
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
	if w.Size() == 1 {
		return holds
	}
	return w.PassFence(protocol.Verdict{Alive: holds}).Alive
}
