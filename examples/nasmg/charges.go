package main

import "github.com/commopt/commopt/runtime/par"

// The benchmark's generator multiplies its state by 5¹³, modulo 2⁴⁶.
const seed, multiplier, modulus = 314159265, 1220703125, 1 << 46

// powers returns the powers of a from 0 to n. They may overflow, since the modulus divides 2⁶⁴.
func powers(a uint64, n int) []uint64 {
	p := []uint64{1}
	for i := range n {
		p = append(p, p[i]*a)
	}
	return p
}

// charges returns the right-hand side. Each point draws a random number, in row-major order.
// The ten with the largest get +1, and the ten with the smallest -1.
func charges(w *par.World, n int) grid {
	points := powers(multiplier, n)
	rows := powers(points[n], n)
	planes := powers(rows[n], n)
	draws, v := newGrid(w, n), newGrid(w, n)
	par.For3(draws.Domain(), func(i, j, k int) {
		draws.Set(i, j, k, float64(seed*planes[i]*rows[j]*points[k+1]%modulus)/modulus)
	})

	place := func(at int, charge float64) {
		i, j, k := at/(n*n), at/n%n, at%n
		v.Set(i, j, k, charge)
		draws.Set(i, j, k, 0.5) // so that it is not found again
	}
	largest, smallest := par.NewArgMax[float64](w), par.NewArgMin[float64](w)
	for range 10 {
		par.For3(draws.Domain(), func(i, j, k int) {
			at, x := (i*n+j)*n+k, draws.Get(i, j, k)
			largest.Put(at, x)
			smallest.Put(at, x)
		})
		high, _ := largest.Take()
		low, _ := smallest.Take()
		place(high, +1)
		place(low, -1)
	}
	return v
}
