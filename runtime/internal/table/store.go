package table

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/buffer"
	"github.com/commopt/commopt/runtime/internal/digest"
	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/engine"
	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/internal/message"
	"github.com/commopt/commopt/runtime/internal/protocol"
)

// A Store is this rank's part of a table, whatever its types.
type Store struct {
	format
	world   *engine.World
	set     *set
	id      digest.Digest
	keys    keyType
	pending pending
	buckets *buckets
	starts  []int // the index of each rank's first entry, and then the number of all
}

func newStore(w *engine.World, key, value reflect.Type, merge func(into, from unsafe.Pointer)) *Store {
	if part := element.PointerIn(value); part != nil {
		panic(fmt.Errorf("par: NewTable cannot take the value type %v, which holds a pointer (in %v); use numbers, bools, and arrays and structs of them", value, part))
	}
	f := format{wordsFor(int(value.Size()))}
	s := &Store{format: f, world: w, keys: newKeyType(key), pending: pending{format: f, merge: merge}}
	w.Collective("NewTable", digest.Digest(key.Size()).Ints(int(value.Size())))
	s.id, s.set = w.Now().Print, join(w, s)
	s.buckets, s.starts = newBuckets(w, f, 0), make([]int, w.Size()+1)
	return s
}

// Identity is the same on ranks that mean the same table.
func (s *Store) Identity() digest.Digest { return s.id }

// read records a collective call that reads the entries, and brings those up to date.
func (s *Store) read(what string, arg uint64) {
	s.world.Collective(what, s.id.With(arg))
	s.set.settle()
}

func (s *Store) len() int { return s.starts[len(s.starts)-1] }

// Len returns the number of entries. It is collective.
func (s *Store) Len() int {
	s.read("Table.Len", 0)
	return s.len()
}

// Clear removes all entries. It is collective.
func (s *Store) Clear() {
	s.world.Collective("Table.Clear", s.id)
	if s.pending.reset(); s.len() > 0 {
		s.buckets = newBuckets(s.world, s.format, 0)
		clear(s.starts)
	}
}

var errUnforeseen = errors.New("par: a block has used a table in a way that it was not compiled for; report this as a bug in commopt")

// put returns where the value that goes with the key at p has to be written.
func (s *Store) put(p unsafe.Pointer) unsafe.Pointer {
	key, ok := s.keys.pack(p)
	switch {
	case !s.world.InBlock():
		panic(errors.New("par: Table.Put must be called inside a block"))
	case !ok:
		panic(s.keys.refusal("Table.Put", len(key)))
	case !s.set.unsettled:
		panic(errUnforeseen)
	}
	return s.pending.put(key)
}

// Buckets returns the address of the rows, for compiled code that is about to read them.
func (s *Store) Buckets() **engine.Store[uint64] {
	if s.world.InBlock() {
		panic(errUnforeseen)
	} else if s.set.unsettled {
		s.world.CatchUp(true)
		s.set.settle()
	}
	return &s.buckets.store
}

// Bucket returns the row that the key at p belongs in.
func (s *Store) Bucket(p unsafe.Pointer) int { return rangeOf(s.head(p), s.buckets.lists.Len()) }

func (s *Store) head(p unsafe.Pointer) uint64 {
	key, ok := s.keys.pack(p)
	if !ok {
		panic(s.keys.refusal("Table.Get", len(key)))
	}
	return headOf(key)
}

// fetch returns a row that has the key at p, if the table has.
func (s *Store) fetch(p unsafe.Pointer) []uint64 {
	if s.world.InBlock() {
		if !s.set.batched {
			panic(errUnforeseen)
		}
		return engine.Get[[]uint64](s.buckets.lists, 0, 0, s.Bucket(p))
	}
	head := s.head(p)
	s.read("Table.Get", head)
	b := s.buckets
	return s.broadcast(rangeOf(head, s.world.Size()), func() record { return s.find(b.rows()[b.offset(head)], p) })
}

// find returns the record that a row has for the key at p, or nil.
func (s *Store) find(row []uint64, p unsafe.Pointer) record {
	key, _ := s.keys.pack(p)
	head := headOf(key)
	if at, found := s.search(row, head, key); found {
		return row[at:][:s.size(head)]
	}
	return nil
}

func (s *Store) entry(i int) record {
	if s.read("Table.Entry", uint64(i)); i < 0 || i >= s.len() {
		panic(fmt.Errorf("par: Table.Entry: index %d out of range with length %d", i, s.len()))
	}
	after, _ := slices.BinarySearch(s.starts, i+1)
	return s.broadcast(after-1, func() record { return s.buckets.cursor(s.starts[after-1]).seek(i) })
}

// broadcast returns a copy of what the owner finds, on every rank.
func (s *Store) broadcast(owner int, find func() record) record {
	l := s.world.NewLink()
	var b *buffer.Buffer
	if owner == l.Rank() {
		r := find()
		var payload []uint64
		b, payload = message.New[uint64](l.Stamp(), len(r))
		copy(payload, r)
	}
	b = l.Spread(owner, b)
	defer b.Release()
	return append(record(nil), message.Payload[uint64, protocol.Stamp](b)...)
}

func (s *Store) entries() (engine.Domain, *cursor) {
	s.read("ForEntries", 0)
	w := s.world
	return w.Dealt(layout.Cuts(s.len(), s.starts[1:w.Size()])), s.buckets.cursor(s.starts[w.Rank()])
}

// Describe returns the layout of s, for a person.
func (s *Store) Describe() string {
	if s.world.Size() == 1 {
		return "on 1 rank"
	}
	return fmt.Sprintf("hashed over %d ranks", s.world.Size())
}
