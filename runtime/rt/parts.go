package rt

import (
	"reflect"
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/engine"
	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/internal/parts"
	"github.com/commopt/commopt/runtime/par"
)

// Each function here is Block for par's of the same name. The compiled code is given the length of a line, or the
// size of a tile and that of the array on each axis, and a function that returns a thread's part.

func runParts[F any](p Package, all *parts.Parts, body F, original parts.Body, versions int, code func(version int, x *Exec)) {
	site := reflect.ValueOf(body).Pointer()
	if engine.Compiled(p.path, all.Threads, site, versions, func(version int, x *engine.Exec) { code(version, (*Exec)(unsafe.Pointer(x))) }) {
		all.Close()
	} else {
		all.Batched(site, original)
	}
}

func partOf[T any](p *parts.Parts) func(int) []T {
	return func(i int) []T { return element.As[T](p.Of(layout.Index{0, 0, i})) }
}

func partOf2[T any](p *parts.Parts) func(int, int) []T {
	return func(i, j int) []T { return element.As[T](p.Of(layout.Index{0, i, j})) }
}

// ForLines2 is Block for par.ForLines2.
func ForLines2[T any](p Package, a *par.Array2[T], axis int, body func(int, []T), compiled ...func(*Exec, int, func(int) []T)) {
	lines := parts.Lines(shareOf[T](a), "ForLines2", axis)
	length, _ := lines.Size(axis)
	runParts(p, lines, body, parts.Line2(body), len(compiled), func(version int, x *Exec) { compiled[version](x, length, partOf[T](lines)) })
}

// ForLines3 is Block for par.ForLines3.
func ForLines3[T any](p Package, a *par.Array3[T], axis int, body func(int, int, []T), compiled ...func(*Exec, int, func(int, int) []T)) {
	lines := parts.Lines(shareOf[T](a), "ForLines3", axis)
	length, _ := lines.Size(axis)
	runParts(p, lines, body, parts.Line3(body), len(compiled), func(version int, x *Exec) { compiled[version](x, length, partOf2[T](lines)) })
}

// ForTiles is Block for par.ForTiles.
func ForTiles[T any](p Package, a *par.Array[T], n int, body func(int, []T), compiled ...func(*Exec, int, int, func(int) []T)) {
	tiles := parts.Tiles(shareOf[T](a), "ForTiles", n)
	size, extent := tiles.Size(0)
	runParts(p, tiles, body, parts.Tile(tiles, body), len(compiled), func(version int, x *Exec) { compiled[version](x, size, extent, partOf[T](tiles)) })
}

// ForTiles2 is Block for par.ForTiles2.
func ForTiles2[T any](p Package, a *par.Array2[T], n0, n1 int, body func(i, j, m0, m1 int, tile []T),
	compiled ...func(x *Exec, size0, extent0, size1, extent1 int, part func(int, int) []T),
) {
	tiles := parts.Tiles(shareOf[T](a), "ForTiles2", n0, n1)
	size0, extent0 := tiles.Size(0)
	size1, extent1 := tiles.Size(1)
	runParts(p, tiles, body, parts.Tile2(tiles, body), len(compiled), func(version int, x *Exec) {
		compiled[version](x, size0, extent0, size1, extent1, partOf2[T](tiles))
	})
}

// ForTiles3 is Block for par.ForTiles3.
func ForTiles3[T any](p Package, a *par.Array3[T], n0, n1, n2 int, body func(i, j, k, m0, m1, m2 int, tile []T),
	compiled ...func(x *Exec, size0, extent0, size1, extent1, size2, extent2 int, part func(int, int, int) []T),
) {
	tiles := parts.Tiles(shareOf[T](a), "ForTiles3", n0, n1, n2)
	size0, extent0 := tiles.Size(0)
	size1, extent1 := tiles.Size(1)
	size2, extent2 := tiles.Size(2)
	runParts(p, tiles, body, parts.Tile3(tiles, body), len(compiled), func(version int, x *Exec) {
		compiled[version](x, size0, extent0, size1, extent1, size2, extent2, func(i, j, k int) []T { return element.As[T](tiles.Of(layout.Index{i, j, k})) })
	})
}
