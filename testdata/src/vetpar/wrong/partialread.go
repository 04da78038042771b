package wrong

import (
	"encoding/json"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/commopt/commopt/runtime/par"
)

func printedWhole(w *par.World, d par.Domain, a *par.Array[int], n int) {
	squares, copied := make([]int, n), make([]int, n)
	var fixed [8]int
	byIndex := map[int]int{}
	par.For(d, func(i int) {
		squares[i], fixed[i], byIndex[i] = i*i, i, a.Get(i)
		copy(copied[2*i:], []int{i, i})
	})
	w.Printf("%v\n", squares)          // want `threads write squares\[i\] at partialread.go:\d+, so each rank has only its own threads' part, but Printf depends on the whole: keep it in a par.Array, and read that with Gather`
	w.Printf("%v\n", squares[n-1])     // want `squares\[i\]`
	w.Printf("%v\n", fixed)            // want `fixed\[i\]`
	w.Printf("%v\n", len(byIndex))     // want `byIndex\[i\]`
	fmt.Println(slices.Max(copied))    // want `Go memory with copy.*fmt.Println depends`
	fmt.Println(slices.Clone(squares)) // want `squares`
	for _, k := range slices.Sorted(maps.Keys(byIndex)) {
		w.Printf("%d\n", k) // want `byIndex`
	}
	total := 0
	for _, v := range squares {
		total += v
	}
	if w.Rank() == 0 && n > 1 {
		fmt.Println(total) // want `squares`
	}
	par.Broadcast(w, total)                      // want `Broadcast depends`
	par.Block(w, total)                          // want `Block depends`
	a.Set(0, squares[1])                         // want `Set depends`
	par.For(d, func(i int) { a.Set(i, total) })  // want `Set depends`
	_ = json.NewEncoder(os.Stdout).Encode(fixed) // want `json.Encoder.Encode depends`
	w.Printf("%v\n", squares)                    //commopt:ignore partialread only to show the comment
}

func inTurns(w *par.World, d par.Domain, a *par.Array[float64]) {
	var (
		mu     sync.Mutex
		hits   []int
		best   float64
		found  bool
		count  atomic.Int64
		plain  int64
		report strings.Builder
	)
	bins, results := make([]int, 10), make(chan float64, 100)
	par.For(d, func(i int) {
		count.Add(1)
		atomic.AddInt64(&plain, int64(i))
		results <- a.Get(i)
		mu.Lock()
		defer mu.Unlock()
		if v := a.Get(i); v > best {
			best, found = v, true
			hits = append(hits, i)
		}
		bins[int(a.Get(i))]++
		fmt.Fprintln(&report, i)
	})
	close(results)
	w.Printf("%v\n", count.Load())  // want `an atomic Add.*use a reducer`
	w.Printf("%v\n", plain)         // want `an atomic AddInt64`
	w.Printf("%v\n", best)          // want `write best.*use a reducer`
	w.Printf("%v\n", bins)          // want `write bins.*use par.Add`
	w.Printf("%s", report.String()) // want `fmt.Fprintln`
	slices.Sort(hits)
	for _, i := range hits {
		w.Printf("%d\n", i) // want `write hits.*append to a par.Lists`
	}
	for v := range results {
		w.Printf("%v\n", v) // want `a channel`
	}
	if found {
		w.Printf("found\n") // want `write found`
	}
	par.For(d, func(i int) { a.Set(i, a.Get(i)/best) })                // want `write best`
	par.For(d, func(i int) { a.Set(i, float64(bins[int(a.Get(i))])) }) // want `write bins`
}

func untilNothingChanges(w *par.World, d par.Domain, a *par.Array[int]) {
	var changed atomic.Bool
	for again := true; again; again = changed.Load() {
		changed.Store(false)
		par.For(d, func(i int) { // want `an atomic Store.*For depends`
			if a.Get(i) > 0 {
				changed.Store(true)
			}
		})
	}
}

func othersElements(w *par.World, a *par.Array[int], n int) {
	d, cache := par.Block(w, n), make([]int, n)
	par.For(d, func(i int) { cache[i] = a.Get(i) })
	par.For(d, func(i int) {
		if i > 0 {
			a.Set(i, cache[i-1]) // want `cache\[i\].*read that with Get`
		}
		a.Set(i, cache[(i+1)%n])    // want `cache\[i\]`
		a.Set(i, cache[n-1-i])      // want `cache\[i\]`
		a.Set(i, cache[a.Get(i)])   // want `cache\[i\]`
		a.Set(i, cache[0])          // want `cache\[i\]`
		a.Set(i, slices.Max(cache)) // want `cache\[i\]`
		sum := 0
		for _, v := range cache {
			sum += v
		}
		a.Set(i, sum) // want `cache\[i\]`
	})
	par.For(par.Cyclic(w, n), func(i int) { a.Set(i, cache[i]) }) // want `cache\[i\]`
}

type body struct{ x, mass float64 }

type system struct {
	bodies []*body
	grid   [][]float64
}

func newSystem(n int) *system {
	s := &system{grid: make([][]float64, n)}
	for k := range n {
		s.bodies, s.grid[k] = append(s.bodies, &body{mass: 1}), make([]float64, n)
	}
	return s
}

func (s *system) move(i int) { s.bodies[i].x++ }

func (s *system) centre() (x float64) {
	for _, p := range s.bodies {
		x += p.x * p.mass
	}
	return x
}

func behindPointers(w *par.World, n int) {
	s := newSystem(n)
	for range 10 {
		par.For(par.Block(w, n), s.move)
		par.For2(par.Block2(w, n, n), func(i, j int) { s.grid[i][j] = float64(i + j) })
	}
	w.Printf("%v\n", s.bodies[n/2].mass)
	w.Printf("%v\n", len(s.grid[n/2]))
	w.Printf("%v\n", s.centre())     // want `s.bodies\[i\].x`
	w.Printf("%v\n", s.grid[n/2][1]) // want `s.grid\[i\]\[j\]`
	w.Printf("%v\n", s.grid)         // want `s.grid\[i\]\[j\]`
}

func twoBuffers(w *par.World, n int) {
	u, next := make([]float64, n), make([]float64, n)
	for range 100 {
		par.For(par.Block(w, n).Slice(1, n-1), func(i int) { next[i] = (u[i-1] + u[i+1]) / 2 })
		u, next = next, u
	}
	w.Printf("%v\n", u[n/2]) // want `next\[i\]`
}

func probe(w *par.World, d par.Domain, a *par.Array[int], k int) {
	var middle, first int
	par.For(d, func(i int) {
		if i == k {
			middle = a.Get(i)
		}
		if i == 0 {
			first = a.Get(i)
		}
	})
	w.Printf("%v\n", middle)                    // want `write middle`
	par.For(d, func(i int) { a.Set(i, first) }) // want `write first`
}

func picture(w *par.World, d par.Domain2, out *os.File) error {
	img := image.NewGray(image.Rect(0, 0, 8, 8))
	par.For2(d, func(i, j int) { img.SetGray(i, j, color.Gray{Y: uint8(i * j)}) })
	if w.Rank() != 0 {
		return nil
	}
	return png.Encode(out, img) // want `image.Gray.SetGray`
}

func kernels(w *par.World, n int, neighbours [][]int, x *par.Array[float64], u *par.Array2[float64]) {
	d, d2 := par.Block(w, n), par.Block2(w, n, n)
	label, degree, flat := make([]int, n), make([]float64, n), make([]float64, n*n)
	par.For(d, func(i int) { label[i], degree[i] = i%3, float64(len(neighbours[i])) })
	par.For(d, func(i int) {
		for _, j := range neighbours[i] {
			x.Set(i, degree[j]) // want `degree\[i\]`
		}
		for j := range degree {
			if j != i {
				x.Set(i, degree[j]) // want `degree\[i\]`
			}
		}
	})
	par.For2(d2, func(i, j int) { flat[i*n+j] = 1 })
	par.For2(d2, func(i, j int) {
		u.Set(i, j, flat[j+n*i])
		u.Set(i, j, flat[(i+1)*n+j]) // want `flat`
	})
	sizes := map[int]int{}
	for _, l := range label {
		sizes[l]++
	}
	w.Printf("%v\n", sizes) // want `label\[i\]`
}

func handedOut(n int) (got []int) {
	_ = par.Run(2, func(w *par.World) error {
		mine := make([]int, n)
		par.For(par.Block(w, n), func(i int) { mine[i] = i })
		if w.Rank() == 0 {
			got = mine // want `mine\[i\].*but got depends on the whole`
		}
		return nil
	})
	return got
}

// By itself it is right, since then may combine the ranks' parts.
func computeAnd(d par.Domain, out []int, then func([]int)) {
	par.For(d, func(i int) { out[i] = i })
	then(out)
}

func throughCallback(w *par.World, d par.Domain, out []int) {
	computeAnd(d, out, func(all []int) { w.Printf("%v\n", all) }) // want `out\[i\]`
}
