package rt

import (
	"slices"
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/chain"
	"github.com/commopt/commopt/runtime/internal/engine"
	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/par"
)

// Link is Block for one that may be put off. Its code is a closure that has to be
// allocated. In return, its body is made only if that has to run.
func Link(p Package, d par.Domain, body func() func(int), compiled ...func(entry *Exec)) {
	if !run(p, engine.Domain(d), addressOf(body), compiled) {
		par.For(d, body())
	}
}

// Link2 is Link for par.For2.
func Link2(p Package, d par.Domain2, body func() func(int, int), compiled ...func(entry *Exec)) {
	if !run(p, engine.Domain(d), addressOf(body), compiled) {
		par.For2(d, body())
	}
}

// Link3 is Link for par.For3.
func Link3(p Package, d par.Domain3, body func() func(int, int, int), compiled ...func(entry *Exec)) {
	if !run(p, engine.Domain(d), addressOf(body), compiled) {
		par.For3(d, body())
	}
}

// addressOf returns that of a function's code. Unlike package reflect, it lets the closure stay on the stack.
func addressOf[F any](f func() F) uintptr { return **(**uintptr)(unsafe.Pointer(&f)) }

// Meets reports whether every guard holds. Chain then takes the place of Start.
func (x *Exec) Meets(guards ...bool) bool { return !slices.Contains(guards, false) }

// The first argument of Chain says where the threads may run.
const AnyRank, OwnRank = true, false

// Chain commits to some code, which may be put off and run with that of the next blocks, a part at a time.
// It must use no variable that the program changes meanwhile, and have no effect but on distributed data.
func (x *Exec) Chain(anyRank bool, code func(x *Exec)) {
	chain.Submit(&x.engine, anyRank, *(*func(*engine.Exec))(unsafe.Pointer(&code)))
}

// A Shift leads from an element that a thread sets to one that this depends on.
type Shift struct{ by layout.Index }

// By returns the shift with some distances.
func By(distances ...int) (s Shift) {
	s.by[0], s.by[1], s.by[2] = axes(distances)
	return s
}

// SetsEdge says, before Chain, that the threads set elements of arrays with more dimensions than they have, from those at some shifts.
// Any rank may run them, also on wrong values. A second call is for updates that may depend on those of the first.
func (x *Exec) SetsEdge(shifts ...Shift) {
	step := len(x.engine.Edge)
	x.engine.Edge = append(x.engine.Edge, engine.Shift{Step: step})
	for _, s := range shifts {
		x.engine.Edge = append(x.engine.Edge, engine.Shift{By: s.by, Step: step})
	}
}

// NonNil returns p, or a pointer to a zero in place of nil.
func NonNil[T any](p *T) *T {
	if p == nil {
		return new(T)
	}
	return p
}

// CopyIf returns a pointer to a copy of v, which was read through p. It is nil if p is, so a thread fails where it would have.
func CopyIf[P, T any](p *P, v T) *T {
	if p == nil {
		return nil
	}
	return &v
}

// A Chain says where in a function blocks may be put off. Its End has to be deferred.
type Chain struct{ hold chain.Hold }

// Begin lets the blocks that follow be put off, also those of the functions that are called.
func (c *Chain) Begin() { c.hold.Begin() }

// Pause completes them, before a statement that could tell.
func (c *Chain) Pause() { c.hold.Pause() }

// End goes back to what the caller was doing.
func (c *Chain) End() { c.hold.End() }
