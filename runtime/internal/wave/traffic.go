package wave

import "github.com/commopt/commopt/runtime/internal/layout"

// rowLength counts all the elements with one first index.
func rowLength(l *layout.Layout) int { return l.Len() / max(l.Size[rowAxis(l)], 1) }

// inShare returns where a rank's share has all of a row, if it does.
func inShare(l *layout.Layout, rank, row int) (offset int, whole bool) {
	axis := l.Axes[rowAxis(l)]
	owner, local := axis.Locate(row)
	return local * rowLength(l), owner == rank && axis.Ranks == l.Ranks()
}

// A piece is n elements that follow each other in a share, and lie a step apart in a row.
type piece struct{ offset, row, column, step, n int }

// A parcel is the pieces that go between this rank and a peer, which may be itself.
type parcel struct {
	peer, n int
	pieces  []piece
}

// traffic is what this rank has to do with the rows that ranks hold, but do not have whole in their shares.
type traffic struct{ owned, held []parcel }

// trafficOf takes the indices that each rank holds on an axis.
func trafficOf(l *layout.Layout, axis int, rowsOf func(rank int) []interval) (x traffic) {
	mine := rowsOf(l.Rank)
	for peer := range l.Ranks() {
		if pieces, n := piecesOf(l, axis, l.Rank, peer, rowsOf(peer)); n > 0 {
			x.owned = append(x.owned, parcel{peer, n, pieces})
		}
		if pieces, n := piecesOf(l, axis, peer, l.Rank, mine); n > 0 {
			x.held = append(x.held, parcel{peer, n, pieces})
		}
	}
	return x
}

// piecesOf returns what an owner has of those of some rows that are not whole in a holder's share.
func piecesOf(l *layout.Layout, axis, owner, holder int, rows []interval) (all []piece, n int) {
	b := l.Whole()
	var runs []layout.Run
	for _, some := range rows {
		if b.Lo[axis], b.Hi[axis] = some.lo, some.hi; some.empty() {
			continue
		}
		runs = l.Runs(runs[:0], owner, b)
		for _, run := range runs {
			row := run.First[rowAxis(l)]
			if _, whole := inShare(l, holder, row); !whole {
				all, n = append(all, piece{run.Offset, row, run.Flat % rowLength(l), run.Step, run.N}), n+run.N
			}
		}
	}
	return all, n
}

// planTraffic finds where the rank's rows lie, and how they get there and back.
func (o *Order) planTraffic(l *layout.Layout, a *arrayPlan) {
	for _, rows := range a.held[l.Rank] {
		for row := rows.lo; row < rows.hi; row++ {
			if offset, whole := inShare(l, l.Rank, row); whole {
				a.whole = append(a.whole, piece{offset: offset, row: row})
			} else {
				a.foreign = append(a.foreign, row)
			}
		}
	}
	a.fetched = trafficOf(l, rowAxis(l), func(rank int) []interval { return a.held[rank] })
	a.returned = trafficOf(l, 3-l.Dims, func(rank int) []interval { return []interval{o.written(l, a, o.threadsOf(rank))} })
}
