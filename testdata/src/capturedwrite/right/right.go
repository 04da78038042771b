package right

import (
	"sync"
	"sync/atomic"

	"github.com/commopt/commopt/runtime/par"
)

type point struct{ x, y float64 }

func (p *point) shift()        { p.x++ }
func (p point) shifted() point { p.x++; return p }

func add(sum *int, v int) { *sum += v }

func fill(row []int, at int) { row[at] = 1 }

func first(values ...int) { values[0] = 0 }

func ownSlots(d par.Domain, slots []int, rows [][]int, points []point, origin point, k int) {
	par.For(d, func(i int) {
		slots[i] = i
		slots[2*i+1]++
		rows[i][0] = 1
		rows[k][i] = 1
		points[i].x = 1
		points[i].shift()
		points[i] = origin.shifted()
		add(&slots[i], k)
		fill(slots, i)
		fill(rows[i], k)
		first(k, k)
		row := rows[i]
		row[0] = 2
	})
}

func window(row []int, at int) {
	row = row[at:]
	row[0] = 1
}

func locals(d par.Domain, total int, origin point, slots []int) {
	par.For(d, func(i int) {
		total, p := total, origin
		total += i
		p.shift()
		add(&total, i)
		count := func() { total++ }
		count()
		window(slots, i)
		i, _ = total, p
	})
	total++
}

func takingTurns(d par.Domain) {
	var (
		mu      sync.Mutex
		once    sync.Once
		counter atomic.Int64
		calls   int
		table   []int
	)
	record := func() { calls++ }
	par.For(d, func(int) {
		mu.Lock()
		defer mu.Unlock()
		calls++
		record()
	})
	par.For(d, func(int) {
		counter.Add(1)
		once.Do(func() { table = make([]int, 8) })
	})
	_ = table
}

func oneThread(d par.Domain, a *par.Array[int], last int) (x int) {
	par.For(d, func(i int) {
		if i == last && a.Get(i) > 0 {
			x = a.Get(i)
		}
	})
	par.For(d, func(i int) {
		switch i {
		case 0:
			x = 1
		}
	})
	par.For(d, func(i int) {
		if i != 0 {
			return
		}
		x = 2
	})
	return x
}

func replacedBeforeUse(d par.Domain) (n int) {
	body := func(int) { n++ }
	body(0)
	body = func(int) {}
	par.For(d, body)
	return n
}
