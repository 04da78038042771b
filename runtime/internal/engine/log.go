package engine

import (
	"slices"

	"github.com/commopt/commopt/runtime/internal/digest"
	"github.com/commopt/commopt/runtime/internal/node"
)

// updateLog is a Store's log, whatever its type.
type updateLog interface {
	hasUpdates() bool
	divideUpdates(parcels []parcel, header envelope) []parcel
	applyUpdates(deliveries []delivery)
	shutOutbox()
}

// A parcel is a message of updates for one owner.
type parcel struct {
	to      int
	message *node.Buffer
}

// A Store is a Share that takes updates of T, and logs them until the phase ends.
type Store[T any] struct {
	Share Share // first, so that a pointer to either is one to both

	arithmetic[T]
	outbox Outbox[T]
	dense  bool
	log    pooled[update[T]]
	own    ownUpdates

	elements *Elements[T] // of a Lists, as its last ForEach took them
}

func (s *Store[T]) init(d Domain, what string, f *form) {
	s.Share.store, s.Share.overlay = s, s.withOwnUpdates
	s.outbox = Outbox[T]{plainly: s.outbox.post, share: &s.Share, log: s.Update, combine: s.combine}
	s.outbox.Post = s.outbox.plainly
	s.Share.init(d, what, f, sizeOf[T]())
}

// Update logs a change for the running thread or, outside blocks, makes it once.
func (s *Store[T]) Update(op Op, i, j, k int, v T) {
	share := &s.Share
	target, t := share.Position(i, j, k)<<opBits|int(op), share.world.thread
	if t == nil {
		s.updateNow(update[T]{target: target, value: v})
		return
	}
	if len(s.log.items) == 0 {
		share.world.phase.logTo(share)
	}
	t.updated |= share.bit()
	s.log.add(update[T]{t.ID, target, v})
}

func (s *Store[T]) updateNow(u update[T]) {
	share := &s.Share
	args := share.print().Ints(u.target)
	if s.dense {
		args = args.Bytes(bytesOf(&u.value))
	}
	share.overwrite("an update", args, func() {
		if share.carryOccupancy(1) {
			share.occupy(u.position())
		}
		if share.holds(u.position()) {
			s.logged(s.Share.data, share.Base, []update[T]{u})
		}
	})
}

func (s *Share) holds(position int) bool { return uint(position-s.Base) < uint(s.data.n) }

// overwrite is a collective call that changes s.
func (s *Share) overwrite(what string, args digest.Digest, change func()) {
	s.world.collective(what, args)
	s.quiesce()
	change()
	s.publish()
}

func (s *Store[T]) hasUpdates() bool { return len(s.log.items) > 0 || s.outbox.hasUpdates() }
func (s *Store[T]) shutOutbox()      { s.outbox.shut() }

// divideUpdates appends a message for each other owner that has updates, in the
// order of their ranks, and keeps this rank's.
func (s *Store[T]) divideUpdates(parcels []parcel, header envelope) []parcel {
	if s.outbox.state == posting {
		return s.outbox.divide(parcels, header)
	}
	w, log := s.Share.world, s.log.items
	if !slices.ContainsFunc(log, func(u update[T]) bool { return !s.Share.holds(u.position()) }) {
		return parcels
	}
	counts := make([]int, w.size)
	for k := range log {
		owner, _ := s.Share.Holder(log[k].position())
		counts[owner]++
	}
	out := make([][]update[T], w.size)
	for owner, n := range counts {
		if n > 0 && owner != w.rank {
			b, updates := newMessage[update[T]](header, n)
			parcels, out[owner] = append(parcels, parcel{owner, b}), updates
		}
	}
	out[w.rank], s.log.items = log, log[:counts[w.rank]]
	clear(counts)
	for k := range log {
		owner, _ := s.Share.Holder(log[k].position())
		out[owner][counts[owner]] = log[k]
		counts[owner]++
	}
	return parcels
}

func (s *Store[T]) applyUpdates(deliveries []delivery) {
	switch o := &s.outbox; o.state {
	case inPlace:
		return
	case posting:
		var cells []T
		if s.Share.form.row == nil {
			cells = As[T](s.Share.data)
		}
		letters := o.letters(cells, deliveries)
		occupyPosted(&s.Share, letters)
		s.posted(s.Share.data, o.op, letters)
		return
	}
	logs := [][]update[T]{s.log.items}
	for _, d := range deliveries {
		if d.share == s.Share.id {
			logs = append(logs, payloadOf[update[T], envelope](d.message))
		}
	}
	occupyLogged(&s.Share, logs...)
	inThreadOrder(logs, func(updates []update[T]) { s.logged(s.Share.data, s.Share.Base, updates) })
	s.log.release()
	s.own = ownUpdates{}
}

// ownUpdates indexes the log by thread and element. It is built only as far as
// reads need it, so a phase that reads before it writes pays nothing.
type ownUpdates struct {
	latest   map[[2]int]int
	previous []int         // for each indexed update, the thread's one before it to that element, or -1
	results  map[int]Items // what the thread saw after an update, where the chain is long
	lengths  map[int]int   // the same, for the length of a row
	pending  []int
}

// longChain is how many updates a read replays before it remembers the result.
const longChain = 4

// latestOwnUpdate returns the place in the log of the running thread's last update of an element, or -1.
func (s *Store[T]) latestOwnUpdate(position int) int {
	o, log := &s.own, s.log.items
	if o.latest == nil && len(log) > 0 {
		o.latest, o.results, o.lengths = make(map[[2]int]int), make(map[int]Items), make(map[int]int)
	}
	for k := len(o.previous); k < len(log); k++ {
		key := [2]int{log[k].thread, log[k].position()}
		o.previous = append(o.previous, o.latest[key]-1)
		o.latest[key] = k + 1
	}
	return o.latest[[2]int{s.Share.world.thread.ID, position}] - 1
}

func (s *Store[T]) withOwnUpdates(position int) {
	o, log, latest := &s.own, s.log.items, s.latestOwnUpdate(position)
	if latest < 0 {
		return
	}
	f, element := s.Share.form, s.Share.seen
	if f.row != nil {
		row := &As[Items](element)[0]
		row.room = row.n
	}
	o.pending = o.pending[:0]
	for k := latest; k >= 0; k = o.previous[k] {
		if result, ok := o.results[k]; ok {
			f.copy(element, 0, result, 0, 1)
			break
		}
		o.pending = append(o.pending, k)
	}
	for _, k := range slices.Backward(o.pending) {
		if f.row != nil && log[k].op() == restart {
			clear(As[Items](element)) // others may still be reading the row's memory
		}
		s.logged(element, position, log[k:k+1])
	}
	if len(o.pending) >= longChain {
		o.results[latest] = f.make(1)
		f.copy(o.results[latest], 0, element, 0, 1)
	}
}
