package wrong

import (
	"math/rand/v2"
	"slices"

	"github.com/commopt/commopt/runtime/par"
)

var calls int

func direct(w *par.World, d par.Domain, a *par.Array[float64], k int) {
	var (
		total, largest float64
		found          bool
		hits           []int
		stats          struct{ count int }
		bins           [4]int
	)
	slots, byName, pointer := make([]int, 4), map[string]int{}, &total
	par.For(d, func(i int) {
		total += a.Get(i) // want `threads of a par block write captured total, of which each rank has its own copy: use a reducer`
		if a.Get(i) > largest {
			largest = a.Get(i) // want `captured largest.*declare it inside the block`
		}
		if a.Get(i) == 0 {
			found = true // want `captured found`
		}
		if i%2 == 0 {
			hits = append(hits, i) // want `captured hits`
		}
		w.Sync()
		calls++       // want `package-level calls`
		stats.count++ // want `captured stats.count`
		bins[0]++     // want `captured bins\[0\]`
		slots[k] = i  // want `captured slots\[k\]`
		byName["n"]++ // want `captured byName`
		*pointer = 1  // want `captured \*pointer`
	})
	_ = found
}

func scratchVariables(d par.Domain2, e par.Domain3) {
	var x, k int
	par.For2(d, func(i, j int) {
		if i == 0 {
			return
		} else {
			x, j = i, 2 // want `captured x`
		}
		for k = range j { // want `captured k`
		}
		defer func() { x = 0 }() // want `captured x`
	})
	par.For3(e, func(i, j, _ int) { x = i + j + k }) // want `captured x`
	_ = x
}

type solver struct {
	residual float64
	steps    int
}

func (s *solver) relax(i int) { s.residual += float64(i) } // want `captured s.residual`
func (s *solver) count()      { s.steps++ }                // want `captured s.steps`

func named(i int) { calls = i } // want `package-level calls`

func bump[T ~int](counter *T) { *counter++ } // want `captured \*counter`

func throughCalls(d par.Domain, s *solver) {
	var n, m int
	var byValue solver
	note := func(i int) { n = i } // want `captured n`
	body := func(i int) {
		note(i)
		bump(&m)
		byValue.count()
	}
	par.For(d, body)
	par.For(d, named)
	par.For(d, s.relax)
	_ = n
}

type counter interface{ tick() }

type tally struct{ n int }

func (t *tally) tick() { t.n++ } // want `captured t.n`

func each(n int, f func(k int)) {
	for k := range n {
		f(k)
	}
}

func indirectly(d par.Domain, n int) (sum int) {
	var c counter = &tally{}
	var alias int
	scratch, rng := make([]float64, n), rand.New(rand.NewPCG(1, 2))
	par.For(d, func(i int) {
		c.tick()
		p := &alias
		*p = i                            // want `captured \*p`
		each(i, func(k int) { sum += k }) // want `captured sum`
		for k := range n {
			scratch[k] = float64(i) // want `captured scratch\[k\]`
		}
		slices.Sort(scratch) // want `captured memory with slices.Sort`
		clear(scratch)       // want `captured memory with clear`
		_ = rng.IntN(n)      // want `one captured generator`
	})
	return sum
}

func interior(d par.Domain, n int) (count int) {
	par.For(d, func(i int) {
		if i > 0 && i < n-1 {
			count++ // want `captured count`
		}
		count-- //commopt:ignore capturedwrite only to show the comment
	})
	return count
}

func histograms(d par.Domain, key *par.Array[int32], x *par.Array[float64], counts []int, byKey map[int32]int) {
	par.For(d, func(i int) {
		byKey[key.Get(i)]++           // want `captured byKey`
		counts[int(x.Get(i)*10)] += 2 // want `captured counts`
		counts[i/100]++               // want `captured counts`
	})
}

func advice(d par.Domain, key *par.Array[int], buffer, hits, counts []int) {
	par.For(d, func(i int) {
		for k := range buffer {
			buffer[k] = i // want `from a par.Scratch, or keep the result in a par.Array`
		}
		buffer = append(buffer[:0], i) // want `from a par.Scratch, or keep the result in a par.Array`
		hits = append(hits, i)         // want `append to a par.Lists`
		counts[key.Get(i)]++           // want `use par.Add on a par.Array, or par.NewSums`
	})
}
