//go:build reference

package parfile

import (
	"github.com/commopt/commopt/runtime/comm"
	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/par"
)

// This file is shares.go for the sequential reference, which has one rank and no engine.

func join(*par.World, string) *comm.Comm { return nil }

func wholeShare[V any](gather func() []V, set func(at layout.Index, v V), sizes ...int) share[V] {
	l := layout.New(0, layout.Grid(1, sizes...)...)
	fill := func(fill func([]V)) {
		data := make([]V, l.Len())
		fill(data)
		for flat, v := range data {
			set(l.Unflat(flat), v)
		}
	}
	return share[V]{l, fill, gather}
}

func arrayShare[T any, A array[T]](a *A) share[T] {
	switch a := any(a).(type) {
	case *par.Array2[T]:
		n0, n1 := a.Dims()
		return wholeShare(a.Gather, func(at layout.Index, v T) { a.Set(at[1], at[2], v) }, n0, n1)
	case *par.Array3[T]:
		n0, n1, n2 := a.Dims()
		return wholeShare(a.Gather, func(at layout.Index, v T) { a.Set(at[0], at[1], at[2], v) }, n0, n1, n2)
	}
	line := any(a).(*par.Array[T])
	return wholeShare(line.Gather, func(at layout.Index, v T) { line.Set(at[2], v) }, line.Len())
}

func listsShare[T any](l *par.Lists[T]) share[[]T] {
	gather := func() [][]T {
		rows := make([][]T, l.Len())
		for i := range rows {
			rows[i] = l.Row(i)
		}
		return rows
	}
	return wholeShare(gather, func(at layout.Index, row []T) {
		for _, v := range row {
			l.Append(at[2], v)
		}
	}, l.Len())
}
