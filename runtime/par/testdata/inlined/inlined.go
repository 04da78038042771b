// Package inlined makes the calls that have to be inlined.
package inlined

import (
	"github.com/commopt/commopt/runtime/par"
	"github.com/commopt/commopt/runtime/rt"
)

func Reduce(r *par.Reducer[int], e *par.Extremum[int], s *par.Sums[int], pad *par.Scratch[int]) {
	r.Put(1)
	e.Put(1, 2)
	s.Put(1, pad.Make(3)[0])
}

func Update(o *rt.Outbox[int]) {
	o.Set(o.Place3(1, 2, 3), 4)
	rt.AddAt(o, 1, 2)
	rt.CountAt(o, 1, 2)
	rt.MinAt(o, 1, 2)
	rt.MaxAt(o, 1, 2)
}

func Read(h *rt.Halo[int]) int { return h.Get(1) + h.Get2(1, 2) + h.Get3(1, 2, 3) }

func Direct(c *rt.Cursor[float64], x *rt.Exec, r *rt.Run) float64 { return c.GetFor(x, r, 0, 1) }

func Stream(c *rt.Cursor[float64], d *rt.Dots[float64]) float64 { return c.Get(1) + d.Add(0, 2) }
