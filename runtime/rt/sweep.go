package rt

import (
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/engine"
	"github.com/commopt/commopt/runtime/internal/sweep"
)

// A Need is something that a loop asks of its Sweep.
type Need struct {
	need    engine.Need
	met     bool         // by every thread
	members *memberLanes // if it stands for a need of each
	terms   sweep.Options
	trial   int // from 1
}

// Lanes is the need that some reads each have a Lane. They are numbered as in Push, ascend, and are below 128.
func (h *Halo[V]) Lanes(reads ...int) (n Need) {
	n.need.Halo = h.copy
	for _, read := range reads {
		n.need.Reads[read>>6] |= 1 << (read & 63)
	}
	return n
}

// Windows is the need that some reads each have a Window.
func (h *Halo[V]) Windows(reads ...int) Need {
	n := h.Lanes(reads...)
	n.need.Window = true
	return n
}

// Computing says that the threads compute the index on the axes that have so many after them.
func (n Need) Computing(later ...int) Need {
	for _, k := range later {
		n.need.Computed |= 1 << (2 - k)
	}
	return n
}

// Adjacent says that the loop takes the Step of the windows to be 1.
func (n Need) Adjacent() Need {
	n.need.Adjacent = true
	return n
}

// Provided is a need that all threads meet, or none.
func Provided(holds bool) Need { return Need{met: holds} }

// InOrder is the need that the threads run in row-major order.
func InOrder() Need { return Need{met: true, terms: sweep.Options{InOrder: true}} }

// JoinRows lets a run be several rows, for a loop that uses no index.
func JoinRows() Need { return Need{met: true, terms: sweep.Options{Joined: true}} }

// NoIndex lets a run in one dimension have any indices, for a loop whose unchecked copy uses none.
func NoIndex() Need { return Need{met: true, terms: sweep.Options{NoIndex: true}} }

// FoldRows is JoinRows for a loop that takes its threads' indices from [Sweep.Down] and
// [Sweep.Across], adds [Sweep.Skips] to its windows' origins, and has nothing Fixed.
func FoldRows() Need { return Need{met: true, terms: sweep.Options{Joined: true, Flat: true}} }

// Trial asks that the loop's vectors be timed against its scalar code. A block numbers its trials from 0.
func Trial(number int) Need { return Need{met: true, trial: number + 1} }

// A Sweep takes a rank's threads a run at a time. It starts with those that read nothing
// remote, and waits for a Halo when it has to. Its lanes and windows are numbered in the order of its needs.
type Sweep struct{ sweep engine.Sweep }

// Sweep starts a sweep, and ends the previous one.
func (x *Exec) Sweep(needs ...Need) *Sweep {
	all, opts := make([]engine.Need, 0, 16), sweep.Options{}
	trial := 0
	for k := range needs {
		n := &needs[k]
		trial, opts.Rim, opts.Flat = max(trial, n.trial), opts.Rim.With(n.terms.Rim), opts.Flat || n.terms.Flat
		opts.NoIndex = opts.NoIndex || n.terms.NoIndex
		if opts.InOrder, opts.Joined = opts.InOrder || n.terms.InOrder, opts.Joined || n.terms.Joined; !n.met && n.members == nil {
			all = append(all, n.need)
		}
	}
	s := x.engine.Sweep(withMembers(all, needs), opts)
	if trial > 0 {
		x.engine.Try(trial - 1)
	}
	return (*Sweep)(unsafe.Pointer(s))
}

// Wide reports whether the block is to use its vectors.
func (s *Sweep) Wide() bool { return !s.sweep.Scalar }

// Next moves to the first run of the next block whose threads meet the needs, and reports whether there is one.
func (s *Sweep) Next() bool { return s.sweep.Next(false) }

// NextChecked is Next for the other threads, such as those whose index may be out of range.
func (s *Sweep) NextChecked() bool { return s.sweep.Next(true) }

// Rows returns the number of runs in the block. All have one length.
func (s *Sweep) Rows() int { return s.sweep.Rows }

// NextRow moves to the next run of the block.
func (s *Sweep) NextRow() { s.sweep.NextRow() }

// More reports whether threads are left. In order, the two kinds may take turns.
func (s *Sweep) More() bool { return s.sweep.More() }

// Run returns the current run.
func (s *Sweep) Run() *Run { return (*Run)(unsafe.Pointer(&s.sweep.Run)) }

// Lane returns what a read gets in each of the n threads of the sweep's run.
func (h *Halo[V]) Lane(s *Sweep, lane uint8, n int) []V {
	l := &s.sweep.Lanes[lane]
	return (*[sweep.LongestRun]V)(unsafe.Add(l.Items.First, s.sweep.Row*l.RowStep))[:n:n]
}

// Fixed is Lane for a read that does not depend on the threads' last index.
func (h *Halo[V]) Fixed(s *Sweep, lane uint8) V {
	l := &s.sweep.Lanes[lane]
	return *(*V)(unsafe.Add(l.Items.First, s.sweep.Row*l.RowStep))
}

// Window returns the memory in which the k-th thread of the run finds a read's element, at
// Origin + k*Step, plus each index that it computes times its Stride.
func (h *Halo[V]) Window(s *Sweep, lane uint8) []V { return element.As[V](s.sweep.Lanes[lane].Items) }

// Item returns &window[k], which it does not check to exist.
func Item[V any](window []V, k int) *V {
	return (*V)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(window)), k*int(unsafe.Sizeof(window[0]))))
}

// Origin returns that of a window.
func (s *Sweep) Origin(lane uint8) int {
	l := &s.sweep.Lanes[lane]
	return l.Origin + s.sweep.Row*l.RowStep
}

// Down returns how far each thread's last index but one is past that of the run's first.
func (s *Sweep) Down() []int { return s.sweep.Ramp(0, s.sweep.RowStep(), 0) }

// Across is Down for the last index.
func (s *Sweep) Across() []int { return s.sweep.Ramp(1, 0, s.sweep.Run.Step) }

// Skips returns what each thread adds to a window's origin, for being in a later row than the run's first.
func (s *Sweep) Skips(lane uint8) []int {
	l := &s.sweep.Lanes[lane]
	return s.sweep.Ramp(2+int(lane), l.RowStep-s.sweep.Columns*l.Step, 0)
}

// Step returns that of a window.
func (s *Sweep) Step(lane uint8) int { return s.sweep.Lanes[lane].Step }

// Stride returns a window's for the axis that has one or two after it. That of the last is 1.
func (s *Sweep) Stride(lane uint8, later int) int { return s.sweep.Lanes[lane].Strides[2-later] }
