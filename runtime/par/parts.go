package par

import (
	"reflect"

	"github.com/commopt/commopt/runtime/internal/parts"
)

// ForLines2 runs a block with one thread for each line of a along an axis: each column for 0, and
// each row for 1. The thread gets its index on the other axis, and the line as a slice that it may
// change, or pass to any Go code, until it ends. The block reaches a only through these slices.
//
// A thread runs on the rank that has its line. Lines that lie on several ranks are first brought together.
//
// That takes one exchange before the block and one after it, and a second share of memory
// meanwhile. A line that is contiguous on its rank is not copied. The others pass through a buffer
// of 128 KB.
func ForLines2[T any](a *Array2[T], axis int, body func(i int, line []T)) {
	parts.Lines(&a.store.Share, "ForLines2", axis).Batched(reflect.ValueOf(body).Pointer(), parts.Line2(body))
}

// ForLines3 is [ForLines2] in three dimensions. A thread gets its indices on the other two axes.
func ForLines3[T any](a *Array3[T], axis int, body func(i, j int, line []T)) {
	parts.Lines(&a.store.Share, "ForLines3", axis).Batched(reflect.ValueOf(body).Pointer(), parts.Line3(body))
}

// ForTiles is [ForLines2] for the tiles of n elements, which start at the multiples of n. The last may be shorter.
// A thread gets the index of its first element.
func ForTiles[T any](a *Array[T], n int, body func(i int, tile []T)) {
	p := parts.Tiles(&a.store.Share, "ForTiles", n)
	p.Batched(reflect.ValueOf(body).Pointer(), parts.Tile(p, body))
}

// ForTiles2 is [ForTiles] for tiles of n0×n1 elements. That at (i, j) has m0×m1, in row-major order.
//
// Tiles at the far edges may be smaller than the rest.
func ForTiles2[T any](a *Array2[T], n0, n1 int, body func(i, j, m0, m1 int, tile []T)) {
	p := parts.Tiles(&a.store.Share, "ForTiles2", n0, n1)
	p.Batched(reflect.ValueOf(body).Pointer(), parts.Tile2(p, body))
}

// ForTiles3 is [ForTiles2] in three dimensions.
func ForTiles3[T any](a *Array3[T], n0, n1, n2 int, body func(i, j, k, m0, m1, m2 int, tile []T)) {
	p := parts.Tiles(&a.store.Share, "ForTiles3", n0, n1, n2)
	p.Batched(reflect.ValueOf(body).Pointer(), parts.Tile3(p, body))
}
