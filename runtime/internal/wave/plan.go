package wave

import (
	"math"
	"slices"

	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/internal/span"
)

// A use is what the threads do with one array, by any of its names.
type use struct {
	layout         *layout.Layout
	reads, updates []span.Pattern
}

// rowAxis is that of an array's rows. One of one dimension is a single row.
func rowAxis(l *layout.Layout) int { return min(3-l.Dims, 1) }

// A plan follows from the order and the uses, whatever the arrays hold.
type plan struct {
	fits        bool
	width, skew int // of the strips, in threads
	ofArrays    []arrayPlan
}

type arrayPlan struct {
	held [][]interval // the rows, by rank

	// This rank's rows lie in its share, or else are copies.
	whole             []piece
	foreign           []int
	fetched, returned traffic

	// A thread updates the row of its own index plus shift, and the columns of its own plus these.
	updated bool
	shift   int
	columns interval

	// In one dimension it updates that element, and an earlier rank's are passed on only if other threads read them.
	passesOn bool
}

// An interval is the numbers from lo up to, but not including, hi.
type interval struct{ lo, hi int }

func (a interval) empty() bool { return a.hi <= a.lo }

func (a interval) meet(b interval) interval { return interval{max(a.lo, b.lo), min(a.hi, b.hi)} }

func (a interval) plus(n int) interval { return interval{a.lo + n, a.hi + n} }

func (a interval) hull(b interval) interval {
	if a.empty() {
		return b
	} else if b.empty() {
		return a
	}
	return interval{min(a.lo, b.lo), max(a.hi, b.hi)}
}

// times returns the products of a's numbers and 1 or -1.
func (a interval) times(sign int) interval {
	if sign < 0 {
		return interval{1 - a.hi, 1 - a.lo}
	}
	return a
}

// Starting a row of a strip, whose memory is not in the cache, takes as long as so many threads do. So does a message.
const rowCost, messageCost = 12, 1024

func (o *Order) newPlan(uses []use, tiny bool) *plan {
	p := &plan{fits: true}
	for _, u := range uses {
		a := arrayPlan{updated: u.updates != nil}
		if p.fits = u.layout.Listed() == nil && (!a.updated || o.planUpdates(u, &a)); !p.fits {
			return p
		} else if a.updated && o.rows.Ranks > 1 {
			p.skew = max(p.skew, o.skewOf(u, &a))
		}
		for rank := range o.rows.Ranks {
			a.held = append(a.held, o.rowsOf(u, &a, o.threadsOf(rank)))
		}
		o.planTraffic(u.layout, &a)
		p.ofArrays = append(p.ofArrays, a)
	}
	rows, columns := o.domain.Extent(o.first), o.domain.Extent(o.first+1)
	depth := o.box.Len() / rows / columns
	// Narrow strips have many starts, and wide ones keep the last rank waiting. This width balances the two.
	start := rowCost + messageCost*o.rows.Ranks/rows
	if p.width = 1 + int(math.Sqrt(float64(start*columns/depth/max(o.rows.Ranks-1, 1)))); tiny {
		p.width = 1 + columns%3
	}
	// Strips that lean so far would keep the next rank waiting to the end anyway.
	if o.rows.Ranks == 1 || p.skew >= columns || !tiny && p.skew*(rows/o.rows.Ranks) > 4*columns {
		p.width, p.skew = columns, 0
	}
	return p
}

// offsets returns how far the indices of an access on an array's axis may lie from its threads' on one of theirs.
func (o *Order) offsets(p *span.Pattern, read span.Read, l *layout.Layout, axis, ofThreads int) (all interval) {
	if k, ok := p.Offset(read[axis], ofThreads); ok && -l.Size[axis]-o.box.Hi[ofThreads] < k && k < l.Size[axis] {
		return interval{k, k + 1}
	}
	for threads, index := o.box, o.box.Lo[ofThreads]; index < o.box.Hi[ofThreads]; index++ {
		threads.Lo[ofThreads], threads.Hi[ofThreads] = index, index+1
		if lo, hi, count := p.Bounds(read[axis], span.LatticeOf(threads)); count > 0 && hi >= 0 && lo < l.Size[axis] {
			all = all.hull(interval{max(lo, 0), min(hi, l.Size[axis]-1) + 1}.plus(-index))
		}
	}
	return all
}

// each calls visit with the offsets of some accesses on an array's first axis, and a function that finds those on its second.
func (o *Order) each(patterns []span.Pattern, l *layout.Layout, visit func(rows interval, columns func() interval)) {
	for k := range patterns {
		for _, read := range patterns[k].Reads {
			if rows := o.offsets(&patterns[k], read, l, 3-l.Dims, o.first); !rows.empty() {
				visit(rows, func() interval { return o.offsets(&patterns[k], read, l, 4-l.Dims, o.first+1) })
			}
		}
	}
}

// planUpdates reports whether each row is updated by one row of threads.
func (o *Order) planUpdates(u use, a *arrayPlan) bool {
	var shifts interval
	o.each(u.updates, u.layout, func(rows interval, columns func() interval) {
		if shifts = shifts.hull(rows); u.layout.Dims > 1 && o.rows.Ranks > 1 {
			a.columns = a.columns.hull(columns())
		}
	})
	a.shift = shifts.lo
	return shifts.hi-shifts.lo <= 1
}

// skewOf returns by how many columns a row of threads has to lag behind the one before it.
func (o *Order) skewOf(u use, a *arrayPlan) (skew int) {
	updated := a.columns.times(o.steps[o.first+1])
	o.each(u.reads, u.layout, func(rows interval, columnsOf func() interval) {
		if rows = rows.plus(-a.shift).times(o.steps[o.first]); rows == (interval{0, 1}) {
			return
		} else if u.layout.Dims == 1 { // any thread of that row may be the last to update it
			skew, a.passesOn = o.domain.Extent(o.first+1), true
			return
		}
		columns := columnsOf().times(o.steps[o.first+1])
		if columns.empty() {
			return
		}
		if rows.lo < 0 {
			skew = max(skew, columns.hi-1-updated.lo)
		}
		if rows.hi > 1 {
			skew = max(skew, updated.hi-1-columns.lo)
		}
	})
	return skew
}

// written returns the first indices of the elements that some threads may update.
func (o *Order) written(l *layout.Layout, a *arrayPlan, threads layout.Box) interval {
	if !a.updated || threads.Empty() {
		return interval{}
	}
	return interval{threads.Lo[o.first], threads.Hi[o.first]}.plus(a.shift).meet(interval{0, l.Size[3-l.Dims]})
}

// rowsOf returns the rows that some threads may use, in order.
func (o *Order) rowsOf(u use, a *arrayPlan, threads layout.Box) (rows []interval) {
	all, axis := []interval{o.written(u.layout, a, threads)}, rowAxis(u.layout)
	if u.layout.Dims == 1 && !all[0].empty() {
		all[0] = interval{0, 1}
	}
	for k := 0; k < len(u.reads) && !threads.Empty(); k++ {
		for s := range u.reads[k].NeedsOf(span.LatticeOf(threads)).On(axis) {
			if s.Last() >= 0 {
				all = append(all, interval{max(s.First, 0), min(s.Last(), u.layout.Size[axis]-1) + 1})
			}
		}
	}
	slices.SortFunc(all, func(a, b interval) int { return a.lo - b.lo })
	for _, next := range all {
		if last := len(rows) - 1; last >= 0 && next.lo <= rows[last].hi {
			rows[last] = rows[last].hull(next)
		} else if !next.empty() {
			rows = append(rows, next)
		}
	}
	return rows
}
