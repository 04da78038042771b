package schedule

import (
	"slices"

	"github.com/commopt/commopt/runtime/internal/digest"
)

// A Shelf holds the schedules that one arc takes turns with, the least recently used first.
//
// Every rank has to drop the same one at the same step, though their sizes differ. So a
// shelf has room for a number of them, which doubles if all ranks can afford that.
type Shelf[S any] struct {
	Schedules []S

	keys    []digest.Digest // of the schedules
	dropped []digest.Digest // the keys of the latest that have made way
	doubled uint
	final   bool // a rank could not afford more
}

const (
	firstRoom = 4
	// Room for more than these is made only for a key that comes back. One that is new in
	// every step would fill any budget with schedules that are never used again.
	roomOnTrust = 16
	mostRoom    = 512
)

// Allowance returns how many bytes one arc's schedules may take on a rank that
// holds so many of the array that they read, and of the largest that their indices come from.
func Allowance(read, indices int) int64 { return 64<<20 + 16*int64(read) + 2*int64(indices) }

// Take removes and returns the schedule that has a key.
func (s *Shelf[S]) Take(key digest.Digest) (schedule S, ok bool) {
	if k := slices.Index(s.keys, key); k >= 0 {
		return s.remove(k), true
	}
	return schedule, false
}

// Put adds a schedule as the most recently used, after Take or MakeRoom.
func (s *Shelf[S]) Put(key digest.Digest, schedule S) {
	s.Schedules, s.keys = append(s.Schedules, schedule), append(s.keys, key)
}

// MakeRoom prepares for a new key, and returns the schedule that has to go, if one does.
// It may ask whether every rank can afford twice as many.
func (s *Shelf[S]) MakeRoom(key digest.Digest, affordable func() bool) (old S, drops bool) {
	room := firstRoom << s.doubled
	if len(s.keys) < room {
		return old, false
	}
	if !s.final && (room < roomOnTrust || room < mostRoom && slices.Contains(s.dropped, key)) {
		if s.final = !affordable(); !s.final {
			s.doubled++
			return old, false
		}
	}
	if len(s.dropped) == mostRoom {
		s.dropped = slices.Delete(s.dropped, 0, 1)
	}
	s.dropped = append(s.dropped, s.keys[0])
	return s.remove(0), true
}

func (s *Shelf[S]) remove(k int) S {
	schedule := s.Schedules[k]
	s.Schedules, s.keys = slices.Delete(s.Schedules, k, k+1), slices.Delete(s.keys, k, k+1)
	return schedule
}

// Bytes returns about how much memory in takes, with a table of so many values that is packed by their owners.
func (in *Inspection) Bytes(values int) int64 {
	n := 4 * int64(values)
	for k := range in.wants {
		w := &in.wants[k]
		if n += 4*int64(w.len()) + int64(len(w.kept.Items)); w.windows > 0 {
			n += 2 * int64(w.len())
		}
	}
	return n
}
