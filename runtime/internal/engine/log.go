package engine

import (
	"reflect"
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/buffer"
	"github.com/commopt/commopt/runtime/internal/digest"
	"github.com/commopt/commopt/runtime/internal/element"
)

// A store takes a share's updates, and keeps them until the phase ends.
type store struct {
	arithmetic
	share  *Share
	value  *element.Type // of an update
	dense  bool
	outbox outbox
	memory element.Pooled[byte] // of the log
	stride int
	own    ownUpdates
}

// A parcel is a message of updates for one owner.
type parcel struct {
	to      int
	message *buffer.Buffer
}

func newStore(s *Share, value reflect.Type, t *element.Type, a arithmetic) *store {
	element.Check(value)
	u := &store{arithmetic: a, share: s, value: t, dense: element.Dense(value), stride: logStride(t.Size)}
	u.outbox.share, u.outbox.combine = s, a.combine
	return u
}

func (s *store) log() log { return log{s.memory.Items, s.stride} }

// logUpdate returns where the update's value goes.
func (s *Share) logUpdate(op Op, i, j, k int) unsafe.Pointer {
	u, t, memory := update{target: s.Position(i, j, k)<<opBits | int(op)}, s.world.thread, &s.store.memory
	used, stride := len(memory.Items), s.store.stride
	if t != nil {
		if u.thread, t.updated = t.ID, t.updated|s.bit(); used == 0 {
			s.world.phase.logTo(s)
		}
	}
	if used+stride > cap(memory.Items) {
		memory.Resize(2*used + stride)
	}
	memory.Items = memory.Items[:used+stride]
	last := log{memory.Items[used:], stride}
	*last.at(0) = u
	return last.value(0)
}

// updateNow applies the one update in the log.
func (s *Share) updateNow() {
	l := s.store.log()
	defer s.store.memory.Release()
	u := l.at(0)
	s.overwrite("an update", s.withValues(s.print().Ints(u.target), element.Single(l.value(0))), func() {
		if s.carryOccupancy(1) {
			s.occupy(u.position())
		}
		if s.Holds(u.position()) {
			s.store.logged(s.Data, s.Base, l)
		}
	})
}

// withValues adds values to the arguments of a call, unless they have padding.
func (s *Share) withValues(args digest.Digest, values element.Items) digest.Digest {
	if s.store.dense {
		return args.Bytes(s.store.value.Bytes(values))
	}
	return args
}

// overwrite is a collective call that changes s.
func (s *Share) overwrite(what string, args digest.Digest, change func()) {
	s.world.collective(what, args)
	s.quiesce()
	change()
	s.publish()
}

func (s *store) hasUpdates() bool { return len(s.memory.Items) > 0 || s.outbox.hasUpdates() }

// divideUpdates appends a message for each other owner that has updates, in the
// order of their ranks, and keeps this rank's.
func (s *store) divideUpdates(parcels []parcel, header envelope) []parcel {
	if s.outbox.state == posting {
		return s.outbox.divide(parcels, header)
	}
	w, l := s.share.world, s.log()
	n, local := l.len(), 0
	for local < n && s.share.Holds(l.at(local).position()) {
		local++
	}
	if local == n {
		return parcels
	}
	counts := make([]int, w.size)
	for k := local; k < n; k++ {
		owner, _ := s.share.Holder(l.at(k).position())
		counts[owner]++
	}
	out := make([][]byte, w.size)
	for owner, count := range counts {
		if count > 0 && owner != w.rank {
			b, room := newMessage[byte](header, count*l.stride)
			parcels, out[owner] = append(parcels, parcel{owner, b}), room
		}
	}
	out[w.rank], s.memory.Items = l.cut(local, n).bytes, l.cut(0, local+counts[w.rank]).bytes
	for k := local; k < n; k++ {
		owner, _ := s.share.Holder(l.at(k).position())
		out[owner] = out[owner][copy(out[owner], l.cut(k, k+1).bytes):]
	}
	return parcels
}

func (s *store) applyUpdates(deliveries []delivery) {
	share := s.share
	switch o := &s.outbox; o.state {
	case inPlace:
		return
	case posting:
		letters := o.letters(deliveries)
		share.occupyPosted(letters)
		s.posted(share.Data, o.op, letters)
		return
	}
	logs := []log{s.log()}
	for _, d := range deliveries {
		if d.share == share.id {
			logs = append(logs, log{payloadOf[byte, envelope](d.message), s.stride})
		}
	}
	share.occupyLogged(logs)
	inThreadOrder(logs, func(updates log) { s.logged(share.Data, share.Base, updates) })
	s.memory.Release()
	s.own = ownUpdates{}
}
