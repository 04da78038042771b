package engine

import (
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/goroutines"
	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/internal/record"
	"github.com/commopt/commopt/runtime/internal/update"
)

// A Backlog holds blocks that have been put off, or whose results are not yet in the shares. Package chain has the one.
type Backlog interface {
	// CatchUp completes the blocks and, if asked to, the shares. The World is not Behind when it is called.
	CatchUp(arrays bool)
	// Update takes one that is made outside blocks.
	Update(Point)
}

// Bodies gives the goroutine of each body in this process its World.
var Bodies goroutines.Registry

// CatchUp completes the blocks that have been put off and, if asked to, the shares.
func (w *World) CatchUp(arrays bool) {
	if w.Behind {
		w.Behind = false
		entered := w.Recorder.Suspend()
		if w.Backlog.CatchUp(arrays); entered != (record.Block{}) {
			w.Recorder.Resume(entered)
		}
	}
}

// Seize waits until s may be written ahead of its phase. It fails if that would take a fence, which the other ranks do not expect.
func (s *Share) Seize() bool {
	for _, c := range s.world.inFlight.All() {
		if !c.closed {
			return false
		}
	}
	if s.world.Monitor.Unfenced() {
		return false
	}
	s.Quiesce()
	return true
}

// Change makes the next version of s. All ranks do that at the same step.
func (s *Share) Change(change func()) {
	s.Quiesce()
	change()
	s.Publish()
}

// A Point is an update that is made outside blocks.
type Point struct {
	Share *Share
	At    layout.Index
	op    update.Op
	value element.Items
}

// Apply makes an update of an element of s, wherever that is kept.
func (s *Share) Apply(to unsafe.Pointer, op update.Op, value unsafe.Pointer) {
	s.store.ApplyOne(to, op, value)
}

// ApplyTo is Apply for p.
func (p *Point) ApplyTo(to unsafe.Pointer) { p.Share.Apply(to, p.op, p.value.First) }

// Record is the collective call, without a change to the share.
func (p *Point) Record() {
	s := p.Share
	s.world.call("an update", s.store.WithValues(s.Identity().Ints(p.At[:]...).Ints(int(p.op)), p.value), false)
}

// Run is the collective call, which only makes the next version if the update has been made.
func (p *Point) Run(made bool) {
	s := p.Share
	s.Type.Mover.Assign(s.logUpdate(p.op, p.At[0], p.At[1], p.At[2]), p.value.First)
	s.updateNow(made)
}
