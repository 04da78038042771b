package collective

import (
	"fmt"
	"math/bits"
	"reflect"

	"github.com/commopt/commopt/runtime/internal/digest"
	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/engine"
	"github.com/commopt/commopt/runtime/internal/message"
	"github.com/commopt/commopt/runtime/internal/number"
	"github.com/commopt/commopt/runtime/internal/protocol"
	"github.com/commopt/commopt/runtime/internal/reduce"
)

// NewReducer returns a reducer for a fold of values of type T. What names the call in reports.
func NewReducer[T any](w *engine.World, what string, f reduce.Fold) *reduce.Reducer[T] {
	element.Check(reflect.TypeFor[T]())
	id := w.Reduction(what, digest.Digest(element.SizeOf[T]())).Stamp().Seq
	return reduce.NewReducer[T](&w.Reductions, id, f)
}

// NewExtremum returns the search for the greatest value, or else the least.
func NewExtremum[T number.Ordered](w *engine.World, what string, greatest bool) *reduce.Extremum[T] {
	id := w.Reduction(what, digest.Digest(element.SizeOf[T]())).Stamp().Seq
	return reduce.NewExtremum[T](&w.Reductions, id, greatest)
}

// maxSums keeps the accumulators, which every rank has all of, within a few GiB.
const maxSums = 1 << 20

// NewSums returns n sums that do not round.
func NewSums[T number.Number](w *engine.World, n int) *reduce.Vector[T] {
	if n < 0 || n > maxSums {
		panic(fmt.Errorf("par: NewSums takes a length from 0 to %d, not %d; for more, Add to an array", maxSums, n))
	}
	id := w.Reduction("NewSums", digest.Digest(element.SizeOf[T]()).Ints(n)).Stamp().Seq
	return reduce.NewVector[T](&w.Reductions, id, n)
}

// PrepareTake is the collective part of a reducer's Take. It brings the totals of all reducers up to date.
func PrepareTake(w *engine.World, reducer uint64) {
	l := w.Reduction("Take", digest.Digest(reducer))
	if set := &w.Reductions; set.Unsettled() || set.Combining {
		if !set.Combining {
			begin(l)
		}
		set.Round.Advance(true)
		set.Commit()
	}
}

// StartTake starts what the next Take would, which then only has to wait. No thread may Put until then.
func StartTake(w *engine.World) {
	w.InTurn(func(w *engine.World) {
		if l := w.Reduction("the start of a Take", 0); !w.Reductions.Combining {
			begin(l).Advance(false)
		}
	})
}

// A round leaves the same partial results on every rank, by recursive doubling.
// Ranks past the last power of two go through a partner.
type round struct {
	engine.Link
	moves []move
	made  int
}

// A move sends the partial results to a peer, or merges those that are expected of it.
type move struct {
	peer         int
	sends, final bool
	engine.Expected
}

func begin(l engine.Link) *round {
	r, _ := l.Reductions.Round.(*round)
	if r == nil {
		r = new(round)
	}
	r.Link, r.moves, r.made, l.Reductions.Round, l.Reductions.Combining = l, r.moves[:0], 0, r, true
	rank, core := l.Rank(), 1<<(bits.Len(uint(l.Size()))-1)
	if !l.Reductions.Unsettled() {
		return r // an earlier Take has had the results, and the blocks before the next add none
	} else if rank >= core {
		r.send(rank - core)
		r.merge(rank-core, true)
		return r
	}
	if rank+core < l.Size() {
		r.merge(rank+core, false)
	}
	for bit := 1; bit < core; bit *= 2 {
		r.send(rank ^ bit)
		r.merge(rank^bit, false)
	}
	if rank+core < l.Size() {
		r.send(rank + core)
	}
	return r
}

func (r *round) send(to int) { r.moves = append(r.moves, move{peer: to, sends: true}) }

func (r *round) merge(from int, final bool) {
	r.moves = append(r.moves, move{peer: from, final: final, Expected: r.Expect(from)})
}

// Advance is that of a [reduce.Round].
func (r *round) Advance(wait bool) {
	for ; r.made < len(r.moves); r.made++ {
		switch m := &r.moves[r.made]; {
		case m.sends:
			r.Send(m.peer, message.Stamped(r.Reductions.Encode(message.StampSize), r.Stamp()))
		case wait || m.Ready():
			b := r.Await(m.Expected)
			r.Reductions.Merge(message.Payload[byte, protocol.Stamp](b), m.peer < r.Rank(), m.final)
			b.Release()
		default:
			return
		}
	}
}
