//go:build !reference

package parfile

import (
	"unsafe"

	"github.com/commopt/commopt/runtime/comm"
	"github.com/commopt/commopt/runtime/internal/bridge"
	"github.com/commopt/commopt/runtime/internal/collective"
	"github.com/commopt/commopt/runtime/internal/engine"
	"github.com/commopt/commopt/runtime/par"
)

// join begins a collective call, and returns a communicator of its own, or nil on one rank.
func join(w *par.World, call string) *comm.Comm {
	engine.Domain(par.Block(w, 0)).Note(call)
	if w.Size() == 1 {
		return nil
	}
	c, err := bridge.Library(w.Comm()).(*comm.Comm).Dup()
	must(err)
	return c
}

// shareIn relies, as package rt does, on each of par's containers being a pointer to its store.
func shareIn[V any](container unsafe.Pointer) share[V] {
	h := collective.ShardOf[V](*(**engine.Share)(container))
	fill := func(fill func([]V)) { h.Replace("reading a file", func() { fill(h.Elements()) }) }
	return share[V]{h.Layout(), fill, h.Elements}
}

func arrayShare[T any, A array[T]](a *A) share[T] { return shareIn[T](unsafe.Pointer(a)) }

func listsShare[T any](l *par.Lists[T]) share[[]T] { return shareIn[[]T](unsafe.Pointer(l)) }
