package parts

import (
	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/layout"
)

// A Body is a user's, whatever its parameters.
type Body func(thread layout.Index, part element.Items)

// Line2 returns that of a ForLines2.
func Line2[T any](body func(i int, line []T)) Body {
	return func(at layout.Index, line element.Items) { body(at[2], element.As[T](line)) }
}

// Line3 returns that of a ForLines3.
func Line3[T any](body func(i, j int, line []T)) Body {
	return func(at layout.Index, line element.Items) { body(at[1], at[2], element.As[T](line)) }
}

// Tile returns that of a ForTiles.
func Tile[T any](p *Parts, body func(i int, tile []T)) Body {
	return func(at layout.Index, tile element.Items) { body(p.Box(at).Lo[2], element.As[T](tile)) }
}

// Tile2 returns that of a ForTiles2.
func Tile2[T any](p *Parts, body func(i, j, m0, m1 int, tile []T)) Body {
	return Tile3(p, func(_, i, j, _, m0, m1 int, tile []T) { body(i, j, m0, m1, tile) })
}

// Tile3 returns that of a ForTiles3.
func Tile3[T any](p *Parts, body func(i, j, k, m0, m1, m2 int, tile []T)) Body {
	return func(at layout.Index, tile element.Items) {
		b := p.Box(at)
		body(b.Lo[0], b.Lo[1], b.Lo[2], b.Hi[0]-b.Lo[0], b.Hi[1]-b.Lo[1], b.Hi[2]-b.Lo[2], element.As[T](tile))
	}
}
