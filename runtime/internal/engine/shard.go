package engine

import (
	"github.com/commopt/commopt/runtime/internal/digest"
	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/layout"
)

// A Shard opens the shard of a Share, with its type, to code that moves all of it outside blocks.
type Shard[V any] struct{ share *Share }

// ShardOf opens s.
func ShardOf[V any](s *Share) Shard[V] { return Shard[V]{s} }

// Layout says which elements each rank holds.
func (s Shard[V]) Layout() *layout.Layout { return s.share.Layout }

// Identity is the same on ranks that mean the same array.
func (s Shard[V]) Identity() digest.Digest { return s.share.print() }

// Elements returns this rank's elements. They may be changed only within Replace.
func (s Shard[V]) Elements() []V { return element.As[V](s.share.Data) }

// Replace is a collective call in which change may overwrite the elements.
func (s Shard[V]) Replace(what string, change func()) {
	s.share.overwrite(what, s.share.print(), change)
}

// Note records a collective call that sends its messages by other means.
func (w *World) Note(what string) { w.collective(what, 0) }

// Note is that of d's world, for a package that has only par's face of it.
func (d Domain) Note(what string) { d.world().Note(what) }
