package schedule

import (
	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/layout"
)

// Wants records the elements that one read will ask for, in order.
type Wants struct {
	// An index below Direct is its own position, and is simply appended to
	// Positions while that has room.
	Direct uint

	narrow element.Pooled[uint32] // positions, and later their slots
	wide   element.Pooled[int]    // instead, if 32 bits are too few
	kept   element.Pooled[byte]   // a value for each position, if the inspector keeps any
	staging
	interleaving
	layout   *layout.Layout
	progress Progress
	declines bool // to record anything
}

// A Progress says how far an inspector has got. The zero value says nothing.
type Progress struct {
	Domain *layout.Layout
	Mine   layout.Box // the local indices of its threads
	Thread *int       // the flat index of the present one
}

// room returns how many positions to make room for, when so many fill what there is. Fresh
// memory costs more than inspecting, so it expects the other threads to read as these have.
func (p Progress) room(used int) int {
	const least, most = 1.5, 8
	growth := 2.0
	if d := p.Domain; d != nil && !p.Mine.Empty() && *p.Thread >= 0 {
		done := 0
		for axis, index := range d.Unflat(*p.Thread) {
			_, local := d.Axes[axis].Locate(index)
			done = done*(p.Mine.Hi[axis]-p.Mine.Lo[axis]) + local - p.Mine.Lo[axis]
		}
		// The last step is the long one, so that little is outgrown.
		if growth = 1.1 * float64(p.Mine.Len()) / float64(max(done+1, 1)); growth > most {
			growth = 1.1 * growth / most
		}
		growth = min(max(growth, least), most)
	}
	return max(int(growth*float64(used)), 256)
}

// Positions returns what has been recorded.
func (w *Wants) Positions() *[]uint32 { return &w.narrow.Items }

// Add records an element, and panics if it is out of range.
func (w *Wants) Add(i, j, k int) {
	if w.declines {
		panic(ErrOverBudget)
	}
	position := w.layout.Position(i, j, k)
	if int64(w.layout.Len()) > element.MaxNarrow {
		w.wide.Add(position)
		return
	}
	if used := len(w.narrow.Items); used == cap(w.narrow.Items) {
		w.narrow.Resize(w.progress.room(used))
		w.narrow.Items = w.narrow.Items[:used]
	}
	w.narrow.Items = append(w.narrow.Items, uint32(position))
}

// Keep records a value, without pointers, for the position that was added last.
func Keep[T any](w *Wants, v T) {
	used, size := len(w.kept.Items), element.SizeOf[T]()
	if used+size > cap(w.kept.Items) {
		w.kept.Resize(size * max(cap(w.narrow.Items), cap(w.wide.Items)))
	}
	w.kept.Items = w.kept.Items[:used+size]
	element.ValuesIn[T](w.kept.Items[used:], 1)[0] = v
}

func (w *Wants) len() int { return max(len(w.narrow.Items), len(w.wide.Items)) }

func (w *Wants) position(k int) int {
	if w.wide.Items != nil {
		return w.wide.Items[k]
	}
	return int(w.narrow.Items[k])
}
