package main

import "github.com/commopt/commopt/runtime/par"

const rowCount, rowLength = 16384, 64

// plainRows reverses each row of a matrix, through a buffer.
func plainRows(*par.World, string) computation {
	n, m := rowCount, rowLength
	s, x := make([]float64, n*m), make([]float64, m)
	for i := range s {
		s[i] = start(i)
	}
	return computation{func(int) {
		for i := range n {
			for k := range x {
				x[k] = s[i*m+k]
			}
			for k := range x {
				s[i*m+k] = x[m-1-k]
			}
		}
	}, func() []float64 { return s }}
}

// reversedRows does so with a thread to a row, which lies whole on its rank.
func reversedRows(w *par.World, form string) computation {
	n, m := rowCount, rowLength
	rows := par.Block(w, n)
	d := par.Product(rows, par.Cuts(w, m))
	u, buf := matrix(d), par.NewScratch[float64](w)
	switch form {
	case "row-by-range":
		return computation{func(int) {
			par.For(rows, func(i int) {
				x := buf.Make(m)
				for k := range x {
					x[k] = u.Get(i, k)
				}
				for k := range x {
					u.Set(i, k, x[m-1-k])
				}
			})
		}, u.Gather}
	case "row-by-count":
		return computation{func(int) {
			par.For(rows, func(i int) {
				x := buf.Make(m)
				for k := range m {
					x[k] = u.Get(i, k)
				}
				for k := range m {
					u.Set(i, k, x[m-1-k])
				}
			})
		}, u.Gather}
	}
	v := matrix(d)
	if form == "row-by-range-to-second" {
		return computation{func(int) {
			par.For(rows, func(i int) {
				x := buf.Make(m)
				for k := range x {
					x[k] = u.Get(i, k)
				}
				for k := range x {
					v.Set(i, k, x[m-1-k])
				}
			})
		}, v.Gather}
	}
	return computation{func(int) {
		par.For(rows, func(i int) {
			x := buf.Make(m)
			for k := range m {
				x[k] = u.Get(i, k)
			}
			for k := range m {
				v.Set(i, k, x[m-1-k])
			}
		})
	}, v.Gather}
}

// scale doubles a matrix, with a thread to an element or to a row.
func scale(w *par.World, form string) computation {
	rows := par.Block(w, 1024)
	m := matrix(par.Product(rows, par.Cuts(w, 1024)))
	if form == "scale-elements" {
		return computation{func(int) { par.For2(m.Domain(), func(i, j int) { m.Set(i, j, m.Get(i, j)*2) }) }, m.Gather}
	}
	return computation{func(int) {
		par.For(rows, func(i int) {
			for j := range 1024 {
				m.Set(i, j, m.Get(i, j)*2)
			}
		})
	}, m.Gather}
}
