package update

import (
	"reflect"
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/digest"
	"github.com/commopt/commopt/runtime/internal/element"
)

// A Store takes a shard's updates, and keeps them until the phase ends.
type Store struct {
	arithmetic
	shard  *element.Shard
	value  *element.Type // of an update
	dense  bool
	header int // the bytes that a message leaves for the caller
	record recordFunc

	outbox    outbox
	ownClaim  Claim
	memory    element.Pooled[byte] // of the log
	stride    int
	one       []byte // the log of ApplyOne
	own       ownUpdates
	occupancy occupancy // of a Lists
}

// A recordFunc calls [Store.Log] for the running thread, which a Store does not know.
type recordFunc func(op Op, i, j, k int) unsafe.Pointer

// NewStore returns the store of a shard whose Type is set. Its updates have values of
// a type, and its messages a header of so many bytes.
//
//go:noinline
func NewStore(shard *element.Shard, value reflect.Type, header int, record recordFunc) *Store {
	element.Check(value)
	s := &Store{shard: shard, value: shard.Type, dense: element.Dense(value), header: header, record: record}
	if row := shard.Type.Row; row != nil {
		s.value, s.arithmetic = row, arithmetic{logged: rowUpdates{row}.applyToRows, posted: rowUpdates{row}.postAppends}
	} else {
		s.arithmetic = arithmeticOf(value, s.value)
	}
	s.stride, s.outbox = logStride(s.value.Size), outbox{store: s, shard: shard, combine: s.combine}
	return s
}

// WithLogged adds the one update in the log to the arguments of a call.
func (s *Store) WithLogged(args digest.Digest) digest.Digest {
	l := s.entries()
	return s.WithValues(args.Ints(l.at(0).target), element.Single(l.value(0)))
}

// ApplyLogged applies to a version of the shard the one update in the log, which every rank has.
func (s *Store) ApplyLogged(version uint64) {
	l := s.entries()
	position := l.at(0).position()
	if s.carryOccupancy(version, 1) {
		s.occupy(position)
	}
	if s.shard.Holds(position) {
		s.logged(s.shard.Data, s.shard.Base, l)
	}
}

// WithValues adds values to the arguments of a call, unless they have padding.
func (s *Store) WithValues(args digest.Digest, values element.Items) digest.Digest {
	if s.dense {
		return args.Bytes(s.value.Bytes(values))
	}
	return args
}

// Relocate has a function replace the positions in the log.
func (s *Store) Relocate(replace func(positions []int)) {
	l := s.entries()
	var positions element.Pooled[int]
	defer positions.Release()
	positions.Resize(l.len())
	for k := range positions.Items {
		positions.Items[k] = l.at(k).position()
	}
	replace(positions.Items)
	for k, position := range positions.Items {
		l.at(k).target = position<<opBits | int(l.at(k).op())
	}
}

// Shadow returns the memory that may change places with the shard's.
func (s *Store) Shadow() *element.Items { return &s.outbox.patch.shadow }

// HasUpdates reports whether this rank has made any in this phase.
func (s *Store) HasUpdates() bool { return len(s.memory.Items) > 0 || s.outbox.hasUpdates() }

// Divide appends a message for each other owner that has updates, in the
// order of their ranks, and keeps this rank's.
func (s *Store) Divide(messages []Message) []Message {
	switch s.outbox.state {
	case layered:
		return s.outbox.divideLayers(messages)
	case numbering, posting:
		return s.outbox.divide(messages)
	}
	rank, l := s.shard.Rank, s.entries()
	n, local := l.len(), 0
	for local < n && s.shard.Holds(l.at(local).position()) {
		local++
	}
	if local == n {
		return messages
	}
	counts := make([]int, s.shard.Ranks())
	for k := local; k < n; k++ {
		if position := l.at(k).position(); !s.shard.Holds(position) {
			owner, _ := s.shard.Holder(position)
			counts[owner]++
		}
	}
	out := make([][]byte, s.shard.Ranks())
	for owner, count := range counts {
		if count > 0 {
			b, room := element.WithHeader[byte](s.header, count*l.stride)
			messages, out[owner] = append(messages, Message{Peer: owner, Buffer: b}), room
		}
	}
	out[rank] = l.cut(local, n).bytes
	for k, end := local, local; k < n; k = end {
		owner, _ := s.shard.Holder(l.at(k).position())
		for end++; owner == rank && end < n && s.shard.Holds(l.at(end).position()); {
			end++
		}
		out[owner] = out[owner][copy(out[owner], l.cut(k, end).bytes):]
	}
	s.memory.Items = l.bytes[:len(l.bytes)-len(out[rank])]
	return messages
}

// Apply applies to a version of the shard this rank's updates and those in
// some messages, which are in the order of their ranks.
func (s *Store) Apply(version uint64, received []Message) {
	o := &s.outbox
	if o.patch.commit(s.shard); o.state == layered {
		o.applyLayers(received)
		return
	} else if o.state == posting {
		scatters := o.collect(received)
		s.occupyPosted(version, scatters)
		s.posted(s.shard.Data, o.op, scatters)
		return
	}
	logs := []log{s.entries()}
	if o.state == numbering {
		own := &o.outgoing[s.shard.Rank]
		logs[0].bytes = own.Bytes[:o.sizeOf(own.N)]
	}
	for _, m := range received {
		logs = append(logs, log{m.Buffer.Bytes[s.header:], s.stride})
	}
	s.occupyLogged(version, logs)
	inThreadOrder(logs, func(updates log) { s.logged(s.shard.Data, s.shard.Base, updates) })
	s.memory.Release()
	s.own.endPhase()
}
