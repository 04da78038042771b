package wrong

import (
	"math/rand/v2"

	"github.com/commopt/commopt/runtime/comm"
	"github.com/commopt/commopt/runtime/par"
)

var now float64

func advance(dt float64) { now += dt } // want `the ranks of Run all write package-level now, of which they share one copy`

func sharedByRanks(s *solver) (result float64) {
	dt, step, last := 1.0, 0, 0
	var history []float64
	table, byRank, rng := make([]int, 4), map[int]int{}, rand.New(rand.NewPCG(1, 2))
	_ = par.Run(4, func(w *par.World) error {
		a := par.NewArray[float64](par.Block(w, 100))
		for range 10 {
			dt /= 2 // want `captured dt.*declare it inside the body`
			advance(dt)
			if w.Rank() == 0 {
				step++ // want `one rank of Run writes captured step while the others`
			}
			par.For(a.Domain(), func(i int) { a.Set(i, now+float64(step)) })
			history = append(history, a.Get(0)) // want `captured history`
		}
		for k := range table {
			table[k] = k // want `captured table\[k\]`
		}
		if w.Rank() != 0 {
			last = w.Rank() // want `captured last`
		}
		s.residual = 0       // want `captured s.residual`
		byRank[w.Rank()] = 1 // want `captured byRank.*use a slice or a mutex`
		_ = rng.IntN(4)      // want `Rand.IntN`
		result = a.Get(0)    // want `captured result`
		result = 0           //commopt:ignore sharedwrite only to show the comment
		par.For(par.Block(w, w.Size()), func(rank int) {
			last += rank // want `captured last`
		})
		return nil
	})
	return result
}

func sharedByCommRanks(ranks int) (count int) {
	sums := make([]int, 1)
	_ = comm.Run(ranks, func(c *comm.Comm) error {
		count++                                            // want `captured count`
		return comm.Allreduce(c, []int{1}, sums, comm.Sum) // want `captured memory with comm.Allreduce`
	})
	return count
}
