package par_test

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/commopt/commopt/runtime/par"
)

func same[T any](what string, got, want T) error {
	if !reflect.DeepEqual(got, want) {
		return fmt.Errorf("%s: got %v, want %v", what, got, want)
	}
	return nil
}

// scatteredOwner leaves rank 1 without indices, if there are more than two.
func scatteredOwner(w *par.World, i int) int {
	if owner := par.Random(1).IntN(i, w.Size()); owner != 1 || w.Size() == 2 {
		return owner
	}
	return 0
}

func scattered(w *par.World, n int) par.Domain {
	return par.ByOwner(filled(par.Cyclic(w, n), func(i int) int { return scatteredOwner(w, i) }))
}

func inEachMode(t *testing.T, body func(w *par.World) error) {
	t.Helper()
	for _, mode := range []par.Mode{par.Batched, par.Naive} {
		for _, ranks := range []int{1, 2, 5} {
			if err := par.Run(ranks, body, par.WithMode(mode)); err != nil {
				t.Errorf("%v on %d ranks: %v", mode, ranks, err)
			}
		}
	}
}

// everyCall returns what the calls on a domain give.
func everyCall(w *par.World, d par.Domain) (results []any) {
	n := d.Len()
	note := func(values ...any) { results = append(results, values...) }
	a, other := filled(d, func(i int) int { return i * i % 11 }), ascending(par.Block(w, n))
	rows, largest := par.NewLists[int](d), par.NewArgMax[int](w)
	par.For(d.Slice(1, n-1), func(i int) {
		a.Set(i, a.Get(i-1)+other.Get(i))
		par.Add(a.At(i/2), i)
		rows.Append(i/3, a.Get(i/2))
		w.Sync()
		par.Max(other.At(i), a.Get(0)+rows.RowLen(i))
		largest.Put(i, a.Get(i))
	})
	note(largest.Take())
	par.ForEach(rows, func(i, v int) { par.Add(a.At(n-1-i), v+len(rows.Row(i+1))) })
	for i := 0; i < n; i += 5 {
		a.Set(i, a.Get(n-1-i))
		par.Add(a.At(i/2), 3)
		rows.Append(i, i)
		rows.SetRow(n-1-i, rows.Row(i))
	}
	note(a.Gather(), other.Gather(), a.GatherSlice(d.Slice(2, 7)), par.BroadcastSlice(w, a.GatherTo(0, d)))
	par.ForTiles(a, 4, func(_ int, tile []int) { slices.Reverse(tile) })
	note(a.Gather())
	par.SortBy(a, func(v int) int { return v % 5 })
	note(a.Gather(), par.Scan(a), a.Gather())
	other.Copy(a)
	a.Fill(7)
	par.For(other.Domain(), func(i int) { other.Set(i, a.Get(i)-other.Get(i)) })
	a.Copy(other)
	par.Sort(a)
	moved := par.NewLists[int](par.ByOwner(filled(d, func(i int) int { return i % w.Size() })))
	moved.Copy(rows)
	rows.Clear()
	note(a.Gather(), allRows(rows), allRows(moved))
	return results
}

func TestOwnersChangeNoResult(t *testing.T) {
	inEachMode(t, func(w *par.World) (err error) {
		for _, n := range []int{0, 1, 23} {
			got, want := everyCall(w, scattered(w, n)), everyCall(w, par.Block(w, n))
			err = errors.Join(err, same(fmt.Sprint(n, " indices"), fmt.Sprint(got), fmt.Sprint(want)))
		}
		return err
	})
}

func TestThreadsRunOnTheirOwners(t *testing.T) {
	inEachMode(t, func(w *par.World) error {
		const n = 30
		d := scattered(w, n)
		var want, asked []int
		for i := range n {
			want, asked = append(want, scatteredOwner(w, i)), append(asked, d.Slice(3, 9).Owner(i))
		}
		return errors.Join(
			same("Owner", asked, want),
			same("Owner in a block", filled(par.Block(w, n), scattered(w, n).Owner).Gather(), want),
			same("Rank", filled(d, func(int) int { return w.Rank() }).Gather(), want),
		)
	})
}

func TestPartitionsOfAShuffledRing(t *testing.T) {
	const n, stride = 120, 49 // its own inverse
	inEachMode(t, func(w *par.World) error {
		home, edges := par.Block(w, n), par.NewLists[int](par.Cyclic(w, n))
		par.For(home, func(i int) { edges.SetRow(i, []int{(i + stride) % n, (i + n - stride) % n}) })
		for _, d := range []par.Domain{
			par.ByCoordinates(ascending(home), func(i int) [3]float64 { return [3]float64{1: float64(i * stride % n)} }),
			par.ByAdjacency(edges, func(j int) int { return j }),
		} {
			owners, sizes, cut := filled(d, d.Owner).Gather(), make([]int, w.Size()), 0
			for i, owner := range owners {
				if sizes[owner]++; owners[(i+stride)%n] != owner {
					cut++
				}
			}
			if cut > 2*w.Size() || slices.Max(sizes)*w.Size() > n*11/10 {
				return fmt.Errorf("shares of %v cut %d edges", sizes, cut)
			}
		}
		return nil
	})
}

func TestPartitionsOfNextToNothing(t *testing.T) {
	inEachMode(t, func(w *par.World) (err error) {
		for n := range 3 {
			a := ascending(par.Block(w, n))
			points := par.ByCoordinates(a, func(int) [3]float64 { return [3]float64{} })
			graph := par.ByAdjacency(par.NewLists[int](points), func(j int) int { return j })
			err = errors.Join(err, same("points", ascending(points).Gather(), a.Gather()), same("graph", ascending(graph).Gather(), a.Gather()))
		}
		return err
	})
}

func TestMisuseOfOwners(t *testing.T) {
	line := nextLine()
	byOwner := func(w *par.World) { par.ByOwner(ascending(par.Block(w, 4))) }
	fails(t, byOwner, line, "ByOwner needs ranks from 0 to 2, but element 3 is 3")

	at := func(i int) [3]float64 { return [3]float64{math.Sqrt(float64(2 - i))} }
	line = nextLine()
	byCoordinates := func(w *par.World) { par.ByCoordinates(ascending(par.Block(w, 4)), at) }
	fails(t, byCoordinates, line, "ByCoordinates needs finite coordinates, but element 3 is at [NaN 0 0]")

	line = nextLine()
	byAdjacency := func(l *par.Lists[int]) { par.ByAdjacency(l, func(j int) int { return j }) }
	fails(t, func(w *par.World) {
		l := par.NewLists[int](par.Block(w, 4))
		l.Append(2, 4)
		byAdjacency(l)
	}, line, "ByAdjacency needs neighbours from 0 to 3, but row 2 has 4")

	line = nextLine()
	product := func(w *par.World) { par.Product(scattered(w, 4), par.Block(w, 4)) }
	fails(t, product, line, "Product")

	line = nextLine()
	outOfRange := func(w *par.World) { ascending(scattered(w, 4)).Get(4) }
	fails(t, outOfRange, line, "index 4 out of range with length 4")
}
