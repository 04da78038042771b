package engine

import (
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/internal/update"
)

// A StandIn has a block's body run as it was written, and takes the place of the shares and their logs meanwhile.
type StandIn interface {
	Run(body func(i, j, k int))
	// Find returns an element, which is in range.
	Find(s *Share, at layout.Index) unsafe.Pointer
	// Update returns where the value of one goes.
	Update(s *Share, at layout.Index, op update.Op) unsafe.Pointer
}

// A Shift leads from an element that a thread sets to one that this depends on.
type Shift struct {
	By   layout.Index
	Step int // the shifts of one step hold side by side, and those of several add up
}

// RunAsWritten runs the threads of a box in order, for the StandIn, and returns the failure of one.
func (k *Kernel) RunAsWritten(threads layout.Box, body func(i, j, k int)) (failure error) {
	return k.runAside(nil, func(x *Exec) {
		for at := range threads.All() {
			x.Thread.ID = k.Domain.space.Flat(at[0], at[1], at[2])
			body(at[0], at[1], at[2])
		}
	})
}

// checked returns an index, and panics if it is out of range.
func (s *Share) checked(i, j, k int) layout.Index {
	if !s.Has(i, j, k) {
		panic(s.OutOfRange(i, j, k))
	}
	return layout.Index{i, j, k}
}
