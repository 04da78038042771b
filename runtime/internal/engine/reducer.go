package engine

import (
	"encoding/binary"
	"errors"
	"math/bits"
	"reflect"
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/digest"
	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/lookup"
	"github.com/commopt/commopt/runtime/internal/reduce"
)

// A Reducer combines values. Its operation is commutative, so Put only
// collects them, and they are folded in batches.
type Reducer[T any] struct {
	// Batch has no room until the first Put of a block. Put appends to it,
	// after MakeRoom if it is full.
	Batch *[]T
	// MakeRoom empties the batch.
	MakeRoom func()

	reducer
	memory element.Pooled[T]
	fold   reduce.Fold
	result T
}

// reducer is what a round knows of a Reducer, whatever its type.
type reducer struct {
	world   *World
	id      uint64
	pending bool // it has a partial result
	partial reduce.Partial
	drain   func()
}

// reductions is a rank's reducers. One round combines all that are pending, so
// consecutive Takes share it.
type reductions struct {
	all       lookup.Weak[reducer]
	filling   []*reducer // in this block
	pending   []*reducer
	unsettled bool // a block has run since the last round
}

const batchBytes = 4096

// NewReducer returns a reducer for a fold of values of type T. What names the call in reports.
func NewReducer[T any](w *World, what string, f reduce.Fold) *Reducer[T] {
	element.Check(reflect.TypeFor[T]())
	w.collective(what, digest.Digest(element.SizeOf[T]()))
	r := &Reducer[T]{fold: f}
	r.MakeRoom = r.makeRoom
	r.reducer = reducer{world: w, id: w.now.seq, partial: f, drain: r.drainBatch}
	w.reductions.all.Add(r.id, &r.reducer)
	return r
}

func (r *Reducer[T]) makeRoom() {
	if r.world.thread == nil {
		panic(errors.New("par: Put must be called inside a block"))
	}
	if *r.Batch == nil {
		r.memory.Resize(max(1, batchBytes/max(1, element.SizeOf[T]())))
		r.world.reductions.filling = append(r.world.reductions.filling, &r.reducer)
		r.markPending()
	}
	full := *r.Batch
	*r.Batch = r.memory.Items[:0]
	r.fold.Add(element.ItemsOf(full))
}

func (r *Reducer[T]) drainBatch() {
	r.fold.Add(element.ItemsOf(*r.Batch))
	*r.Batch = nil
	r.memory.Release()
}

func (r *reducer) markPending() {
	if !r.pending {
		r.pending = true
		r.world.reductions.pending = append(r.world.reductions.pending, r)
	}
}

func (rs *reductions) endBlock() {
	for _, r := range rs.filling {
		r.drain()
	}
	clear(rs.filling)
	rs.filling, rs.unsettled = rs.filling[:0], true
}

// Take returns the result on every rank, and resets r.
func (r *Reducer[T]) Take() T {
	r.world.collective("Take", digest.Digest(r.id))
	r.world.settleReductions()
	r.fold.Take(unsafe.Pointer(&r.result))
	return r.result
}

// settleReductions brings every reducer's total up to date.
func (w *World) settleReductions() {
	if rs := &w.reductions; rs.unsettled {
		w.combinePartials()
		for _, p := range rs.pending {
			p.partial.Commit()
			p.pending = false
		}
		clear(rs.pending)
		rs.pending, rs.unsettled = rs.pending[:0], false
	}
}

// combinePartials leaves the same partial results on every rank, by recursive
// doubling. Ranks past the last power of two go through a partner.
func (w *World) combinePartials() {
	core := 1 << (bits.Len(uint(w.size)) - 1)
	if w.rank >= core {
		w.sendPartials(w.rank - core)
		w.receivePartials(w.rank-core, true)
		return
	}
	if w.rank+core < w.size {
		w.receivePartials(w.rank+core, false)
	}
	for bit := 1; bit < core; bit *= 2 {
		w.sendPartials(w.rank ^ bit)
		w.receivePartials(w.rank^bit, false)
	}
	if w.rank+core < w.size {
		w.sendPartials(w.rank + core)
	}
}

// A message of partial results has, for each, its id, its length and its bytes.
const partialHeader = 16

func (w *World) sendPartials(to int) {
	size := 0
	for _, r := range w.reductions.pending {
		size += partialHeader + len(r.partial.Bytes())
	}
	b, payload := newMessage[byte](w.now, size)
	for _, r := range w.reductions.pending {
		state := r.partial.Bytes()
		binary.LittleEndian.PutUint64(payload, r.id)
		binary.LittleEndian.PutUint64(payload[8:], uint64(len(state)))
		payload = payload[partialHeader+copy(payload[partialHeader:], state):]
	}
	w.post(w.collectiveArc(), unasked, to, b)
}

func (w *World) receivePartials(from int, final bool) {
	b := w.receive(w.expect(w.collectiveArc(), unasked, from))
	defer b.Release()
	for payload := payloadOf[byte, stamp](b); len(payload) > 0; {
		id, size := binary.LittleEndian.Uint64(payload), binary.LittleEndian.Uint64(payload[8:])
		state := payload[partialHeader:][:size]
		payload = payload[partialHeader+size:]
		// One that has been collected here is never taken anywhere.
		if r := w.reductions.all.Find(id); r != nil {
			if final || !r.pending {
				r.partial.Replace(state)
			} else {
				r.partial.Merge(state, from < w.rank)
			}
			r.markPending()
		}
	}
}
