package schedule

import (
	"fmt"
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/buffer"
	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/layout"
)

// A Table is the memory that a route fills with the elements of one array.
type Table struct {
	Lanes  []Lane // by read, in a sweep
	Route  *Route
	Values element.PooledItems

	shard  *element.Shard        // this rank's, of the array
	strips []element.PooledItems // by read, if it is staged
}

// Reset readies a new or released table for a route.
func (t *Table) Reset(shard *element.Shard, r *Route) { t.shard, t.Route = shard, r }

// isOneMessage reports whether the table needs no memory but that of the message that brings it.
func (t *Table) isOneMessage() bool {
	parts := t.Route.Parts
	return len(parts) == 1 && parts[0].Hi-parts[0].Lo == t.Route.Size && t.shard.Type.Row == nil
}

// Open makes room for the parts, and fills in this rank's own.
func (t *Table) Open() {
	if s, r := t.shard, t.Route; !t.isOneMessage() {
		t.Values = s.Type.Borrow(r.Size)
		s.Pick(s.Type.From(t.Values.Items, r.OwnAt), &r.Own)
	}
}

// Fill takes over the message that brings a part, whose header has so many bytes.
func (t *Table) Fill(p Part, b *buffer.Buffer, header int) {
	elements, payload := t.shard.Type, b.Bytes[header:]
	if t.isOneMessage() {
		t.Values = element.PooledItems{Items: elements.View(payload, t.Route.Size), Buffer: b}
		return
	}
	elements.Decode(elements.Cut(t.Values.Items, p.Lo, p.Hi), payload)
	b.Release()
}

// Release returns the table's memory to the pool.
func (t *Table) Release() {
	for k := range t.Lanes {
		t.Lanes[k].Row = element.Items{}
	}
	for k := range t.strips {
		t.strips[k].Release()
	}
	t.Values.Release()
}

// Local returns this rank's shard, as the phase began with it.
func (t *Table) Local() (element.Items, *layout.Layout) { return t.shard.Data, t.shard.Layout }

// Element returns a local element, or one of a pushed table that has arrived.
func (t *Table) Element(i, j, k int) unsafe.Pointer {
	s := t.shard
	if offset, ok := s.Near(i, j, k); ok {
		return s.Type.At(s.Data, offset)
	}
	if s.Has(i, j, k) {
		if slot, adjacent := t.Route.finder.Find(s.Flat(i, j, k)); adjacent > 0 {
			return s.Type.At(t.Values.Items, slot)
		}
	}
	offset := s.Position(i, j, k) - s.Base
	if uint(offset) >= uint(s.Data.N) {
		panic(fmt.Errorf("par: index %s is not among those worked out for this read; "+
			"a number captured into an index must not change during the block", s.Format(layout.Index{i, j, k})))
	}
	return s.Type.At(s.Data, offset)
}
