package par_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/commopt/commopt/runtime/comm"
	"github.com/commopt/commopt/runtime/par"
)

func TestSumsAreExact(t *testing.T) {
	terms := []float64{1e308, 1e308, 1, -1e308, -1e308}
	const want = "[2 -2 0 +Inf] [1.0000001] [(1-5i)] [10 -12] [0 0 0 0] [0 0] []"
	expect(t, len(terms), want, func(w *par.World, d par.Domain) string {
		wide, narrow, pairs := par.NewSums[float64](w, 4), par.NewSums[float32](w, 1), par.NewSums[complex128](w, 1)
		whole, other := par.NewSums[int8](w, 2), par.NewSum[int](w)
		put := func(i int) {
			wide.Put(0, terms[i])
			wide.Put(1, -terms[i])
		}
		par.For(d, put)
		other.Take() // a round, whose result has to be kept
		par.For(d, func(i int) {
			put(i)
			narrow.Put(0, []float32{1, 0x1p-24, 0x1p-80, 0, 0}[i])
			pairs.Put(0, complex(terms[i], -1))
			whole.Put(0, int8(i))
			whole.Put(1, 100)
		})
		par.For(d.Slice(4, 5), func(int) { wide.Put(3, math.Inf(1)) })
		return fmt.Sprint(wide.Take(), narrow.Take(), pairs.Take(), whole.Take(), wide.Take(), whole.Take(), par.NewSums[float64](w, 0).Take())
	})
}

func TestExtremaBreakTiesByIndex(t *testing.T) {
	inf, nan, minusZero := math.Inf(1), math.NaN(), math.Copysign(0, -1)
	for want, values := range map[string][]float64{
		"1 1, 2 7":         {3, 1, 7, 1, 7, 1},
		"2 NaN, 2 NaN":     {1, -inf, nan, inf, nan},
		"1 -0, 0 0":        {0, minusZero, 0, minusZero},
		"0 +Inf, 0 +Inf":   {inf, inf},
		"-1 +Inf, -1 -Inf": {},
	} {
		expect(t, len(values), want, func(w *par.World, d par.Domain) string {
			least, greatest := par.NewArgMin[float64](w), par.NewArgMax[float64](w)
			par.For(d, func(i int) {
				k := len(values) - 1 - i
				least.Put(k, values[k])
				greatest.Put(k, values[k])
			})
			i, low := least.Take()
			j, high := greatest.Take()
			return fmt.Sprintf("%v %v, %v %v", i, low, j, high)
		})
	}
	// In ascending order of index, a zero has to beat the equal one before it.
	for want, values := range map[string][]float64{"1 -0, 0 0": {0, minusZero, 0}, "0 -0, 1 0": {minusZero, 0, minusZero}} {
		expect(t, len(values), want, func(w *par.World, d par.Domain) string {
			least, greatest := par.NewArgMin[float64](w), par.NewArgMax[float64](w)
			par.For(d, func(i int) {
				least.Put(i, values[i])
				greatest.Put(i, values[i])
			})
			i, low := least.Take()
			j, high := greatest.Take()
			return fmt.Sprintf("%v %v, %v %v", i, low, j, high)
		})
	}
	expect(t, 3, 2, func(w *par.World, d par.Domain) int {
		greatest := par.NewArgMax[int64](w)
		par.For(d, func(i int) { greatest.Put(i, math.MaxInt64-2+int64(i)) }) // one float64
		i, _ := greatest.Take()
		return i
	})
}

func TestScratchIsTheThreadsOwn(t *testing.T) {
	expect(t, 6, []int{5, 8, 9, 8, 5, 0}, func(w *par.World, d par.Domain) []int {
		a, scratch := ascending(d), par.NewScratch[int](w)
		par.For(d, func(i int) {
			scratch.Make(9)[0] = 99
			own := scratch.Make(i + 1)
			for k := range own {
				own[k] += a.Get(5 - i)
			}
			w.Sync()
			a.Set(i, 0)
			for _, v := range own {
				par.Add(a.At(i), v)
			}
		})
		return a.Gather()
	})
}

func TestBroadcast(t *testing.T) {
	expect(t, 0, "{7 true} rank 0 true 3", func(w *par.World, _ par.Domain) string {
		type pair struct {
			n  int8
			ok bool
		}
		text := []byte(fmt.Sprint("rank ", 1000*w.Rank()))
		shared := par.BroadcastSlice(w, text)
		clear(text)
		return fmt.Sprintf("%v %s %v %v", par.Broadcast(w, pair{int8(7 + w.Rank()), w.Rank() == 0}), shared,
			par.BroadcastSlice(w, make([]int, w.Rank())) == nil, len(par.BroadcastSlice(w, make([]struct{}, 3+w.Rank()))))
	})
}

func TestFillAndCopy(t *testing.T) {
	for _, n := range []int{0, 2, 45} {
		for _, layout := range layouts {
			want := []int{-1}
			for i := range n {
				want = append(want, i+(i+1)%n)
			}
			expect(t, n, want, func(w *par.World, d par.Domain) []int {
				a, b, one := ascending(d), par.NewArray[int](layout(w, n)), par.NewArray[int](layout(w, 1))
				b.Fill(3)
				par.For(d, func(i int) { b.Get((i + 1) % n) }) // fills caches
				b.Copy(a)
				b.Copy(b)
				one.Fill(-1)
				par.For(d, func(i int) { par.Add(a.At(i), b.Get((i+1)%n)) })
				return append(one.Gather(), a.Gather()...)
			})
		}
	}
}

func TestGatherParts(t *testing.T) {
	const want = "[3 4 5 6 7 8 9 10] [] [12 13 22 23] [111 112 211 212] true"
	expect(t, 13, want, func(w *par.World, d par.Domain) string {
		line, plane, cube := ascending(d), par.NewArray2[int](par.Block2(w, 4, 5)), par.NewArray3[int](par.Block3(w, 3, 2, 4))
		par.For2(plane.Domain(), func(i, j int) { plane.Set(i, j, 10*i+j) })
		par.For3(cube.Domain(), func(i, j, k int) { cube.Set(i, j, k, 100*i+10*j+k) })
		right := true
		for root := range w.Size() {
			got, whole := line.GatherTo(root, d), line.Gather()
			right = right && (w.Rank() == root && slices.Equal(got, whole) || w.Rank() != root && got == nil)
		}
		return fmt.Sprint(line.GatherSlice(par.Cyclic(w, 11).Slice(3, 99)), line.GatherSlice(d.Slice(5, 2)),
			plane.GatherSlice(plane.Domain().Slice(1, 3, 2, 4)), cube.GatherSlice(cube.Domain().Slice(1, 3, 1, 2, 1, 3)), right)
	})
}

// One-way traffic of several credit windows, in every direction.
func TestLargeCopiesAndGathers(t *testing.T) {
	err := par.Run(3, func(w *par.World) error {
		const n = 1 << 9
		a, b := par.NewArray[[1 << 10]int](par.Block(w, n)), par.NewArray[[1 << 10]int](par.BlockCyclic(w, n, 50))
		for round := range 12 {
			a.Fill([1 << 10]int{round})
			b.Copy(a)
			if got := b.GatherTo(0, b.Domain()); got != nil && got[n-1][0] != round {
				return fmt.Errorf("round %d gives %d", round, got[n-1][0])
			}
		}
		return nil
	})
	if err != nil {
		t.Error(err)
	}
}

func TestBarrierAndClockWaitForAll(t *testing.T) {
	const ranks = 5
	var arrived atomic.Int64
	err := par.Run(ranks, func(w *par.World) error {
		for round := range int64(6) {
			arrived.Add(1)
			if round%2 == 0 {
				w.Barrier()
			} else if now := w.Clock(); now != par.Broadcast(w, now) {
				return errors.New("the clocks differ")
			}
			if got := arrived.Load(); got < ranks*(round+1) {
				return fmt.Errorf("round %d ends after %d arrivals", round, got)
			}
		}
		return nil
	}, comm.WithJitter(1))
	if err != nil {
		t.Error(err)
	}
}

func TestFailCannotBeRecovered(t *testing.T) {
	cause := errors.New("negative density")
	line := nextLine()
	giveUp := func(w *par.World) { w.Fail(cause) }
	for _, ranks := range []int{1, 3} {
		err := par.Run(ranks, func(w *par.World) error {
			a := ascending(par.Block(w, 9))
			par.For(a.Domain(), func(i int) {
				defer func() { _ = recover(); a.Get(0) }()
				if w.Sync(); a.Get(8-i) == 1 {
					giveUp(w)
				}
			})
			return nil
		})
		first, calls, _ := strings.Cut(fmt.Sprint(err), "\n")
		if !errors.Is(err, cause) || !strings.HasSuffix(first, "failure in thread 7 at "+line+": negative density") || strings.Count(calls, "  in ") != 2 {
			t.Errorf("%d ranks: got %v", ranks, err)
		}
	}
}

func TestMisuseOfValues(t *testing.T) {
	line := func(w *par.World, n int) *par.Array[int] { return par.NewArray[int](par.Block(w, n)) }
	inBlock := func(w *par.World, call func()) { par.For(par.Block(w, 1), func(int) { call() }) }
	for want, body := range map[string]func(w *par.World){
		"NewSums takes a length from 0 to 1048576, not -1": func(w *par.World) { par.NewSums[int](w, -1) },
		"index 2 out of range with length 2":               func(w *par.World) { s := par.NewSums[int](w, 2); inBlock(w, func() { s.Put(0, 1); s.Put(2, 1) }) },
		"Put must be called inside":                        func(w *par.World) { s := par.NewSums[int](w, 2); inBlock(w, func() { s.Put(0, 1) }); s.Put(0, 1) },
		"Make must be called inside":                       func(w *par.World) { par.NewScratch[int](w).Make(1) },
		"length -1 of scratch space":                       func(w *par.World) { s := par.NewScratch[int](w); inBlock(w, func() { s.Make(-1) }) },
		"Fail must be called inside":                       func(w *par.World) { w.Fail(errors.New("early")) },
		"Fail was given a nil error":                       func(w *par.World) { inBlock(w, func() { w.Fail(nil) }) },
		"Barrier is collective":                            func(w *par.World) { inBlock(w, w.Barrier) },
		"holds a pointer":                                  func(w *par.World) { par.Broadcast(w, "text") },
		"one shape, not 3 and 4":                           func(w *par.World) { line(w, 3).Copy(line(w, 4)) },
		"index 3 out of range with length 3":               func(w *par.World) { line(w, 3).GatherSlice(par.Block(w, 4)) },
		"a rank from 0 to 2, not 3":                        func(w *par.World) { line(w, 3).GatherTo(3, par.Block(w, 3)) },
		"different values in Fill":                         func(w *par.World) { line(w, 3).Fill(w.Rank()) },
		"different values in GatherTo":                     func(w *par.World) { line(w, 3).GatherTo(w.Rank()/2, par.Block(w, 1)) },
		"IntN needs a positive bound":                      func(*par.World) { par.Random(1).IntN(0, 0) },
	} {
		fails(t, body, want)
	}
}
