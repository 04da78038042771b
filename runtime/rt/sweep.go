package rt

import (
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/engine"
)

// A Need is a condition for a thread to be in a Sweep.
type Need struct {
	need engine.Need
	met  bool // by every thread
}

// Lanes is the need that some reads have a Lane. They are numbered as in Push, and
// are below 64.
func (h *Halo[V]) Lanes(reads ...int) (n Need) {
	if h.copy != nil {
		n.need.Halo = h.copy
	}
	for _, read := range reads {
		n.need.Lanes |= 1 << read
	}
	return n
}

// Interior is the need that all the reads are local and in range.
func (h *Halo[V]) Interior() Need {
	n := h.Lanes()
	n.need.Interior = true
	return n
}

// Provided is a need that all threads meet, or none.
func Provided(holds bool) Need { return Need{met: holds} }

// A Sweep takes the threads that meet some needs, a run at a time. It starts with
// those that read nothing remote, and waits for a Halo when it has to.
type Sweep struct{ sweep engine.Sweep }

// Sweep starts a sweep, and ends the previous one.
func (x *Exec) Sweep(needs ...Need) *Sweep {
	all := make([]engine.Need, 0, 16)
	for _, n := range needs {
		if !n.met {
			all = append(all, n.need)
		}
	}
	return (*Sweep)(unsafe.Pointer(x.engine.Sweep(all)))
}

// Next moves to the next run, and reports whether there is one.
func (s *Sweep) Next() bool {
	s.sweep.Row++
	return s.sweep.Row < len(s.sweep.Runs) || s.sweep.NextBlock()
}

// Run returns the run, until the next call of Next.
func (s *Sweep) Run() *Run { return (*Run)(unsafe.Pointer(&s.sweep.Runs[s.sweep.Row])) }

// Rest returns the threads that do not meet the needs.
func (s *Sweep) Rest() []Run { return asRuns(s.sweep.Rest()) }

// Lane returns what a read gets in each thread of the sweep's run. If its index
// does not depend on the threads' last, only the first element is there.
func (h *Halo[V]) Lane(s *Sweep, read int) []V {
	l := &h.copy.Lanes[read]
	return element.Shifted[V](l.Row, s.sweep.Row*l.RowStep)
}
