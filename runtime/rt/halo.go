package rt

import (
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/engine"
	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/internal/span"
)

// A Reach is the closed form of one access.
type Reach struct{ read span.Read }

// At returns the read with the given indices.
func At(index ...Span) Reach {
	read := span.Read{span.Zero, span.Zero, span.Zero}
	for k, s := range index {
		read[3-len(index)+k] = s.ref
	}
	return Reach{read}
}

func (x *Exec) describe(all []Reach) {
	for _, r := range all {
		x.engine.Pattern.Reads = append(x.engine.Pattern.Reads, r.read)
	}
}

// A Halo is what some closed-form reads can reach of an array, as the phase began with it.
type Halo[V any] struct {
	copy *engine.Copy

	// The rank's share, if that is one box. After many look-ups elsewhere, all that the rank has.
	i, j, k               int
	local                 []V
	planes, rows, columns uint
}

// Push sends other ranks what their threads may read of a, and returns what
// this rank's may. It sends nothing that they have already.
func Push[V any](x *Exec, tag int, a Data[V], reads ...Reach) Halo[V] {
	s := shareOf(a)
	if s == nil {
		x.engine.Pattern.Reset()
		return Halo[V]{}
	}
	x.describe(reads)
	h := Halo[V]{copy: s.Push(&x.engine, tag)}
	shard := h.copy.Shard()
	(*anyHalo)(unsafe.Pointer(&h)).lookIn(shard.Data, shard.Mine)
	return h
}

// Bundle holds back the pushes that follow, so that each neighbour gets one message.
func (x *Exec) Bundle() { x.engine.Bundle() }

// SendApart says, before the block starts, that its pushes are not to share their messages with those of other blocks.
func (x *Exec) SendApart() { x.engine.Apart = true }

// Send sends them.
func (x *Exec) Send() { x.engine.Send() }

// Wait returns when the remote elements have arrived.
func (h *Halo[V]) Wait() {
	if h.copy != nil {
		h.copy.Wait()
	}
}

// Get returns an element, and waits for it if it has to.
func (h *Halo[V]) Get(i int) V { return h.get(i, (*anyHalo).find) }

// Get2 is Get in two dimensions.
func (h *Halo[V]) Get2(i, j int) V { return h.get2(i, j, (*anyHalo).find) }

// Get3 is Get in three dimensions.
func (h *Halo[V]) Get3(i, j, k int) V { return h.get3(i-h.i, j-h.j, k-h.k, (*anyHalo).findFromCorner) }

// These take their slow path as a parameter, which keeps them small enough to be inlined.

type finder = func(h *anyHalo, i, j, k int) unsafe.Pointer

func (h *Halo[V]) get(i int, find finder) V {
	if uint(i-h.k) < uint(len(h.local)) {
		return h.local[i-h.k]
	}
	return *(*V)(find((*anyHalo)(unsafe.Pointer(h)), 0, 0, i))
}

func (h *Halo[V]) get2(i, j int, find finder) V {
	if uint(i-h.j) < h.rows && uint(j-h.k) < h.columns {
		return h.local[(i-h.j)*int(h.columns)+j-h.k]
	}
	return *(*V)(find((*anyHalo)(unsafe.Pointer(h)), 0, i, j))
}

// get3 counts from the corner of the box, which leaves it just small enough.
func (h *Halo[V]) get3(i, j, k int, find finder) V {
	if uint(i) < h.planes && uint(j) < h.rows && uint(k) < h.columns {
		return h.local[(uint(i)*h.rows+uint(j))*h.columns+uint(k)]
	}
	return *(*V)(find((*anyHalo)(unsafe.Pointer(h)), i, j, k))
}

// An anyHalo is a Halo of whatever type.
type anyHalo struct {
	copy                  *engine.Copy
	i, j, k               int
	local                 element.Items
	planes, rows, columns uint
}

func (h *anyHalo) lookIn(items element.Items, b layout.Box) {
	if !b.Empty() {
		h.local, h.i, h.j, h.k = items, b.Lo[0], b.Lo[1], b.Lo[2]
		h.planes, h.rows, h.columns = uint(b.Hi[0]-h.i), uint(b.Hi[1]-h.j), uint(b.Hi[2]-h.k)
	}
}

func (h *anyHalo) find(i, j, k int) unsafe.Pointer {
	found := h.copy.Find(i, j, k)
	if dense := h.copy.CountLookUp(); dense != nil {
		h.lookIn(h.copy.Densely(), dense.Box)
	}
	return found
}

func (h *anyHalo) findFromCorner(i, j, k int) unsafe.Pointer { return h.find(h.i+i, h.j+j, h.k+k) }
