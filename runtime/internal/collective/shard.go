package collective

import (
	"github.com/commopt/commopt/runtime/internal/digest"
	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/engine"
	"github.com/commopt/commopt/runtime/internal/layout"
)

// A Shard opens the shard of a Share, with its type, to code that moves all of it outside blocks.
type Shard[V any] struct{ share, original *engine.Share }

// ShardOf opens s or, if that is laid out by owner, a copy in contiguous shares. Making the copy is collective.
func ShardOf[V any](s *engine.Share) Shard[V] { return Shard[V]{Regular(s), s} }

// Layout says which elements each rank holds.
func (s Shard[V]) Layout() *layout.Layout { return s.share.Layout }

// Identity is the same on ranks that mean the same array.
func (s Shard[V]) Identity() digest.Digest { return s.original.Identity() }

// Elements returns this rank's elements. They may be changed only within Replace.
func (s Shard[V]) Elements() []V { return element.As[V](s.share.Data) }

// Replace is a collective call in which change may overwrite the elements.
func (s Shard[V]) Replace(what string, change func()) {
	s.share.Collective(what)
	if s.share.Change(change); s.share != s.original {
		Copy(s.original, s.share)
	}
}
