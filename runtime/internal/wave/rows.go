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

// rowLength counts all the elements with one first index.
func (r *Rows) rowLength() int { return r.Array.Len() / max(r.Array.Size[rowAxis(r.Array)], 1) }

// inShare returns where a rank's share has all of a row, if it does.
func (r *Rows) inShare(rank, row int) (offset int, whole bool) {
	axis := r.Array.Axes[rowAxis(r.Array)]
	owner, local := axis.Locate(row)
	return local * r.rowLength(), owner == rank && axis.Ranks == r.Array.Ranks()
}

// open finds memory for the rank's rows.
func (r *Rows) open() {
	t, rank, n := r.share.Type, r.Array.Rank, r.rowLength()
	r.All = make([]element.Items, r.Array.Size[rowAxis(r.Array)])
	var foreign []int
	for _, rows := range r.held[rank] {
		for row := rows.lo; row < rows.hi; row++ {
			if offset, whole := r.inShare(rank, row); whole {
				r.All[row] = t.Cut(r.share.Data, offset, offset+n)
			} else {
				foreign = append(foreign, row)
			}
		}
	}
	r.copies = t.Borrow(len(foreign) * n)
	for k, row := range foreign {
		r.All[row] = t.Cut(r.copies.Items, k*n, (k+1)*n)
	}
}

// A piece is some elements of a share, and of a row.
type piece struct {
	layout.Run
	row, column int
}

// pieces returns what an owner has of some rows that are not whole in a holder's share, and how many elements that is.
func (r *Rows) pieces(owner, holder int, rows []interval) (all []piece, n int) {
	axis, b := rowAxis(r.Array), r.Array.Whole()
	var runs []layout.Run
	for _, some := range rows {
		if b.Lo[axis], b.Hi[axis] = some.lo, some.hi; some.empty() {
			continue
		}
		runs = r.Array.Runs(runs[:0], owner, b)
		for _, run := range runs {
			if _, whole := r.inShare(holder, run.First[axis]); !whole {
				all, n = append(all, piece{run, run.First[axis], run.Flat % r.rowLength()}), n+run.N
			}
		}
	}
	return all, n
}

// exchange copies such rows from their owners, or else back to those.
func (r *Rows) exchange(rowsOf func(rank int) []interval, back bool) {
	t, me := r.share.Type, r.Array.Rank
	between := func(from, to int) ([]piece, int) {
		if back {
			return r.pieces(to, from, rowsOf(from))
		}
		return r.pieces(from, to, rowsOf(to))
	}
	place := func(p *piece, inRows bool) (_ element.Items, first, step int) {
		if inRows {
			return r.All[p.row], p.column, p.Step
		}
		return r.share.Data, p.Offset, 1
	}
	for peer := range r.Array.Ranks() {
		pieces, n := between(me, peer)
		if n == 0 {
			continue
		} else if peer == me {
			for k := range pieces {
				from, first, fromStep := place(&pieces[k], back)
				to, at, toStep := place(&pieces[k], !back)
				t.Stride(to, at, toStep, from, first, fromStep, pieces[k].N)
			}
			continue
		}
		b, values := message.NewItems(r.link.Stamp(), t, n)
		for k, at := 0, 0; k < len(pieces); k, at = k+1, at+pieces[k].N {
			from, first, step := place(&pieces[k], back)
			t.Stride(values, at, 1, from, first, step, pieces[k].N)
		}
		r.link.SendOneWay(peer, b)
	}
	for peer := range r.Array.Ranks() {
		if pieces, n := between(peer, me); n > 0 && peer != me {
			b := r.link.ReceiveOneWay(peer)
			for k, first := 0, 0; k < len(pieces); k, first = k+1, first+pieces[k].N {
				to, at, step := place(&pieces[k], !back)
				t.Stride(to, at, step, message.Items(b, t, n), first, 1, pieces[k].N)
			}
			b.Release()
		}
	}
}
