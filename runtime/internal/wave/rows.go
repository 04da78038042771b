package wave

import (
	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/engine"
	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/internal/message"
)

// Rows are those of an array that a rank holds during a wavefront.
type Rows struct {
	All   []element.Items // by index; those that it does not hold are empty
	Array *layout.Layout

	use
	*arrayPlan
	share  *engine.Share
	tag    int
	link   engine.Link
	copies element.PooledItems // of the rows that are not whole in the share
}

// open finds memory for the rank's rows.
func (r *Rows) open() {
	t, n := r.share.Type, rowLength(r.Array)
	r.All, r.copies = make([]element.Items, r.Array.Size[rowAxis(r.Array)]), t.Borrow(len(r.foreign)*n)
	for _, own := range r.whole {
		r.All[own.row] = t.Cut(r.share.Data, own.offset, own.offset+n)
	}
	for k, row := range r.foreign {
		r.All[row] = t.Cut(r.copies.Items, k*n, (k+1)*n)
	}
}

// exchange copies pieces from the shares to the rows, or else back.
func (r *Rows) exchange(x *traffic, back bool) {
	t, me, sent, received := r.share.Type, r.Array.Rank, x.owned, x.held
	if back {
		sent, received = received, sent
	}
	place := func(p *piece, inRows bool) (_ element.Items, first, step int) {
		if inRows {
			return r.All[p.row], p.column, p.step
		}
		return r.share.Data, p.offset, 1
	}
	for _, p := range sent {
		if p.peer == me {
			for k := range p.pieces {
				from, first, fromStep := place(&p.pieces[k], back)
				to, at, toStep := place(&p.pieces[k], !back)
				t.Stride(to, at, toStep, from, first, fromStep, p.pieces[k].n)
			}
			continue
		}
		b, values := message.NewItems(r.link.Stamp(), t, p.n)
		for k, at := 0, 0; k < len(p.pieces); k, at = k+1, at+p.pieces[k].n {
			from, first, step := place(&p.pieces[k], back)
			t.Stride(values, at, 1, from, first, step, p.pieces[k].n)
		}
		r.link.SendOneWay(p.peer, b)
	}
	for _, p := range received {
		if p.peer != me {
			b := r.link.ReceiveOneWay(p.peer)
			for k, first := 0, 0; k < len(p.pieces); k, first = k+1, first+p.pieces[k].n {
				to, at, step := place(&p.pieces[k], !back)
				t.Stride(to, at, step, message.Items(b, t, p.n), first, 1, p.pieces[k].n)
			}
			b.Release()
		}
	}
}
