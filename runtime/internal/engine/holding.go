package engine

import (
	"github.com/commopt/commopt/runtime/internal/digest"
	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/layout"
)

// A Holding opens a Share to code that moves all of it, outside blocks.
type Holding[V any] struct{ share *Share }

// HoldingOf opens s.
func HoldingOf[V any](s *Share) Holding[V] { return Holding[V]{s} }

// Layout says which elements each rank holds.
func (h Holding[V]) Layout() *layout.Layout { return h.share.Layout }

// Identity is the same on ranks that mean the same array.
func (h Holding[V]) Identity() digest.Digest { return h.share.print() }

// Elements returns this rank's elements. They may be changed only within Replace.
func (h Holding[V]) Elements() []V { return element.As[V](h.share.Data) }

// Replace is a collective call in which change may overwrite the elements.
func (h Holding[V]) Replace(what string, change func()) {
	h.share.overwrite(what, h.share.print(), change)
}

// Note records a collective call that sends its messages by other means.
func (w *World) Note(what string) { w.collective(what, 0) }

// Note is that of d's world, for a package that has only par's face of it.
func (d Domain) Note(what string) { d.world().Note(what) }
