package schedule

import (
	"fmt"
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/buffer"
	"github.com/commopt/commopt/runtime/internal/digest"
	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/layout"
)

// A Table is the memory that a route fills with the elements of one array.
type Table struct {
	Route  *Route
	Values element.PooledItems
	// Whole is the array itself, if that is read in shared memory. The route is then empty.
	Whole element.Items
	// Within is set in a table for updates, which has no values. They are made in this box of the shard.
	Within *layout.Box
	// Layers lists some updates if they are made, not in place, but each in a layer with a value for every thread.
	Layers []int

	shard   *element.Shard        // this rank's, of the array
	strips  []element.PooledItems // by read, if it is staged
	packed  []element.Items       // by lane, in a sweep
	dense   element.PooledItems
	spread  element.PooledItems // by position, for direct reads
	lookUps int
}

// Reset readies a new or released table for a route.
func (t *Table) Reset(shard *element.Shard, r *Route) { t.shard, t.Route, t.lookUps = shard, r, 0 }

// Key stands for where t has its elements.
func (t *Table) Key() digest.Digest {
	if t.Within == nil {
		return t.Route.Key
	}
	return t.Route.Key.Ints(t.Within.Lo[:]...).Ints(t.Within.Hi[:]...).Ints(t.Layers...)
}

// isOneMessage reports whether the table needs no memory but that of the message that brings it.
func (t *Table) isOneMessage() bool {
	parts := t.Route.Parts
	return len(parts) == 1 && parts[0].Hi-parts[0].Lo == t.Route.Size && t.shard.Type.Row == nil && !t.InPieces(t.Route.Size)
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
	t.releaseStrips()
	t.Values.Release()
	t.dense.Release()
	t.spread.Release()
	t.Whole = element.Items{}
}

func (t *Table) releaseStrips() {
	for k := range t.strips {
		t.strips[k].Release()
	}
}

// Shard returns this rank's, as the phase began with it.
func (t *Table) Shard() *element.Shard { return t.shard }

// Room returns memory for n elements of a sweep's lane, which is kept for later sweeps.
func (t *Table) Room(lane, n int) element.Items {
	for len(t.packed) <= lane {
		t.packed = append(t.packed, element.Items{})
	}
	if t.packed[lane].N < n {
		t.packed[lane] = t.shard.Type.Make(n)
	}
	return t.packed[lane]
}

// Element returns a local element, or one of a pushed table that has arrived.
func (t *Table) Element(i, j, k int) unsafe.Pointer {
	s := t.shard
	if !s.Has(i, j, k) {
		panic(s.OutOfRange(i, j, k))
	}
	var place, local layout.Index
	for axis, index := range [3]int{i, j, k} {
		place[axis], local[axis] = s.Axes[axis].Locate(index)
	}
	if place == s.Place() {
		return s.Type.At(s.Data, (local[0]*s.Count[1]+local[1])*s.Count[2]+local[2])
	}
	p := t.Route.patchAt(s.Layout, place, local)
	if p == nil {
		panic(fmt.Errorf("par: index %s is not among those worked out for this read; "+
			"a number captured into an index must not change during the block", s.Format(layout.Index{i, j, k})))
	}
	return s.Type.At(t.Values.Items, p.slot(local))
}
