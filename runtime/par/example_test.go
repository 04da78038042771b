package par_test

import (
	"fmt"
	"log"

	"github.com/commopt/commopt/runtime/par"
)

// Heat spreads along a rod. Each thread reads the values from before the step, so one array is enough.
func Example() {
	err := par.Run(3, func(w *par.World) error {
		rod := par.Block(w, 7)
		u := par.NewArray[float64](rod)
		u.Set(3, 8)
		for range 2 {
			par.For(rod.Slice(1, 6), func(i int) {
				u.Set(i, (u.Get(i-1)+u.Get(i+1))/2)
			})
		}
		w.Printf("%v\n", u.Gather())
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: [0 2 0 4 0 2 0]
}

// A transpose needs no second array.
func ExampleFor2() {
	err := par.Run(2, func(w *par.World) error {
		d := par.Block2(w, 2, 2)
		m := par.NewArray2[int](d)
		par.For2(d, func(i, j int) { m.Set(i, j, 10*i+j) })
		par.For2(d, func(i, j int) { m.Set(i, j, m.Get(j, i)) })
		w.Printf("%v\n", m.Gather())
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: [0 10 1 11]
}

func ExampleWorld_Sync() {
	err := par.Run(2, func(w *par.World) error {
		d := par.Block(w, 3)
		a, before, after := par.NewArray[int](d), par.NewArray[int](d), par.NewArray[int](d)
		par.For(d, func(i int) {
			a.Set(i, i+1)
			before.Set(i, a.Get((i+1)%3))
			w.Sync()
			after.Set(i, a.Get((i+1)%3))
		})
		w.Printf("%v %v\n", before.Gather(), after.Gather())
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: [0 0 0] [2 3 1]
}

// Many threads may add to one element, as in a histogram.
func ExampleAdd() {
	err := par.Run(2, func(w *par.World) error {
		counts := par.NewArray[int](par.Block(w, 4))
		par.For(par.Block(w, 10), func(i int) { par.Add(counts.At(i%4), 1) })
		w.Printf("%v\n", counts.Gather())
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: [3 3 2 2]
}

// The sum is exact, so the 1 is not lost beside the large terms.
func ExampleNewSum() {
	terms := []float64{1e100, 1, -1e100}
	err := par.Run(3, func(w *par.World) error {
		sum := par.NewSum[float64](w)
		par.For(par.Block(w, len(terms)), func(i int) { sum.Put(terms[i]) })
		w.Printf("%v\n", sum.Take())
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: 1
}

func ExampleNewArgMax() {
	heights := []int{4, 9, 2, 9}
	err := par.Run(2, func(w *par.World) error {
		highest := par.NewArgMax[int](w)
		par.For(par.Block(w, len(heights)), func(i int) { highest.Put(i, heights[i]) })
		at, height := highest.Take()
		w.Printf("%d at index %d\n", height, at)
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: 9 at index 1
}

func ExampleBroadcast() {
	err := par.Run(2, func(w *par.World) error {
		n := 0
		if w.Rank() == 0 {
			n = 5 // as if from standard input, which only rank 0 has
		}
		n = par.Broadcast(w, n)
		w.Printf("%v\n", par.NewArray[int](par.Block(w, n)).Gather())
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: [0 0 0 0 0]
}

func ExampleDomain_Owner() {
	err := par.Run(2, func(w *par.World) error {
		for _, d := range []par.Domain{par.Block(w, 6), par.Cyclic(w, 6), par.BlockCyclic(w, 6, 2), par.Cuts(w, 6, 1)} {
			owners := make([]int, d.Len())
			for i := range owners {
				owners[i] = d.Owner(i)
			}
			w.Printf("%v\n", owners)
		}
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// [0 0 0 1 1 1]
	// [0 1 0 1 0 1]
	// [0 0 1 1 0 0]
	// [0 1 1 1 1 1]
}

// A row's elements are in the order of the threads that appended them.
func ExampleLists() {
	err := par.Run(3, func(w *par.World) error {
		byParity := par.NewLists[int](par.Block(w, 2))
		par.For(par.Cyclic(w, 7), func(i int) { byParity.Append(i%2, i) })
		w.Printf("%v %v\n", byParity.Row(0), byParity.Row(1))
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: [0 2 4 6] [1 3 5]
}

// Each element of a frontier gets a thread, and the other rows cost nothing.
func ExampleForEach() {
	err := par.Run(2, func(w *par.World) error {
		towns := par.Block(w, 4)
		distance := par.NewArray[int](towns)
		distance.Fill(99)
		offers := par.NewLists[int](towns)
		offers.Append(3, 7)
		offers.Append(3, 5)
		offers.Append(0, 2)
		par.ForEach(offers, func(town, offer int) { par.Min(distance.At(town), offer) })
		w.Printf("%v\n", distance.Gather())
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: [2 99 99 5]
}

// Each column comes to its thread as a slice, although the layout cuts it.
func ExampleForLines2() {
	err := par.Run(2, func(w *par.World) error {
		m := par.NewArray2[int](par.Product(par.Block(w, 3), par.Cuts(w, 2)))
		m.Fill(1)
		par.ForLines2(m, 0, func(_ int, column []int) {
			for i := 1; i < len(column); i++ {
				column[i] += column[i-1]
			}
		})
		w.Printf("%v\n", m.Gather())
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: [1 1 2 2 3 3]
}

// Each cell of Pascal's triangle needs the new values above it and to its left.
func ExampleWavefront2() {
	err := par.Run(2, func(w *par.World) error {
		d := par.Block2(w, 3, 3)
		paths := par.NewArray2[int](d)
		paths.Fill(1)
		par.Wavefront2(d.Slice(1, 3, 1, 3), 1, 1, func(i, j int) {
			paths.Set(i, j, paths.Get(i-1, j)+paths.Get(i, j-1))
		})
		w.Printf("%v\n", paths.Gather())
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: [1 1 1 1 2 3 1 3 6]
}

// A scan turns sizes into offsets.
func ExampleScan() {
	err := par.Run(2, func(w *par.World) error {
		d := par.Block(w, 4)
		a := par.NewArray[int](d)
		par.For(d, func(i int) { a.Set(i, i+1) })
		total := par.Scan(a)
		w.Printf("%v %d\n", a.Gather(), total)
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: [0 1 3 6] 10
}

// The greatest last digit comes first, and equal keys keep their order.
func ExampleSortBy() {
	numbers := []int{31, 12, 41, 59, 22}
	err := par.Run(2, func(w *par.World) error {
		d := par.Block(w, len(numbers))
		a := par.NewArray[int](d)
		par.For(d, func(i int) { a.Set(i, numbers[i]) })
		par.SortBy(a, func(v int) int { return -(v % 10) })
		w.Printf("%v\n", a.Gather())
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: [59 12 22 31 41]
}

func ExampleTable() {
	words := []string{"to", "be", "or", "not", "to", "be"}
	err := par.Run(2, func(w *par.World) error {
		counts := par.NewTable[string](w, func(a, b int) int { return a + b })
		par.For(par.Block(w, len(words)), func(i int) { counts.Put(words[i], 1) })
		n, _ := counts.Get("be")
		w.Printf("%d words, and \"be\" %d times\n", counts.Len(), n)
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: 4 words, and "be" 2 times
}

// A number depends only on the seed and its place, so the order of the draws does not matter.
func ExampleRandom() {
	dice := par.Random(42)
	late, early := dice.IntN(1000, 6), dice.IntN(0, 6)
	fmt.Println(early == dice.IntN(0, 6), late == dice.IntN(1000, 6))
	// Output: true true
}
