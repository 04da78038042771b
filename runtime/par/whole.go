package par

import (
	"github.com/commopt/commopt/runtime/internal/collective"
	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/engine"
)

// Fill sets every element to v. It must be called outside blocks.
func (a *Array[T]) Fill(v T) { engine.Fill(a.store, v) }

// Fill is [Array.Fill] in two dimensions.
func (a *Array2[T]) Fill(v T) { engine.Fill(a.store, v) }

// Fill is [Array.Fill] in three dimensions.
func (a *Array3[T]) Fill(v T) { engine.Fill(a.store, v) }

// Copy sets every element to that of from, which has the same shape and any
// layout. It must be called outside blocks.
func (a *Array[T]) Copy(from *Array[T]) { collective.Copy(&a.store.Share, &from.store.Share) }

// Copy is [Array.Copy] in two dimensions.
func (a *Array2[T]) Copy(from *Array2[T]) { collective.Copy(&a.store.Share, &from.store.Share) }

// Copy is [Array.Copy] in three dimensions.
func (a *Array3[T]) Copy(from *Array3[T]) { collective.Copy(&a.store.Share, &from.store.Share) }

// Copy replaces every row by a copy of that of from, which has as many and any layout. It must be called outside blocks.
func (l *Lists[T]) Copy(from *Lists[T]) { collective.Copy(&l.store.Share, &from.store.Share) }

// GatherSlice returns a copy of the elements at d's indices, row-major, on every rank.
// Who owns those indices in d does not matter.
func (a *Array[T]) GatherSlice(d Domain) []T {
	return element.As[T](collective.GatherSlice(&a.store.Share, engine.Domain(d)))
}

// GatherSlice is [Array.GatherSlice] in two dimensions.
func (a *Array2[T]) GatherSlice(d Domain2) []T {
	return element.As[T](collective.GatherSlice(&a.store.Share, engine.Domain(d)))
}

// GatherSlice is [Array.GatherSlice] in three dimensions.
func (a *Array3[T]) GatherSlice(d Domain3) []T {
	return element.As[T](collective.GatherSlice(&a.store.Share, engine.Domain(d)))
}

// GatherTo is [Array.GatherSlice] for one rank. All ranks call it, and the others get nil.
func (a *Array[T]) GatherTo(rank int, d Domain) []T {
	return element.As[T](collective.GatherTo(&a.store.Share, rank, engine.Domain(d)))
}

// GatherTo is [Array.GatherTo] in two dimensions.
func (a *Array2[T]) GatherTo(rank int, d Domain2) []T {
	return element.As[T](collective.GatherTo(&a.store.Share, rank, engine.Domain(d)))
}

// GatherTo is [Array.GatherTo] in three dimensions.
func (a *Array3[T]) GatherTo(rank int, d Domain3) []T {
	return element.As[T](collective.GatherTo(&a.store.Share, rank, engine.Domain(d)))
}
