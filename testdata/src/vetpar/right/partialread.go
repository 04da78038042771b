package right

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"log"
	"math"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/commopt/commopt/runtime/comm"
	"github.com/commopt/commopt/runtime/par"
)

func ownCache(w *par.World, n, m int) {
	d := par.Block(w, n)
	a := par.NewArray[float64](d)
	cache, old, wide, rows := make([]float64, n), make([]float64, n), make([]float64, n*m), make([][]float64, n)
	byIndex := map[int]float64{}
	par.For(d, func(i int) {
		cache[i], byIndex[i], rows[i] = math.Sqrt(a.Get(i)), a.Get(i), make([]float64, m)
		for k := range m {
			wide[i*m+k], rows[i][k] = float64(k), float64(i)
		}
	})
	for range 10 {
		copy(old, cache)
		cloned := slices.Clone(cache)
		for k := range cache {
			cache[k] *= 2
		}
		par.For(a.Domain().Slice(1, n), func(i int) {
			next := i + 1
			a.Set(i, cache[i]+old[i]+cloned[i]+byIndex[i]+cache[next-1]+cache[i%n]+cache[int32(i)]+float64(len(cloned)))
			a.Set(i, wide[m*i]+wide[i*m+m-1]+slices.Max(wide[i*m:(i+1)*m])+slices.Max(rows[i]))
			for k, v := range rows[i] {
				a.Set(i, v+rows[i][k]+rows[i][int(a.Get(i))])
			}
			if j := int(a.Get(i)); d.Owner(j) == w.Rank() {
				a.Set(i, cache[j])
			}
			cache[i] = old[i]
		})
		cache, old = old, cache
	}
	w.Printf("%v %v %v\n", a.Gather(), len(cache), len(rows))
}

func localCounts(d par.Domain, key *par.Array[int]) []int {
	var mu sync.Mutex
	counts := make([]int, 10)
	par.For(d, func(i int) {
		mu.Lock()
		counts[key.Get(i)]++
		mu.Unlock()
	})
	return counts
}

func combined(w *par.World, d par.Domain, a *par.Array[int], n int) error {
	counts, slots, others := localCounts(d, a), make([]int, n), make([]int, n)
	if err := comm.Allreduce(w.Comm(), counts, counts, comm.Sum); err != nil {
		return err
	}
	par.For(d, func(i int) { slots[i] = a.Get(i) })
	par.For(d, func(i int) { others[i] = a.Get(i) })
	mine, also, sum := 0, 0, par.NewSum[int](w)
	for k := range n {
		mine, also = mine+slots[k], also+others[k]
	}
	all := []int{0}
	err := comm.Reduce(w.Comm(), []int{mine}, all, comm.Sum, 0)
	par.For(par.Block(w, w.Size()), func(int) { sum.Put(also) })
	w.Printf("%v %v %v\n", counts, all, sum.Take())
	return err
}

func eachRanksOwn(w *par.World, d par.Domain, a *par.Array[int], n int) error {
	var (
		mu      sync.Mutex
		visited atomic.Int64
		odd     []int
		failed  error
		first   int
	)
	values := make([]int, n)
	par.For(d, func(i int) {
		visited.Add(1)
		if values[i] = a.Get(i); i == 0 {
			first = a.Get(i)
		}
		mu.Lock()
		defer mu.Unlock()
		if a.Get(i)%2 == 1 {
			odd, failed = append(odd, i), errors.New("odd")
		}
	})
	if failed != nil {
		return failed
	}
	if visited.Load() > 1e9 {
		return fmt.Errorf("%d are too many", visited.Load())
	}
	fmt.Printf("rank %d ran %d threads\n", w.Rank(), visited.Load())
	log.Printf("ran %d threads", visited.Load())
	fmt.Fprintln(os.Stderr, visited.Load())
	for _, i := range odd {
		fmt.Println(i)
	}
	for i, v := range values {
		if d.Owner(i) == w.Rank() {
			fmt.Println(i, v)
		}
	}
	w.Printf("%d %d\n", first, values[0])
	first = par.Broadcast(w, first)
	par.For(d, func(i int) { a.Set(i, first) })
	return os.WriteFile(fmt.Sprint("part", w.Rank()), fmt.Append(nil, values), 0o666)
}

type memo struct {
	mu    sync.RWMutex
	known map[int]float64
	table []float64
	free  [][]float64
}

func (m *memo) root(k int) float64 {
	m.mu.RLock()
	v, ok := m.known[k]
	m.mu.RUnlock()
	if !ok {
		m.mu.Lock()
		defer m.mu.Unlock()
		if m.table == nil {
			m.table = []float64{math.Sqrt(2)}
		}
		v = math.Sqrt(float64(k)) * m.table[0]
		m.known[k] = v
	}
	return v
}

func (m *memo) borrow() []float64 {
	m.mu.Lock()
	defer m.mu.Unlock()
	if last := len(m.free) - 1; last >= 0 {
		space := m.free[last]
		m.free = m.free[:last]
		return space
	}
	return make([]float64, 4)
}

func cachesAndPools(w *par.World, d par.Domain, a *par.Array[float64]) {
	m, limit := &memo{known: map[int]float64{}}, make(chan struct{}, 2)
	var seen sync.Map
	for range 3 {
		par.For(d, func(i int) {
			limit <- struct{}{}
			space := m.borrow()
			space[0] = m.root(int(a.Get(i))) + m.root(2)
			v, _ := seen.LoadOrStore(i%4, float64(i%4))
			a.Set(i, space[0]+v.(float64))
			m.mu.Lock()
			m.free = append(m.free, space)
			m.mu.Unlock()
			<-limit
		})
	}
	var table []float64
	par.For(par.Block(w, w.Size()), func(int) { table = []float64{math.Sqrt(3)} })
	par.For(d, func(i int) { a.Set(i, table[0]+m.root(i)) })
	w.Printf("%v\n", table)
}

func reused(w *par.World, d par.Domain, a *par.Array[int], n int) {
	work, other := make([]int, n), make([]int, n)
	par.For(d, func(i int) { work[i], other[i] = i, i })
	par.For(d, func(i int) { a.Set(i, work[i]+other[i]) })
	copy(work, a.Gather())
	other = a.Gather()
	par.For(d, func(i int) { a.Set(i, work[n-1-i]+other[n-1-i]) })
	w.Printf("%v %v\n", work, other)
}

func filledBetweenThem(n int) {
	got := make([]int, n)
	_ = par.Run(4, func(w *par.World) error {
		par.For(par.Block(w, n), func(i int) { got[i] = i })
		w.Barrier()
		w.Printf("%v\n", got)
		return nil
	})
	_ = par.Run(1, func(w *par.World) error {
		mine := make([]int, n)
		par.For(par.Block(w, n), func(i int) { mine[i] = i })
		w.Printf("%v\n", mine)
		return nil
	})
	fmt.Println(got)
}

func flatLayouts(w *par.World, rows par.Domain, u *par.Array2[float64], n, m int) {
	strided, planes, padded, grid := make([]float64, 3*n), make([]float64, 3*n), make([]float64, n+1), make([]float64, n*m)
	par.For(rows, func(i int) {
		for k := range 3 {
			strided[3*i+k], planes[k*n+i], padded[i+1] = 1, 2, 3
		}
	})
	par.For2(par.Product(rows, par.Cuts(w, m)), func(i, j int) { grid[i*m+j] = strided[3*i+1] + planes[i] + padded[1+i] })
	par.For(rows, func(i int) {
		for j := range m {
			u.Set(i, j, grid[i*m+j])
		}
	})
}

func ranksBest(w *par.World, d par.Domain, a *par.Array[float64]) {
	var mu sync.Mutex
	best, all := 0.0, par.NewMax[float64](w)
	par.For(d, func(i int) {
		mu.Lock()
		defer mu.Unlock()
		best = max(best, a.Get(i))
	})
	par.For(d, func(int) { all.Put(best) })
	w.Printf("%v\n", all.Take())
}

func encodedForRankZero(w *par.World, d par.Domain, n int) error {
	values, others := make([]int, n), make([]int, n)
	par.For(d, func(i int) { values[i], others[i] = i, i })
	var first bytes.Buffer
	second := bytes.NewBuffer(nil)
	_ = gob.NewEncoder(&first).Encode(values)
	fmt.Fprint(second, others)
	return errors.Join(comm.Bsend(w.Comm(), first.Bytes(), 0, 0), comm.Bsend(w.Comm(), second.Bytes(), 0, 1))
}
