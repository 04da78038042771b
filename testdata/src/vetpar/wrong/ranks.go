package wrong

import (
	"fmt"
	"maps"
	"math/rand"
	"time"

	"github.com/commopt/commopt/runtime/par"
)

func isRoot(w *par.World) bool { return w.Rank() == 0 }

func onRoot(w *par.World, f func()) {
	if isRoot(w) {
		f()
	}
}

func norm(w *par.World, a *par.Array[int]) int {
	sum := par.NewSum[int](w)
	par.For(a.Domain(), func(i int) { sum.Put(a.Get(i)) })
	return sum.Take()
}

type job struct {
	me, size int
	a        *par.Array[int]
}

func (j *job) report() {
	if j.me == j.size-1 {
		fmt.Println(j.a.Get(0)) // want `Get is collective`
	}
}

func underTheRank() {
	par.Main(func(w *par.World) error {
		d := par.Block(w, 100)
		a, sum := par.NewArray[int](d), par.NewSum[int](w)
		if w.Rank() == 0 {
			fmt.Println(sum.Take(), a.Get(0)) // want `Take is collective, but whether a rank calls it depends on the rank: make the call on every rank`
		}
		if isRoot(w) {
			fmt.Println(norm(w, a)) // want `NewSum is collective.*\(through norm, at ranks.go:\d+\)`
		}
		onRoot(w, func() {
			fmt.Println(a.Gather()) // want `Gather is collective`
		})
		(&job{w.Rank(), w.Size(), a}).report()
		switch w.Comm().Rank() % 2 {
		case 1:
			par.Scan(a) // want `Scan is collective`
		}
		if d.Owner(7) == w.Rank() {
			a.Set(7, 1) // want `Set is collective`
		}
		for range w.Rank() {
			par.For(d, func(int) {}) // want `For is collective`
		}
		_ = w.Rank() == 0 && a.Get(1) > 0 // want `Get is collective`
		verbose := false
		if w.Rank() == 0 {
			verbose = true
		}
		if verbose {
			defer a.Gather() // want `Gather is collective`
		}
		if w.Rank() != 0 {
			return nil
		}
		fmt.Println(a.Get(2)) // want `Get is collective`
		fmt.Println(a.Get(3))
		return nil
	})
}

func localTest(w *par.World, d par.Domain, n int) {
	lo, hi := w.Rank()*n/w.Size(), (w.Rank()+1)*n/w.Size()
	local := make([]float64, hi-lo)
	for {
		par.For(d, func(int) {}) // want `For is collective.*the rank`
		residual := 0.0
		for _, x := range local {
			residual += x
		}
		if residual < 1e-9 {
			break
		}
	}
}

func differentCalls(w *par.World, a *par.Array[int], sum *par.Reducer[int]) {
	if w.Rank() < 2 {
		a.Gather() // want `Gather is collective`
	} else {
		sum.Take() // want `Take is collective`
	}
}

func byTheClock(d par.Domain, sum *par.Reducer[int]) {
	for start := time.Now(); time.Since(start) < time.Second; {
		par.For(d, func(int) {}) // want `For is collective.*depends on the clock: count steps`
	}
	ticker := time.NewTicker(time.Second)
	select {
	case <-ticker.C:
		sum.Take() // want `the clock`
	default:
	}
}

func byChance(sum *par.Reducer[int]) {
	if rand.Intn(2) == 0 {
		sum.Take() // want `an unseeded random number: use a generator with the same seed`
	}
	if rand.New(rand.NewSource(time.Now().UnixNano())).Float64() < 0.5 {
		sum.Take() // want `the clock`
	}
}

func overMaps(arrays map[string]*par.Array[int]) {
	for name, a := range arrays {
		fmt.Println(name, a.Gather()) // want `Gather is collective, but is in a range over a map`
	}
	for a := range maps.Values(arrays) {
		par.Scan(a) // want `range over a map`
	}
}

func arguments(w *par.World, n int) {
	d := par.Block(w, n)
	a := par.NewArray[int](d)
	a.Set(w.Rank(), 1)           // want `Set is collective outside blocks, but what it is given depends on the rank`
	par.Add(a.At(0), rand.Int()) // want `Add is collective.*an unseeded random number`
	for _, k := range rand.Perm(n) {
		a.Get(k) // want `Get is collective outside blocks.*random`
	}
	share := n / w.Size()
	if w.Rank() < n%w.Size() {
		share++
	}
	par.NewArray[int](par.Block(w, share))      // want `NewArray is collective.*the rank`
	par.For(d.Slice(w.Rank(), n), func(int) {}) // want `For is collective.*the rank`
}

func shifted(a *par.Array[int], i, by int) int { return a.Get((i + by) % a.Len()) }

func capturedIndices(w *par.World, d par.Domain, a, b *par.Array[int]) {
	me, pivot, from := w.Rank(), rand.Intn(10), par.NewArray[int](d)
	if me == 0 {
		from = par.NewArray[int](d) // want `NewArray is collective`
	}
	par.For(d, func(i int) {
		b.Set(i, a.Get(i+me))       // want `a captured value that depends on the rank picks the element for Get: compute it in the thread`
		b.Set(i, shifted(a, i, me)) // want `picks the element for Get \(through shifted`
		par.Add(b.At(pivot), 1)     // want `an unseeded random number picks the element for Add`
		b.Set(i, from.Get(i))       // want `picks the element for Get`
		for range me {
			w.Sync() // want `a captured value that depends on the rank decides whether a thread calls Sync`
		}
	})
}

type logger struct{ on bool }

func newLogger(w *par.World) *logger {
	if w.Rank() != 0 {
		return &logger{}
	}
	return &logger{on: true}
}

func (l *logger) print(text func() any) {
	if l.on {
		fmt.Println(text())
	}
}

func lazily(w *par.World, sum *par.Reducer[int]) {
	newLogger(w).print(func() any { return sum.Take() }) // want `Take is collective`
}

func signalledAlone(w *par.World, d par.Domain) {
	if w.Rank() == 0 && w.Signalled() { // want `Signalled is collective`
		println("saving")
	}
	par.For(d, func(int) { w.Signalled() }) // want `Signalled`
}
