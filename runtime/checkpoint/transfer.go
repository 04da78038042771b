package checkpoint

import (
	"slices"

	"github.com/commopt/commopt/runtime/comm"
	"github.com/commopt/commopt/runtime/internal/layout"
)

// A window is what a rank reads or writes at once. Tests shrink it.
var (
	windowBytes    int64 = 2 << 20
	windowElements       = 1 << 17
)

// A share is a rank's elements, or rows, by their offsets.
type share interface {
	bytes(lo, hi int) int
	pack(b []byte, lo, hi int)
	unpack(b []byte, lo, hi int)
}

// A transfer moves elements between their owners and the file, where they lie
// row-major. Each rank reads or writes one stretch of the file, a window at a
// time. If shares lie in rank order, that stretch is its share. Otherwise owners
// would touch the file in crumbs, so they trade elements by messages.
type transfer struct {
	*team
	layout *layout.Layout
	share  share
	place  func(flat int) int64 // in the section, for this rank's stretch and its end
	cuts   []int                // the flat index at which each rank's stretch starts
	step   int                  // the elements in a window

	runs []layout.Run
}

func newTransfer(t *team, l *layout.Layout, s share, bytes int64, place func(flat int) int64) *transfer {
	x := &transfer{team: t, layout: l, share: s, place: place, cuts: l.Bases()}
	if !l.RankOrdered() {
		x.cuts = make([]int, t.Size()+1)
		for rank := range x.cuts {
			x.cuts[rank] = l.Len()/t.Size()*rank + min(rank, l.Len()%t.Size())
		}
	}
	average := bytes/int64(max(l.Len(), 1)) + 1
	x.step = min(int(windowBytes/average)+1, windowElements)
	return x
}

func (x *transfer) rounds() (n int) {
	for rank := range x.Size() {
		n = max(n, (x.cuts[rank+1]-x.cuts[rank]+x.step-1)/x.step)
	}
	return n
}

// window returns the flat indices that a rank reads or writes in a round.
func (x *transfer) window(rank, round int) (lo, hi int) {
	lo = min(x.cuts[rank]+round*x.step, x.cuts[rank+1])
	return lo, min(lo+x.step, x.cuts[rank+1])
}

func resized(b []byte, n int) []byte { return slices.Grow(b[:0], n)[:n] }

func (x *transfer) toFile(write func(b []byte, at int64)) error {
	var window []byte
	tr := x.newTrade()
	for round := range x.rounds() {
		x.meter.Show("writing", int64(round), int64(x.rounds()))
		lo, hi := x.window(x.Rank(), round)
		window = resized(window, int(x.place(hi)-x.place(lo)))
		if tr == nil {
			x.share.pack(window, lo-x.layout.Base, hi-x.layout.Base)
		} else {
			tr.plan(round)
			tr.eachOwned(x.share.pack)
			if err := comm.Alltoallv(x.Comm, tr.owned, tr.ownedCounts, tr.filed, tr.filedCounts); err != nil {
				return err
			}
			tr.eachFiled(window, func(inWindow, inMessage []byte) { copy(inWindow, inMessage) })
		}
		write(window, x.place(lo))
	}
	return nil
}

func (x *transfer) fromFile(read func(b []byte, at int64)) error {
	var window []byte
	tr := x.newTrade()
	for round := range x.rounds() {
		x.meter.Show("reading", int64(round), int64(x.rounds()))
		lo, hi := x.window(x.Rank(), round)
		window = resized(window, int(x.place(hi)-x.place(lo)))
		read(window, x.place(lo))
		if tr == nil {
			x.share.unpack(window, lo-x.layout.Base, hi-x.layout.Base)
			continue
		}
		tr.plan(round)
		tr.eachFiled(window, func(inWindow, inMessage []byte) { copy(inMessage, inWindow) })
		if err := comm.Alltoallv(x.Comm, tr.filed, tr.filedCounts, tr.owned, tr.ownedCounts); err != nil {
			return err
		}
		tr.eachOwned(x.share.unpack)
	}
	return nil
}

// A trade is one round's messages, on the side of this rank's share and on that of its window.
type trade struct {
	*transfer
	owned, filed             []byte
	ownedCounts, filedCounts []int
	offsets                  [][2]int     // of this rank's elements in each rank's window
	pieces                   []layout.Run // of this rank's window, owner by owner
	start                    int64        // of the window
}

// newTrade returns nil if there is nothing to trade.
func (x *transfer) newTrade() *trade {
	if x.layout.RankOrdered() {
		return nil
	}
	return &trade{transfer: x, ownedCounts: make([]int, x.Size()), filedCounts: make([]int, x.Size()), offsets: make([][2]int, x.Size())}
}

func (t *trade) plan(round int) {
	lo, hi := t.window(t.Rank(), round)
	t.start, t.pieces = t.place(lo), t.pieces[:0]
	owned := 0
	for rank := range t.Size() {
		// A share is row-major too, so its elements in a window are adjacent.
		first, end := t.window(rank, round)
		t.runs, t.offsets[rank] = runsBetween(t.runs[:0], t.layout, t.Rank(), first, end), [2]int{}
		if len(t.runs) > 0 {
			last := t.runs[len(t.runs)-1]
			t.offsets[rank] = [2]int{t.runs[0].Offset, last.Offset + last.N}
		}
		t.ownedCounts[rank] = t.share.bytes(t.offsets[rank][0], t.offsets[rank][1])
		owned += t.ownedCounts[rank]

		before := len(t.pieces)
		t.pieces, t.filedCounts[rank] = runsBetween(t.pieces, t.layout, rank, lo, hi), 0
		t.eachRange(t.pieces[before:], func(from, to int64) { t.filedCounts[rank] += int(to - from) })
	}
	t.owned, t.filed = resized(t.owned, owned), resized(t.filed, int(t.place(hi)-t.start))
}

func (t *trade) eachOwned(move func(b []byte, lo, hi int)) {
	rest := t.owned
	for rank, n := range t.ownedCounts {
		move(rest[:n], t.offsets[rank][0], t.offsets[rank][1])
		rest = rest[n:]
	}
}

func (t *trade) eachFiled(window []byte, move func(inWindow, inMessage []byte)) {
	rest := t.filed
	t.eachRange(t.pieces, func(from, to int64) {
		move(window[from:to], rest[:to-from])
		rest = rest[to-from:]
	})
}

// eachRange yields the bytes of the window that the runs take.
func (t *trade) eachRange(runs []layout.Run, yield func(from, to int64)) {
	for _, r := range runs {
		if r.Step == 1 {
			yield(t.place(r.Flat)-t.start, t.place(r.Flat+r.N)-t.start)
			continue
		}
		for k := range r.N {
			flat := r.Flat + k*r.Step
			yield(t.place(flat)-t.start, t.place(flat+1)-t.start)
		}
	}
}

// runsBetween appends a rank's runs among the flat indices lo..hi-1, which make five boxes at most.
func runsBetween(runs []layout.Run, l *layout.Layout, rank, lo, hi int) []layout.Run {
	strides := layout.Index{l.Size[1] * l.Size[2], l.Size[2], 1}
	for lo < hi {
		axis := 0
		for lo%strides[axis] != 0 || hi-lo < strides[axis] {
			axis++
		}
		box := layout.Box{Lo: l.Unflat(lo), Hi: l.Size}
		for slower := range axis {
			box.Hi[slower] = box.Lo[slower] + 1
		}
		n := min((hi-lo)/strides[axis], l.Size[axis]-box.Lo[axis])
		box.Hi[axis] = box.Lo[axis] + n
		runs, lo = l.Runs(runs, rank, box), lo+n*strides[axis]
	}
	return runs
}
