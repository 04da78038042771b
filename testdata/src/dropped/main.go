// Dropped prints how many KiB the process still holds after each kind of block, once its arrays are gone.
package main

import (
	"fmt"
	"runtime"
	"time"

	"github.com/commopt/commopt/runtime/par"
)

// An array takes 2 MiB, beside which the standard library's caches are small. One of
// them, JSON's, grows by 60 KiB whenever a rank first has reason to report that it waits.
const n, side = side * side, 512

func scrambled(i int) int { return i * i % 1009 * 64 % n }

func heap() int {
	var stats runtime.MemStats
	for range 6 { // idle buffers last for a few collections, and age between them
		runtime.GC()
		time.Sleep(time.Millisecond)
	}
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func stencil(d par.Domain) {
	a := par.NewArray[int](d)
	par.For(d, func(i int) { a.Set(i, a.Get((i+n/2+1)%n)) })
	par.For(d, func(i int) { a.Get((i + n/2 + 1) % n) })
}

func schedule(d par.Domain, steps int) {
	a, index := par.NewArray[int](d), par.NewArray[int](d)
	par.For(d, func(i int) { index.Set(i, i*7919%n) })
	for range steps {
		par.For(d, func(i int) { a.Set(i, a.Get(index.Get(i))) })
	}
}

// hashed has a schedule that any array of its layout can use.
func hashed(w *par.World) int {
	a, sum := par.NewArray[int](par.Block(w, n)), par.NewSum[int](w)
	par.For(a.Domain(), func(i int) { a.Set(i, i) })
	for range 2 {
		par.For(a.Domain(), func(i int) { a.Set(i, a.Get(scrambled(i))) })
	}
	par.For(a.Domain(), func(i int) { sum.Put(a.Get(i) - scrambled(scrambled(i))) })
	return sum.Take()
}

func run(w *par.World) error {
	before := 0
	measure := func(name string, use func()) {
		use()
		// Unlike par's, this barrier leaves the runtime no chance to tidy up.
		if _ = w.Comm().Barrier(); w.Rank() == 0 {
			now := heap()
			if before > 0 {
				fmt.Println(name, (now-before)>>10)
			}
			before = now
		}
		_ = w.Comm().Barrier()
	}
	measure("first", func() { // Go keeps something of each coroutine that batched mode has had at one time
		a := par.NewArray[int](par.Block(w, 2048))
		par.For(a.Domain(), func(int) { w.Sync() })
	})
	measure("hashed", func() { hashed(w) })
	measure("cyclic", func() { stencil(par.BlockCyclic(w, n, 2)) })
	measure("transpose", func() {
		a := par.NewArray2[int](par.Block2(w, side, side))
		par.For2(a.Domain(), func(i, j int) { a.Set(i, j, a.Get(j, i)) })
	})

	// From here on the layout stays.
	d, table := par.Block(w, n), []int{7919 + 2*w.Size()}
	measure("halo", func() { stencil(d) })
	measure("schedule", func() { schedule(d, 3) })
	measure("unrepeated", func() { schedule(d, 1) })
	measure("gather", func() {
		a := par.NewArray[int](d)
		par.For(d, func(i int) { a.Get(i * table[0] % n) })
	})
	measure("outbox", func() {
		a, counts := par.NewArray[float64](d), par.NewArray[int](d)
		par.For(d, func(i int) { par.Add(a.At(i*7919%n), 1); par.Add(counts.At(scrambled(i)), 1000) })
	})
	measure("log", func() {
		a := par.NewArray[int](d)
		par.For(d, func(i int) { par.Add(a.At(i*7919%n), 1); a.Set(scrambled(i), 2) })
	})
	measure("lists", func() {
		l, sum := par.NewLists[int](d), par.NewSum[int](w)
		par.For(d, func(i int) { l.Append(i*7919%n, i) })
		par.For(d, func(i int) { sum.Put(l.Row((i + n/2) % n)[0]) })
	})
	measure("worklist", func() {
		next := par.NewArray[int](d)
		par.For(d, func(i int) { next.Set(i, i/16) })
		par.For(d, func(i int) {
			for at := i; at != 0; {
				at = next.Get(at)
			}
		})
	})
	measure("whole", func() {
		a, b := par.NewArray[int](d), par.NewArray[int](par.Cyclic(w, n))
		b.Copy(a)
		b.GatherTo(0, d)
	})
	runtime.KeepAlive(d)
	return nil
}

// The ranks need not lose a schedule at the same time.
func uneven(w *par.World) error {
	for round := range 4 {
		kept := par.NewArray[int](par.Block(w, n))
		if hashed(w) != 0 {
			return fmt.Errorf("round %d reads the wrong elements", round)
		}
		if w.Rank() != 0 && round%2 == 0 {
			kept = nil
		}
		_ = w.Comm().Barrier()
		runtime.GC()
		_ = w.Comm().Barrier()
		runtime.KeepAlive(kept)
	}
	return nil
}

func main() {
	par.Main(func(w *par.World) error {
		if err := run(w); err != nil {
			return err
		}
		return uneven(w)
	})
}
