package engine

import (
	"errors"
	"fmt"

	"github.com/commopt/commopt/runtime/internal/buffer"
	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/internal/message"
	"github.com/commopt/commopt/runtime/internal/schedule"
)

// Fill sets every element of an array to v.
func Fill[T any](a *Store[T], v T) {
	s := &a.Share
	s.overwrite("Fill", s.store.WithValues(s.print(), element.ItemsOf([]T{v})), func() { element.Fill(element.As[T](s.Data), v) })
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
		if to.space.print == from.space.print {
			to.Type.Copy(to.Data, 0, from.Data, 0, from.Data.N)
		} else {
			redistribute(to, from)
		}
	})
}

func redistribute(to, from *Share) {
	w, header := to.world, message.StampSize
	messages := schedule.PackFor(&to.Shard, &from.Shard, header)
	for peer, b := range messages {
		if b != nil {
			w.sendOneWay(peer, message.Stamped(b, w.now()))
		}
	}
	clear(messages)
	for peer, n := range schedule.Overlaps(to.Layout, from.Layout) {
		if n > 0 {
			messages[peer] = w.receiveOneWay(peer)
		}
	}
	schedule.UnpackFrom(&to.Shard, from.Layout, messages, header)
}

func (w *World) sendOneWay(to int, b *buffer.Buffer) {
	size := len(b.Bytes)
	w.post(w.collectiveArc(), unasked, to, b)
	w.spend(to, size)
}

func (w *World) receiveOneWay(from int) *buffer.Buffer {
	b := w.receive(w.expect(w.collectiveArc(), unasked, from))
	w.consume(from, len(b.Bytes))
	return b
}

// GatherSlice returns the elements at d's indices, row-major, on every rank.
func (s *Share) GatherSlice(d Domain) element.Items {
	box, w := s.boxOf(d), s.world
	w.collective("GatherSlice", s.print().Ints(box.Lo[:]...).Ints(box.Hi[:]...))
	if box.Empty() {
		return element.Items{}
	}
	root, _ := s.Holder(s.Position(box.Lo[0], box.Lo[1], box.Lo[2]))
	all := s.collect(root, box)
	return s.Type.View(spreadValues(w, root, s.Type.Bytes(all)), box.Len())
}

// GatherTo returns the elements at d's indices, row-major, on root, and nil elsewhere.
func (s *Share) GatherTo(root int, d Domain) element.Items {
	box, w := s.boxOf(d), s.world
	if root < 0 || root >= w.size {
		panic(fmt.Errorf("par: GatherTo needs a rank from 0 to %d, not %d", w.size-1, root))
	}
	w.collective("GatherTo", s.print().Ints(root).Ints(box.Lo[:]...).Ints(box.Hi[:]...))
	if box.Empty() {
		return element.Items{}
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

func (s *Share) collect(root int, box layout.Box) element.Items {
	w, t := s.world, s.Type
	if w.rank != root {
		if runs := s.Runs(nil, w.rank, box); len(runs) > 0 {
			b, values := message.NewItems(w.now(), t, indicesIn(runs))
			for _, r := range runs {
				t.Copy(values, r.Seq, s.Data, r.Offset, r.N)
			}
			w.sendOneWay(root, b)
		}
		return element.Items{}
	}
	n1, n2 := box.Hi[1]-box.Lo[1], box.Hi[2]-box.Lo[2]
	all := t.Make(box.Len())
	place := func(r layout.Run, values element.Items) {
		t.Space(all, ((r.First[0]-box.Lo[0])*n1+r.First[1]-box.Lo[1])*n2+r.First[2]-box.Lo[2], r.Step, values, r.N)
	}
	var runs []layout.Run
	for rank := range w.size {
		if runs = s.Runs(runs[:0], rank, box); rank == root {
			for _, r := range runs {
				place(r, t.From(s.Data, r.Offset))
			}
		} else if len(runs) > 0 {
			b := w.receiveOneWay(rank)
			for _, r := range runs {
				place(r, t.From(message.Items(b, t, indicesIn(runs)), r.Seq))
			}
			b.Release()
		}
	}
	return all
}

func indicesIn(runs []layout.Run) int { return runs[len(runs)-1].Seq + runs[len(runs)-1].N }
