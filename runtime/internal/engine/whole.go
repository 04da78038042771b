package engine

import (
	"errors"
	"fmt"

	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/internal/node"
)

// Fill sets every element of an array to v.
func Fill[T any](a *Store[T], v T) {
	s := &a.Share
	s.overwrite("Fill", s.withValues(s.print(), ItemsOf([]T{v})), func() { fill(As[T](s.data), v) })
}

// CopyArray sets every element of an array to that of another, of any layout.
func CopyArray(to, from *Share) {
	if to.world != from.world {
		panic(errors.New("par: Copy needs two arrays of one job"))
	}
	if to.Size != from.Size {
		panic(fmt.Errorf("par: Copy needs arrays of one shape, not %s and %s", to.Format(to.Size), from.Format(from.Size)))
	}
	to.overwrite("Copy", to.print().With(from.id), func() {
		if to.indexSpace.print == from.indexSpace.print {
			to.form.copy(to.data, 0, from.data, 0, from.data.n)
		} else {
			redistribute(to, from)
		}
	})
}

// redistribute sends no indices: both ends go through their elements in row-major order.
func redistribute(to, from *Share) {
	w, f := to.world, to.form
	counts, streams := make([]int, w.size), make([]Items, w.size)
	messages := make([]*node.Buffer, w.size)

	from.eachStretch(to.Layout, func(peer, _, _, n int) { counts[peer] += n })
	for peer, n := range counts {
		if n > 0 && peer != w.rank {
			messages[peer], streams[peer] = f.message(w.now, n)
		}
	}
	from.eachStretch(to.Layout, func(peer, here, there, n int) {
		if peer == w.rank {
			f.copy(to.data, there, from.data, here, n)
		} else {
			f.copy(streams[peer], 0, from.data, here, n)
			streams[peer] = f.from(streams[peer], n)
		}
	})
	for peer, b := range messages {
		if b != nil {
			w.sendOneWay(peer, b)
		}
	}

	clear(counts)
	clear(messages)
	to.eachStretch(from.Layout, func(peer, _, _, n int) { counts[peer] += n })
	for peer, n := range counts {
		if n > 0 && peer != w.rank {
			messages[peer] = w.receiveOneWay(peer)
			streams[peer] = f.payload(messages[peer], n)
		}
	}
	to.eachStretch(from.Layout, func(peer, here, _, n int) {
		if peer != w.rank {
			f.copy(to.data, here, streams[peer], 0, n)
			streams[peer] = f.from(streams[peer], n)
		}
	})
	for _, b := range messages {
		b.Release()
	}
}

func (w *World) sendOneWay(to int, b *node.Buffer) {
	size := len(b.Bytes)
	w.post(w.collectiveArc(), unasked, to, b)
	w.spend(to, size)
}

func (w *World) receiveOneWay(from int) *node.Buffer {
	b := w.receive(w.expect(w.collectiveArc(), unasked, from))
	w.consume(from, len(b.Bytes))
	return b
}

// eachStretch cuts this rank's elements into stretches that are adjacent in
// another layout too, and gives their owner in that and their offsets in both.
func (s *Share) eachStretch(other *layout.Layout, visit func(peer, here, there, n int)) {
	for _, r := range s.Runs(nil, s.world.rank, s.Whole()) {
		holder := func(k int) (rank, offset int) {
			return other.Holder(other.Position(r.First[0], r.First[1], r.First[2]+k*r.Step))
		}
		for k := 0; k < r.N; {
			peer, there := holder(k)
			// If the ends of n consecutive indices are n-1 apart in a share, it has all between.
			n := 1
			for r.Step == 1 && k+n < r.N {
				longer := min(2*n, r.N-k)
				if rank, offset := holder(k + longer - 1); rank != peer || offset != there+longer-1 {
					break
				}
				n = longer
			}
			visit(peer, r.Offset+k, there, n)
			k += n
		}
	}
}

// GatherSlice returns the elements at d's indices, row-major, on every rank.
func (s *Share) GatherSlice(d Domain) Items {
	box, w := s.boxOf(d), s.world
	w.collective("GatherSlice", s.print().Ints(box.Lo[:]...).Ints(box.Hi[:]...))
	if box.Empty() {
		return Items{}
	}
	root, _ := s.Holder(s.Position(box.Lo[0], box.Lo[1], box.Lo[2]))
	all := s.collect(root, box)
	return s.form.view(spreadValues(w, root, s.form.bytes(all)), indicesOf(box))
}

// GatherTo returns the elements at d's indices, row-major, on root, and nil elsewhere.
func (s *Share) GatherTo(root int, d Domain) Items {
	box, w := s.boxOf(d), s.world
	if root < 0 || root >= w.size {
		panic(fmt.Errorf("par: GatherTo needs a rank from 0 to %d, not %d", w.size-1, root))
	}
	w.collective("GatherTo", s.print().Ints(root).Ints(box.Lo[:]...).Ints(box.Hi[:]...))
	if box.Empty() {
		return Items{}
	}
	return s.collect(root, box)
}

// boxOf returns d's indices, which s must have.
func (s *Share) boxOf(d Domain) layout.Box {
	if d.world(); d.box.Empty() {
		return layout.Box{}
	}
	if last := d.box.Hi; !s.Has(last[0]-1, last[1]-1, last[2]-1) {
		panic(s.OutOfRange(last[0]-1, last[1]-1, last[2]-1))
	}
	return d.box
}

func (s *Share) collect(root int, box layout.Box) Items {
	w, f := s.world, s.form
	if w.rank != root {
		if runs := s.Runs(nil, w.rank, box); len(runs) > 0 {
			b, values := f.message(w.now, indicesIn(runs))
			for _, r := range runs {
				f.copy(values, r.Seq, s.data, r.Offset, r.N)
			}
			w.sendOneWay(root, b)
		}
		return Items{}
	}
	n1, n2 := box.Hi[1]-box.Lo[1], box.Hi[2]-box.Lo[2]
	all := f.make(indicesOf(box))
	place := func(r layout.Run, values Items) {
		f.space(all, ((r.First[0]-box.Lo[0])*n1+r.First[1]-box.Lo[1])*n2+r.First[2]-box.Lo[2], r.Step, values, r.N)
	}
	var runs []layout.Run
	for rank := range w.size {
		if runs = s.Runs(runs[:0], rank, box); rank == root {
			for _, r := range runs {
				place(r, f.from(s.data, r.Offset))
			}
		} else if len(runs) > 0 {
			b := w.receiveOneWay(rank)
			for _, r := range runs {
				place(r, f.from(f.payload(b, indicesIn(runs)), r.Seq))
			}
			b.Release()
		}
	}
	return all
}

func indicesOf(box layout.Box) int {
	return (box.Hi[0] - box.Lo[0]) * (box.Hi[1] - box.Lo[1]) * (box.Hi[2] - box.Lo[2])
}

func indicesIn(runs []layout.Run) int { return runs[len(runs)-1].Seq + runs[len(runs)-1].N }
