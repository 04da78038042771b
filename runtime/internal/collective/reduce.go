package collective

import (
	"fmt"
	"math/bits"
	"reflect"

	"github.com/commopt/commopt/runtime/internal/digest"
	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/engine"
	"github.com/commopt/commopt/runtime/internal/exchange"
	"github.com/commopt/commopt/runtime/internal/message"
	"github.com/commopt/commopt/runtime/internal/number"
	"github.com/commopt/commopt/runtime/internal/protocol"
	"github.com/commopt/commopt/runtime/internal/reduce"
)

// NewReducer returns a reducer for a fold of values of type T. What names the call in reports.
func NewReducer[T any](w *engine.World, what string, f reduce.Fold) *reduce.Reducer[T] {
	element.Check(reflect.TypeFor[T]())
	id := w.Reduction(what, digest.Digest(element.SizeOf[T]()))
	return reduce.NewReducer[T](&w.Reductions, id, f)
}

// NewExtremum returns the search for the greatest value, or else the least.
func NewExtremum[T number.Ordered](w *engine.World, what string, greatest bool) *reduce.Extremum[T] {
	id := w.Reduction(what, digest.Digest(element.SizeOf[T]()))
	return reduce.NewExtremum[T](&w.Reductions, id, greatest)
}

// maxSums keeps the accumulators, which every rank has all of, within a few GiB.
const maxSums = 1 << 20

// NewSums returns n sums that do not round.
func NewSums[T number.Number](w *engine.World, n int) *reduce.Vector[T] {
	if n < 0 || n > maxSums {
		panic(fmt.Errorf("par: NewSums takes a length from 0 to %d, not %d; for more, Add to an array", maxSums, n))
	}
	id := w.Reduction("NewSums", digest.Digest(element.SizeOf[T]()).Ints(n))
	return reduce.NewVector[T](&w.Reductions, id, n)
}

// PrepareTake is the collective part of a reducer's Take. It brings the totals of all reducers up to date.
func PrepareTake(w *engine.World, reducer uint64) {
	if w.Reduction("Take", digest.Digest(reducer)); w.Reductions.Round == nil {
		w.Reductions.Round = &round{world: w}
	}
	w.Reductions.Settle()
}

// A round leaves the same partial results on every rank, by recursive doubling.
// Ranks past the last power of two go through a partner.
type round struct {
	engine.Link
	world *engine.World
	moves []move
	made  int
}

// A move sends the partial results to a peer, or merges those that are expected of it.
type move struct {
	peer         int
	sends, final bool
	exchange.Expected
}

// Begin is that of a [reduce.Round].
func (r *round) Begin() {
	r.Link, r.moves, r.made = r.world.NewLink(), r.moves[:0], 0
	rank, core := r.Rank(), 1<<(bits.Len(uint(r.Size()))-1)
	if rank >= core {
		r.send(rank - core)
		r.merge(rank-core, true)
		return
	}
	if rank+core < r.Size() {
		r.merge(rank+core, false)
	}
	for bit := 1; bit < core; bit *= 2 {
		r.send(rank ^ bit)
		r.merge(rank^bit, false)
	}
	if rank+core < r.Size() {
		r.send(rank + core)
	}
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
			r.Send(m.peer, message.Stamped(r.world.Reductions.Encode(message.StampSize), r.Stamp()))
		case wait || m.Ready():
			b := r.Await(m.Expected)
			r.world.Reductions.Merge(message.Payload[byte, protocol.Stamp](b), m.peer < r.Rank(), m.final)
			b.Release()
		default:
			return
		}
	}
}
