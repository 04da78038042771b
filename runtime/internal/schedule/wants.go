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
	layout *layout.Layout
}

// Positions returns what has been recorded.
func (w *Wants) Positions() *[]uint32 { return &w.narrow.Items }

// Add records an element, and panics if it is out of range.
func (w *Wants) Add(i, j, k int) {
	if position := w.layout.Position(i, j, k); int64(w.layout.Len()) > element.MaxNarrow {
		w.wide.Add(position)
	} else {
		w.narrow.Add(uint32(position))
	}
}

// Keep records a value, without pointers, for the position that was added last.
func Keep[T any](w *Wants, v T) {
	used, size := len(w.kept.Items), element.SizeOf[T]()
	if used+size > cap(w.kept.Items) {
		w.kept.Resize(max(2*used, 256*size))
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
