package rt

import (
	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/engine"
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
	copy             *engine.Copy
	local            []V
	origin           int // the offset that index 0 would have
	planeLen, rowLen int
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
	local, l := h.copy.Local()
	h.local, h.rowLen, h.planeLen = element.As[V](local), l.Count[2], l.Count[1]*l.Count[2]
	h.origin = -l.Mine.Lo[0]*h.planeLen - l.Mine.Lo[1]*h.rowLen - l.Mine.Lo[2]
	return h
}

// Wait returns when the remote elements have arrived.
func (h *Halo[V]) Wait() {
	if h.copy != nil {
		h.copy.Wait()
	}
}

// Get returns an element, after Wait.
func (h *Halo[V]) Get(i int) V { return *(*V)(h.copy.Element(0, 0, i)) }

// Get2 returns an element, after Wait.
func (h *Halo[V]) Get2(i, j int) V { return *(*V)(h.copy.Element(0, i, j)) }

// Get3 returns an element, after Wait.
func (h *Halo[V]) Get3(i, j, k int) V { return *(*V)(h.copy.Element(i, j, k)) }

// Near returns an element for a thread of a sweep that needs the Interior.
func (h *Halo[V]) Near(i int) V { return h.local[h.origin+i] }

// Near2 returns an element for a thread of a sweep that needs the Interior.
func (h *Halo[V]) Near2(i, j int) V { return h.local[h.origin+i*h.rowLen+j] }

// Near3 returns an element for a thread of a sweep that needs the Interior.
func (h *Halo[V]) Near3(i, j, k int) V { return h.local[h.origin+i*h.planeLen+j*h.rowLen+k] }
