package update

import (
	"slices"

	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/lookup"
)

// ownUpdates finds a thread's logged updates of an element, in an open-addressed table.
// That is filled only as reads need it, so a phase that reads before it writes pays nothing.
//
// While the threads run one after another, it has the updates of one thread, and stays in
// the cache. Once a thread may have resumed, it has all of the log.
type ownUpdates struct {
	thread  int  // whose updates it has,
	all     bool // unless it has everyone's
	next    int  // the first entry of the log that has not been looked at
	skipped int  // the threads of the entries that it lacks are all below this

	// A slot holds the number of the latest link of a thread and an element. Links are
	// numbered from dropped+1 on, so the table is emptied by raising that.
	slots   []int
	links   []link
	dropped int

	results element.Items // what a thread saw after an update, where the chain is long
	pending []int
}

// A link is one update in the chain of those that a thread has made to an element.
type link struct {
	entry    int // in the log
	previous int // among the links, or -1
	result   int // among the results, plus one; 0 if it is not known
	length   int // of the row after it, likewise
}

// longChain is how many updates a read replays before it remembers the result.
const longChain = 4

// fewSlots is the size that the table starts with.
const fewSlots = 64

func (o *ownUpdates) empty() {
	o.dropped, o.links, o.results.N = o.dropped+len(o.links), o.links[:0], 0
}

// endPhase keeps only a small table.
func (o *ownUpdates) endPhase() {
	if o.empty(); cap(o.links) > fewSlots {
		o.slots, o.links, o.pending = nil, nil, nil
	}
	o.all, o.next, o.skipped, o.results = false, 0, 0, element.Items{}
}

// latest returns the link of a thread's last update of an element, or -1.
func (o *ownUpdates) latest(l log, thread, position int) int {
	if !o.all && thread != o.thread {
		if len(o.links) > 0 {
			o.skipped = max(o.skipped, o.thread+1)
			o.empty()
		}
		o.thread = thread
	}
	for ; o.next*l.stride < len(l.bytes); o.next++ {
		if u := l.at(o.next); o.all || u.thread == thread {
			o.add(l, o.next)
		} else {
			o.skipped = max(o.skipped, u.thread+1)
		}
	}
	switch {
	case !o.all && thread < o.skipped:
		o.empty()
		o.all, o.next = true, 0
		return o.latest(l, thread, position)
	case len(o.links) == 0:
		return -1
	}
	return max(*o.find(l, thread, position)-o.dropped, 0) - 1
}

func (o *ownUpdates) find(l log, thread, position int) *int {
	for k := lookup.Home(position+thread*0x632be5ab, len(o.slots)); ; k = (k + 1) & (len(o.slots) - 1) {
		slot := &o.slots[k]
		if *slot <= o.dropped {
			return slot
		}
		if u := l.at(o.links[*slot-o.dropped-1].entry); u.position() == position && u.thread == thread {
			return slot
		}
	}
}

func (o *ownUpdates) add(l log, entry int) {
	if 2*len(o.links) >= len(o.slots) {
		o.slots = make([]int, max(4*len(o.slots), fewSlots))
		for k, old := range o.links {
			u := l.at(old.entry)
			*o.find(l, u.thread, u.position()) = o.dropped + k + 1
		}
	}
	u := l.at(entry)
	slot := o.find(l, u.thread, u.position())
	o.links = append(o.links, link{entry: entry, previous: max(*slot-o.dropped, 0) - 1})
	*slot = o.dropped + len(o.links)
}

// remember adds a result, and returns how many there are.
func (o *ownUpdates) remember(t *element.Type, seen element.Items) int {
	n := o.results.N
	if n == o.results.Room {
		larger := t.Make(2*n + 1)
		t.Copy(larger, 0, o.results, 0, n)
		o.results = larger
	}
	o.results.N = n + 1
	t.Copy(o.results, n, seen, 0, 1)
	return n + 1
}

// Replay applies a thread's logged updates of a position to seen, which is a copy of that element.
func (s *Store) Replay(thread, position int, seen element.Items) {
	o, l := &s.own, s.entries()
	latest := o.latest(l, thread, position)
	if latest < 0 {
		return
	}
	t := s.shard.Type
	if t.Row != nil {
		row := &element.As[element.Items](seen)[0]
		row.Room = row.N
	}
	o.pending = o.pending[:0]
	for k := latest; k >= 0; k = o.links[k].previous {
		if result := o.links[k].result; result > 0 {
			t.Copy(seen, 0, o.results, result-1, 1)
			break
		}
		o.pending = append(o.pending, o.links[k].entry)
	}
	for _, k := range slices.Backward(o.pending) {
		if t.Row != nil && l.at(k).op() == restart {
			clear(element.As[element.Items](seen)) // others may still be reading the row's memory
		}
		s.logged(seen, position, l.cut(k, k+1))
	}
	if len(o.pending) >= longChain {
		o.links[latest].result = o.remember(t, seen)
	}
}

// ReplayLength returns the length of a row after a thread's updates of it.
func (s *Store) ReplayLength(thread, position, length int) int {
	o, l, appended := &s.own, s.entries(), 0
	latest := o.latest(l, thread, position)
	for k := latest; k >= 0; k = o.links[k].previous {
		if known := o.links[k].length; known > 0 {
			length = known - 1
			break
		}
		op := l.at(o.links[k].entry).op()
		if op != empty {
			appended++
		}
		if op != Append {
			length = 0
			break
		}
	}
	if appended >= longChain {
		o.links[latest].length = length + appended + 1
	}
	return length + appended
}
