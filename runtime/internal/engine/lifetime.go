package engine

import (
	"weak"

	"github.com/commopt/commopt/runtime/internal/digest"
	"github.com/commopt/commopt/runtime/internal/layout"
)

// What is worked out for an array can be as large as the array, and has to go when
// that does. So a World refers to it only weakly, and an array or a layout keeps it.

// plans is what has been worked out for one layout. Each rank can do that again
// by itself, so the ranks need not lose it at the same time.
type plans struct {
	routes      recent[routeKey, *route] // to arrays of the layout
	threads     recent[routeKey, []layout.Run]
	sweeps      recent[routeKey, *sweepPlan]
	itineraries keeper
}

// plans returns what all live domains and arrays with s's layout share.
func (s *indexSpace) plans() *plans {
	if s.planned == nil {
		all := &s.world.plans
		if s.planned = all.find(uint64(s.print)); s.planned == nil {
			s.planned = new(plans)
			s.planned.routes.limit, s.planned.sweeps.limit, s.planned.threads.limit = 256, 256, 64
			all.add(uint64(s.print), s.planned)
		}
	}
	return s.planned
}

// lastBlock spares a block the look-ups, if it has the threads of the one before it.
type lastBlock struct {
	box     layout.Box
	print   digest.Digest
	threads []layout.Run
}

// An itinerary is the large part of a schedule. It takes all ranks to make one.
type itinerary struct {
	inspection
	route  route
	asked  []shipment // by other ranks, until the schedule is closed; under the World's lock
	keeper keeper
}

// A keeper holds itineraries, by their serial numbers.
type keeper map[uint64]*itinerary

// newItinerary gives p one that lasts as long as the newest array in its key, without
// which nobody can ask for it again, or else as long as the layout of s.
func (s *Share) newItinerary(p *schedule, key Key) *itinerary {
	w, k := s.world, &s.space.plans().itineraries
	if key.newest != nil {
		k = &key.newest.itineraries
	}
	if *k == nil {
		*k = make(keeper)
	}
	it := &itinerary{keeper: *k}
	it.keeper[p.serial], p.itinerary = it, weak.Make(it)
	w.mu.Lock()
	defer w.mu.Unlock()
	it.asked, w.open[p.serial] = w.kept[p.serial], p.itinerary
	delete(w.kept, p.serial)
	return it
}

// keepRequest adds to the itinerary of a schedule, which this rank may have yet to make.
func (w *World) keepRequest(serial uint64, asked shipment) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if made, ok := w.open[serial]; !ok {
		w.kept[serial] = append(w.kept[serial], asked)
	} else if it := made.Value(); it != nil {
		it.asked = append(it.asked, asked)
	}
}

// itineraryOf returns p's, or nil on all ranks if one has lost it. That can be only
// if s is newer than p's last use, so that the layout may have had no array for a time.
func (s *Share) itineraryOf(p *schedule, key Key) *itinerary {
	it := p.itinerary.Value()
	if key.newest == nil && s.seq > p.used && s.world.onAnyRank(it == nil) {
		return nil
	}
	return it
}

func (w *World) onAnyRank(holds bool) bool {
	if w.size == 1 {
		return holds
	}
	return w.passFence(verdict{alive: holds}).alive
}

// A hold keeps a claim's array from being collected while other ranks may read it.
type hold struct {
	*claim
	until uint64 // a fence
}

// forget drops what refers to the arrays and the domain of a block that has ended.
func (x *Exec) forget() {
	s := &x.sweep
	clear(s.needs[:cap(s.needs)])
	s.Runs, s.all, s.plan, x.domain.space, x.threads = nil, nil, nil, nil, nil
}
