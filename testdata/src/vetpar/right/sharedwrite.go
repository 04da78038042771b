package right

import (
	"sync"
	"sync/atomic"
	"testing"

	"github.com/commopt/commopt/runtime/comm"
	"github.com/commopt/commopt/runtime/par"
)

var simulated float64

func ranksOfMain() {
	dt := 1.0
	par.Main(func(*par.World) error {
		dt /= 2
		simulated += dt
		return nil
	})
	comm.Main(func(*comm.Comm) error {
		simulated++
		return nil
	})
}

type outcome struct {
	steps  int
	values []int
}

func isLast(w *par.World) bool { return w.Rank() == w.Size()-1 }

func handingOut(t *testing.T, ranks, n, root int) {
	var (
		got, gathered    []int
		last, chosen, dt int
		calls            atomic.Int64
		once             sync.Once
	)
	results, outcomes, pointers, all := make([]int, ranks), make([]outcome, ranks), make([]*outcome, ranks), make([]int, n)
	_ = par.Run(ranks, func(w *par.World) error {
		dt, me := dt, w.Rank()
		dt++
		a := par.NewArray[int](par.Block(w, n))
		results[w.Rank()] = 1
		mine := &outcomes[me]
		mine.steps++
		mine.values = append(mine.values, 1)
		mine.values[0] = 2
		pointers[me].steps++
		for k := me * n / ranks; k < (me+1)*n/ranks; k++ {
			all[k] = k
		}
		for k := range all {
			if k%w.Size() == me || a.Domain().Owner(k) == me {
				all[k] = k
			}
		}
		share := all[me*2 : me*2+2]
		for k := range share {
			share[k] = k
		}
		par.For(a.Domain(), func(i int) { all[i] = a.Get(i) })
		if values := a.Gather(); me == 0 && len(values) > 0 {
			got = append(got, values...)
		}
		if values := a.GatherTo(0, a.Domain()); values != nil {
			gathered = values
		}
		if isLast(w) {
			last++
		}
		if me == root {
			chosen = 1
		}
		calls.Add(1)
		once.Do(func() { chosen = 2 })
		t.Log(me)
		w.Barrier()
		if last != 1 {
			t.Errorf("got %d", last)
		}
		return nil
	})
	t.Log(got, gathered, chosen)
}

func takingTurnsToWrite(ranks int) (total, alone int, order []int) {
	var mu sync.Mutex
	byRank := map[int]int{}
	_ = comm.Run(ranks, func(c *comm.Comm) error {
		mu.Lock()
		defer mu.Unlock()
		total, byRank[c.Rank()] = total+1, 1
		return nil
	})
	_ = comm.Run(ranks, func(c *comm.Comm) error {
		if c.Rank() > 0 {
			_, _ = comm.Recv(c, []int{0}, c.Rank()-1, 0)
		}
		order = append(order, c.Rank())
		if c.Rank() == c.Size()-1 {
			return nil
		}
		return comm.Send(c, []int{0}, c.Rank()+1, 0)
	})
	_ = comm.Run(ranks, func(c *comm.Comm) error {
		if c.Rank() != 0 {
			return c.Barrier()
		}
		total = 1
		return c.Barrier()
	})
	_ = comm.Run(2, func(c *comm.Comm) error {
		if c.Rank() == 0 {
			return comm.Send(c, []int{1}, 1, 0)
		}
		total = 2
		_, err := comm.Recv(c, order, 0, 0)
		return err
	})
	_ = comm.Run(ranks, func(c *comm.Comm) error {
		return comm.Gather(c, []int{c.Rank()}, order, 0)
	})
	_ = par.Run(1, func(*par.World) error {
		alone++
		return nil
	})
	return total, alone, order
}
