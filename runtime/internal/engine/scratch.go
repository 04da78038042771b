package engine

import "github.com/commopt/commopt/runtime/internal/scratch"

// NewScratch returns a space that has no memory yet.
func NewScratch[T any](w *World) *scratch.Space[T] {
	w.collective("NewScratch", 0)
	return scratch.New[T](&w.lender)
}

// ReuseScratch says that no thread of the block waits while it refers to scratch memory.
func (x *Exec) ReuseScratch() { x.world.lender.Reused = true }

func (w *World) runningThread() (*scratch.Loans, bool) {
	if w.thread == nil || w.thread.Carrier == nil {
		return nil, w.thread != nil
	}
	return &w.thread.Carrier.Scratch, true
}
