package engine

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"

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
	weave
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

// Kept returns what Keep has recorded for one read.
func Kept[T any](g Gathered, read int) []T {
	g.unweave(read)
	w := &g.wants[read]
	return element.ValuesIn[T](w.kept.Items, w.len())
}

func (w *Wants) len() int { return max(len(w.narrow.Items), len(w.wide.Items)) }

func (w *Wants) position(k int) int {
	if w.wide.Items != nil {
		return w.wide.Items[k]
	}
	return int(w.narrow.Items[k])
}

// An inspection says where in a table each read finds its values.
type inspection struct {
	wants []Wants // by read

	wanted demand // kept only by position

	// inPlace says that the table is the share itself, as on a single rank.
	inPlace bool
	// byPosition says that all reads are staged with the array's windows.
	byPosition bool

	// failure is a panic of the inspector, which ran ahead of the threads. It
	// is reported only if no thread fails on the way there.
	failure error
	// gaveUp says that the inspector went past its budget, and that the table is the whole array.
	gaveUp bool
}

// inspect runs an inspector, and finds what it wanted.
func (in *inspection) inspect(x *Exec, array *layout.Layout, reads int, inspector func([]Wants)) {
	narrow := int64(array.Len()) <= element.MaxNarrow
	in.wants, in.failure, in.inPlace = slices.Grow(in.wants[:0], reads)[:reads], nil, narrow && array.Ranks() == 1
	for k := range in.wants {
		w := &in.wants[k]
		if *w = (Wants{layout: array}); narrow {
			w.narrow.Resize(x.Threads())
			w.narrow.Items = w.narrow.Items[:0]
		}
		if narrow && array.Dims == 1 && array.Contiguous() {
			w.Direct = uint(array.Len())
		}
	}
	x.inspecting, x.budget, in.gaveUp = true, budgetFor(array.Len()), false
	func() {
		defer func() {
			if value := recover(); value == errOverBudget {
				in.release()
				in.gaveUp = true
			} else if value != nil {
				in.failure = threadFailure(x.domain.space, x.Thread.ID, value)
			}
		}()
		inspector(in.wants)
	}()
	x.Thread.ID, x.inspecting = unknownThread, false
}

// number turns the positions into slots, and finds the demand.
func (in *inspection) number(array *layout.Layout, valueSize int) {
	d := &in.wanted
	if in.gaveUp {
		if in.byPosition = false; !in.inPlace {
			d.everything(array.Len())
		}
		return
	}
	in.byPosition = !slices.ContainsFunc(in.wants, func(w Wants) bool { return !paysToStage(w.narrow.Items, array.Len(), valueSize) })
	if in.byPosition {
		d.stageByPosition(in.wants, array)
		return
	}
	if in.inPlace {
		return
	}
	if d.number(in.wants, array.Len()); int64(d.n) > math.MaxUint32 {
		panic(errors.New("par: one rank's threads read more than 2^32 distinct elements through one arc"))
	}
	for k := range in.wants {
		if w := &in.wants[k]; paysToStage(w.narrow.Items, d.n, valueSize) {
			w.plan(w.narrow.Items, d.n, nil)
		}
	}
}

// ErrRanDry is the panic of a loop that wants a row of slots, and finds too few.
var ErrRanDry = errors.New("par: the threads make more reads than were worked out for them; " +
	"what an index depends on must not change during the block")

// ranDry reports whether a panic is that of a thread that has got as far as the
// inspector did before it failed, and finds no more slots.
func (in *inspection) ranDry(value any) bool {
	if value == ErrRanDry {
		return true
	}
	err, ok := value.(runtime.Error)
	return ok && slices.ContainsFunc(in.wants, func(w Wants) bool {
		return strings.HasSuffix(err.Error(), fmt.Sprintf("index out of range [%d] with length %[1]d", w.len()))
	})
}

func (in *inspection) release() {
	in.wanted.release()
	for k := range in.wants {
		in.wants[k].narrow.Release()
		in.wants[k].wide.Release()
		in.wants[k].kept.Release()
		in.wants[k].releaseStaging()
		in.wants[k].releaseWeave()
	}
}
