package collective

import (
	"fmt"
	"slices"

	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/engine"
	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/internal/message"
)

// GatherAll returns the whole array, row-major, on every rank.
func GatherAll(s *engine.Share) element.Items {
	s = Regular(s)
	l, t := s.Collective("Gather"), s.Type
	bases, byRank := s.Bases(), s.Allocate(s.Len())
	t.Copy(byRank, s.Base, s.Data, 0, s.Data.N)
	between := func(first, end int) []byte { return t.Bytes(t.Cut(byRank, bases[first], bases[end])) }
	// shares returns those of n ranks from first on, which may wrap around.
	shares := func(first, n int) [][]byte {
		if first+n <= l.Size() {
			return [][]byte{between(first, first+n)}
		}
		return [][]byte{between(first, l.Size()), between(0, first+n-l.Size())}
	}
	for held := 1; held < l.Size(); held *= 2 {
		n, from := min(held, l.Size()-held), (l.Rank()+held)%l.Size()
		sendValues(l, (l.Rank()-held+l.Size())%l.Size(), shares(l.Rank(), n)...)
		receiveValues(l, from, shares(from, n)...)
	}
	if l.Size() == 1 || s.Dims == 1 && s.Contiguous() {
		return byRank
	}
	whole := s.Allocate(byRank.N)
	for rank := range l.Size() {
		for _, r := range s.Runs(nil, rank, s.Whole()) {
			t.Stride(whole, r.Flat, r.Step, byRank, bases[rank]+r.Offset, 1, r.N)
		}
	}
	return whole
}

// GatherSlice returns the elements at d's indices, row-major, on every rank.
func GatherSlice(s *engine.Share, d engine.Domain) element.Items {
	s = Regular(s)
	box := boxOf(s, d)
	l := s.Collective("GatherSlice", slices.Concat(box.Lo[:], box.Hi[:])...)
	if box.Empty() {
		return element.Items{}
	}
	root, _ := s.Holder(s.Position(box.Lo[0], box.Lo[1], box.Lo[2]))
	all := collect(l, s, root, box)
	return s.Type.View(spreadValues(l, root, s.Type.Bytes(all)), box.Len())
}

// GatherTo returns the elements at d's indices, row-major, on root, and nil elsewhere.
func GatherTo(s *engine.Share, root int, d engine.Domain) element.Items {
	s = Regular(s)
	box := boxOf(s, d)
	if root < 0 || root >= s.Ranks() {
		panic(fmt.Errorf("par: GatherTo needs a rank from 0 to %d, not %d", s.Ranks()-1, root))
	}
	l := s.Collective("GatherTo", slices.Concat([]int{root}, box.Lo[:], box.Hi[:])...)
	if box.Empty() {
		return element.Items{}
	}
	return collect(l, s, root, box)
}

// boxOf returns d's indices, which s must have.
func boxOf(s *engine.Share, d engine.Domain) layout.Box {
	if d.Box().Empty() {
		return layout.Box{}
	}
	if last := d.Box().Hi; !s.Has(last[0]-1, last[1]-1, last[2]-1) {
		panic(s.OutOfRange(last[0]-1, last[1]-1, last[2]-1))
	}
	return d.Box()
}

func collect(l engine.Link, s *engine.Share, root int, box layout.Box) element.Items {
	t := s.Type
	if l.Rank() != root {
		if runs := s.Runs(nil, l.Rank(), box); len(runs) > 0 {
			b, values := message.NewItems(l.Stamp(), t, indicesIn(runs))
			for _, r := range runs {
				t.Copy(values, r.Seq, s.Data, r.Offset, r.N)
			}
			l.SendOneWay(root, b)
		}
		return element.Items{}
	}
	n1, n2 := box.Hi[1]-box.Lo[1], box.Hi[2]-box.Lo[2]
	all := s.Allocate(box.Len())
	place := func(r layout.Run, values element.Items) {
		t.Stride(all, ((r.First[0]-box.Lo[0])*n1+r.First[1]-box.Lo[1])*n2+r.First[2]-box.Lo[2], r.Step, values, 0, 1, r.N)
	}
	var runs []layout.Run
	for rank := range l.Size() {
		if runs = s.Runs(runs[:0], rank, box); rank == root {
			for _, r := range runs {
				place(r, t.From(s.Data, r.Offset))
			}
		} else if len(runs) > 0 {
			b := l.ReceiveOneWay(rank)
			for _, r := range runs {
				place(r, t.From(message.Items(b, t, indicesIn(runs)), r.Seq))
			}
			b.Release()
		}
	}
	return all
}

func indicesIn(runs []layout.Run) int { return runs[len(runs)-1].Seq + runs[len(runs)-1].N }
