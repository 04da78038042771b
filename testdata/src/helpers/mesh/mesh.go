// Package mesh hides its arrays and types from the blocks that use it.
package mesh

import (
	"math"

	"github.com/commopt/commopt/runtime/par"
)

const weight = 1.0 / 3

var boost = 2.0

type cell[T ~float32 | ~float64] struct {
	value T
	hits  int
}

// A Ring is a periodic line of cells.
type Ring[T ~float32 | ~float64] struct {
	cells *par.Array[cell[T]]
	n     int
}

// NewRing returns a ring of zeros.
func NewRing[T ~float32 | ~float64](d par.Domain) *Ring[T] {
	return &Ring[T]{par.NewArray[cell[T]](d), d.Len()}
}

func (r *Ring[T]) index(i int) int { return (i + r.n) % r.n }

func damp(x float64) float64 { return math.Tanh(x) }

// At returns a cell's value.
func (r *Ring[T]) At(i int) T { return r.cells.Get(r.index(i)).value }

// Smooth returns a damped mean around a cell.
func (r *Ring[T]) Smooth(i int) T {
	// Neighbours count as much as the cell itself.
	mean := (r.At(i-1) + r.At(i) + r.At(i+1)) * weight
	return T(boost*damp(math.Abs(float64(mean)))) + T(0.1)
}

// Put replaces a cell's value.
func (r *Ring[T]) Put(i int, v T) { r.cells.Set(i, cell[T]{v, r.cells.Get(i).hits + 1}) }
