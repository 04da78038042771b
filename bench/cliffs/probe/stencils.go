package main

import "github.com/commopt/commopt/runtime/par"

const elements = 1 << 20

// line has small changes to a 3-point stencil.
func line(w *par.World, form string) computation {
	const n = elements
	d := par.Block(w, n)
	if form == "cyclic" || form == "cyclic-shrinking" {
		d = par.Cyclic(w, n)
	}
	a := vector(d)
	c := computation{result: a.Gather}
	switch form {
	case "stencil", "cyclic":
		c.step = func(int) { par.For(d.Slice(1, n-1), func(i int) { a.Set(i, (a.Get(i-1)+a.Get(i+1))/2) }) }
	case "shrinking", "cyclic-shrinking":
		c.step = func(s int) { par.For(d.Slice(1+s, n-1), func(i int) { a.Set(i, (a.Get(i-1)+a.Get(i+1))/2) }) }
	case "branch":
		c.step = func(int) {
			par.For(d, func(i int) {
				if i == 0 || i == n-1 {
					return
				}
				a.Set(i, (a.Get(i-1)+a.Get(i+1))/2)
			})
		}
	case "defer":
		c.step = func(int) {
			par.For(d.Slice(1, n-1), func(i int) { defer func() {}(); a.Set(i, (a.Get(i-1)+a.Get(i+1))/2) })
		}
	case "read-own-write":
		c.step = func(int) {
			par.For(d.Slice(1, n-1), func(i int) {
				a.Set(i, a.Get(i-1))
				a.Set(i, (a.Get(i)+a.Get(i+1))/2)
			})
		}
	case "flux":
		b := vector(d)
		c.result = b.Gather
		c.step = func(int) {
			par.For(d.Slice(1, n-1), func(i int) {
				x := a.Get(i+1) - a.Get(i)
				par.Add(b.At(i), x)
				par.Add(b.At(i+1), -x)
			})
		}
	case "sync":
		c.step = func(int) { par.For(d.Slice(0, n/4), func(i int) { a.Set(i, 1); w.Sync(); a.Set(i, a.Get(i+1)) }) }
	case "two-blocks":
		c.step = func(int) {
			par.For(d.Slice(0, n/4), func(i int) { a.Set(i, 1) })
			par.For(d.Slice(0, n/4), func(i int) { a.Set(i, a.Get(i+1)) })
		}
	}
	return c
}

// thin is that stencil on an array of three columns.
func thin(w *par.World, _ string) computation {
	const n = elements
	e := par.Block2(w, n/3, 3)
	t := matrix(e)
	return computation{func(int) {
		par.For2(e.Slice(1, n/3-1, 0, 3), func(i, j int) { t.Set(i, j, (t.Get(i-1, j)+t.Get(i+1, j))/2) })
	}, t.Gather}
}

// box is a 3×3 filter.
func box(w *par.World, form string) computation {
	n := 1024
	d := par.Block2(w, n, n)
	in := d.Slice(1, n-1, 1, n-1)
	u, v := matrix(d), matrix(d)
	if form == "box-written-out" {
		return computation{func(int) {
			par.For2(in, func(i, j int) {
				v.Set(i, j, u.Get(i-1, j-1)+u.Get(i-1, j)+u.Get(i-1, j+1)+u.Get(i, j-1)+u.Get(i, j)+u.Get(i, j+1)+u.Get(i+1, j-1)+u.Get(i+1, j)+u.Get(i+1, j+1))
			})
		}, v.Gather}
	}
	return computation{func(int) {
		par.For2(in, func(i, j int) {
			s := 0.0
			for p := -1; p <= 1; p++ {
				for q := -1; q <= 1; q++ {
					s += u.Get(i+p, j+q)
				}
			}
			v.Set(i, j, s)
		})
	}, v.Gather}
}

// A condition gives the value beyond an end of an array.
type condition interface {
	Ghost(u *par.Array[float64], i int) float64
}

type (
	dirichlet float64
	neumann   struct{}
)

func (d dirichlet) Ghost(*par.Array[float64], int) float64 { return float64(d) }
func (neumann) Ghost(u *par.Array[float64], i int) float64 { return u.Get(i) }

// boundary has a condition for each side, which is set up outside the block.
func boundary(w *par.World, form string) computation {
	n := elements
	d := par.Block(w, n)
	u := vector(d)
	bcs := [2]condition{dirichlet(1), neumann{}}
	if form == "boundary-table" {
		return computation{func(int) {
			par.For(d, func(i int) {
				s := 0.0
				for side, j := range [2]int{i - 1, i + 1} {
					if j < 0 || j >= n {
						s += bcs[side].Ghost(u, i)
					} else {
						s += u.Get(j)
					}
				}
				u.Set(i, s/2)
			})
		}, u.Gather}
	}
	left, right := bcs[0], bcs[1]
	return computation{func(int) {
		par.For(d, func(i int) {
			var l, r float64
			if i == 0 {
				l = left.Ghost(u, i)
			} else {
				l = u.Get(i - 1)
			}
			if i == n-1 {
				r = right.Ghost(u, i)
			} else {
				r = u.Get(i + 1)
			}
			u.Set(i, (l+r)/2)
		})
	}, u.Gather}
}
