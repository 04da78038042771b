package rt

import (
	"github.com/commopt/commopt/runtime/internal/engine"
	"github.com/commopt/commopt/runtime/internal/schedule"
	"github.com/commopt/commopt/runtime/internal/update"
	"github.com/commopt/commopt/runtime/par"
)

// An Outbox takes all of a phase's updates of an array, in place of the array's own
// methods. No thread may read its own. Unless they are all integer Adds, all Mins or all
// Maxes, they must come in the order of the threads.
type Outbox[T any] update.Outbox[T]

// A Kind is a kind of update.
type Kind struct{ op update.Op }

// The kinds of update.
var (
	Sets, Adds, Mins, Maxes = Kind{update.Set}, Kind{update.Add}, Kind{update.Min}, Kind{update.Max}
	Mixed                   = Kind{update.Mixed}
)

// ScatterFenced is Scatter for closed forms that may reach many ranks in vain. Only
// those that have updates get a message, and the phase ends with a fence.
func ScatterFenced[V any](x *Exec, tag int, a Data[V], updates ...Reach) {
	if s := shareOf(a); s == nil {
		x.engine.Pattern.Reset()
	} else {
		x.describe(updates)
		s.LogWithin(&x.engine, tag, true)
	}
}

// Updates returns a's outbox, after Scatter or Log. Private says that no thread reads a in this phase.
// If all are Adds that a thread makes once at most, the sites are their numbers as in Scatter, in the thread's order.
func Updates[T any](x *Exec, a Data[T], kind Kind, private bool, sites ...int) *Outbox[T] {
	return outboxOf[T](x, shareOf(a), kind.op, private, sites)
}

// Outboxes has an Outbox for each member of a slice of arrays, and gives their lanes as Halos does.
type Outboxes[T any] struct {
	Halos[T]
	Members []*Outbox[T]
}

// UpdatesAll is Updates for each member.
func UpdatesAll[T any, A Data[T]](x *Exec, members []A, kind Kind, private bool) *Outboxes[T] {
	n := len(inUse[T](members))
	all := &Outboxes[T]{Members: make([]*Outbox[T], len(members))}
	all.Halos.Members, all.copies, all.patches = make([]Halo[T], n), make([]*engine.Copy, n), make([]*schedule.Table, n)
	for m, a := range members {
		if all.Members[m] = Updates[T](x, a, kind, private); all.Members[m] != nil {
			all.patches[m] = all.Members[m].Patch
		}
	}
	return all
}

// Appends is Updates for a Lists.
func Appends[T any](x *Exec, l *par.Lists[T]) *Outbox[T] {
	return outboxOf[T](x, rows[T]{l}.share(), update.Append, false, nil)
}

func outboxOf[T any](x *Exec, s *engine.Share, op update.Op, private bool, sites []int) *Outbox[T] {
	if s == nil {
		return nil
	}
	return (*Outbox[T])(engine.OutboxOf[T](&x.engine, s, op, private, sites))
}

// Lanes is the need that some updates each have a Lane, in which they are made in place. They are numbered as in Scatter.
func (o *Outbox[T]) Lanes(updates ...int) Need {
	n := new(Halo[T]).Lanes(updates...)
	if o != nil {
		n.need.Patch = o.Patch
	}
	return n
}

// Windows is the need that some updates each have a Window.
func (o *Outbox[T]) Windows(updates ...int) Need {
	n := o.Lanes(updates...)
	n.need.Window = true
	return n
}

// Lane is that of a Halo, for an update. Those of several updates may overlap.
func (o *Outbox[T]) Lane(s *Sweep, lane uint8, n int) []T { return (*Halo[T])(nil).Lane(s, lane, n) }

// Window is that of a Halo, for an update.
func (o *Outbox[T]) Window(s *Sweep, lane uint8) []T { return (*Halo[T])(nil).Window(s, lane) }

// Place returns the number by which an update names an element.
func (o *Outbox[T]) Place(k int) int { return k - o.Lo2 }

// Place2 is Place in two dimensions. The number is valid until the next call.
func (o *Outbox[T]) Place2(j, k int) int {
	if uint(j-o.Lo1) < o.N1 && uint(k-o.Lo2) < o.N2 {
		return (j-o.Lo1)*o.Row + k - o.Lo2
	}
	o.J, o.K = j, k
	return -1
}

// Place3 is Place2 in three dimensions.
func (o *Outbox[T]) Place3(i, j, k int) int {
	if uint(i-o.Lo0) < o.N0 && uint(j-o.Lo1) < o.N1 && uint(k-o.Lo2) < o.N2 {
		return (i-o.Lo0)*o.Plane + (j-o.Lo1)*o.Row + k - o.Lo2
	}
	o.I, o.J, o.K = i, j, k
	return -1
}

// Append appends to a row.
func (o *Outbox[T]) Append(i int, v T) { o.Post[update.Append](i, v) }

// Set sets an element.
func (o *Outbox[T]) Set(place int, v T) { setAt(o, place, v, o.Post[update.Set]) }

// AddAt adds to an element.
func AddAt[T par.Number](o *Outbox[T], place int, v T) { addAt(o, place, v, o.Post[update.Add]) }

// AddEachAt is AddAt for a vector of numbers of type E.
func AddEachAt[E par.Number, T any](o *Outbox[T], place int, v T) {
	if cells := o.Cells; uint(place) < uint(len(cells)) {
		AddEach[E](&cells[place], v)
	} else {
		o.Post[update.Add](place, v)
	}
}

// CountAt is AddAt for integers.
func CountAt[T par.Integer](o *Outbox[T], place int, v T) { countAt(o, place, v, o.Post[update.Add]) }

// MinAt lowers an element.
func MinAt[T par.Ordered](o *Outbox[T], place int, v T) { minAt(o, place, v, o.Post[update.Min]) }

// MaxAt raises an element.
func MaxAt[T par.Ordered](o *Outbox[T], place int, v T) { maxAt(o, place, v, o.Post[update.Max]) }

// These take their slow path as a parameter, which keeps them small enough to be inlined.

func setAt[T any](o *Outbox[T], place int, v T, post func(int, T)) {
	if cells := o.Cells; uint(place) < uint(len(cells)) {
		cells[place] = v
	} else {
		post(place, v)
	}
}

func addAt[T par.Number](o *Outbox[T], place int, v T, post func(int, T)) {
	if cells := o.Cells; uint(place) < uint(len(cells)) {
		cells[place] += v
	} else {
		post(place, v)
	}
}

func countAt[T par.Integer](o *Outbox[T], place int, v T, post func(int, T)) {
	if uint(place) < uint(len(o.Cells)) {
		o.Cells[place] += v
	} else if uint(place) < uint(len(o.Tallies)) && uint64(o.Tallies[place])+uint64(v) < 1<<8 {
		o.Tallies[place] += uint8(v)
	} else {
		post(place, v)
	}
}

func minAt[T par.Ordered](o *Outbox[T], place int, v T, post func(int, T)) {
	if cells := o.Cells; uint(place) < uint(len(cells)) {
		cells[place] = min(cells[place], v)
	} else {
		post(place, v)
	}
}

func maxAt[T par.Ordered](o *Outbox[T], place int, v T, post func(int, T)) {
	if cells := o.Cells; uint(place) < uint(len(cells)) {
		cells[place] = max(cells[place], v)
	} else {
		post(place, v)
	}
}
