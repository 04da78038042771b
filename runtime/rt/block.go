package rt

import (
	"reflect"
	"slices"
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/engine"
	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/par"
)

// An Exec is one run of a compiled block.
type Exec struct{ engine engine.Exec }

// Never is false. Go does not inline a function that may start a goroutine, and cannot tell that it never does.
var Never bool

// Block runs, in place of par.For(d, body), the first of the compiled versions
// that starts. It runs the original if the mode asks for that, or if each
// version returns or panics before it starts.
func Block(p Package, d par.Domain, body func(i int), compiled ...func(x *Exec)) {
	if !run(p, engine.Domain(d), reflect.ValueOf(body).Pointer(), compiled) {
		par.For(d, body)
	}
}

// Block2 is Block for par.For2.
func Block2(p Package, d par.Domain2, body func(i, j int), compiled ...func(x *Exec)) {
	if !run(p, engine.Domain(d), reflect.ValueOf(body).Pointer(), compiled) {
		par.For2(d, body)
	}
}

// Block3 is Block for par.For3.
func Block3(p Package, d par.Domain3, body func(i, j, k int), compiled ...func(x *Exec)) {
	if !run(p, engine.Domain(d), reflect.ValueOf(body).Pointer(), compiled) {
		par.For3(d, body)
	}
}

func run(p Package, d engine.Domain, body uintptr, compiled []func(*Exec)) bool {
	return engine.Compiled(p.path, d, body, len(compiled), func(version int, x *engine.Exec) {
		compiled[version]((*Exec)(unsafe.Pointer(x)))
	})
}

// Prefetch sends requests for a later block over the same domain. That block
// asks again, and gets what is under way unless the array or the indices have
// changed. If domain panics, nothing is sent.
func Prefetch[D par.Domain | par.Domain2 | par.Domain3](p Package, domain func() D, request func(x *Exec)) {
	var d D
	func() {
		defer func() { _ = recover() }()
		d = domain()
	}()
	engine.Prefetch(p.path, engine.Domain(d), func(x *engine.Exec) { request((*Exec)(unsafe.Pointer(x))) })
}

// Start commits to the compiled code if every guard holds, and reports whether they do.
func (x *Exec) Start(guards ...bool) bool {
	if slices.Contains(guards, false) {
		return false
	}
	x.engine.Start()
	return true
}

// Sync ends the phase for all threads.
func (x *Exec) Sync() { x.engine.Sync() }

// Returned counts a thread that has ended.
func (x *Exec) Returned() { x.engine.Returned++ }

// SyncUnlessEnded is Sync, and may report false once every thread has Returned.
func (x *Exec) SyncUnlessEnded() bool { return x.engine.SyncUnlessEnded() }

// A Run is some threads whose last indices follow each other on this rank.
type Run struct{ run layout.Run }

func asRuns(runs []layout.Run) []Run {
	return unsafe.Slice((*Run)(unsafe.Pointer(unsafe.SliceData(runs))), len(runs))
}

// Runs lists this rank's threads, in order. A [Sweep] needs no list, but has no threads over elements.
func (x *Exec) Runs() []Run { return asRuns(x.engine.Runs()) }

// Len returns the number of threads in r.
func (r *Run) Len() int { return r.run.N }

// Index returns the index of r's k-th thread.
func (r *Run) Index(k int) int { return (r.run.First[2] + k*r.run.Step) & indexBits }

// indexBits changes no index, but shows Go's compiler that none is negative, which shortens divisions.
const indexBits = 1<<57 - 1

// Row returns the last index but one of r's threads.
func (r *Run) Row() int { return r.run.First[1] & indexBits }

// Plane returns the first of their three.
func (r *Run) Plane() int { return r.run.First[0] & indexBits }

// Index2 returns the indices of r's k-th thread.
func (r *Run) Index2(k int) (int, int) { return r.Row(), r.Index(k) }

// Index3 returns the indices of r's k-th thread.
func (r *Run) Index3(k int) (int, int, int) { return r.Plane(), r.Row(), r.Index(k) }

// Enter makes r's k-th thread the one that updates and panics belong to.
func (x *Exec) Enter(r *Run, k int) { x.engine.Thread.ID = r.run.Flat + k*r.run.Step }

// Locals holds, for each thread, the variables that outlive a loop.
type Locals[S any] []S

// NewLocals returns zeroed variables for this rank's threads.
func NewLocals[S any](x *Exec) Locals[S] { return engine.Locals[S](&x.engine) }

// From returns the variables from those of r's first thread on.
func (l Locals[S]) From(r *Run) []S { return l[r.run.Seq:] }

// Zero resets one of a thread's variables.
func Zero[T any](v *T) { *v = *new(T) }
