package update

import (
	"slices"

	"github.com/commopt/commopt/runtime/internal/element"
)

// ownUpdates indexes the log by thread and element. It is built only as far as
// reads need it, so a phase that reads before it writes pays nothing.
type ownUpdates struct {
	latest   map[[2]int]int
	previous []int                 // for each indexed update, the thread's one before it to that element, or -1
	results  map[int]element.Items // what the thread saw after an update, where the chain is long
	lengths  map[int]int           // the same, for the length of a row
	pending  []int
}

// longChain is how many updates a read replays before it remembers the result.
const longChain = 4

// latestOwnUpdate returns the place in the log of a thread's last update of an element, or -1.
func (s *Store) latestOwnUpdate(thread, position int) int {
	o, l := &s.own, s.entries()
	if o.latest == nil && len(l.bytes) > 0 {
		o.latest, o.results, o.lengths = make(map[[2]int]int), make(map[int]element.Items), make(map[int]int)
	}
	for k := len(o.previous); k*l.stride < len(l.bytes); k++ {
		key := [2]int{l.at(k).thread, l.at(k).position()}
		o.previous = append(o.previous, o.latest[key]-1)
		o.latest[key] = k + 1
	}
	return o.latest[[2]int{thread, position}] - 1
}

// Replay applies a thread's logged updates of a position to seen, which is a copy of that element.
func (s *Store) Replay(thread, position int, seen element.Items) {
	o, l, latest := &s.own, s.entries(), s.latestOwnUpdate(thread, position)
	if latest < 0 {
		return
	}
	t := s.shard.Type
	if t.Row != nil {
		row := &element.As[element.Items](seen)[0]
		row.Room = row.N
	}
	o.pending = o.pending[:0]
	for k := latest; k >= 0; k = o.previous[k] {
		if result, ok := o.results[k]; ok {
			t.Copy(seen, 0, result, 0, 1)
			break
		}
		o.pending = append(o.pending, k)
	}
	for _, k := range slices.Backward(o.pending) {
		if t.Row != nil && l.at(k).op() == restart {
			clear(element.As[element.Items](seen)) // others may still be reading the row's memory
		}
		s.logged(seen, position, l.cut(k, k+1))
	}
	if len(o.pending) >= longChain {
		o.results[latest] = t.Make(1)
		t.Copy(o.results[latest], 0, seen, 0, 1)
	}
}

// ReplayLength returns the length of a row after a thread's updates of it.
func (s *Store) ReplayLength(thread, position, length int) int {
	latest := s.latestOwnUpdate(thread, position)
	o, appended := &s.own, 0
	for k := latest; k >= 0; k = o.previous[k] {
		if known, ok := o.lengths[k]; ok {
			length = known
			break
		}
		op := s.entries().at(k).op()
		if op != empty {
			appended++
		}
		if op != Append {
			length = 0
			break
		}
	}
	if appended >= longChain {
		o.lengths[latest] = length + appended
	}
	return length + appended
}
