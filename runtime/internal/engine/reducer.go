package engine

import (
	"fmt"
	"math/bits"
	"reflect"

	"github.com/commopt/commopt/runtime/internal/digest"
	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/message"
	"github.com/commopt/commopt/runtime/internal/number"
	"github.com/commopt/commopt/runtime/internal/protocol"
	"github.com/commopt/commopt/runtime/internal/reduce"
)

// NewReducer returns a reducer for a fold of values of type T. What names the call in reports.
func NewReducer[T any](w *World, what string, f reduce.Fold) *reduce.Reducer[T] {
	element.Check(reflect.TypeFor[T]())
	w.collective(what, digest.Digest(element.SizeOf[T]()))
	return reduce.NewReducer[T](&w.reductions, w.now().Seq, f)
}

// NewExtremum returns the search for the greatest value, or else the least.
func NewExtremum[T number.Ordered](w *World, what string, greatest bool) *reduce.Extremum[T] {
	w.collective(what, digest.Digest(element.SizeOf[T]()))
	return reduce.NewExtremum[T](&w.reductions, w.now().Seq, greatest)
}

// maxSums keeps the accumulators, which every rank has all of, within a few GiB.
const maxSums = 1 << 20

// NewSums returns n sums that do not round.
func NewSums[T number.Number](w *World, n int) *reduce.Vector[T] {
	if n < 0 || n > maxSums {
		panic(fmt.Errorf("par: NewSums takes a length from 0 to %d, not %d; for more, Add to an array", maxSums, n))
	}
	w.collective("NewSums", digest.Digest(element.SizeOf[T]()).Ints(n))
	return reduce.NewVector[T](&w.reductions, w.now().Seq, n)
}

// PrepareTake is the collective part of a reducer's Take. It brings the totals of all reducers up to date.
func (w *World) PrepareTake(reducer uint64) {
	w.collective("Take", digest.Digest(reducer))
	if w.reductions.Unsettled() {
		w.combinePartials()
		w.reductions.Commit()
	}
}

// combinePartials leaves the same partial results on every rank, by recursive
// doubling. Ranks past the last power of two go through a partner.
func (w *World) combinePartials() {
	core := 1 << (bits.Len(uint(w.size)) - 1)
	if w.rank >= core {
		w.sendPartials(w.rank - core)
		w.receivePartials(w.rank-core, true)
		return
	}
	if w.rank+core < w.size {
		w.receivePartials(w.rank+core, false)
	}
	for bit := 1; bit < core; bit *= 2 {
		w.sendPartials(w.rank ^ bit)
		w.receivePartials(w.rank^bit, false)
	}
	if w.rank+core < w.size {
		w.sendPartials(w.rank + core)
	}
}

func (w *World) sendPartials(to int) {
	Link{w}.Send(to, message.Stamped(w.reductions.Encode(message.StampSize), w.now()))
}

func (w *World) receivePartials(from int, final bool) {
	b := Link{w}.Receive(from)
	defer b.Release()
	w.reductions.Merge(message.Payload[byte, protocol.Stamp](b), from < w.rank, final)
}
