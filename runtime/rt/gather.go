package rt

import (
	"math"
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/digest"
	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/engine"
	"github.com/commopt/commopt/runtime/internal/schedule"
)

// Wants records the indices that one read will have, in the order of the threads.
type Wants struct{ wants schedule.Wants }

// At records an index.
func (w *Wants) At(i int) { w.at(i, (*Wants).add) }

// at takes its slow path as a parameter, which keeps it small enough to be inlined.
func (w *Wants) at(i int, slowly func(*Wants, int)) {
	if p := w.wants.Positions(); uint(i) < w.wants.Direct && len(*p) < cap(*p) {
		*p = append(*p, uint32(i))
	} else {
		slowly(w, i)
	}
}

func (w *Wants) add(i int) { w.wants.Add(0, 0, i) }

// At2 records an index.
func (w *Wants) At2(i, j int) { w.wants.Add(0, i, j) }

// At3 records an index.
func (w *Wants) At3(i, j, k int) { w.wants.Add(i, j, k) }

// Keep records a value, without pointers, beside the index that was recorded last.
func Keep[T any](w *Wants, v T) { schedule.Keep(&w.wants, v) }

// Kept returns the values that one read's inspector kept, in the order of its slots.
func Kept[T, V any](r Replies[V], read int) []T { return schedule.Kept[T](r.gathered, read) }

// Take returns n of a stream's slots, or of its kept values.
func Take[T any](stream []T, next, n int) []T {
	if next+n > len(stream) {
		panic(schedule.ErrRanDry)
	}
	return stream[next:][:n]
}

// Replies is the values of some irregular reads, as the phase began with them.
type Replies[V any] struct {
	copy     *engine.Copy
	gathered schedule.Gathered
}

// A Way says more of how an arc's reads may be made.
type Way uint8

// The ways.
const (
	// Indexed says that the loop has a copy for replies that are not Inspected.
	Indexed = Way(schedule.Indexed)
	// ByMessage keeps the array out of shared memory.
	ByMessage = Way(schedule.ByMessage)
	// Untried stages reads by rule, and not by a trial.
	Untried = Way(schedule.Untried)
)

func allOf(ways []Way) (all schedule.Ways) {
	for _, way := range ways {
		all |= schedule.Ways(way)
	}
	return all
}

// Gather runs inspect, with one Wants for each of the reads, and sends each owner one request.
func Gather[V any](x *Exec, tag int, a Data[V], reads int, inspect func(want []Wants), ways ...Way) Replies[V] {
	c, gathered := shareOf(a).Gather(&x.engine, tag, reads, allOf(ways), func(w []schedule.Wants) { inspect(asWants(w)) })
	return Replies[V]{c, gathered}
}

// Schedule is Gather for indices that depend on key alone. While that stays
// the same, the owners send unasked, and inspect does not run.
func Schedule[V any](x *Exec, tag int, a Data[V], reads int, key Key, inspect func(want []Wants), ways ...Way) Replies[V] {
	c, gathered := shareOf(a).Schedule(&x.engine, tag, reads, key.key, allOf(ways), func(w []schedule.Wants) { inspect(asWants(w)) })
	return Replies[V]{c, gathered}
}

func asWants(w []schedule.Wants) []Wants {
	return unsafe.Slice((*Wants)(unsafe.Pointer(unsafe.SliceData(w))), len(w))
}

// A Key stands for the values that some indices depend on.
type Key struct{ key engine.Key }

// Value returns the key of a value that has no pointers and no padding.
func Value[T any](v T) Key {
	return Key{engine.Key{Identity: digest.Digest(0).Bytes(unsafe.Slice((*byte)(unsafe.Pointer(&v)), unsafe.Sizeof(v)))}}
}

// Contents returns the key of an array's elements.
func Contents[V any](a Data[V]) Key {
	if s := shareOf(a); s != nil {
		return Key{s.Key()}
	}
	return Key{}
}

// Keys returns the key of several things together.
func Keys(keys ...Key) (all Key) {
	for _, k := range keys {
		all.key = all.key.With(k.key)
	}
	return all
}

// Wait returns when the replies have arrived.
func (r Replies[V]) Wait() { r.copy.Read(r.gathered.Inspection) }

// Stream returns, after Wait, a table of values and the first of the slots in it
// that one read has, in the order that they were wanted.
func (r Replies[V]) Stream(read int) (table []V, slots []uint32) {
	return element.As[V](r.gathered.Table(read)), r.gathered.Slots(read, 0, 0)
}

// More returns a longer start of a stream's slots, for a loop that needs n from next on.
func (r Replies[V]) More(read, next, n int) []uint32 { return r.gathered.Slots(read, next, next+n) }

// Look returns table[slot], for a slot of that table's stream, with no bounds check.
func Look[V any](table []V, slot uint32) V {
	var v V
	return *(*V)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(table)), uintptr(slot)*unsafe.Sizeof(v)))
}

// Trip counts a trip of an inspector's loop that may not end. The inspector may give up here.
func (x *Exec) Trip() { x.engine.Trip() }

// Inspected reports whether the inspector got to its end, so that there are streams.
func (r Replies[V]) Inspected() bool { return r.gathered.Inspected() }

// A Cursor takes the place of a stream whose inspector may have given up. It needs the indices.
type Cursor[V any] struct {
	table  []V
	direct []V // as much of it as an index leads into
	cursor schedule.Cursor
}

// Cursor returns that of one read, after Wait.
func (r Replies[V]) Cursor(read int) Cursor[V] {
	table, cursor := element.As[V](r.gathered.Table(read)), r.gathered.Cursor(read)
	return Cursor[V]{table, table[:cursor.Direct()], cursor}
}

// Get returns the read's next value.
func (c *Cursor[V]) Get(i int) V { return c.get(i, (*schedule.Cursor).Next) }

// get takes its slow path as a parameter, as Wants.at does.
func (c *Cursor[V]) get(i int, next func(c *schedule.Cursor, i, j, k int) int) V {
	if uint(i) < uint(len(c.direct)) {
		return c.direct[i]
	}
	return c.table[next(&c.cursor, 0, 0, i)]
}

// GetFor is Get for r's k-th thread, which it enters only if the read may fail.
func (c *Cursor[V]) GetFor(x *Exec, r *Run, k, i int) V { return c.getFor(x, r, k, i, nextFor) }

func (c *Cursor[V]) getFor(x *Exec, r *Run, k, i int, next func(*schedule.Cursor, *Exec, *Run, int, int) int) V {
	if uint(i) < uint(len(c.direct)) {
		return c.direct[i]
	}
	return c.table[next(&c.cursor, x, r, k, i)]
}

func nextFor(c *schedule.Cursor, x *Exec, r *Run, k, i int) int {
	x.Enter(r, k)
	return c.Next(0, 0, i)
}

// Get2 returns the read's next value.
func (c *Cursor[V]) Get2(i, j int) V { return c.table[c.cursor.Next(0, i, j)] }

// Get3 returns the read's next value.
func (c *Cursor[V]) Get3(i, j, k int) V { return c.table[c.cursor.Next(i, j, k)] }

// Dots takes the place of a stream that loops use only to add up the products of
// its values and those that were kept with them: the rows of a sparse matrix.
type Dots[T ~float32 | ~float64] struct{ dots schedule.Dots }

// DotsOf returns those of one read, after Wait.
func DotsOf[T ~float32 | ~float64](r Replies[T], read int) Dots[T] {
	return Dots[T]{r.gathered.Dots(read)}
}

// Add returns sum plus the next n products, added in order.
func (d *Dots[T]) Add(sum T, n int) T {
	return T(nextSum(&d.dots, float64(sum), n, (*schedule.Dots).Add))
}

// nextSum takes its slow path as a parameter, as Wants.at does.
func nextSum(d *schedule.Dots, sum float64, n int, add func(*schedule.Dots, float64, int) float64) float64 {
	if k := d.Taken; k < len(d.Sums) && math.Float64bits(sum) == 0 {
		d.Taken++
		return d.Sums[k]
	}
	return add(d, sum, n)
}
