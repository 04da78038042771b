package rt

import (
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/engine"
	"github.com/commopt/commopt/runtime/internal/update"
	"github.com/commopt/commopt/runtime/par"
)

// An Outbox takes all of a phase's updates of an array, by flat index, in place of
// the array's own methods. They must be of one kind, and no thread may read its
// own. Unless they are integer Adds, Mins or Maxes, they must come in the order of
// the threads.
type Outbox[T any] struct{ outbox update.Outbox[T] }

// A Kind is a kind of update.
type Kind struct{ op update.Op }

// The kinds of update.
var Sets, Adds, Mins, Maxes = Kind{update.Set}, Kind{update.Add}, Kind{update.Min}, Kind{update.Max}

// Updates returns a's outbox, after Scatter or Log. Private says that no thread reads a in this phase.
func Updates[T any](x *Exec, a Data[T], kind Kind, private bool) *Outbox[T] {
	return outboxOf[T](x, shareOf(a), kind.op, private)
}

// Appends is Updates for a Lists.
func Appends[T any](x *Exec, l *par.Lists[T]) *Outbox[T] {
	return outboxOf[T](x, rows[T]{l}.share(), update.Append, false)
}

func outboxOf[T any](x *Exec, s *engine.Share, op update.Op, private bool) *Outbox[T] {
	if s == nil {
		return nil
	}
	return (*Outbox[T])(unsafe.Pointer(engine.OutboxOf[T](&x.engine, s, op, private)))
}

// Flat2 returns the flat index of an element.
func (o *Outbox[T]) Flat2(i, j int) int { return o.outbox.Flat(0, i, j) }

// Flat3 returns the flat index of an element.
func (o *Outbox[T]) Flat3(i, j, k int) int { return o.outbox.Flat(i, j, k) }

// Append appends to a row.
func (o *Outbox[T]) Append(i int, v T) { o.outbox.Post(i, v) }

// Set sets an element.
func (o *Outbox[T]) Set(flat int, v T) { setAt(&o.outbox, flat, v, o.outbox.Post) }

// AddAt adds to an element.
func AddAt[T par.Number](o *Outbox[T], flat int, v T) { addAt(&o.outbox, flat, v, o.outbox.Post) }

// CountAt is AddAt for integers.
func CountAt[T par.Integer](o *Outbox[T], flat int, v T) { countAt(&o.outbox, flat, v, o.outbox.Post) }

// MinAt lowers an element.
func MinAt[T par.Ordered](o *Outbox[T], flat int, v T) { minAt(&o.outbox, flat, v, o.outbox.Post) }

// MaxAt raises an element.
func MaxAt[T par.Ordered](o *Outbox[T], flat int, v T) { maxAt(&o.outbox, flat, v, o.outbox.Post) }

// These take their slow path as a parameter, which keeps them small enough to be inlined.

func setAt[T any](o *update.Outbox[T], flat int, v T, post func(int, T)) {
	if uint(flat) < uint(len(o.Cells)) {
		o.Cells[flat] = v
	} else {
		post(flat, v)
	}
}

func addAt[T par.Number](o *update.Outbox[T], flat int, v T, post func(int, T)) {
	if uint(flat) < uint(len(o.Cells)) {
		o.Cells[flat] += v
	} else {
		post(flat, v)
	}
}

func countAt[T par.Integer](o *update.Outbox[T], flat int, v T, post func(int, T)) {
	if uint(flat) < uint(len(o.Cells)) {
		o.Cells[flat] += v
	} else if uint(flat) < uint(len(o.Tallies)) && uint64(o.Tallies[flat])+uint64(v) < 1<<8 {
		o.Tallies[flat] += uint8(v)
	} else {
		post(flat, v)
	}
}

func minAt[T par.Ordered](o *update.Outbox[T], flat int, v T, post func(int, T)) {
	if uint(flat) < uint(len(o.Cells)) {
		o.Cells[flat] = min(o.Cells[flat], v)
	} else {
		post(flat, v)
	}
}

func maxAt[T par.Ordered](o *update.Outbox[T], flat int, v T, post func(int, T)) {
	if uint(flat) < uint(len(o.Cells)) {
		o.Cells[flat] = max(o.Cells[flat], v)
	} else {
		post(flat, v)
	}
}
