// Package wave runs a block whose threads see the updates of those before them, as in a sequential loop.
//
// Each rank takes some rows of threads: those with one first index are a row, also in three dimensions.
// Compiled code says which rows of which arrays they use. The rank holds those whole, in its share where it
// can, and goes through its threads in strips along the second axis:
//
//	rank 0    1 1 1 2 2 2 3 3 3
//	          1 1 2 2 2 3 3 3 4
//	rank 1    1 2 2 2 3 3 3 4 4        strip 2 starts when rank 0 has sent the last row of its strip 2
//	          2 2 2 3 3 3 4 4 4
//
// The strips lean back as far as a thread reaches ahead in an earlier row, or behind in a later one.
// Without compiled code nothing is known of what the threads use, and the ranks take turns.
//
// The width of a strip balances the cost of starting one against the wait of the last rank. If the
// strips would lean very far there is only one, and the ranks take turns. An array of one dimension
// is fetched whole, and so is one whose first index has no closed form.
//
// For the protocol, a compiled wavefront is a closed transfer. Each rank waits until the arrays
// that it updates may be overwritten, and gives them one new version at the end. Strips go only
// from earlier ranks to later ones, so no two ranks wait for each other.
package wave

import (
	"fmt"
	"iter"

	"github.com/commopt/commopt/runtime/internal/digest"
	"github.com/commopt/commopt/runtime/internal/engine"
	"github.com/commopt/commopt/runtime/internal/layout"
)

// An Order is that of a wavefront's threads.
type Order struct {
	domain engine.Domain
	box    layout.Box
	steps  layout.Index // 1 or -1
	first  int          // the axis of the rows; the strips are cut along the next
	rows   layout.Axis
}

// NewOrder is the collective start of a wavefront, with the user's step for each axis.
func NewOrder(d engine.Domain, call string, steps ...int) *Order {
	l := d.Layout()
	o := &Order{domain: d, box: d.Box(), steps: layout.Index{1, 1, 1}, first: 3 - l.Dims}
	for k, step := range steps {
		if o.steps[o.first+k] = step; step != 1 && step != -1 {
			panic(fmt.Errorf("par: %s needs steps of 1 or -1, not %d", call, step))
		}
	}
	if o.rows = l.Axes[o.first]; o.rows.Ranks != l.Ranks() || !l.Contiguous() {
		o.rows = layout.Axis{N: o.rows.N, Ranks: l.Ranks()}
	}
	d.World().Collective(call, o.key())
	return o
}

func (o *Order) key() digest.Digest { return o.domain.Key().Ints(o.steps[:]...) }

// threadsOf returns those of a rank.
func (o *Order) threadsOf(rank int) layout.Box {
	b := o.box
	b.Lo[o.first], b.Hi[o.first] = o.rows.Before(rank), o.rows.Before(rank+1)
	return b.Meet(o.box)
}

// nth returns the index that comes n-th along an axis.
func (o *Order) nth(axis, n int) int {
	if o.steps[axis] < 0 {
		return o.box.Hi[axis] - 1 - n
	}
	return o.box.Lo[axis] + n
}

// place is the inverse of nth.
func (o *Order) place(axis, index int) int { return (index - o.nth(axis, 0)) * o.steps[axis] }

// places returns the first of those that a box has along an axis, and the one after its last.
func (o *Order) places(axis int, b layout.Box) (lo, hi int) {
	lo = min(o.place(axis, b.Lo[axis]), o.place(axis, b.Hi[axis]-1))
	return lo, lo + b.Hi[axis] - b.Lo[axis]
}

// ranks returns them in the order of their threads.
func (o *Order) ranks() iter.Seq[int] {
	return func(yield func(int) bool) {
		for n := range o.rows.Ranks {
			if o.steps[o.first] < 0 {
				n = o.rows.Ranks - 1 - n
			}
			if !o.threadsOf(n).Empty() && !yield(n) {
				return
			}
		}
	}
}

// threadsPerTurn bounds the log of a rank's updates, but for long rows.
const threadsPerTurn = 1 << 14

// InTurns runs a body that is at a code address, on one rank after the other.
func (o *Order) InTurns(site uintptr, body func(i, j, k int)) {
	w, at := o.domain.World(), layout.Index{}
	w.InTurns(site, func() string { return "thread " + o.domain.Layout().Format(at) }, func(endTurn func()) {
		for rank := range o.ranks() {
			var turn layout.Box
			threads := o.threadsOf(rank)
			for axis := range turn.Lo {
				turn.Lo[axis], turn.Hi[axis] = o.places(axis, threads)
			}
			end := turn.Hi[o.first]
			for rows := max(threadsPerTurn*(end-turn.Lo[o.first])/threads.Len(), 1); turn.Lo[o.first] < end; turn.Lo[o.first] += rows {
				if turn.Hi[o.first] = min(turn.Lo[o.first]+rows, end); rank == w.Rank() {
					for places := range turn.All() {
						at = layout.Index{o.nth(0, places[0]), o.nth(1, places[1]), o.nth(2, places[2])}
						body(at[0], at[1], at[2])
					}
				}
				endTurn()
			}
		}
	})
}
